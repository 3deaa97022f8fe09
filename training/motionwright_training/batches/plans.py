"""Which crops and captions a chunk of batches holds. A plan depends only on its seed and number."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from tokenizers import Tokenizer
from torch import Tensor
from torch.utils.data import Dataset

from motionwright.errors import InputError

from ..captions.wording import mirrored, reworded
from ..config import Data
from ..corpus.clip import CONTINUATION, SHORTEST_FRAMES, Clip, Span

MAX_FRAMES = 208
UNCAPTIONED = "uncaptioned"
_SIZE_STEP = 8
_STEADY_FRAMES = (24, 230)
"""The range of lengths cut from a span of which any crop fits."""
_LED_IN, _REPAIRED = 0.22, 0.25
"""The shares of pinned clips whose first frames come from another clip and, of the rest, that stand for a repair."""
_LONGEST_LEAD, _LEAD_CHOICES, _LEAD_ROOM = 12, 8, 16
_UNPROMPTED_WITH_PINS, _UNPROMPTED_OTHERWISE = 2.5, 0.75
"""Factors on `data.unprompted`: users often leave the prompt out where pins say it all."""
_UNPROMPTED_REPAIRS = 0.7


def padded(size: int) -> int:
    """Rounded up, so that tensors come in few shapes."""
    return -(-size // _SIZE_STEP) * _SIZE_STEP


class Crops(NamedTuple):
    """Places in the corpus's frames, end to end. Reading stops at `low` and `high`."""

    start: Float[Tensor, "*n"]
    low: Int[Tensor, "*n"]
    high: Int[Tensor, "*n"]


class Plan(NamedTuple):
    """Longest clip first."""

    crops: Crops
    others: Crops
    """For each clip, some to choose its lead-in from."""
    rate: Float[Tensor, " n"]
    lengths: Int[Tensor, " n"]
    lead: Int[Tensor, " n"]
    """How many frames come from another clip."""
    given: Int[Tensor, " n"]
    """How many first frames are pinned."""
    flipped: Bool[Tensor, " n"]
    pinned: Bool[Tensor, " n"]
    repaired: Bool[Tensor, " n"]
    """All is pinned but a body part or a gap, and the clip is left as it was recorded."""
    tokens: Int[Tensor, "n words"]
    """Padded with -1."""
    prompted: Bool[Tensor, " n"]


class _Source(NamedTuple):
    """A span, from frame `low` to `high` of the whole corpus."""

    span: Span
    low: int
    high: int
    longest: float
    """The most frames that a crop may have."""
    weight: float


def _sources(clips: Sequence[Clip], data: Data) -> Iterator[_Source]:
    first = 0
    for clip in clips:
        pace = np.linalg.norm(np.diff(clip.root[:, ::2], axis=0), axis=1).sum() / len(clip)
        longest = min(MAX_FRAMES, data.longest_travel / max(pace, 1e-6))
        for span in clip.spans:
            weight = np.clip((span.end - span.start) / 200, 1, 4) ** 0.5
            yield _Source(span, first + span.start, first + span.end, longest, weight)
        if clip.recorded and UNCAPTIONED in data.shares:
            whole = Span(0, len(clip), ("",), UNCAPTIONED, steady=True)
            yield _Source(whole, first, first + len(clip), longest, len(clip))
        first += len(clip)


def _odds(sources: Sequence[_Source], shares: dict[str, float]) -> Float[np.ndarray, " sources"]:
    """Each origin gets its share, which its sources divide by weight."""
    origins, odds = [source.span.origin for source in sources], np.array([s.weight for s in sources], float)
    if shares:
        totals: dict[str, float] = defaultdict(float)
        for origin, weight in zip(origins, odds, strict=True):
            totals[origin] += weight
        odds *= [shares.get(origin, 0) / totals[origin] for origin in origins]
    if not odds.sum():
        raise InputError(
            "No training clip has a caption to learn from. Add captions, or their origin to data.shares."
        )
    return odds / odds.sum()


def _caption(span: Span, silent: bool, flipped: bool, rng: Random) -> str:
    text = reworded(rng.choice(span.texts), rng)
    if silent:
        return ""
    return mirrored(text) if flipped else text


class Plans(Dataset[Plan]):
    def __init__(
        self, clips: Sequence[Clip], data: Data, tokenizer: Tokenizer, max_tokens: int, seed: Sequence[int]
    ) -> None:
        self.data, self.tokenizer, self.max_tokens, self.seed = data, tokenizer, max_tokens, seed
        sources = list(_sources(clips, data))
        self.odds = _odds(sources, data.shares)
        self.spans = [source.span for source in sources]
        self.low, self.high = np.array([(source.low, source.high) for source in sources]).T
        self.longest = np.array([source.longest for source in sources], float)
        self.steady = np.array([span.steady for span in self.spans])
        self.continues = np.array([span.origin == CONTINUATION for span in self.spans])

    def _tokens(self, texts: list[str]) -> Int[np.ndarray, "n words"]:
        """Captions that are too long lose their ends, but for the closing token."""
        rows = [self.tokenizer.encode(text).ids for text in texts]
        tokens = np.full((len(rows), self.max_tokens), -1)
        for line, (*words, closing) in zip(tokens, rows, strict=True):
            kept = [*words[: self.max_tokens - 1], closing]
            line[: len(kept)] = kept
        return tokens[:, : padded(max(map(len, rows)))]

    def _crops(
        self, chosen: np.ndarray, rate: np.ndarray, lead: np.ndarray, rng: np.random.Generator
    ) -> tuple[Float[np.ndarray, " n"], Int[np.ndarray, " n"]]:
        """Where each starts, and its frames. Only steady spans are cut much, and continuations keep their start."""
        count, low = len(chosen), self.low[chosen]
        available = (self.high[chosen] - low - 1) / rate + 1
        any_part = np.minimum(available, rng.uniform(*_STEADY_FRAMES, count))
        nearly_all = available * (1 - 2 * self.data.warp * rng.random(count) ** 2)
        frames = np.where(self.steady[chosen], any_part, nearly_all)
        frames = np.minimum(frames, self.longest[chosen] - lead).clip(SHORTEST_FRAMES).astype(int)
        return low + (available - frames).clip(0) * rate * rng.random(count) * ~self.continues[chosen], frames

    def _lead_ins(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The fields of `Crops`. Half of them come from the end of an action, as they do on a timeline."""
        chosen = rng.choice(len(self.spans), (count, _LEAD_CHOICES), p=self.odds)
        low, high = self.low[chosen], self.high[chosen]
        along = np.minimum(2 * rng.random(chosen.shape), 1)
        return low + (high - low - _LEAD_ROOM).clip(0) * along, low, high

    def __getitem__(self, chunk: int) -> Plan:
        data, rng = self.data, np.random.default_rng([*self.seed, chunk])
        count, words = data.clips * data.batches, Random(int(rng.integers(2**63)))

        def chance(odds: float | np.ndarray) -> Bool[np.ndarray, " n"]:
            return rng.random(count) < odds

        chosen = rng.choice(len(self.spans), count, p=self.odds)
        rate = np.exp(rng.normal(0, data.warp, count))
        flipped, continues = chance(data.mirrored), self.continues[chosen]
        pinned = chance(data.pinned) | continues
        given = rng.integers(1, _LONGEST_LEAD + 1, count) * (continues | pinned & chance(_LED_IN))
        lead, freely_pinned = given * ~continues, pinned & (given == 0)
        repaired = freely_pinned & chance(_REPAIRED)
        start, frames = self._crops(chosen, rate, lead, rng)

        silent = chance(
            data.unprompted * np.where(freely_pinned, _UNPROMPTED_WITH_PINS, _UNPROMPTED_OTHERWISE)
        )
        silent |= repaired & chance(_UNPROMPTED_REPAIRS)
        texts = [
            _caption(self.spans[source], silent[i], flipped[i], words) for i, source in enumerate(chosen)
        ]
        order = np.argsort(-(frames + lead), kind="stable")

        def ordered(*arrays: np.ndarray) -> list[Tensor]:
            return [torch.from_numpy(array[order]) for array in arrays]

        return Plan(
            Crops(*ordered(start, self.low[chosen], self.high[chosen])),
            Crops(*ordered(*self._lead_ins(count, rng))),
            *ordered(rate, frames + lead, lead, given, flipped, pinned, repaired),
            *ordered(self._tokens(texts), np.array([bool(text) for text in texts])),
        )
