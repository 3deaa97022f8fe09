"""Recipes for two things at once: the upper body of one action over the gait or posture of another."""

from dataclasses import replace
from random import Random
from typing import NamedTuple

from motionwright.body.layering import with_upper_body
from motionwright.body.skeleton import BODY_PARTS

from .action import Action, Library, draw_key, weighted_choice
from .gestures import draw_gesture, time_gesture
from .keyframing import perform
from .timing import asked_frames, sustained


class _Base(NamedTuple):
    """What a gesture can be laid over, and the words for it."""

    odds: float
    kinds: str
    order: str
    doing: str


_SITTING = "(sitting|seated|sitting down|sitting on $chair|seated on $chair)"
_BASES = (
    _Base(8, "stride (slow_walk|walk) forward", "walk (||forward|along)", "walking (||forward|along)"),
    _Base(2, "stride (jog|easy_run|run) forward", "(run|jog) (|forward)", "(running|jogging)"),
    _Base(1, "stride (slow_walk|walk) backward", "walk $backward", "walking $backward"),
    _Base(5, "seated", "sit (|on $chair)", _SITTING),
    _Base(1, "on_floor", "sit on $ground", "sitting on $ground"),
    _Base(0.7, "kneeling", "kneel", "kneeling"),
    _Base(0.7, "crouched", "crouch", "(crouching|crouched)"),
)
_UNDER_A_HOLD = {
    "stride .* forward": 4,
    "stride .* backward": 2,
    "stride .* (left|right)": 3,
    "styled crouch_walk": 2,
    "crouched|kneeling|seated": 2,
    "turn|turn around": 1.5,
    "(walk|jog|run) forward (turn|start|stop)": 2,
}
"""The kinds of action that something is held through, and their odds."""
_KEYED_ODDS = 0.42
"""How often the arms are key-framed. Recorded arms are more lifelike, but show fewer actions."""
_ANY_LOW_POSTURE_ODDS = 0.4
"""How often someone who stays down may be on the floor, and not only on a chair."""


def _with_keyed_gesture(base: Action, library: Library, rng: Random) -> Action:
    gesture = draw_gesture(rng, upper_body=True)
    timeline = time_gesture(gesture, rng, asked_frames(library.fps, rng) / library.fps)
    underneath = sustained(base, timeline.frames(library.fps), rng)
    return Action(base.kind, timeline.pattern, perform(timeline, underneath, rng))


def _with_recorded_arms(base: Action, library: Library, rng: Random) -> Action:
    work = library.draw("handiwork", rng)
    frames = min(asked_frames(library.fps, rng), len(work.motion))
    motion = sustained(base, frames, rng)
    start = rng.randint(0, len(work.motion) - frames)
    arms = list(BODY_PARTS["arms"])
    rotations = motion.rotations.copy()
    rotations[:, arms] = work.motion.rotations[start : start + frames, arms]
    return Action(base.kind, work.pattern, replace(motion, rotations=rotations))


def _with_busy_arms(base: Action, library: Library, rng: Random) -> Action:
    """A gesture or a take's own handiwork over a gait or a held posture. The words are for the arms alone."""
    if rng.random() < _KEYED_ODDS:
        return _with_keyed_gesture(base, library, rng)
    return _with_recorded_arms(base, library, rng)


def layered(library: Library, rng: Random) -> Action:
    """Two things at once, both named."""
    base = weighted_choice(_BASES, [base.odds for base in _BASES], rng)
    action = _with_busy_arms(library.draw(base.kinds, rng), library, rng)
    arms = f"({action.pattern.replace('stand with', 'have')})"
    during = f"{arms} while {base.doing}"
    pattern = f"{during}|{during}|{base.order} and {arms}|{base.order}, and {arms} at the same time"
    return replace(action, pattern=pattern)


def staying_seated(library: Library, rng: Random) -> Action:
    """A gesture whose words leave the posture out, as a block that follows "sit down" does."""
    kinds = "seated|on_floor|kneeling" if rng.random() < _ANY_LOW_POSTURE_ODDS else "seated"
    return _with_busy_arms(library.draw(kinds, rng), library, rng)


def holding(library: Library, rng: Random) -> Action:
    """A recorded way of holding something, kept through a gait, a turn or a low posture."""
    base = library.draw(draw_key(_UNDER_A_HOLD, rng), rng)
    hold = library.draw("hold", rng)
    motion = sustained(base, asked_frames(library.fps, rng), rng) if base.steady else base.motion
    motion = with_upper_body(motion, sustained(hold, len(motion), rng))
    base_words = base.pattern.replace("$cycle", "")
    return Action(base.kind, f"({base_words}) (|,) ({hold.pattern})", motion)
