"""Recipes for one action: found and fitted to a length, looped along a course, key-framed, or layered."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import expit

from motionwright.body import quaternions
from motionwright.body.motion import Motion
from motionwright.body.skeleton import BODY_PARTS, FPS

from ..geometry import Body, Y
from .action import Action, Library, Unsuitable
from .gestures import Gesture, gestures, perform, plan
from .joining import OVERLAP, joined
from .strides import steered
from .timing import at_rest, lingering, retimed

LONGEST = 10 * FPS
GAITS = "stride (slow_walk|walk|fast_walk|jog|easy_run|run|sprint) forward"


class _Base(NamedTuple):
    """What a gesture can be laid over, and the words for it."""

    odds: float
    kinds: str
    order: str
    doing: str


class _Course(NamedTuple):
    odds: float
    shortest_seconds: int
    heading: Callable[[np.ndarray], np.ndarray]
    """By the share done."""
    words: str


_BASES = (
    _Base(8, "stride (slow_walk|walk) forward", "walk (||forward|along)", "walking (||forward|along)"),
    _Base(2, "stride (jog|easy_run|run) forward", "(run|jog) (|forward)", "(running|jogging)"),
    _Base(1, "stride (slow_walk|walk) backward", "walk $backward", "walking $backward"),
    _Base(
        5, "seated", "sit (|on $chair)", "(sitting|seated|sitting down|sitting on $chair|seated on $chair)"
    ),
    _Base(1, "on_floor", "sit on $ground", "sitting on $ground"),
    _Base(0.7, "kneeling", "kneel", "kneeling"),
    _Base(0.7, "crouched", "crouch", "(crouching|crouched)"),
)


def _corner(share: np.ndarray) -> np.ndarray:
    return expit(13 * (share - 0.5))


_COURSES = (
    _Course(3, 3, lambda s: np.pi / 2 * _corner(s), "(|forward) and ($turn left|go left|make a left turn)"),
    _Course(
        3, 5, lambda s: 2 * np.pi * s, "$circle (||counterclockwise|to the left)|in a counterclockwise circle"
    ),
    _Course(1, 4, lambda s: np.pi * _corner(s), "(|forward) and (make a u-turn|loop back|come back)"),
    _Course(
        1, 4, lambda s: 0.75 * np.sin(5 * np.pi * s), "in a zigzag|weaving from side to side|in an s shape"
    ),
)


def some_frames(rng: Random) -> int:
    """A length that users ask for: mostly two to five seconds."""
    return min(round(FPS * max(rng.lognormvariate(1.35, 0.42), 1.5)), LONGEST)


def going_on(action: Action, frames: int, rng: Random) -> Motion:
    """A stride or a held posture, for so many frames."""
    if action.motion.stride is None:
        return lingering(action.motion, frames, rng.uniform(0, 2 * np.pi))
    return action.motion.cycled(rng.randrange(len(action.motion)) + np.arange(frames))


def _relaxed(motion: Motion, frame: int) -> bool:
    body = Body(motion.positions)
    return at_rest(motion, frame) and body.head[frame, Y] > 1.44 and body.hands[frame, :, Y].max() < 0


def settled(action: Action, library: Library, rng: Random) -> Motion:
    """A crop often ends in a half-crouch or with the arms up. Where it should end standing, a stance is joined on."""
    motion, idle = action.motion, going_on(library.draw("standing", rng), OVERLAP + 4, rng)
    event = bool(re.search(r"jump(?<!running jump)|hop|kick|pick up|raise", action.kind))
    if (event or action.kind.startswith("standing to")) and not _relaxed(motion, 0):
        motion = joined(idle, retimed(motion, 1, before=6, regardless=True), 4, 0)
    if (event or action.kind.endswith("to standing")) and not _relaxed(motion, -1):
        motion = retimed(motion, 1, after=6, regardless=True)
        motion = joined(motion, idle, len(motion) - OVERLAP, 0)
    return motion


def found(kinds: str, library: Library, rng: Random) -> Action:
    """An action of the library, made to last as long as a user might ask."""
    action, frames = library.draw(kinds, rng), some_frames(rng)
    if action.steady:
        return replace(action, motion=going_on(action, frames, rng))
    motion, speed = settled(action, library, rng), rng.uniform(0.92, 1.08)
    if " to " in action.kind:
        speed *= np.clip(len(motion) / (0.85 * frames), 0.85, 1.7)
    spare = max(frames - int(len(motion) / speed), 0)
    before = min(int(spare * rng.uniform(0, 0.3)), 14)
    return replace(action, motion=retimed(motion, speed, before, spare - before)[:LONGEST])


def routine(library: Library, rng: Random) -> Action:
    """A crop of a short take that is often the only one of its kind, and would else be drowned out."""
    action, frames = library.draw("routine", rng), some_frames(rng)
    start = rng.randint(0, max(len(action.motion) - frames, 0))
    return replace(action, motion=action.motion[start : start + frames])


def aimed_jump(library: Library, rng: Random) -> Action:
    """A jump on the spot, carried backwards or sideways while it is in the air."""
    action = found("jump up|small jump", library, rng)
    direction, way = rng.choice((("backward", (0, 0, -1)), ("left", (1, 0, 0)), ("right", (-1, 0, 0))))
    flight = gaussian_filter1d(Body(action.motion.positions).off_the_floor.astype(float), 0.8).cumsum()
    if not flight[-1]:
        raise Unsuitable
    facing = quaternions.yaw(quaternions.heading(action.motion.rotations[0, 0]))
    step = quaternions.rotate(facing, np.array(way, float))
    motion = action.motion.moved(shift=flight[:, None] / flight[-1] * step * rng.uniform(0.45, 0.85))
    return Action(f"jump {direction}", f"$jump ${direction}", motion)


def looped(library: Library, rng: Random) -> Action:
    """A stride along a line, or along one of the courses."""
    action, frames = library.draw("stride .*" if rng.random() < 0.6 else "styled.*", rng), some_frames(rng)
    if rng.random() < 0.45 or not re.search("forward|styled", action.kind):
        return replace(action, motion=going_on(action, frames, rng))
    course = rng.choices(_COURSES, [course.odds for course in _COURSES])[0]
    shortest = course.shortest_seconds * FPS
    share = np.linspace(0, 1, rng.randint(shortest, min(2 * shortest, LONGEST)))
    motion = steered(going_on(action, len(share), rng), course.heading(share) * rng.uniform(0.92, 1.1))
    gait = action.pattern if "styled" in action.kind else "$" + action.kind.split()[1]
    return Action(action.kind, f"({gait}) ({course.words})", motion)


def _gesture(rng: Random, upper_body: bool = False) -> Gesture:
    choices = [gesture for gesture in gestures() if gesture.upper_body or not upper_body]
    return rng.choices(choices, [gesture.weight for gesture in choices])[0]


def keyed(library: Library, rng: Random, seconds: float | None = None) -> Action:
    """With `seconds`, it is meant to be joined to others, so it starts and ends at rest."""
    gesture = _gesture(rng)
    if gesture.begins and seconds:
        raise Unsuitable
    timeline = plan(gesture, rng, seconds or some_frames(rng) / FPS, returns=seconds is not None)
    base = going_on(library.draw("standing", rng), timeline.frames, rng)
    return Action("keyed final" if gesture.final else "keyed", timeline.pattern, perform(timeline, base, rng))


def _busy(base: Action, library: Library, rng: Random) -> Action:
    """A gesture or a take's own handiwork over a gait or a held posture."""
    if rng.random() < 0.75:
        timeline = plan(_gesture(rng, upper_body=True), rng, some_frames(rng) / FPS)
        motion = perform(timeline, going_on(base, timeline.frames, rng), rng)
        return Action(base.kind, timeline.pattern, motion)
    work = library.draw("handiwork", rng)
    frames = min(some_frames(rng), len(work.motion))
    motion, arms = going_on(base, frames, rng), list(BODY_PARTS["arms"])
    rotations = motion.rotations.copy()
    rotations[:, arms] = work.motion.rotations[rng.randint(0, len(work.motion) - frames) :][:frames, arms]
    return Action(base.kind, work.pattern, replace(motion, rotations=rotations))


def layered(library: Library, rng: Random) -> Action:
    """Two things at once, both named."""
    base = rng.choices(_BASES, [base.odds for base in _BASES])[0]
    action = _busy(library.draw(base.kinds, rng), library, rng)
    busy = f"({action.pattern.replace('stand with', 'have')})"
    during = f"{busy} while {base.doing}"
    pattern = f"{during}|{during}|{base.order} and {busy}|{base.order}, and {busy} at the same time"
    return replace(action, pattern=pattern)


def staying_seated(library: Library, rng: Random) -> Action:
    """The words leave the posture out, as a block that follows "sit down" does."""
    kinds = "seated|on_floor|kneeling" if rng.random() < 0.4 else "seated"
    return _busy(library.draw(kinds, rng), library, rng)
