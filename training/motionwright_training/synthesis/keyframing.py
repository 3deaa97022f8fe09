"""Key-framing a gesture over recorded motion, which lends it its breathing and its stance."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np
from jaxtyping import Float
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.motion import Motion
from motionwright.body.skeleton import (
    ANKLES,
    BODY_PARTS,
    FORWARD,
    HIPS,
    HORIZONTAL,
    LEFT,
    MIRROR_SIGNS,
    SIDES,
    UP,
    WRISTS,
    XZ,
    joint_index,
)

from ..geometry import X, Y
from .gestures import Timeline, foot_of, moves_legs
from .limbs import arm_pose, with_feet, with_wrist

_SHARES = {
    "pelvis": {"pelvis": 1.0},
    "spine": {"spine1": 0.42, "spine2": 0.32, "spine3": 0.26},
    "head": {"neck": 0.45, "head": 0.55},
}
"""How a key's turn of a part is divided among its joints."""
_SIZES = (0.88, 1.12)
"""The range of factors on the turns of the spine and head, from one performance to the next."""
_LAG_SECONDS = {"head": 0.03, "left": 0.02}
"""Parts that move exactly together look mechanical."""
_BLUR_SECONDS = 0.025
"""Rounds the corners that interpolation leaves in a curve's speed."""
_ARM_DEVIATIONS = (0.012, 0.1, 0.15)
"""The noise on an arm pose's three vectors, from one performance to the next."""
_SIDEWAYS_NOISE = 0.4
"""The share of the wrist's noise that is sideways, where more would keep clapping hands apart."""
_LOWEST_JOINT = 0.015
"""A body whose joints go lower is lifted."""
_LIFT_BLUR_SECONDS = 0.05
_STEP_HEIGHT = 0.08
"""The most that a foot is lifted to get to its next place."""
_STEPPING_SPEED = 1.0
"""In m/s. A slower foot is lifted less."""
_LARGEST_SWAY = 0.4
"""Pins stay put under a body that moves fewer metres than this, and go along with one that travels."""


def _curve(timeline: Timeline, part: str, values: list[Any], fps: float) -> np.ndarray:
    """A value for each frame, through the keys' without overshoot, easing wherever a channel turns back or rests."""
    seconds = np.arange(timeline.frames(fps)) / fps - _LAG_SECONDS.get(part, 0)
    curve = PchipInterpolator(timeline.times, np.array(values, float))(seconds.clip(0))
    return gaussian_filter1d(curve, _BLUR_SECONDS * fps, 0, mode="nearest")


def _channel(timeline: Timeline, part: str, fps: float) -> Float[np.ndarray, "frames 3"]:
    return _curve(timeline, part, [key.get(part, (0, 0, 0)) for key in timeline.keys], fps)


def _foot(timeline: Timeline, name: str, outwards: int, fps: float) -> Float[np.ndarray, "frames 6"]:
    """The foot's move in metres, and its tilt, turn and roll in degrees, from its own keys or those for both feet."""
    values = [foot_of(key, name, outwards) for key in timeline.keys]
    return _curve(timeline, "feet", values, fps)


def _with_trunk(motion: Motion, timeline: Timeline, rng: Random) -> Motion:
    rotations = motion.rotations.copy()
    size = rng.uniform(*_SIZES)
    for part, shares in _SHARES.items():
        turn = np.radians(_channel(timeline, part, motion.fps))
        if part != "pelvis":  # the keys place the feet for the pelvis's turn as it is
            turn = turn * size
        for name, share in shares.items():
            joint = joint_index(name)
            rotations[:, joint] = quaternions.multiply(rotations[:, joint], quaternions.exp(turn * share))
    turns = _curve(timeline, "turn", [key.get("turn", 0) for key in timeline.keys], motion.fps)
    return replace(motion, rotations=rotations).turned_about_root(np.radians(turns))


def _with_arms(motion: Motion, timeline: Timeline, rng: Random) -> Motion:
    """Each arm blends from the motion's own into the named poses, wherever the keys name any."""
    rotations = motion.rotations.copy()
    noise = np.array([[rng.gauss(0, deviation) for _ in range(3)] for deviation in _ARM_DEVIATIONS])
    noise[0, X] *= _SIDEWAYS_NOISE
    for side, signs in (("left", 1), ("right", np.array(MIRROR_SIGNS))):
        joints = list(BODY_PARTS[f"{side}_arm"])
        names = [key.get(side, key.get("both")) for key in timeline.keys]
        poses = {name: arm_pose(name, noise) * signs for name in set(names) if name}
        no_pose = np.zeros((len(joints), 4))
        keyed = _curve(timeline, side, [poses.get(name, no_pose) for name in names], motion.fps)
        keyed_share = _curve(timeline, side, [name is not None for name in names], motion.fps)
        own = rotations[:, joints] * np.sign(rotations[:, joints, :1])
        rotations[:, joints] = keyed + (1 - keyed_share[:, None, None]) * own
    return replace(motion, rotations=rotations)


def _facing(base: Motion) -> Float[np.ndarray, " 4"]:
    """The turn to the way that it faces on average, since the hips swing in a gait."""
    return quaternions.yaw(np.unwrap(base.headings).mean())


def _with_knees_out(motion: Motion, timeline: Timeline) -> Motion:
    """The thighs turned outwards, which sets the planes in which the knees then bend."""
    degrees = _curve(timeline, "knees", [key.get("knees", 0) for key in timeline.keys], motion.fps)
    outwards = quaternions.yaw(np.radians(degrees)[:, None] * [1, -1])
    rotations = motion.rotations.copy()
    rotations[:, HIPS] = quaternions.multiply(outwards, rotations[:, HIPS])
    return replace(motion, rotations=rotations)


def _step_heights(moves: Float[np.ndarray, "frames 2 3"], fps: float) -> Float[np.ndarray, "frames 2"]:
    """How high each foot must be so as to step, and not slide, while it moves along the floor."""
    speeds = np.linalg.norm(np.gradient(moves[..., XZ], axis=0), axis=-1) * fps
    return _STEP_HEIGHT * np.tanh(speeds / _STEPPING_SPEED)


def _with_legs(base: Motion, posed: Motion, timeline: Timeline) -> Motion:
    """`posed`, with its hips and feet moved from where `base` has them."""
    facing = _facing(base)
    hips = base.root + quaternions.rotate(facing, _channel(timeline, "hips", base.fps))
    left = _foot(timeline, "left_foot", 1, base.fps)
    right = _foot(timeline, "right_foot", -1, base.fps)
    moves, tilts, turns, rolls = np.split(np.stack([left, right], 1), [3, 4, 5], axis=-1)
    moves[..., Y] = np.maximum(moves[..., Y], _step_heights(moves, base.fps))
    ankles = base.positions[:, ANKLES] + quaternions.rotate(facing, moves)
    toes_down = quaternions.exp(np.radians(tilts) * LEFT)
    feet = quaternions.multiply(base.world_rotations[:, ANKLES], toes_down)
    feet = quaternions.turned(feet, np.radians(rolls) * quaternions.rotate(facing, FORWARD))
    feet = quaternions.turned(feet, np.radians(turns) * UP)
    motion = with_feet(_with_knees_out(replace(posed, root=hips), timeline), ankles, feet)

    depth = (_LOWEST_JOINT - motion.positions[..., Y].min(1)).clip(0)
    lift = gaussian_filter1d(depth, _LIFT_BLUR_SECONDS * base.fps, mode="nearest")
    motion = replace(motion, root=motion.root + lift[:, None] * UP)
    return replace(motion, contacts=detect_contacts(motion))


def _with_pinned_wrist(base: Motion, motion: Motion, timeline: Timeline, side: int) -> Motion:
    """The wrist at its keyed places, which are measured from the floor under `base`, wherever the keys give any."""
    pins = [key.get(f"{SIDES[side]}_pin") for key in timeline.keys]
    pinned = np.flatnonzero([bool(pin) for pin in pins])
    if not pinned.size:
        return motion
    nearest_pins = [pins[pinned[abs(pinned - number).argmin()]] for number in range(len(pins))]
    floor = base.root * HORIZONTAL
    travels = np.linalg.norm(floor[-1] - floor[0]) > _LARGEST_SWAY
    origin = floor if travels else floor.mean(0)
    places = origin + quaternions.rotate(_facing(base), _curve(timeline, "pin", nearest_pins, base.fps))
    share = _curve(timeline, "pin", [bool(pin) for pin in pins], base.fps)[:, None]
    free = motion.positions[:, WRISTS[side]]
    return with_wrist(motion, side, free + share * (places - free))


def perform(timeline: Timeline, base: Motion, rng: Random) -> Motion:
    """The gesture over `base`, which must be as long as the timeline."""
    motion = _with_trunk(base, timeline, rng)
    motion = _with_arms(motion, timeline, rng)
    if moves_legs(timeline.keys):
        motion = _with_legs(base, motion, timeline)
    for side in range(len(SIDES)):
        motion = _with_pinned_wrist(base, motion, timeline, side)
    return motion[int(timeline.start * base.fps) :]
