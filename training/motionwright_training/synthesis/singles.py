"""Recipes for one action: found and fitted to a length, looped along a course, key-framed, or layered."""

import re
from dataclasses import replace
from random import Random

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
from .timing import at_rest, fitted, lingering

LONGEST = 10 * FPS
GAITS = "stride (slow_walk|walk|fast_walk|jog|easy_run|run|sprint) forward"
_BASES = (
    ("stride (slow_walk|walk) forward", "walk (||forward|along)", "walking (||forward|along)"),
    ("stride (jog|easy_run|run) forward", "(run|jog) (|forward)", "(running|jogging)"),
    ("stride (slow_walk|walk) backward", "walk $backward", "walking $backward"),
    ("seated", "sit (|on $chair)", "(sitting|seated|sitting down|sitting on $chair|seated on $chair)"),
    ("on_floor", "sit on $ground", "sitting on $ground"),
    ("kneeling", "kneel", "kneeling"),
    ("crouched", "crouch", "(crouching|crouched)"),
)
_COURSES = (
    (
        3,
        lambda share: np.pi / 2 * expit(13 * (share - 0.5)),
        "(|forward) and ($turn left|go left|make a left turn)",
    ),
    (
        5,
        lambda share: 2 * np.pi * share,
        "$circle (||counterclockwise|to the left)|in a counterclockwise circle",
    ),
    (
        4,
        lambda share: np.pi * expit(13 * (share - 0.5)),
        "(|forward) and (make a u-turn|loop back|come back)",
    ),
    (
        4,
        lambda share: 0.75 * np.sin(5 * np.pi * share),
        "in a zigzag|weaving from side to side|in an s shape",
    ),
)
"""The fewest seconds that a course takes, its heading by the share done, and the words for it."""
_BASE_ODDS = (8, 2, 1, 5, 1, 0.7, 0.7)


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
        motion = joined(idle, fitted(motion, 1, before=6, regardless=True), 4, 0)
    if (event or action.kind.endswith("to standing")) and not _relaxed(motion, -1):
        motion = fitted(motion, 1, after=6, regardless=True)
        motion = joined(motion, idle, len(motion) - OVERLAP, 0)
    return motion


def found(kinds: str, library: Library, rng: Random) -> Action:
    action, frames = library.draw(kinds, rng), some_frames(rng)
    if action.steady:
        return replace(action, motion=going_on(action, frames, rng))
    motion, speed = settled(action, library, rng), rng.uniform(0.92, 1.08)
    if " to " in action.kind:
        speed *= np.clip(len(motion) / (0.85 * frames), 0.85, 1.7)
    spare = max(frames - int(len(motion) / speed), 0)
    before = min(int(spare * rng.uniform(0, 0.3)), 14)
    return replace(action, motion=fitted(motion, speed, before, spare - before)[:LONGEST])


def routine(library: Library, rng: Random) -> Action:
    """A crop of a short take that is often the only one of its kind, and would else be drowned out."""
    action, frames = library.draw("routine", rng), some_frames(rng)
    start = rng.randint(0, max(len(action.motion) - frames, 0))
    return replace(action, motion=action.motion[start : start + frames])


def aimed_jump(library: Library, rng: Random) -> Action:
    """A jump on the spot, carried backwards or sideways while it is in the air."""
    action = found("jump up|small jump", library, rng)
    direction, way = rng.choice((("backward", (0, 0, -1)), ("left", (1, 0, 0)), ("right", (-1, 0, 0))))
    flight = gaussian_filter1d((action.motion.positions[..., Y].min(1) > 0.06).astype(float), 0.8).cumsum()
    if not flight[-1]:
        raise Unsuitable
    step = quaternions.rotate(
        quaternions.yaw(quaternions.heading(action.motion.rotations[0, 0])), np.array(way, float)
    )
    motion = action.motion.moved(shift=flight[:, None] / flight[-1] * step * rng.uniform(0.45, 0.85))
    return Action(f"jump {direction}", f"$jump ${direction}", motion)


def looped(library: Library, rng: Random) -> Action:
    """A stride along a line, or along one of the courses."""
    action, frames = library.draw("stride .*" if rng.random() < 0.6 else "styled.*", rng), some_frames(rng)
    if rng.random() < 0.45 or not re.search("forward|styled", action.kind):
        return replace(action, motion=going_on(action, frames, rng))
    shortest, course, words = rng.choices(_COURSES, (3, 3, 1, 1))[0]
    share = np.linspace(0, 1, rng.randint(shortest * FPS, min(2 * shortest * FPS, LONGEST)))
    motion = steered(going_on(action, len(share), rng), course(share) * rng.uniform(0.92, 1.1))
    gait = action.pattern if "styled" in action.kind else "$" + action.kind.split()[1]
    return Action(action.kind, f"({gait}) ({words})", motion)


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
        return Action(
            base.kind, timeline.pattern, perform(timeline, going_on(base, timeline.frames, rng), rng)
        )
    work = library.draw("handiwork", rng)
    frames = min(some_frames(rng), len(work.motion))
    motion, arms = going_on(base, frames, rng), list(BODY_PARTS["arms"])
    rotations = motion.rotations.copy()
    rotations[:, arms] = work.motion.rotations[rng.randint(0, len(work.motion) - frames) :][:frames, arms]
    return Action(base.kind, work.pattern, replace(motion, rotations=rotations))


def layered(library: Library, rng: Random) -> Action:
    kinds, order, doing = rng.choices(_BASES, _BASE_ODDS)[0]
    action = _busy(library.draw(kinds, rng), library, rng)
    busy = f"({action.pattern.replace('stand with', 'have')})"
    return replace(
        action,
        pattern=f"{busy} while {doing}|{busy} while {doing}|{order} and {busy}|{order}, and {busy} at the same time",
    )


def staying_seated(library: Library, rng: Random) -> Action:
    """The words leave the posture out, as a block that follows "sit down" does."""
    return _busy(
        library.draw("seated|on_floor|kneeling" if rng.random() < 0.4 else "seated", rng), library, rng
    )
