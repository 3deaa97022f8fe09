"""Dividing a chunk's clips among batches, or among the pieces of batches, so that little is padding."""

from itertools import pairwise

import numpy as np
from jaxtyping import Int

from ..config import Data
from .plans import Plan

Rows = Int[np.ndarray, " some"]

_BATCH_SIZES_A_BATCH = 6
"""A whole batch's size is a multiple of this part of `data.clips`: cuDNN plans attention afresh for each shape."""
_PIECES_A_BAND = 4
"""So many pieces share a band of lengths, whose clips they divide by the lengths of their captions."""


def _runs(sizes: Int[np.ndarray, " n"], count: int, grain: int = 1) -> list[slice]:
    """So many runs with about equal totals, none of them empty, that start at multiples of `grain`."""
    totals = sizes.cumsum()
    cuts = np.searchsorted(totals, np.linspace(0, totals[-1], count + 1)[:-1]) // grain * grain
    return [slice(start, max(end, start + 1)) for start, end in pairwise([*cuts.tolist(), len(sizes)])]


def whole_batches(plan: Plan, data: Data) -> list[slice]:
    """The rows of each batch. They are of like length, since the plan is in order of length."""
    tokens = plan.lengths.numpy() + plan.tokens.shape[1]
    return _runs(tokens, data.batches, grain=max(data.clips // _BATCH_SIZES_A_BATCH, 1))


def batches_in_pieces(plan: Plan, data: Data, rng: np.random.Generator) -> list[list[Rows]]:
    """The rows of each piece of each batch. A piece's clips are alike in frames and words; a batch mixes them."""
    words = plan.word_counts.numpy()
    tokens = plan.lengths.numpy() + words
    pieces_a_batch = int(np.clip(round(tokens.sum() / (data.batches * data.piece_tokens)), 1, data.clips))
    count = pieces_a_batch * data.batches

    band = np.zeros(len(tokens), int)
    for number, run in enumerate(_runs(tokens, count)):
        band[run] = number // _PIECES_A_BAND
    order = np.lexsort((words, band))
    pieces = [order[run] for run in _runs(tokens[order], count)]

    dealt = rng.permutation(count).reshape(data.batches, pieces_a_batch)
    return [[pieces[number] for number in batch] for batch in dealt]
