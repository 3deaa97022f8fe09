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
from .plans import Plans

_PASSES = 2
"""Over each chunk, with fresh noise: making one takes a third as long as training on it."""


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


def _padded(frames: int) -> int:
    return -(-frames // 8) * 8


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

    def batches(self, encode: Callable[[Clips], State], first_step: int = 0) -> Iterator[Batch]:
        data, (first_chunk, skipped) = self.data, divmod(first_step, _PASSES * self.data.batches)
        loader = DataLoader(self.plans, None, sampler=count(first_chunk), num_workers=data.workers)
        for chunk, plan in enumerate(loader, first_chunk):
            lengths, with_pins = plan.lengths.numpy(), data.pinned > 0
            plan = tree_map_only(Tensor, lambda tensor: tensor.to(self.encoder.device), plan)
            reseed(*self.seed, chunk, 1)
            with torch.no_grad():
                clips, reaches = self.frames.clips(plan, _padded(lengths[0]), with_pins)
                clean, (text, mask) = encode(clips), self.encoder.features(plan.tokens)
            targets = random_targets(clips, plan, reaches) if with_pins else None
            noise = data.text_noise * plan.prompted[:, None, None]

            rows = _batch_rows(lengths + mask.shape[1], data)
            rng = np.random.default_rng([*self.seed, chunk, 2])
            order = np.concatenate([rng.permutation(data.batches) for _ in range(_PASSES)])
            for turn in range(skipped, len(order)):
                reseed(*self.seed, chunk, 3 + turn)
                part = rows[order[turn]]
                at, words = (part, slice(_padded(lengths[part.start]))), text[part]
                words = words + noise[part] * (torch.randn_like(words) + 0.6 * torch.randn_like(words[:, :1]))
                pins = Targets(*(field[at] for field in targets)) if targets else None
                yield Batch(clean[at], plan.lengths[part], words, mask[part], pins, plan.repaired[part])
            skipped = 0
