"""Key-framing the actions of `gestures.toml` over recorded motion, which lends them its breathing and stance."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from jaxtyping import Float
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, BODY_PARTS, FPS, MIRROR_SIGNS

from ..captions.patterns import times
from .limbs import arm_pose, with_feet

Key = dict[str, Any]

_SHARES = {"pelvis": {0: 1.0}, "spine": {3: 0.42, 6: 0.32, 9: 0.26}, "head": {12: 0.45, 15: 0.55}}
_LAG_SECONDS = {"head": 0.03, "left": 0.02}
"""Parts that move exactly together look mechanical."""
_RETURN_SECONDS, _LONGEST_SECONDS = 0.75, 9.0
_LOWEST_JOINT = 0.015


def _moves_legs(keys: list[Key]) -> bool:
    return any("hips" in key for key in keys)


@dataclass(frozen=True)
class Gesture:
    """An entry of `gestures.toml`, which explains the fields."""

    say: str
    keys: list[Key]
    cycle: int | None = None
    counted: bool = False
    hold: bool = False
    final: bool = False
    begins: bool = False
    weight: float = 1.0

    @property
    def upper_body(self) -> bool:
        """It leaves the legs alone, so it can be done while walking or sitting."""
        return not _moves_legs(self.keys)


@dataclass(frozen=True)
class Timeline:
    """One performance of a gesture."""

    pattern: str
    times: list[float]
    keys: list[Key]
    start: float = 0.0
    """The clip may begin with the gesture under way."""

    @property
    def frames(self) -> int:
        return int(self.times[-1] * FPS)


@cache
def gestures() -> list[Gesture]:
    text = Path(__file__).with_name("gestures.toml").read_text("utf-8")
    return [Gesture(**entry) for entry in tomllib.loads(text)["gesture"]]


def _paced(gesture: Gesture, rng: Random) -> tuple[float, str]:
    """A factor on the keys' times, and the pattern. Now and then both say slowly or quickly."""
    pace, pattern = rng.uniform(0.85, 1.2), f"({gesture.say})"
    if not gesture.final and rng.random() < 0.12:
        return rng.choice([(1.7, f"({pattern} $slowly|slowly {pattern})"), (0.72, f"{pattern} $quickly")])
    return pace, pattern


def _cycles(gesture: Gesture, period: float, spare: float, rng: Random) -> tuple[int, str]:
    """How often the cycle is played: enough to fill the spare seconds, or a count with the words for it."""
    slow = period > 0.8
    if gesture.counted and rng.random() < (0.65 if slow else 0.3):
        count = min(rng.randint(1, 5), int(_LONGEST_SECONDS / period) - 1 or 1)
        return count, f" {times(count)}" if count > 1 or slow else " once"
    return 1 + max(int(spare / period), int(period < 0.7)), ""


def _duration(keys: list[Key]) -> float:
    return sum(key["t"] for key in keys)


def _start(gesture: Gesture, clock: list[float], stays: bool, rng: Random) -> float:
    """`clock` has the two keys at rest that come before the gesture's own."""
    if gesture.begins:
        return clock[2] + 0.1
    under_way = stays and not gesture.final and clock[-1] > 3.5 and rng.random() < 0.35
    return clock[min(len(gesture.keys), 2) + 1] if under_way else 0.0


def plan(gesture: Gesture, rng: Random, seconds: float, returns: bool = False) -> Timeline:
    """Timing that fills about `seconds`. With `returns` the body starts and, if it can, ends at rest."""
    (pace, pattern), keys = _paced(gesture, rng), list(gesture.keys)
    can_stay = not returns and (gesture.hold or gesture.cycle is not None)
    stays = gesture.final or gesture.begins or (can_stay and rng.random() < 0.5)
    spare = seconds - pace * (_duration(keys) + _RETURN_SECONDS * (not stays)) - 0.4
    if gesture.cycle is not None:
        cycle = keys[gesture.cycle :]
        count, count_words = _cycles(gesture, pace * _duration(cycle), spare, rng)
        keys += cycle * (count - 1)
        pattern += count_words
        stays = stays and not count_words
    elif gesture.hold or gesture.final:
        keys.append(keys[-1] | {"t": max(spare, 0.6) / pace})
        if not stays:
            pattern += " (|||||and hold it|for a moment)"
    keys = [{"t": 0}, {"t": rng.uniform(0.05, 0.35)}, *keys, *[{"t": _RETURN_SECONDS}] * (not stays)]
    clock = np.cumsum([key["t"] * pace * rng.uniform(0.93, 1.07) for key in keys]).tolist()
    if not stays:
        clock, keys = [*clock, max(clock[-1] + 0.2, seconds)], [*keys, {}]
    return Timeline(pattern, clock, keys, _start(gesture, clock, stays, rng))


def _curve(timeline: Timeline, part: str, values: list[Any]) -> np.ndarray:
    """Through the keys without overshoot, easing wherever a channel turns back or rests."""
    seconds = (np.arange(timeline.frames) / FPS - _LAG_SECONDS.get(part, 0)).clip(0)
    curve = PchipInterpolator(timeline.times, np.array(values, float))(seconds)
    return gaussian_filter1d(curve, 0.5, 0, mode="nearest")


def _channel(timeline: Timeline, part: str) -> Float[np.ndarray, "frames 3"]:
    return _curve(timeline, part, [key.get(part, (0, 0, 0)) for key in timeline.keys])


def _foot(timeline: Timeline, name: str, outwards: int) -> Float[np.ndarray, "frames 4"]:
    """Its own keys, or those for both feet."""
    steps = [key.get(name, np.multiply(key.get("feet", 0), (outwards, 1, 1, 1))) for key in timeline.keys]
    return _curve(timeline, "feet", steps)


def _with_arms(rotations: np.ndarray, timeline: Timeline, rng: Random) -> None:
    nudge = np.array([[rng.gauss(0, deviation) for _ in range(3)] for deviation in (0.012, 0.1, 0.15)])
    nudge[0, 0] *= 0.4
    for side, sign in (("left", 1), ("right", np.array(MIRROR_SIGNS))):
        names = [key.get(side, key.get("both")) for key in timeline.keys]
        poses = {name: arm_pose(name, nudge) * sign for name in set(names) if name}
        keyed = _curve(timeline, side, [poses.get(name, np.zeros((4, 4))) for name in names])
        share = _curve(timeline, side, [name is not None for name in names])[:, None, None]
        joints = list(BODY_PARTS[f"{side}_arm"])
        own = rotations[:, joints] * np.sign(rotations[:, joints, :1])
        rotations[:, joints] = keyed + (1 - share) * own


def _with_legs(base: Motion, posed: Motion, timeline: Timeline) -> Motion:
    facing = quaternions.yaw(quaternions.heading(base.rotations[0, 0]))
    hips = base.root + quaternions.rotate(facing, _channel(timeline, "hips"))
    steps = np.stack([_foot(timeline, "left_foot", 1), _foot(timeline, "right_foot", -1)], 1)
    ankles = base.positions[:, ANKLES] + quaternions.rotate(facing, steps[..., :3])
    toes_down = quaternions.exp(np.radians(steps[..., 3:]) * (1, 0, 0))
    feet = quaternions.multiply(base.world_rotations[:, ANKLES], toes_down)
    motion = with_feet(replace(posed, root=hips), ankles, feet)
    sunk = gaussian_filter1d((_LOWEST_JOINT - motion.positions[..., 1].min(1)).clip(0), 1.0, mode="nearest")
    motion = replace(motion, root=motion.root + sunk[:, None] * (0, 1, 0))
    return replace(motion, contacts=detect_contacts(motion))


def perform(timeline: Timeline, base: Motion, rng: Random) -> Motion:
    """`base` must be as long as the timeline."""
    rotations, size = base.rotations.copy(), rng.uniform(0.88, 1.12)
    for part, shares in _SHARES.items():
        turn = np.radians(_channel(timeline, part))
        for joint, share in shares.items():
            change = quaternions.exp(turn * share * (size if joint else 1))
            rotations[:, joint] = quaternions.multiply(rotations[:, joint], change)
    _with_arms(rotations, timeline, rng)
    motion = replace(base, rotations=rotations)
    if _moves_legs(timeline.keys):
        motion = _with_legs(base, motion, timeline)
    return motion[int(timeline.start * FPS) :]
