"""The index of a corpus's actions, and its two files.

An action is all the spans that share a first caption. The index holds a vector for each caption, and for each
action the words that its captions use. Of the captions' own text it holds only the actions' names.
"""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from jaxtyping import Float32, Int
from scipy.sparse import csc_array

from ..errors import WeightsError
from ..networks.checkpoint import WEIGHTS
from ..saving import whole_file
from ..wire.catalogue import NAMES_FILE, Listing
from .stems import stem

_ARRAYS_FILE = "actions.npz"

_VECTOR_STEPS = 127
"""The captions' vectors are stored as bytes."""


@dataclass(frozen=True, eq=False)
class ActionIndex:
    listing: Listing
    """The actions that have a name, best learned first. They are the first actions; the rest have none."""
    seconds: Float32[np.ndarray, " actions"]
    """How long doing it once takes. NaN for one that goes on, or whose spans were not cut to it."""
    ongoing: Float32[np.ndarray, " actions"]
    """The share of its spans that could go on for any time. NaN where the spans do not tell."""
    basis: Float32[np.ndarray, "axes width"]
    """The directions in which the captions' sentence vectors differ most."""
    vectors: Float32[np.ndarray, "captions axes"]
    """Unit vectors in that basis, action by action. A named action's first is its name's."""
    first_caption: Int[np.ndarray, " actions"]
    word_counts: dict[str, int]
    """In how many captions each word is."""
    uses_stem: csc_array
    """(actions, stems), with the stems in alphabetical order."""
    familiarity: Float32[np.ndarray, " features"]
    """Weights for `familiarity.evidence`. Their sum is negative for an action that is not known."""

    @cached_property
    def stem_counts(self) -> dict[str, int]:
        """In how many captions each stem is, in alphabetical order."""
        counts: dict[str, int] = {}
        for word, count in self.word_counts.items():
            counts[stem(word)] = counts.get(stem(word), 0) + count
        return dict(sorted(counts.items()))

    @cached_property
    def stem_columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.stem_counts)}

    def write(self, folder: Path) -> None:
        with whole_file(folder / NAMES_FILE, overwrite=True) as scratch:
            scratch.write_text(json.dumps(self.listing, separators=(",", ":")), "utf-8")
        with whole_file(folder / _ARRAYS_FILE, overwrite=True) as scratch, scratch.open("wb") as file:
            np.savez_compressed(
                file,
                seconds=self.seconds,
                ongoing=self.ongoing,
                basis=self.basis.astype(np.float16),
                vectors=np.round(self.vectors * _VECTOR_STEPS).astype(np.int8),
                first_caption=self.first_caption,
                words=" ".join(self.word_counts),
                word_counts=list(self.word_counts.values()),
                stem_rows=self.uses_stem.indices,
                stem_starts=self.uses_stem.indptr,
                familiarity=self.familiarity,
            )

    @classmethod
    def read(cls, folder: Path) -> Self:
        with np.load(folder / _ARRAYS_FILE) as arrays:
            rows = arrays["stem_rows"]
            starts = arrays["stem_starts"]
            shape = (len(arrays["seconds"]), len(starts) - 1)
            return cls(
                listing=json.loads((folder / NAMES_FILE).read_text("utf-8")),
                seconds=arrays["seconds"],
                ongoing=arrays["ongoing"],
                basis=arrays["basis"].astype(np.float32),
                vectors=arrays["vectors"] / np.float32(_VECTOR_STEPS),
                first_caption=arrays["first_caption"],
                word_counts=dict(
                    zip(str(arrays["words"]).split(), arrays["word_counts"].tolist(), strict=True)
                ),
                uses_stem=csc_array((np.ones(len(rows), np.float32), rows, starts), shape),
                familiarity=arrays["familiarity"],
            )


@cache
def bundled_index() -> ActionIndex:
    try:
        return ActionIndex.read(WEIGHTS)
    except Exception as error:  # A damaged archive fails in zipfile, zlib, numpy or json.
        raise WeightsError(f"The index of actions is damaged ({error}). Reinstall Motionwright.") from error
