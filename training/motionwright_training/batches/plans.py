"""Which crops and captions a chunk of batches holds. A plan depends only on its seed and number."""

from collections import Counter
from collections.abc import Sequence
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
from ..corpus.clip import CONTINUATION, Clip, Span

MAX_FRAMES = 208
UNCAPTIONED = "uncaptioned"
_LONGEST_LEAD, _LEAD_CHOICES, _REPAIRED = 12, 8, 0.25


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


class Plans(Dataset[Plan]):
    def __init__(
        self, clips: Sequence[Clip], data: Data, tokenizer: Tokenizer, max_tokens: int, seed: Sequence[int]
    ) -> None:
        self.data, self.tokenizer, self.max_tokens, self.seed = data, tokenizer, max_tokens, seed
        self.spans, rows, first = [], [], 0
        for clip in clips:
            pace = np.linalg.norm(np.diff(clip.root[:, ::2], axis=0), axis=1).sum() / len(clip)
            longest = min(MAX_FRAMES, data.longest_travel / max(pace, 1e-6))
            whole = Span(0, len(clip), ("",), UNCAPTIONED, steady=True)
            for span in (*clip.spans, *[whole] * (clip.recorded and UNCAPTIONED in data.shares)):
                frames = span.end - span.start
                weight = frames if span is whole else np.clip(frames / 200, 1, 4) ** 0.5
                self.spans.append(span)
                rows.append((first + span.start, first + span.end, longest, weight))
            first += len(clip)
        self.rows, totals = np.array(rows).reshape(-1, 4), Counter[str]()
        for span, weight in zip(self.spans, self.rows[:, 3], strict=True):
            totals[span.origin] += weight
        shares = [
            data.shares.get(span.origin, 0) / totals[span.origin] if data.shares else 1 for span in self.spans
        ]
        self.odds = self.rows[:, 3] * shares
        if not self.odds.sum():
            raise InputError(
                "No training clip has a caption to learn from. Add captions, or their origin to data.shares."
            )
        self.odds /= self.odds.sum()

    def _tokens(self, texts: list[str]) -> Tensor:
        """Captions that are too long lose their ends, but for the closing token."""
        rows = [self.tokenizer.encode(text).ids for text in texts]
        tokens = np.full((len(rows), self.max_tokens), -1)
        for padded, row in zip(tokens, rows, strict=True):
            padded[: len(row)] = row[: self.max_tokens]
            padded[min(len(row), self.max_tokens) - 1] = row[-1]
        return torch.from_numpy(tokens[:, : -(-max(map(len, rows)) // 8) * 8])

    def __getitem__(self, chunk: int) -> Plan:
        rng, count = np.random.default_rng([*self.seed, chunk]), self.data.clips * self.data.batches
        words, chosen = Random(int(rng.integers(2**63))), rng.choice(len(self.rows), count, p=self.odds)
        spans, (low, high, longest, _) = [self.spans[i] for i in chosen], self.rows[chosen].T
        steady, continues = np.array([(span.steady, span.origin == CONTINUATION) for span in spans]).T
        rate, flipped = np.exp(rng.normal(0, self.data.warp, count)), rng.random(count) < self.data.mirrored
        pinned = (rng.random(count) < self.data.pinned) | continues
        given = rng.integers(1, _LONGEST_LEAD + 1, count) * (
            continues | (pinned & (rng.random(count) < 0.22))
        )
        lead, repaired = given * ~continues, pinned & (given == 0) & (rng.random(count) < _REPAIRED)

        available = (high - low - 1) / rate + 1
        frames = np.where(
            steady,
            np.minimum(available, rng.uniform(24, 230, count)),
            available * (1 - 2 * self.data.warp * rng.random(count) ** 2),
        )
        frames = np.minimum(frames, longest - lead).clip(10).astype(int)
        start = low + (available - frames).clip(0) * rate * rng.random(count) * ~continues

        silent = rng.random(count) < self.data.unprompted * np.where(pinned & (given == 0), 2.5, 0.75)
        silent |= repaired & (rng.random(count) < 0.7)
        texts = [reworded(words.choice(span.texts), words) for span in spans]
        texts = [
            "" if mute else mirrored(text) if flip else text
            for text, mute, flip in zip(texts, silent, flipped, strict=True)
        ]

        other_low, other_high = self.rows[
            rng.choice(len(self.rows), (count, _LEAD_CHOICES), p=self.odds), :2
        ].transpose(2, 0, 1)
        # Half of the lead-ins come from the end of an action, as they do on a timeline.
        other = other_low + (other_high - other_low - 16).clip(0) * np.minimum(
            2 * rng.random(other_low.shape), 1
        )
        order = np.argsort(-(frames + lead), kind="stable")

        def ordered(*arrays: np.ndarray) -> list[Tensor]:
            return [torch.from_numpy(array[order]) for array in arrays]

        return Plan(
            Crops(*ordered(start, low.astype(int), high.astype(int))),
            Crops(*ordered(other, other_low.astype(int), other_high.astype(int))),
            *ordered(rate, frames + lead, lead, given, flipped, pinned, repaired),
            *ordered(self._tokens(texts).numpy(), np.array([bool(text) for text in texts])),
        )
