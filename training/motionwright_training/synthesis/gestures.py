"""Key-framing the actions of `gestures.toml` over recorded motion, which lends them its breathing and stance."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, BODY_PARTS, FPS

from ..captions.patterns import times
from .limbs import arm_pose, with_feet

Key = dict[str, Any]

_SHARES = {"pelvis": {0: 1.0}, "spine": {3: 0.42, 6: 0.32, 9: 0.26}, "head": {12: 0.45, 15: 0.55}}
_LAG_SECONDS = {"head": 0.03, "left": 0.02}
"""Parts that move exactly together look mechanical."""
_MIRROR = np.array([1, 1, -1, -1])
_RETURN_SECONDS, _LONGEST_SECONDS = 0.75, 9.0


@dataclass(frozen=True)
class Gesture:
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
        return not any("hips" in key for key in self.keys)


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


def plan(gesture: Gesture, rng: Random, seconds: float, returns: bool = False) -> Timeline:
    """Timing that fills about `seconds`. With `returns` the body starts and, if it can, ends at rest."""
    pace, pattern, keys = rng.uniform(0.85, 1.2), f"({gesture.say})", list(gesture.keys)
    if not gesture.final and rng.random() < 0.12:
        pace, pattern = rng.choice(
            [(1.7, f"({pattern} $slowly|slowly {pattern})"), (0.72, f"{pattern} $quickly")]
        )
    stays = (
        gesture.final
        or gesture.begins
        or (not returns and (gesture.hold or gesture.cycle is not None) and rng.random() < 0.5)
    )
    spare = seconds - pace * (sum(key["t"] for key in keys) + _RETURN_SECONDS * (not stays)) - 0.4
    if gesture.cycle is not None:
        period = pace * sum(key["t"] for key in keys[gesture.cycle :])
        count = 1 + max(int(spare / period), int(period < 0.7))
        if gesture.counted and rng.random() < (0.65 if period > 0.8 else 0.3):
            count, stays = min(rng.randint(1, 5), int(_LONGEST_SECONDS / period) - 1 or 1), False
            pattern += f" {times(count)}" if count > 1 or period > 0.8 else " once"
        keys += keys[gesture.cycle :] * (count - 1)
    elif gesture.hold or gesture.final:
        keys.append(keys[-1] | {"t": max(spare, 0.6) / pace})
        if not stays:
            pattern += " (|||||and hold it|for a moment)"
    keys = [{"t": 0}, {"t": rng.uniform(0.05, 0.35)}, *keys, *[{"t": _RETURN_SECONDS}] * (not stays)]
    clock = np.cumsum([key["t"] * pace * rng.uniform(0.93, 1.07) for key in keys]).tolist()
    if not stays:
        clock, keys = [*clock, max(clock[-1] + 0.2, seconds)], [*keys, {}]
    if gesture.begins:
        return Timeline(pattern, clock, keys, clock[2] + 0.1)
    under_way = stays and not gesture.final and clock[-1] > 3.5 and rng.random() < 0.35
    return Timeline(pattern, clock, keys, clock[min(len(gesture.keys), 2) + 1] * under_way)


def _curve(timeline: Timeline, part: str, values: list[Any]) -> np.ndarray:
    """Through the keys without overshoot, easing wherever a channel turns back or rests."""
    seconds = (np.arange(timeline.frames) / FPS - _LAG_SECONDS.get(part, 0)).clip(0)
    return gaussian_filter1d(
        PchipInterpolator(timeline.times, np.array(values, float))(seconds), 0.5, 0, mode="nearest"
    )


def _with_arms(rotations: np.ndarray, timeline: Timeline, rng: Random) -> None:
    nudge = np.array([[rng.gauss(0, deviation) for _ in range(3)] for deviation in (0.012, 0.1, 0.15)])
    nudge[0, 0] *= 0.4
    for side, sign in (("left", 1), ("right", _MIRROR)):
        names = [key.get(side, key.get("both")) for key in timeline.keys]
        poses = {name: arm_pose(name, nudge) * sign for name in set(names) if name}
        keyed = _curve(timeline, side, [poses.get(name, np.zeros((4, 4))) for name in names])
        share = _curve(timeline, side, [name is not None for name in names])[:, None, None]
        joints = list(BODY_PARTS[f"{side}_arm"])
        own = rotations[:, joints] * np.sign(rotations[:, joints, :1])
        rotations[:, joints] = keyed + (1 - share) * own


def _with_legs(base: Motion, posed: Motion, timeline: Timeline) -> Motion:
    facing = quaternions.yaw(quaternions.heading(base.rotations[0, 0]))
    hips = _curve(timeline, "hips", [key.get("hips", (0, 0, 0)) for key in timeline.keys])
    steps = np.stack(
        [
            _curve(
                timeline,
                "feet",
                [key.get(name, np.multiply(key.get("feet", 0), sign)) for key in timeline.keys],
            )
            for name, sign in (("left_foot", (1, 1, 1, 1)), ("right_foot", (-1, 1, 1, 1)))
        ],
        1,
    )
    ankles = base.positions[:, ANKLES] + quaternions.rotate(facing, steps[..., :3])
    feet = quaternions.multiply(
        base.world_rotations[:, ANKLES], quaternions.exp(np.radians(steps[..., 3:]) * (1, 0, 0))
    )
    motion = with_feet(replace(posed, root=base.root + quaternions.rotate(facing, hips)), ankles, feet)
    sunk = gaussian_filter1d((0.015 - motion.positions[..., 1].min(1)).clip(0), 1.0, mode="nearest")
    motion = replace(motion, root=motion.root + sunk[:, None] * (0, 1, 0))
    return replace(motion, contacts=detect_contacts(motion))


def perform(timeline: Timeline, base: Motion, rng: Random) -> Motion:
    """`base` must be as long as the timeline."""
    rotations, size = base.rotations.copy(), rng.uniform(0.88, 1.12)
    for part, shares in _SHARES.items():
        turn = np.radians(_curve(timeline, part, [key.get(part, (0, 0, 0)) for key in timeline.keys]))
        for joint, share in shares.items():
            change = quaternions.exp(turn * share * (size if joint else 1))
            rotations[:, joint] = quaternions.multiply(rotations[:, joint], change)
    _with_arms(rotations, timeline, rng)
    motion = replace(base, rotations=rotations)
    if any("hips" in key for key in timeline.keys):
        motion = _with_legs(base, motion, timeline)
    return motion[int(timeline.start * FPS) :]
