"""Windows: the pieces, each within one block and no longer than the model knows, in which a shot is sampled."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..sampling.model import TextModel
from .blocks import Block, frames_of
from .sudden_joins import abrupt_prompt

LEAD_IN_SECONDS = 0.4
"""How much of the motion before it a window is shown, and repeats."""
_CUT_SHARE = 0.75
"""Of the model's longest clip, the most that a piece of a long block takes. The rest is lead-in and look-ahead."""
_LOOK_AHEAD_SHARE = 0.15
"""Clips often end by stopping, so a window in the middle of a block is made this much longer, and cut."""


@dataclass(frozen=True)
class Window:
    """Frames are the model's."""

    prompt: str
    start: int
    stop: int
    seeds: tuple[int, ...]
    """One for each variation."""
    look_ahead: int = 0
    """Frames made past `stop` and thrown away."""
    continues_block: bool = False
    is_abrupt: bool = False
    """Whether it is made with no lead-in. A model that is shown one tends to carry on as before."""


def derived_seed(seed: int, *place: int) -> int:
    """The seed itself for the first window, and an unrelated one for any other."""
    if not any(place):
        return seed
    return int(np.random.SeedSequence((seed, *place)).generate_state(1)[0])


def _window_seeds(block: Block, block_number: int, piece: int, seeds: Sequence[int]) -> tuple[int, ...]:
    """A block's own seed moves with the variation, like the shot's, and not with the block's place."""
    if block.seed is None:
        return tuple(derived_seed(seed, block_number, piece) for seed in seeds)
    return tuple(derived_seed(block.seed + variation, piece) for variation in range(len(seeds)))


def cut_into_windows(
    blocks: Sequence[Block], frames: int, seeds: Sequence[int], model: TextModel
) -> list[Window]:
    """The blocks stretched over `frames`, with each that is too long cut into equal pieces."""
    longest = model.frames(model.spec.longest_seconds)
    windows = []
    for number, (block, span) in enumerate(zip(blocks, frames_of(blocks, 0, frames), strict=True)):
        start = span.start
        stop = span.stop
        if stop == start:
            continue
        pieces = 1 if stop - start <= longest else math.ceil((stop - start) / (_CUT_SHARE * longest))
        cuts = np.linspace(start, stop, pieces + 1).round().astype(int).tolist()
        for piece, (piece_start, piece_stop) in enumerate(pairwise(cuts)):
            look_ahead = min(round(_LOOK_AHEAD_SHARE * longest), stop - piece_stop)
            its_seeds = _window_seeds(block, number, piece, seeds)
            is_abrupt = block.abrupt and piece == 0 and start > 0
            prompt = abrupt_prompt(block.prompt) if block.abrupt else block.prompt
            windows.append(
                Window(prompt, piece_start, piece_stop, its_seeds, look_ahead, piece > 0, is_abrupt)
            )
    return windows


def with_margins(windows: Sequence[Window], before: int, after: int = 0) -> list[Window]:
    """The windows with this many more frames at the start of the first and at the end of the last."""
    shifted = [replace(window, start=window.start + before, stop=window.stop + before) for window in windows]
    shifted[0] = replace(shifted[0], start=0)
    shifted[-1] = replace(shifted[-1], stop=shifted[-1].stop + after)
    return shifted
