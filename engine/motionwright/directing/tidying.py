"""A finished shot that nothing pins: without its dead air, and aimed ahead."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import ANKLES, WRISTS
from ..catalogue.lengths import is_one_off
from ..words.clauses import first_clause
from ..words.directions import names_a_direction
from ..words.tokens import word_set
from ..words.verbs import Kind
from .blocks import Block, frames_of
from .course import steers
from .dead_air import active_frames, last_movement, with_short_pauses
from .facing import turn_to_its_aim

_AIMED_FAMILIES = word_set("aim shoot throw punch kick slash cast block attack swing thrust")
_AIMED_WORDS = word_set("combat fighting boxer guard stance archer pitch")
"""With these an idle is aimed too."""
_STRIKING_JOINTS = {"kick": ANKLES, "punch": WRISTS}
"""The eyes follow these blows only loosely."""


def _is_aimed(block: Block) -> bool:
    """Whether it is done at something, and does not say in which direction."""
    clause = first_clause(block.prompt)
    is_aimed = clause.family in _AIMED_FAMILIES or bool(_AIMED_WORDS.intersection(clause.words))
    return is_aimed and clause.kind not in (Kind.GAIT, Kind.HEAD) and not names_a_direction(clause.words)


def _has_dead_air(block: Block) -> bool:
    return not block.seconds and not steers(block) and bool(block.count or is_one_off(block.prompt))


def _without_dead_air(
    motion: Motion, plan: Sequence[Block], timed: Sequence[Block], is_continued: bool
) -> Motion:
    """The motion less the stillness around its one-off actions, where the user left their lengths open."""
    has_dead_air = [_has_dead_air(block) for block in plan]
    if not any(has_dead_air):
        return motion
    active = active_frames(motion)
    spans = frames_of(timed, 0, len(motion))
    start = min(active.start, spans[0].stop - 1) if has_dead_air[0] and not is_continued else 0
    stop = max(active.stop, spans[-1].start + 1) if has_dead_air[-1] else len(motion)

    # A pause within an action, such as the hold at the bottom of a bow, is part of it.
    is_after_an_action = np.zeros(len(motion), bool)
    for span in compress(spans[:-1], has_dead_air):
        if span.stop > span.start:
            is_after_an_action[span.start + last_movement(motion[span]) : span.stop] = True
    kept = slice(max(start, 0), stop)
    shortened = with_short_pauses(motion[kept], is_after_an_action[kept])
    return shortened.centred() if start else shortened


def tidied(motion: Motion, plan: Sequence[Block], timed: Sequence[Block], is_continued: bool) -> Motion:
    """A shot with no pins, less its dead air and aimed ahead. `timed` is the plan with all its lengths."""
    motion = _without_dead_air(motion, plan, timed, is_continued)
    is_free_to_turn = not is_continued and not any(map(steers, plan))
    if not (is_free_to_turn and _is_aimed(plan[0])):
        return motion
    # In a sequence, what comes after the first action says nothing about its aim.
    first = motion[: round((timed[0].seconds or 0) * motion.fps) + 1]
    striking = _STRIKING_JOINTS.get(first_clause(plan[0].prompt).family or "", ())
    return motion.moved(turn_to_its_aim(first, striking=striking))
