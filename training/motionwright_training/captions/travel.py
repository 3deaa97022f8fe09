"""How a body gets about in a crop: the gait, how fast, which way, turning, starting and stopping.

The numbers in the rules are metres, m/s and degrees. What falls between two rules gets no caption.
"""

import re
from collections.abc import Iterator
from random import Random

import numpy as np

from motionwright.body.skeleton import XZ

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Geometry, Vectors, X, Y, Z
from .finding import SHORTEST_FINDING_SECONDS, Description, Finding, stretches, title
from .patterns import count_words

_PLAIN_WORDS = """a all and around back backward backwards brisk casual change circle cut different direction
directions eight fast figure forth forward forwards in jog jogging large left neutral normal pace pivot place quick
relaxed return right run running sharp short side sidestep sideways slow small smooth sprint stand start step stop
stride then there tight to turn turning turns veer veering very walk walking wander wide with"""
_PLAIN = frozenset(_PLAIN_WORDS.split())
_WALKS = ((0.85, "slow_walk"), (1.6, "walk"), (np.inf, "fast_walk"))
_RUNS = ((2.5, "jog"), (3.4, "easy_run"), (4.2, "run"), (np.inf, "sprint"))
"""Each gait up to its pace."""
_VELOCITY_WINDOW_SECONDS = 0.15
"""A velocity is taken over this long to each side, to even out the push of each step."""
_STILL_SPEED = 0.15
"""A crop that begins or ends slower than this shows a start or a stop."""
_SWING_SPEED = 0.6
"""An ankle that moves faster is taking a step."""
_SHORTEST_SWING_SECONDS = 0.15
"""A shorter move is a shuffle."""
_CROPS_A_SECOND = 2
_FEWEST_CROPS = 6
"""So that short takes, which are most of the runs, are not outnumbered."""
_SHORTEST_CROP_SECONDS = 1.3
_LONGEST_CROP_SECONDS = 9.75
"""Crops are spread evenly between the two on a log scale."""


def is_plain(clip: Clip) -> bool:
    """Whether a take shows ordinary walking, running or turning. Rules would strip others of their style."""
    words = re.findall(r"\w+", title(clip).lower())
    return bool(words) and _PLAIN.issuperset(words)


def _side(turn: float) -> str:
    return "left" if turn > 0 else "right"


def _sense(turn: float) -> str:
    return "counterclockwise" if turn > 0 else "clockwise"


def direction_of(step: np.ndarray) -> str | None:
    """The name of the body's own axis that a vector lies near, if there is one."""
    if abs(step[Z]) > 2 * abs(step[X]):
        return "forward" if step[Z] > 0 else "backward"
    if abs(step[X]) > 2 * abs(step[Z]):
        return _side(step[X])
    return None


def step_pattern(direction: str) -> str:
    return f"(step|take a step|take one step|take a single step|make a step) ${direction}"


def _step_count(body: Geometry) -> int:
    """How often a foot leaves its place, less the last time, which only brings the feet together."""
    speeds = np.linalg.norm(np.diff(body.ankles[..., XZ], axis=0), axis=-1) * body.fps
    shortest = body.frames_in(_SHORTEST_SWING_SECONDS)
    swings = sum(len(stretches(speeds[:, side] > _SWING_SPEED, shortest)) for side in (LEFT, RIGHT))
    return swings - 1


def _on_the_spot(body: Geometry) -> Description | None:
    """One step or one turn, from standing to standing."""
    turn = abs(body.turn)
    side = _side(body.turn)
    direction = direction_of(body.own_travel)
    distance = np.linalg.norm(body.travel[XZ])
    goes_straight = turn < 25 and distance > 0.7 * body.path
    if direction and goes_straight and distance > 0.3:
        return Description(f"step {direction}", step_pattern(direction))
    if distance > 0.6:
        return None
    if 65 < turn < 115:
        return Description("turn", f"($turn|face|rotate|pivot) {side} (||$here)|make a quarter turn {side}")
    if 150 < turn < 210:
        return Description("turn around", f"$turn_around (||$here|to the {side})")
    if turn > 300:
        return Description("spin", f"$spin (||$here|to the {side}|{_sense(body.turn)})")
    return None


def _course(body: Geometry, direction: str) -> Description | None:
    """The shape of the path and the words for it."""
    turn = abs(body.turn)
    side = _side(body.turn)
    swept = np.degrees(body.heading - body.heading[0])
    turns_both_ways = np.ptp(swept) > turn + 35
    if turns_both_ways:
        return None
    if turn < 20:
        return Description("straight", f"${direction}")
    if direction != "forward":
        return None
    if 25 < turn < 55:
        return Description("veer", f"(|forward) and $veer {side}")
    if 65 < turn < 120:
        return Description(
            "turn", f"(|forward|ahead) (and|and|then) ($turn {side}|go {side}|make a {side} turn)"
        )
    second = body.frames_in(1)
    fastest_turning = np.abs(swept[second:] - swept[:-second]).max()
    if 150 < turn < 210 and fastest_turning > 90:
        return Description("turn around", "(|forward) (and|then|,) $turn_around (||and come back)")
    turns_evenly = fastest_turning < 2 * turn * second / len(swept)
    if turn > 270 and turns_evenly:
        sense = _sense(body.turn)
        return Description("circle", f"($circle (||{sense}|to the {side})|{sense})")
    return None


def _velocity(body: Geometry) -> Vectors:
    """The pelvis's velocity in the body's own axes, without the first and last few frames."""
    window = body.frames_in(_VELOCITY_WINDOW_SECONDS)
    steps = body.pelvis[2 * window :] - body.pelvis[: -2 * window]
    own_steps = body[window:-window].own_axes(steps[:, None])[:, 0]
    return own_steps * body.fps / (2 * window)


def _gait(body: Geometry, pace: float) -> str:
    """The gait's name in `phrases.toml`. At a pace that could be either, a runner has bent arms."""
    arms_bent = body.hands[..., Y].mean() > -0.4
    running = pace > 2.3 or (pace > 1.2 and arms_bent)
    return next(name for fastest, name in (_RUNS if running else _WALKS) if pace < fastest)


def _gait_pattern(gait: str, direction: str, course_words: str) -> str:
    """The captions for a gait along a course."""
    walking = "walk" in gait
    verb = f"${gait}"
    if direction in ("left", "right"):
        verb = "$sidestep" if walking else "($sidestep quickly|run sideways|strafe)"
    if direction == "backward" and walking:
        manner = "slowly" if gait == "slow_walk" else ""
        return f"({verb} {course_words}|walk $backward|$retreat {manner})"
    return f"{verb} {course_words}"


def _journey(body: Geometry, gait: str, direction: str, starts: bool, stops: bool) -> Description | None:
    course = _course(body, direction)
    if not course:
        return None
    kind = f"{gait} {direction}"
    pattern = _gait_pattern(gait, direction, course.pattern)
    straight = course.kind == "straight"
    countable = starts and stops and straight and direction in ("forward", "backward")
    if countable and 2 <= (steps := _step_count(body)) <= 6:
        return Description(f"{kind} steps", f"(take|walk|go) {count_words(steps)} steps ${direction}")
    if stops:
        return Description(f"{kind} stop", f"{pattern} (and|and|, then) $stop")
    if starts:
        return Description(f"{kind} start", f"(start to|begin to|||) {pattern}")
    if straight and direction == "forward":
        name = gait.removeprefix("easy_").replace("_", " ")
        pattern = f"({pattern}|{pattern}|{pattern}|{name} $cycle)"
    return Description(f"{kind} {course.kind}", pattern)


def describe_travel(body: Geometry) -> Description | None:
    """What the crop shows, or None where no simple sentence is true of it."""
    upright = (body.head[:, Y] > 1.3).all()
    raises_a_hand = (body.hands[..., Y] > 0).any()
    if not upright or raises_a_hand:
        return None
    velocity = _velocity(body)
    speed = np.linalg.norm(velocity[:, XZ], axis=-1)
    if body.path < 1.3 and max(speed[0], speed[-1]) < 0.25:
        return _on_the_spot(body)
    moving = speed > 0.2
    if moving.mean() < 0.45:
        return None
    mean_velocity = velocity[moving].mean(0)
    direction = direction_of(mean_velocity)
    keeps_direction = np.linalg.norm(mean_velocity) >= 0.85 * speed[moving].mean()
    if not (direction and keeps_direction):
        return None
    gait = _gait(body, float(np.median(speed[moving])))
    return _journey(body, gait, direction, starts=speed[0] < _STILL_SPEED, stops=speed[-1] < _STILL_SPEED)


def journeys(clip: Clip, body: Geometry, rng: Random) -> Iterator[Finding]:
    """Those of some random crops of a plain take that can be described."""
    if not is_plain(clip) or len(clip) <= body.frames_in(SHORTEST_FINDING_SECONDS):
        return
    crops = max(int(_CROPS_A_SECOND * len(clip) / clip.fps), _FEWEST_CROPS)
    for _ in range(crops):
        seconds = _SHORTEST_CROP_SECONDS * (_LONGEST_CROP_SECONDS / _SHORTEST_CROP_SECONDS) ** rng.random()
        frames = min(body.frames_in(seconds), len(clip))
        start = rng.randint(0, len(clip) - frames)
        if described := describe_travel(body[start : start + frames]):
            yield Finding(start, start + frames, *described)
