"""Which crops and captions a chunk of batches holds. A plan depends only on its seed and number."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.utils._pytree import tree_map_only
from torch.utils.data import Dataset

from motionwright.networks.text_encoder import TextEncoder

from ..captions.sides import with_side_named
from ..captions.wording import mirrored, reworded
from ..config import Data
from ..corpus.clip import CONTINUATION, SHORTEST_SECONDS, Clip, Span, fps_of
from .odds import placed_spans, span_odds

NO_TOKEN = -1
"""What the engine's text encoder takes for padding."""
_SIZE_STEP = 8
"""Sizes are rounded up to a multiple of this, so that tensors come in few shapes."""
_LONGEST_CROP = 1.04
"""As a share of the model's longest clip, so that this length is not at the very edge of what it has seen."""
_LONGEST_STEADY_DRAW = 1.15
"""Likewise, for the length drawn for a steady span. What is drawn too long piles up at the longest crop."""
_SHORTEST_STEADY_SECONDS = 1.2
_SHORT_CROP_SECONDS = 6.5
"""Most clips that users ask for are shorter."""

_GIVEN_ODDS = 0.22
"""How often a pinned clip's first frames are given, and come from another clip."""
_LONGEST_GIVEN_SECONDS = 0.6
"""As much as the engine gives a window of the one before it."""
_LEAD_IN_CHOICES = 8
"""Other clips from which the nearest in pose is chosen to lead in."""
_LEAD_IN_ROOM_SECONDS = 0.8
"""A lead-in starts at least this long before the end of its span."""
_REPAIRED_ODDS = 0.25
"""How often one of the other pinned clips stands for a repair."""
_UNPROMPTED_WITH_PINS = 2.5
"""A factor on `data.unprompted`: users often leave the prompt out where pins say it all."""
_UNPROMPTED_OTHERWISE = 0.75
"""The factor for all other clips, which keeps the whole share near the setting."""
_UNPROMPTED_REPAIR_ODDS = 0.7
"""Repair usually knows no prompt."""


def padded(size: int) -> int:
    return -(-size // _SIZE_STEP) * _SIZE_STEP


class Crops(NamedTuple):
    """Places in the corpus's frames, end to end."""

    low: Int[Tensor, "*n"]
    high: Int[Tensor, "*n"]
    """Reading stops at these two."""
    start: Float[Tensor, "*n"]
    """Counted from `low`, so that float32 is exact enough in a corpus of any size."""


class Plan(NamedTuple):
    """A row for each clip."""

    crops: Crops
    lead_ins: Crops
    """For each clip, some to choose its lead-in from."""
    speed: Float[Tensor, " n"]
    lengths: Int[Tensor, " n"]
    lead: Int[Tensor, " n"]
    """How many first frames come from the lead-in."""
    given: Int[Tensor, " n"]
    """How many first frames are pinned."""
    mirrored: Bool[Tensor, " n"]
    pinned: Bool[Tensor, " n"]
    repaired: Bool[Tensor, " n"]
    """All is pinned but a body part or a gap, and the clip is left as it was recorded."""
    prompted: Bool[Tensor, " n"]
    tokens: Int[Tensor, "n words"]

    def mapped(self, change: Callable[[Tensor], Tensor]) -> "Plan":
        """The plan with this done to each of its tensors."""
        return tree_map_only(Tensor, change, self)

    @property
    def word_counts(self) -> Int[Tensor, " n"]:
        return (self.tokens != NO_TOKEN).sum(1)

    def rows(self, rows: Int[np.ndarray, " some"]) -> "Plan":
        """The plan for some of the clips, with no more padding than their captions need."""
        some = self.mapped(lambda field: field[rows])
        return some._replace(tokens=some.tokens[:, : some.word_counts.max()])


def _caption(span: Span, is_mirrored: bool, rng: Random) -> str:
    text = reworded(rng.choice(span.texts), rng)
    if is_mirrored:
        text = mirrored(text)
    return with_side_named(text, span.leading_limb, is_mirrored, rng)


class Plans(Dataset[Plan]):
    """The plan of each chunk by its number, with the longest clip first."""

    def __init__(
        self,
        clips: Sequence[Clip],
        data: Data,
        encoder: TextEncoder,
        longest_seconds: float,
        seed: Sequence[int],
    ) -> None:
        self.data = data
        self.tokenizer = encoder.tokenizer
        self.max_tokens = encoder.config.max_tokens
        self.longest_seconds = longest_seconds
        self.seed = seed
        self.fps = fps_of(clips)

        placed = list(placed_spans(clips, data))
        self.odds = span_odds(placed, data.shares)
        self.spans = [each.span for each in placed]
        self.low = np.array([each.low for each in placed])
        self.high = np.array([each.high for each in placed])
        longest_crop = round(_LONGEST_CROP * longest_seconds * self.fps)
        self.longest = np.array([min(each.longest, longest_crop) for each in placed], float)
        self.steady = np.array([span.steady for span in self.spans])
        self.continues = np.array([span.origin == CONTINUATION for span in self.spans])

    def _tokens(self, texts: list[str]) -> Int[np.ndarray, "n words"]:
        """A row for each caption. One that is too long loses its end, but for the closing token."""
        rows = [self.tokenizer.encode(text).ids for text in texts]
        tokens = np.full((len(rows), self.max_tokens), NO_TOKEN)
        for line, (*words, closing) in zip(tokens, rows, strict=True):
            kept = [*words[: self.max_tokens - 1], closing]
            line[: len(kept)] = kept
        return tokens[:, : padded(max(map(len, rows)))]

    def _steady_frames(self, count: int, rng: np.random.Generator) -> Float[np.ndarray, " n"]:
        """Lengths to cut from spans of which any crop fits."""
        short = rng.random(count) < self.data.short_crops
        longest = np.where(short, _SHORT_CROP_SECONDS, _LONGEST_STEADY_DRAW * self.longest_seconds)
        return self.fps * rng.uniform(_SHORTEST_STEADY_SECONDS, longest)

    def _crops(
        self, chosen: np.ndarray, speed: np.ndarray, lead: np.ndarray, rng: np.random.Generator
    ) -> tuple[Crops, Int[np.ndarray, " n"]]:
        """Where each starts, and its frames. Only steady spans are cut much, and continuations keep their start."""
        count = len(chosen)
        low = self.low[chosen]
        high = self.high[chosen]
        available = (high - low - 1) / speed + 1
        any_part = np.minimum(available, self._steady_frames(count, rng))
        nearly_all = available * (1 - 2 * self.data.warp * rng.random(count) ** 2)
        frames = np.where(self.steady[chosen], any_part, nearly_all)
        frames = np.minimum(frames, self.longest[chosen] - lead)
        frames = frames.clip(SHORTEST_SECONDS * self.fps).astype(int)

        latest_start = (available - frames).clip(0) * speed
        start = np.where(self.continues[chosen], 0, latest_start * rng.random(count))
        return Crops(torch.tensor(low), torch.tensor(high), torch.tensor(start).float()), frames

    def _lead_ins(self, count: int, rng: np.random.Generator) -> Crops:
        """Half of them come from the end of an action, as they do on a timeline."""
        chosen = rng.choice(len(self.spans), (count, _LEAD_IN_CHOICES), p=self.odds)
        low = self.low[chosen]
        high = self.high[chosen]
        latest_start = (high - low - _LEAD_IN_ROOM_SECONDS * self.fps).clip(0)
        start = latest_start * np.minimum(2 * rng.random(chosen.shape), 1)
        return Crops(torch.tensor(low), torch.tensor(high), torch.tensor(start).float())

    def __getitem__(self, chunk: int) -> Plan:
        data = self.data
        count = data.clips * data.batches
        rng = np.random.default_rng([*self.seed, chunk])
        wording = Random(int(rng.integers(2**63)))

        def chance(odds: float | np.ndarray) -> Bool[np.ndarray, " n"]:
            return rng.random(count) < odds

        chosen = rng.choice(len(self.spans), count, p=self.odds)
        speed = np.exp(rng.normal(0, data.warp, count))
        is_mirrored = chance(data.mirrored)

        continues = self.continues[chosen]
        pinned = chance(data.pinned) | continues
        starts_given = continues | (pinned & chance(_GIVEN_ODDS))
        given = rng.integers(1, round(_LONGEST_GIVEN_SECONDS * self.fps), count, endpoint=True)
        given = np.where(starts_given, given, 0)
        lead = np.where(continues, 0, given)
        freely_pinned = pinned & ~starts_given
        repaired = freely_pinned & chance(_REPAIRED_ODDS)
        crops, frames = self._crops(chosen, speed, lead, rng)

        unprompted_factor = np.where(freely_pinned, _UNPROMPTED_WITH_PINS, _UNPROMPTED_OTHERWISE)
        unprompted = chance(data.unprompted * unprompted_factor) | (
            repaired & chance(_UNPROMPTED_REPAIR_ODDS)
        )
        texts = [
            "" if unprompted[row] else _caption(self.spans[span], is_mirrored[row], wording)
            for row, span in enumerate(chosen)
        ]
        plan = Plan(
            crops=crops,
            lead_ins=self._lead_ins(count, rng),
            speed=torch.tensor(speed).float(),
            lengths=torch.tensor(frames + lead),
            lead=torch.tensor(lead),
            given=torch.tensor(given),
            mirrored=torch.tensor(is_mirrored),
            pinned=torch.tensor(pinned),
            repaired=torch.tensor(repaired),
            prompted=torch.tensor([bool(text) for text in texts]),
            tokens=torch.tensor(self._tokens(texts)),
        )
        longest_first = plan.lengths.argsort(descending=True, stable=True)
        return plan.mapped(lambda field: field[longest_first])
