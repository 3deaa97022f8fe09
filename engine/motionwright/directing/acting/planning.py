"""Shots that are rehearsed first: an impact or a prop becomes ordinary pins once it is known what the body would do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from ...body.motion import Motion
from ...finishing.fitting import Body, as_body
from ...pins.look_at import LookAt
from ...pins.pin import Pin, check_within
from ...pins.prop import Prop
from ...progress import Progress, part, silent
from ..blocks import Block
from ..directions import Direction
from ..paths import Route
from ..window_sampler import WindowSampler
from .impacts import Strike, best_strike, planned_impact, trial_takes
from .looking import missed_looks
from .props.grips import Grips
from .props.hold import Hold
from .props.planning import check_hands_are_free, planned_prop
from .props.results import missed_second_hands
from .props.uses import moments_of_props, with_hand_named, without_miming
from .script import HINT, Script
from .whereabouts import Whereabouts, needs_planning

Make = Callable[[Script, Sequence[int], Progress], list[Motion]]
"""Gives a script's finished motion for each seed."""

_PLANNING_SHARE = 0.5
"""Of the progress bar."""
_OWN_BLOCK_FAVOUR = 3
"""How many times better a neighbouring block's strike must be to be used instead."""
_ACTION_SECONDS = 1.0
"""A block that is moved to its impact, pick-up or put-down lasts this long on each side of it."""


def _frames_between(impacts: Sequence[Pin], frames: range) -> list[range]:
    """For each impact, in order, the frames that are nearer to it than to any other."""
    halfway = [(earlier.frame + later.frame) // 2 + 1 for earlier, later in pairwise(impacts)]
    edges = pairwise([frames.start, *halfway, frames.stop])
    return [
        range(min(start, pin.frame), max(stop, pin.frame + 1))
        for pin, (start, stop) in zip(impacts, edges, strict=False)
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


class _Planner:
    """Takes one seed's impacts and props in the order of their frames, and puts ordinary directions in their place."""

    def __init__(self, make: Make, script: Script, sampler: WindowSampler, body: Body, seed: int) -> None:
        self._sampler = sampler
        self._body = body
        self._seed = seed
        self._asked = script
        self._script = script.with_directions(
            [each for each in script.directions if not needs_planning(each)]
        )
        self._trials: dict[Block, list[Motion]] = {}
        self._whereabouts = Whereabouts(
            script, lambda directions: make(self._script.with_directions(directions), [seed], silent)[0]
        )

    def planned(self, progress: Progress) -> Script:
        impacts = sorted((pin for pin in self._asked.of_kind(Pin) if pin.impact), key=lambda pin: pin.frame)
        all_grips = [Grips(prop, self._body) for prop in self._asked.of_kind(Prop)]
        check_hands_are_free(all_grips, self._asked)
        strikes = [_strike_for(pin, self._script, self._trials_of) for pin in impacts]
        moments = {number: pin.frame for pin, (number, _) in zip(impacts, strikes, strict=True)}
        self._time_blocks(moments | moments_of_props(self._asked))

        free_frames = _frames_between(impacts, self._asked.frames)
        steps = [
            (pin.frame, partial(self._add_impact, pin, strike, free))
            for pin, (_, strike), free in zip(impacts, strikes, free_frames, strict=True)
        ]
        steps += [(grips.prop.frame, partial(self._add_prop, grips)) for grips in all_grips]
        for number, (_frame, step) in enumerate(sorted(steps, key=lambda timed: timed[0])):
            progress(number / len(steps))
            step()
        return self._script

    def _time_blocks(self, moments: Mapping[int, int]) -> None:
        """Moves the blocks, unless each holds its moment already or a route is timed to them."""
        script = self._script
        if script.of_kind(Route) or all(script.span_at(frame) == number for number, frame in moments.items()):
            return
        self._script = script.with_spans_at(moments, round(_ACTION_SECONDS * self._whereabouts.rehearsal.fps))
        self._whereabouts.rehearse_again(script.directions)

    def _add(self, directions: Sequence[Direction]) -> None:
        """The user's own come last, so that their hand shapes hold."""
        self._script = self._script.with_directions([*directions, *self._script.directions])

    def _trials_of(self, block: Block) -> list[Motion]:
        if block not in self._trials:
            seed = self._seed if block.seed is None else block.seed
            self._trials[block] = trial_takes(
                block.prompt, seed, self._sampler, self._whereabouts.rehearsal.fps
            )
        return self._trials[block]

    def _add_impact(self, pin: Pin, strike: Strike, free: range) -> None:
        check_within([pin], len(self._whereabouts.rehearsal))
        self._add(planned_impact(pin, strike, free, self._whereabouts))

    def _add_prop(self, grips: Grips) -> None:
        def rehearse_with(pins: Sequence[Pin]) -> None:
            self._whereabouts.rehearse_again([*self._script.directions, *pins])

        if grips.prop.frame < 0 or grips.prop.last >= self._script.frames.stop:
            check_within([grips.prop], len(self._whereabouts.rehearsal))
        frames = self._script.frames
        if grips.prop.frame >= frames.stop or (
            grips.prop.until is not None and grips.prop.until < frames.start
        ):
            return  # It is held only in frames that are not being made again.
        if self._script.of_kind(Hold):
            rehearse_with([])
        hold, others = planned_prop(grips, self._script, self._whereabouts, rehearse_with)
        self._add([hold, *others])
        self._script = without_miming(with_hand_named(self._script, hold), hold)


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
    missed = {miss.pin for miss in misses}
    misses += [miss for miss in missed_second_hands(motion, script) if miss.pin not in missed]
    return replace(motion, misses=tuple(sorted(misses, key=lambda miss: miss.frame)))


def staged(
    make: Make,
    script: Script,
    sampler: WindowSampler,
    seeds: Sequence[int],
    progress: Progress,
    body: Body | None = None,
) -> list[Motion]:
    """What `make` gives for each seed, once the script's impacts and props have been planned for that seed."""
    if not any(map(needs_planning, script.directions)):
        motions = make(script, seeds, progress)
        return [_with_misses_of_cues(motion, script) for motion in motions] if script.cues else motions
    motions = []
    for variation, seed in enumerate(seeds):
        stage = part(progress, variation / len(seeds), (variation + 1) / len(seeds))
        planner = _Planner(
            make, _for_variation(script, variation), sampler, body or as_body(sampler.body), seed
        )
        planned = planner.planned(part(stage, 0, _PLANNING_SHARE))
        (motion,) = make(planned, [seed], part(stage, _PLANNING_SHARE, 1))
        motions.append(_with_misses_of_cues(motion, planned))
    return motions
