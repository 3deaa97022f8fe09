"""How a body gets about in a crop: the gait, how fast, which way, turning, starting and stopping."""

import re
from collections.abc import Iterator
from random import Random

import numpy as np
from jaxtyping import Float

from motionwright.body.skeleton import FPS

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Body, X, Y, Z
from .finding import SHORTEST_FINDING, Description, Finding, stretches, title
from .patterns import count_words

_PLAIN_WORDS = """a all and around back backward backwards brisk casual change circle cut different direction
directions eight fast figure forth forward forwards in jog jogging large left neutral normal pace pivot place quick
relaxed return right run running sharp short side sidestep sideways slow small smooth sprint stand start step stop
stride then there tight to turn turning turns veer veering very walk walking wander wide with"""
_PLAIN = frozenset(_PLAIN_WORDS.split())
_WALKS = ((0.85, "slow_walk"), (1.6, "walk"), (np.inf, "fast_walk"))
_RUNS = ((2.5, "jog"), (3.4, "easy_run"), (4.2, "run"), (np.inf, "sprint"))
"""Each up to its pace in m/s."""
_WINDOW, _STILL = 3, 0.15


def is_plain(clip: Clip) -> bool:
    """Whether a take shows ordinary walking, running or turning. Rules would strip others of their style."""
    words = re.findall(r"\w+", title(clip).lower())
    return bool(words) and _PLAIN.issuperset(words)


def _side(turn: float) -> str:
    return "left" if turn > 0 else "right"


def _sense(turn: float) -> str:
    return "counterclockwise" if turn > 0 else "clockwise"


def direction_of(step: np.ndarray) -> str | None:
    """Of a vector in the body's own axes, if it lies near one of them."""
    if abs(step[Z]) > 2 * abs(step[X]):
        return "forward" if step[Z] > 0 else "backward"
    return _side(step[X]) if abs(step[X]) > 2 * abs(step[Z]) else None


def step_pattern(direction: str) -> str:
    return f"(step|take a step|take one step|take a single step|make a step) ${direction}"


def _steps(body: Body) -> int:
    """Times that a foot leaves its place. The last only brings the feet together."""
    speeds = np.linalg.norm(np.diff(body.ankles[..., ::2], axis=0), axis=-1) * FPS
    return sum(len(stretches(speeds[:, side] > 0.6, 3)) for side in (LEFT, RIGHT)) - 1


def _on_the_spot(body: Body) -> Description | None:
    turn, side = abs(body.turn), _side(body.turn)
    direction = direction_of(body.own_travel)
    distance = np.linalg.norm(body.travel[::2])
    if turn < 25 and direction and distance > 0.3 and distance > 0.7 * body.path:
        return f"step {direction}", step_pattern(direction)
    if distance > 0.6:
        return None
    if 65 < turn < 115:
        return "turn", f"($turn|face|rotate|pivot) {side} (||$here)|make a quarter turn {side}"
    if 150 < turn < 210:
        return "turn around", f"$turn_around (||$here|to the {side})"
    way = _sense(body.turn)
    return ("spin", f"$spin (||$here|to the {side}|{way})") if turn > 300 else None


def _course(body: Body, direction: str) -> Description | None:
    """The kind of path and the words for it."""
    turn, side = abs(body.turn), _side(body.turn)
    swept = np.degrees(body.heading - body.heading[0])
    if np.ptp(swept) > turn + 35:
        return None
    if turn < 20:
        return "straight", f"${direction}"
    if direction != "forward":
        return None
    if 25 < turn < 55:
        return "veer", f"(|forward) and $veer {side}"
    if 65 < turn < 120:
        return "turn", f"(|forward|ahead) (and|and|then) ($turn {side}|go {side}|make a {side} turn)"
    fastest = np.abs(swept[FPS:] - swept[:-FPS]).max()
    if 150 < turn < 210 and fastest > 90:
        return "turn around", "(|forward) (and|then|,) $turn_around (||and come back)"
    way = _sense(body.turn)
    circle = f"$circle (||{way}|to the {side})|in a {way} circle|{way}"
    return ("circle", f"({circle})") if turn > 270 and fastest < 2 * turn * FPS / len(swept) else None


def _velocity(body: Body) -> Float[np.ndarray, "frames 3"]:
    """The pelvis's in the body's own axes, over a few frames to each side, which the ends therefore lack."""
    steps = body.pelvis[2 * _WINDOW :] - body.pelvis[: -2 * _WINDOW]
    return body[_WINDOW:-_WINDOW].own_axes(steps[:, None])[:, 0] * FPS / (2 * _WINDOW)


def _gait(body: Body, pace: float) -> str:
    """At a pace that could be either, a runner is told by the bent arms."""
    running = pace > 2.3 or (pace > 1.2 and body.hands[..., Y].mean() > -0.4)
    return next(name for fastest, name in (_RUNS if running else _WALKS) if pace < fastest)


def _going(gait: str, direction: str, course_words: str) -> str:
    """The pattern for a gait along a course."""
    verb = f"${gait}"
    if direction in ("left", "right"):
        verb = "$sidestep" if "walk" in gait else "($sidestep quickly|run sideways|strafe)"
    if direction == "backward" and "walk" in gait:
        return f"({verb} {course_words}|walk $backward|$retreat {'slowly' * (gait == 'slow_walk')})"
    return f"{verb} {course_words}"


def _journey(body: Body, gait: str, direction: str, starts: bool, stops: bool) -> Description | None:
    if not (course := _course(body, direction)):
        return None
    shape, words = course
    kind, pattern = f"{gait} {direction}", _going(gait, direction, words)
    countable = starts and stops and shape == "straight" and direction in ("forward", "backward")
    if countable and 2 <= (steps := _steps(body)) <= 6:
        return f"{kind} steps", f"(take|walk|go) {count_words(steps)} steps ${direction}"
    if stops:
        return f"{kind} stop", f"{pattern} (and|and|, then) $stop"
    if starts:
        return f"{kind} start", f"(start to|begin to|||) {pattern}"
    if (shape, direction) == ("straight", "forward"):
        pattern = f"({pattern}|{pattern}|{pattern}|{gait.removeprefix('easy_').replace('_', ' ')} $cycle)"
    return f"{kind} {shape}", pattern


def describe_travel(body: Body) -> Description | None:
    """None where no simple sentence is true of the crop."""
    if not (body.head[:, Y] > 1.3).all() or (body.hands[..., Y] > 0).any():
        return None
    velocity = _velocity(body)
    speed = np.linalg.norm(velocity[:, ::2], axis=-1)
    if body.path < 1.3 and max(speed[0], speed[-1]) < 0.25:
        return _on_the_spot(body)
    moving = speed > 0.2
    if moving.mean() < 0.45:
        return None
    drift = velocity[moving].mean(0)
    direction, keeps_direction = direction_of(drift), np.linalg.norm(drift) >= 0.85 * speed[moving].mean()
    if not (direction and keeps_direction):
        return None
    gait = _gait(body, float(np.median(speed[moving])))
    return _journey(body, gait, direction, starts=speed[0] < _STILL, stops=speed[-1] < _STILL)


def journeys(clip: Clip, body: Body, rng: Random) -> Iterator[Finding]:
    """Random crops of a plain take, two for each second of it, from 1.3 to nearly 10 seconds long."""
    if not is_plain(clip) or len(clip) <= SHORTEST_FINDING:
        return
    for _ in range(max(2 * len(clip) // FPS, 6)):
        frames = min(len(clip), round(26 * 7.5 ** rng.random()))
        start = rng.randint(0, len(clip) - frames)
        if described := describe_travel(body[start : start + frames]):
            yield Finding(clip, start, start + frames, *described)
