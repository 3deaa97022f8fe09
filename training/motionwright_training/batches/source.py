"""Training batches for ever. The batch of a step depends only on the seed, so a run can resume anywhere."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
import torch
from jaxtyping import Bool
from torch import Tensor
from torch.utils.data import DataLoader

from motionwright.networks.text_encoder import TextEncoder
from motionwright.spaces.space import Clips, State

from ..config import Data
from ..corpus.clip import Clip
from ..seeding import RandomTensors, reseed
from .batch import Batch
from .grouping import batches_in_pieces, whole_batches
from .motions import Frames
from .pins import random_targets
from .plans import Plan, Plans, padded

_PASSES = 2
"""Over each chunk of whole batches, with fresh noise: on a GPU, making one takes a third as long as learning it."""
_SENTENCE_NOISE = 0.6
"""The noise that all words of a caption share, against each word's own."""
_MOTION_SEED, _ORDER_SEED, _NOISE_SEED, _DROPOUT_SEED = range(1, 5)
"""They keep apart the random numbers of a chunk's stages."""

Encode = Callable[[Clips], State]
Piece = Callable[[], Batch]
"""Makes a part of a batch, on whichever thread calls it."""


class BatchSource:
    """`longest_seconds` is the longest clip that the model is to make."""

    def __init__(
        self,
        clips: Sequence[Clip],
        data: Data,
        encoder: TextEncoder,
        longest_seconds: float,
        seed: Sequence[int],
    ) -> None:
        self.data = data
        self.encoder = encoder
        self.seed = seed
        self.plans = Plans(clips, data, encoder, longest_seconds, seed)
        self.frames = Frames(clips, encoder.device)

    def _rng(self, *path: int) -> RandomTensors:
        return RandomTensors(self.encoder.device, *self.seed, *path)

    def _filled_in(self, plan: Plan, frames: int, encode: Encode, rng: RandomTensors) -> Batch:
        """All of a plan's clips as one batch."""
        with_pins = self.data.pinned > 0
        with torch.no_grad():
            clips, reaches = self.frames.clips(plan, frames, with_pins, rng)
            clean = encode(clips)
            text, text_mask = self.encoder.features(plan.tokens)
        targets = random_targets(clips, plan, reaches, self.frames.fps, rng) if with_pins else None
        return Batch(clean, plan.lengths, text, text_mask, targets, plan.repaired, rng)

    def _with_text_noise(self, batch: Batch, prompted: Bool[Tensor, " b"]) -> Batch:
        clips, words, width = batch.text.shape
        noise = batch.rng.normal(clips, words, width) + _SENTENCE_NOISE * batch.rng.normal(clips, 1, width)
        deviation = self.data.text_noise * prompted[:, None, None]
        return batch._replace(text=batch.text + deviation * noise)

    def batches(self, encode: Encode, first_step: int = 0) -> Iterator[Batch]:
        """A whole batch for each step. Those of a chunk are made together."""
        data = self.data
        first_chunk, first_turn = divmod(first_step, _PASSES * data.batches)
        loader = DataLoader(self.plans, None, sampler=count(first_chunk), num_workers=data.workers)
        for chunk_number, plan in enumerate(loader, first_chunk):
            lengths = plan.lengths.tolist()
            batch_rows = whole_batches(plan, data)
            plan = plan.mapped(lambda field: field.to(self.encoder.device))
            chunk = self._filled_in(plan, padded(lengths[0]), encode, self._rng(chunk_number, _MOTION_SEED))
            shuffler = np.random.default_rng([*self.seed, chunk_number, _ORDER_SEED])
            order = np.concatenate([shuffler.permutation(data.batches) for _ in range(_PASSES)])
            for turn in range(first_turn, len(order)):
                reseed(*self.seed, chunk_number, _DROPOUT_SEED, turn)
                rows = batch_rows[order[turn]]
                batch = chunk.cut(rows, padded(lengths[rows.start]))
                batch = batch._replace(rng=self._rng(chunk_number, _NOISE_SEED, turn))
                yield self._with_text_noise(batch, plan.prompted[rows])
            first_turn = 0

    def _piece(self, plan: Plan, encode: Encode, rng: RandomTensors) -> Batch:
        batch = self._filled_in(plan, int(plan.lengths.max()), encode, rng)
        return self._with_text_noise(batch, plan.prompted)

    def pieces(self, encode: Encode, first_step: int = 0) -> Iterator[list[Piece]]:
        """The pieces of each step's batch, for a processor."""
        first_chunk, first_turn = divmod(first_step, self.data.batches)
        for chunk_number in count(first_chunk):
            plan = self.plans[chunk_number]
            shuffler = np.random.default_rng([*self.seed, chunk_number, _ORDER_SEED])
            batches = batches_in_pieces(plan, self.data, shuffler)
            for turn in range(first_turn, len(batches)):
                reseed(*self.seed, chunk_number, _DROPOUT_SEED, turn)
                yield [
                    partial(
                        self._piece,
                        plan.rows(rows),
                        encode,
                        self._rng(chunk_number, _NOISE_SEED, turn, number),
                    )
                    for number, rows in enumerate(batches[turn])
                ]
            first_turn = 0
