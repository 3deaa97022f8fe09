"""Recipes for one action: found in the corpus and fitted to a length, looped along a course, or key-framed."""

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
from motionwright.body.skeleton import PELVIS

from ..geometry import Geometry, Y
from .action import Action, Library, Unsuitable, weighted_choice
from .gestures import draw_gesture, time_gesture
from .joining import Seam, joined, overlap_frames
from .keyframing import perform
from .strides import steered
from .timing import (
    LONGEST_SECONDS,
    asked_frames,
    at_rest,
    cut_to_longest,
    retimed,
    retimed_at_rest,
    sustained,
)

_FROM_STANDING_TO_STANDING = re.compile(r"jump(?<!running jump)|hop|kick|pick up|raise")
"""The kinds of action that should begin and end in a relaxed stance."""
_STANCE_SECONDS = 0.2
"""How much of a stance is joined on, besides the overlap."""
_PAUSE_SECONDS = 0.3
"""How long an action's end is held, for the stance to fade into."""
_SPEEDS = (0.92, 1.08)
"""The range of playback speeds, which is too small to change an action's manner."""
_CHANGE_SHARE = 0.85
"""A change of posture is played so that it fills about this share of its clip."""
_CHANGE_SPEEDS = (0.85, 1.7)
"""The range of speeds at which it still looks natural."""
_LARGEST_WAIT_SHARE = 0.3
"""The share of a clip's spare time that may come before the action. Users expect it to begin at once."""
_LONGEST_WAIT_SECONDS = 0.7
_JUMP_DIRECTIONS = (("backward", (0, 0, -1)), ("left", (1, 0, 0)), ("right", (-1, 0, 0)))
_JUMP_METRES = (0.45, 0.85)
_TAKE_OFF_SECONDS = 0.04
"""The blur on leaving and meeting the floor, so that a jump's travel does not begin with a jolt."""
_PLAIN_GAIT_ODDS = 0.6
"""How often a loop is of a plain gait, and not of one with a style."""
_STRAIGHT_ODDS = 0.45
_TURN_SCALES = (0.92, 1.1)
"""A course's turns are scaled within this range, because a caption's "left" is not exactly 90 degrees."""
_CORNER_SHARPNESS = 13
"""With this, a corner takes about a third of its clip."""


class _Course(NamedTuple):
    odds: float
    shortest_seconds: int
    heading: Callable[[np.ndarray], np.ndarray]
    """In radians to the left, by the share done."""
    words: str


def _corner(share: np.ndarray) -> np.ndarray:
    return expit(_CORNER_SHARPNESS * (share - 0.5))


_COURSES = (
    _Course(
        odds=3,
        shortest_seconds=3,
        heading=lambda share: np.pi / 2 * _corner(share),
        words="(|forward) and ($turn left|go left|make a left turn)",
    ),
    _Course(
        odds=3,
        shortest_seconds=5,
        heading=lambda share: 2 * np.pi * share,
        words="$circle (||counterclockwise|to the left)",
    ),
    _Course(
        odds=1,
        shortest_seconds=4,
        heading=lambda share: np.pi * _corner(share),
        words="(|forward) and (make a u-turn|loop back|come back)",
    ),
    _Course(
        odds=1,
        shortest_seconds=4,
        heading=lambda share: 0.75 * np.sin(5 * np.pi * share),
        words="in a zigzag|weaving from side to side|in an s shape",
    ),
)


def _stands_relaxed(motion: Motion, frame: int) -> bool:
    body = Geometry.of(motion)
    upright = body.head[frame, Y] > 1.44
    hands_down = body.hands[frame, :, Y].max() < 0
    return at_rest(motion, frame) and upright and hands_down


def with_stances(action: Action, library: Library, rng: Random) -> Motion:
    """The action's motion, with a stance joined on where it should start or end standing and does not.

    A crop often ends in a half-crouch or with the arms up.
    """
    overlap = overlap_frames(library.fps)
    lead = library.frames_in(_STANCE_SECONDS)
    pause = library.frames_in(_PAUSE_SECONDS)
    stance = sustained(library.draw("standing", rng), lead + overlap, rng)
    at_both_ends = _FROM_STANDING_TO_STANDING.search(action.kind)
    motion = action.motion
    if (at_both_ends or action.kind.startswith("standing to")) and not _stands_relaxed(motion, 0):
        motion = joined(stance, retimed(motion, 1, before=pause), Seam(lead, 0))
    if (at_both_ends or action.kind.endswith("to standing")) and not _stands_relaxed(motion, -1):
        motion = retimed(motion, 1, after=pause)
        motion = joined(motion, stance, Seam(len(motion) - overlap, 0))
    return motion


def found(kinds: str, library: Library, rng: Random) -> Action:
    """An action of the library, made to last as long as a user might ask."""
    action = library.draw(kinds, rng)
    frames = asked_frames(library.fps, rng)
    if action.steady:
        return replace(action, motion=sustained(action, frames, rng))
    motion = with_stances(action, library, rng)
    speed = rng.uniform(*_SPEEDS)
    if " to " in action.kind:
        speed *= np.clip(len(motion) / (_CHANGE_SHARE * frames), *_CHANGE_SPEEDS)
    spare = max(frames - int(len(motion) / speed), 0)
    wait = int(spare * rng.uniform(0, _LARGEST_WAIT_SHARE))
    wait = min(wait, library.frames_in(_LONGEST_WAIT_SECONDS))
    motion = retimed_at_rest(motion, speed, wait, spare - wait)
    return replace(action, motion=cut_to_longest(motion))


def routine(library: Library, rng: Random) -> Action:
    """A crop of a short take that is often the only one of its kind, and would else be drowned out."""
    action = library.draw("routine", rng)
    frames = asked_frames(library.fps, rng)
    start = rng.randint(0, max(len(action.motion) - frames, 0))
    return replace(action, motion=action.motion[start : start + frames])


def aimed_jump(library: Library, rng: Random) -> Action:
    """A jump on the spot, carried backwards or sideways while it is in the air."""
    motion = found("jump up|small jump", library, rng).motion
    direction, own_axis = rng.choice(_JUMP_DIRECTIONS)
    in_the_air = Geometry.of(motion).off_the_floor.astype(float)
    frames_flown = gaussian_filter1d(in_the_air, _TAKE_OFF_SECONDS * library.fps).cumsum()
    if not frames_flown[-1]:
        raise Unsuitable
    facing = quaternions.yaw(quaternions.heading(motion.rotations[0, PELVIS]))
    travel = quaternions.rotate(facing, np.array(own_axis, float)) * rng.uniform(*_JUMP_METRES)
    motion = motion.moved(shift=frames_flown[:, None] / frames_flown[-1] * travel)
    return Action(f"jump {direction}", f"$jump ${direction}", motion)


def looped(library: Library, rng: Random) -> Action:
    """A stride along a line, or along one of the courses."""
    action = library.draw("stride .*" if rng.random() < _PLAIN_GAIT_ODDS else "styled.*", rng)
    frames = asked_frames(library.fps, rng)
    if rng.random() < _STRAIGHT_ODDS or not re.search("forward|styled", action.kind):
        return replace(action, motion=sustained(action, frames, rng))
    course = weighted_choice(_COURSES, [course.odds for course in _COURSES], rng)
    longest_seconds = min(2 * course.shortest_seconds, LONGEST_SECONDS)
    frames = rng.randint(library.frames_in(course.shortest_seconds), library.frames_in(longest_seconds))
    straight = sustained(action, frames, rng)
    turns = course.heading(np.linspace(0, 1, frames)) * rng.uniform(*_TURN_SCALES)
    gait = action.pattern if "styled" in action.kind else "$" + action.kind.split()[1]
    return Action(action.kind, f"({gait}) ({course.words})", steered(straight, turns))


def keyed(library: Library, rng: Random, seconds: float | None = None) -> Action:
    """A gesture over recorded standing. With `seconds` it is to be joined to others, so it starts and ends at rest."""
    gesture = draw_gesture(rng)
    to_be_joined = seconds is not None
    if gesture.begins and to_be_joined:
        raise Unsuitable
    seconds = seconds or asked_frames(library.fps, rng) / library.fps
    timeline = time_gesture(gesture, rng, seconds, returns=to_be_joined)
    base = sustained(library.draw("standing", rng), timeline.frames(library.fps), rng)
    return Action("keyed final" if gesture.final else "keyed", timeline.pattern, perform(timeline, base, rng))
