"""How well a text matches each action of an index, in meaning and in words."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float32

from ..threads import one_blas_thread
from .index import ActionIndex, bundled_index
from .sentences import sentence_vector
from .stems import stems_of

_COVERAGE_WEIGHT = 0.5
"""What it adds to a cosine when one action's captions use all of the text's words."""
_TEXTS_KEPT = 64
"""A prompt is matched for its length, its plan and its note."""


@dataclass(frozen=True, eq=False)
class Matches:
    nearest_caption: Float32[np.ndarray, " actions"]
    """The cosine to the nearest of each action's captions."""
    first_caption: Float32[np.ndarray, " actions"]
    """The cosine to its name."""
    coverage: Float32[np.ndarray, " actions"]
    """The share of the text's words that its captions use. Rare words count for more."""
    unseen: float
    """The share, weighted likewise, that no caption uses."""
    stems: int

    @property
    def overall(self) -> Float32[np.ndarray, " actions"]:
        return self.nearest_caption + _COVERAGE_WEIGHT * self.coverage


def match(index: ActionIndex, text: str, vector: Float32[np.ndarray, " width"]) -> Matches:
    """The matches of a text with this sentence vector. What lies outside the index's basis lowers them all."""
    with one_blas_thread():
        cosines = index.vectors @ (index.basis @ vector)

    stems = sorted(stems_of(text))
    counts = np.array([index.stem_counts.get(name, 0) for name in stems])
    rarity = np.log1p(len(index.vectors) / (counts + 1)) ** 2
    shares = rarity / (rarity.sum() or 1)
    columns = [index.stem_columns[name] for name in stems if name in index.stem_columns]
    return Matches(
        nearest_caption=np.maximum.reduceat(cosines, index.first_caption),
        first_caption=cosines[index.first_caption],
        coverage=index.uses_stem[:, columns] @ shares[counts > 0],
        unseen=float(shares[counts == 0].sum()),
        stems=len(stems),
    )


@lru_cache(_TEXTS_KEPT)
def bundled_matches(text: str) -> Matches:
    return match(bundled_index(), text, sentence_vector(text))
