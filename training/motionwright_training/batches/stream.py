"""Training batches for ever. The batch of a step depends only on the seed, so a run can resume anywhere."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.utils._pytree import tree_map_only
from torch.utils.data import DataLoader

from motionwright.networks.text_encoder import TextEncoder
from motionwright.spaces.space import Clips, State
from motionwright.spaces.targets import Targets

from ..config import Data
from ..corpus.clip import Clip
from ..seeding import reseed
from .motions import Frames
from .pins import random_targets
from .plans import Plan, Plans, padded

_PASSES = 2
"""Over each chunk, with fresh noise: making one takes a third as long as training on it."""
_CHUNK_SEED, _ORDER_SEED, _FIRST_TURN_SEED = 1, 2, 3
_SENTENCE_NOISE = 0.6
"""The noise that all words of a caption share, against each word's own."""

Encode = Callable[[Clips], State]


class Batch(NamedTuple):
    clean: State
    lengths: Int[Tensor, " b"]
    text: Float[Tensor, "b words width"]
    text_mask: Bool[Tensor, "b words"]
    targets: Targets | None
    repaired: Bool[Tensor, " b"]

    @property
    def valid(self) -> Bool[Tensor, "b frames"]:
        return torch.arange(self.clean.shape[1], device=self.lengths.device) < self.lengths[:, None]

    def cut(self, rows: slice, frames: int) -> "Batch":
        """The first frames of some clips."""
        targets = Targets(*(field[rows, :frames] for field in self.targets)) if self.targets else None
        words = self.text[rows], self.text_mask[rows]
        return Batch(self.clean[rows, :frames], self.lengths[rows], *words, targets, self.repaired[rows])


def _noisy(text: Float[Tensor, "b words width"], deviation: Float[Tensor, " b"]) -> Tensor:
    noise = torch.randn_like(text) + _SENTENCE_NOISE * torch.randn_like(text[:, :1])
    return text + deviation[:, None, None] * noise


def _batch_rows(tokens: np.ndarray, data: Data) -> list[slice]:
    """Runs of clips with about equal totals, in few sizes: cuDNN plans attention afresh for each new shape."""
    total, grain = tokens.cumsum(), max(data.clips // 6, 1)
    cuts = np.searchsorted(total, np.linspace(0, total[-1], data.batches + 1)[:-1]) // grain * grain
    return [slice(start, max(end, start + 1)) for start, end in pairwise([*cuts.tolist(), len(tokens)])]


class Stream:
    def __init__(self, clips: Sequence[Clip], data: Data, encoder: TextEncoder, seed: Sequence[int]) -> None:
        self.data, self.encoder, self.seed = data, encoder, seed
        self.plans = Plans(clips, data, encoder.tokenizer, encoder.config.max_tokens, seed)
        self.frames = Frames(clips, encoder.device)

    def _chunk(self, plan: Plan, frames: int, encode: Encode) -> Batch:
        """All of a plan's clips as one batch."""
        with_pins = self.data.pinned > 0
        with torch.no_grad():
            clips, reaches = self.frames.clips(plan, frames, with_pins)
            clean, (text, mask) = encode(clips), self.encoder.features(plan.tokens)
        targets = random_targets(clips, plan, reaches) if with_pins else None
        return Batch(clean, plan.lengths, text, mask, targets, plan.repaired)

    def batches(self, encode: Encode, first_step: int = 0) -> Iterator[Batch]:
        data = self.data
        first_chunk, skipped = divmod(first_step, _PASSES * data.batches)
        loader = DataLoader(self.plans, None, sampler=count(first_chunk), num_workers=data.workers)
        for number, plan in enumerate(loader, first_chunk):
            lengths = plan.lengths.numpy()
            plan = tree_map_only(Tensor, lambda tensor: tensor.to(self.encoder.device), plan)
            reseed(*self.seed, number, _CHUNK_SEED)
            chunk = self._chunk(plan, padded(lengths[0]), encode)
            rows = _batch_rows(lengths + chunk.text.shape[1], data)
            rng = np.random.default_rng([*self.seed, number, _ORDER_SEED])
            order = np.concatenate([rng.permutation(data.batches) for _ in range(_PASSES)])
            for turn in range(skipped, len(order)):
                reseed(*self.seed, number, _FIRST_TURN_SEED + turn)
                part = rows[order[turn]]
                batch = chunk.cut(part, padded(lengths[part.start]))
                yield batch._replace(text=_noisy(batch.text, data.text_noise * plan.prompted[part]))
            skipped = 0
