"""Shots that are rehearsed first: an impact becomes ordinary pins once it is known what the body would do."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from ...body.motion import Motion
from ...pins.cue import Cue
from ...pins.look_at import LookAt
from ...pins.pin import Pin, check_within
from ...progress import Progress, part
from ..blocks import Block
from ..directions import Direction
from ..window_sampler import WindowSampler
from .impacts import Strike, best_strike, planned_impact, trial_takes
from .looking import missed_looks
from .script import HINT, Script
from .whereabouts import Whereabouts

Make = Callable[[Script, Sequence[int], Progress], list[Motion]]
"""Gives a script's finished motion for each seed."""

_OWN_BLOCK_FAVOUR = 3
"""How many times better a neighbouring block's strike must be to be used instead."""
_STRIKE_SECONDS = 0.8
"""Such a block is lengthened to this long on each side of the impact."""


def _is_impact(direction: Direction) -> bool:
    return isinstance(direction, Pin) and direction.impact


def _frames_between(impacts: Sequence[Pin], frames: range) -> list[range]:
    """For each impact, in order, the frames that are nearer to it than to any other."""
    halfway = [(earlier.frame + later.frame) // 2 + 1 for earlier, later in pairwise(impacts)]
    edges = pairwise([frames.start, *halfway, frames.stop])
    return [
        range(min(start, pin.frame), max(stop, pin.frame + 1))
        for pin, (start, stop) in zip(impacts, edges, strict=True)
    ]


def _strike_for(pin: Pin, script: Script, trials_of: Callable[[Block], list[Motion]]) -> tuple[int, Strike]:
    """The number of the span whose action is to land on the pin, and its strike.

    That is the span that holds the pin's frame, unless a neighbour is far more of a strike: "walk, then punch".
    """
    own = script.span_at(pin.frame)
    nearby = range(max(own - 1, 0), min(own + 2, len(script.spans)))
    strikes = {number: best_strike(trials_of(script.spans[number][1]), pin) for number in nearby}
    best = max(
        strikes, key=lambda number: strikes[number].score * (_OWN_BLOCK_FAVOUR if number == own else 1)
    )
    return best, strikes[best]


def _planned(
    script: Script, rehearse: Callable[[Script], Motion], sampler: WindowSampler, seed: int
) -> Script:
    """The script with pins in place of its impacts."""
    impacts = sorted((pin for pin in script.of_kind(Pin) if pin.impact), key=lambda pin: pin.frame)
    directions = [direction for direction in script.directions if not _is_impact(direction)]
    rehearsal = rehearse(script.with_directions([each for each in directions if not isinstance(each, Cue)]))
    check_within(impacts, len(rehearsal))
    fps = rehearsal.fps
    whereabouts = Whereabouts(script, rehearsal)

    @cache
    def trials_of(block: Block) -> list[Motion]:
        return trial_takes(block.prompt, seed if block.seed is None else block.seed, sampler, fps)

    for pin, free in zip(impacts, _frames_between(impacts, script.frames), strict=True):
        number, strike = _strike_for(pin, script, trials_of)
        if number != script.span_at(pin.frame):
            margin = round(_STRIKE_SECONDS * fps)
            script = script.with_span_over(number, range(pin.frame - margin, pin.frame + margin), fps)
        directions += planned_impact(pin, strike, free, whereabouts)
    return script.with_directions(directions)


def _for_variation(script: Script, variation: int) -> Script:
    """A block's own seed moves with the variation, as it does when the variations are made in one batch."""
    blocks = [
        block if block.seed is None else replace(block, seed=block.seed + variation)
        for block in script.blocks
    ]
    return replace(script, blocks=blocks)


def _with_misses_of_cues(motion: Motion, script: Script) -> Motion:
    misses = [miss for miss in motion.misses if miss.pin != HINT]
    misses += missed_looks(motion, script.of_kind(LookAt))
    return replace(motion, misses=tuple(sorted(misses, key=lambda miss: miss.frame)))


def _rehearsed_and_made(
    make: Make, script: Script, sampler: WindowSampler, seed: int, progress: Progress
) -> Motion:
    script = _planned(script, lambda draft: make(draft, [seed], part(progress, 0, 0.5))[0], sampler, seed)
    (motion,) = make(script, [seed], part(progress, 0.5, 1))
    return _with_misses_of_cues(motion, script)


def staged(
    make: Make, script: Script, sampler: WindowSampler, seeds: Sequence[int], progress: Progress
) -> list[Motion]:
    """What `make` gives for each seed, after a rehearsal if the script needs one."""
    if any(map(_is_impact, script.directions)):
        stages = [
            part(progress, number / len(seeds), (number + 1) / len(seeds)) for number in range(len(seeds))
        ]
        return [
            _rehearsed_and_made(make, _for_variation(script, variation), sampler, seed, stage)
            for variation, (seed, stage) in enumerate(zip(seeds, stages, strict=True))
        ]
    motions = make(script, seeds, progress)
    return [_with_misses_of_cues(motion, script) for motion in motions] if script.cues else motions
