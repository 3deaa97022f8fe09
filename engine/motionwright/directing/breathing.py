"""Life in a pose that is held: breath, a slow shift of weight, and a head that is never quite still.

It is added before the finish, which then plants the feet and meets the pins as for any other motion.
"""

import re
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body import quaternions
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.skeleton import FORWARD, LEFT, PELVIS, UP

Curve = Float[np.ndarray, " frames"]

_MOTIONLESS = re.compile(
    r"\b(freez\w*|frozen|statue|motionless|mannequin|[ta][- ]?pose|(perfectly|completely|dead) still)\b", re.I
)

_STILL_WINDOW_SECONDS = 1.2
"""A shorter pause is part of an action's timing."""
_STILL_METRES = (0.02, 0.05)
"""How far the trunk and feet stray within that time: up to the first they are still, from the second moving."""
_FADE_SECONDS = 0.3
"""Over which breath comes and goes as the body stops and starts."""
_LEAST_UPRIGHT = 0.5
"""The height of the chest's up axis. A body that lies may be dead."""
_STANDING_METRES = (0.55, 0.7)
"""The pelvis over the feet. Up to the first it rests on something, and from the second it is free to sway."""

_BREATH_SECONDS = 3.4
"""About eighteen breaths a minute."""
_SHIFT_SECONDS = 6.0
"""From one foot to the other and back."""
_SHORTEST_SHIFT_SECONDS = 3.5
"""A shorter loop shifts less, since it would rock."""
_SHIFT_METRES = 0.022
"""Of the hips, to each side. It shows in a full shot, and keeps the weight between the feet."""
_SETTLE_METRES = 0.004
"""The hips sink this far as the weight comes onto one leg, which also keeps both feet within reach."""

_BREATH_TURNS = (
    ("spine1", LEFT, -0.5),
    ("spine2", LEFT, -0.9),
    ("spine3", LEFT, -0.9),
    ("neck", LEFT, 1.0),
    ("head", LEFT, 0.7),
    ("left_collar", FORWARD, 1.6),
    ("right_collar", FORWARD, -1.6),
    ("left_shoulder", FORWARD, -1.2),
    ("right_shoulder", FORWARD, 1.2),
)
"""Joint, axis and degrees at a full breath: the chest opens and the shoulders rise, under a level head."""
_SHIFT_TURNS = (
    ("pelvis", FORWARD, 1.8),
    ("spine1", FORWARD, -1.0),
    ("spine2", FORWARD, -0.9),
    ("spine3", FORWARD, -0.5),
    ("neck", FORWARD, 0.6),
)
"""With the weight on the left foot: that hip rises, and the spine curves back over it."""
_DRIFT_TURNS = (("spine2", UP, 0.8), ("neck", UP, 1.0), ("head", UP, 1.2))
"""A quarter of a shift later, so that no two parts turn back on the same frame."""


def with_breath(motion: Motion, prompts: list[str], seed: int) -> Motion:
    """The motion with breath and sway wherever it holds still, unless a prompt asks for no movement at all."""
    if len(motion) < _STILL_WINDOW_SECONDS * motion.fps or any(map(_MOTIONLESS.search, prompts)):
        return motion
    stillness = _stillness(motion)
    if not stillness.any():
        return motion
    breath_phase, shift_phase = np.random.default_rng(seed).uniform(0, 2 * np.pi, 2)
    breath = stillness * np.sin(_angles(motion, _BREATH_SECONDS) + breath_phase)
    swaying = stillness * _freedom_to_sway(motion)
    shift_angles = _angles(motion, _SHIFT_SECONDS) + shift_phase
    shift = swaying * np.sin(shift_angles)
    drift = stillness * np.cos(shift_angles)

    turns = np.zeros((*motion.rotations.shape[:2], 3))
    for curve, table in ((breath, _BREATH_TURNS), (shift, _SHIFT_TURNS), (drift, _DRIFT_TURNS)):
        for name, axis, degrees in table:
            turns[:, motion.skeleton.index(name)] += np.radians(degrees) * curve[:, None] * axis
    rotations = quaternions.turned(motion.rotations, turns)
    # The pelvis has no parent whose axes face the body's way, so it turns about its own.
    rotations[:, PELVIS] = quaternions.multiply(
        motion.rotations[:, PELVIS], quaternions.exp(turns[:, PELVIS])
    )
    to_left = quaternions.rotate(quaternions.yaw(motion.headings), LEFT)
    sway = _SHIFT_METRES * shift[:, None] * to_left - _SETTLE_METRES * shift[:, None] ** 2 * UP
    return _with_feet_as_in(replace(motion, root=motion.root + sway, rotations=rotations), motion)


def _angles(motion: Motion, period_seconds: float) -> Curve:
    """The phase on each frame of something with about this period. A loop holds a whole number of periods."""
    seconds = len(motion) / motion.fps
    periods = seconds / period_seconds
    if motion.stride is not None:
        periods = max(1, round(periods))
    return 2 * np.pi * periods * np.arange(len(motion)) / len(motion)


def _stillness(motion: Motion) -> Curve:
    """From 1 where an upright body holds still, whatever its arms do, to 0 where it moves."""
    skeleton = motion.skeleton
    ends = "nearest" if motion.stride is None else "wrap"
    window = round(_STILL_WINDOW_SECONDS * motion.fps)
    points = motion.positions[:, [PELVIS, skeleton.index("neck"), *skeleton.ankles]]
    highest = ndimage.maximum_filter1d(points, window, axis=0, mode=ends)
    lowest = ndimage.minimum_filter1d(points, window, axis=0, mode=ends)
    strays = (highest - lowest).max((1, 2))
    still, moving = _STILL_METRES
    chest_up = quaternions.rotate(motion.world_rotations[:, skeleton.index("spine3")], UP)[:, 1]
    stillness = smoothstep((moving - strays) / (moving - still)) * (chest_up > _LEAST_UPRIGHT)
    return ndimage.gaussian_filter1d(stillness, _FADE_SECONDS * motion.fps, mode=ends)


def _freedom_to_sway(motion: Motion) -> Curve:
    """1 for a body that stands, and less for one that sits or is a very short loop."""
    over_feet = motion.root[:, 1] - motion.positions[:, motion.skeleton.toes, 1].min(1)
    resting, standing = _STANDING_METRES
    freedom = smoothstep((over_feet - resting) / (standing - resting))
    if motion.stride is None:
        return freedom
    return freedom * min(1, len(motion) / motion.fps / _SHORTEST_SHIFT_SECONDS) ** 2


def _with_feet_as_in(swayed: Motion, original: Motion) -> Motion:
    """The swayed motion with each leg aimed back at its foot. The finish takes up what is left of the length."""
    skeleton = swayed.skeleton
    hips = swayed.positions[:, skeleton.hips]
    aim = quaternions.between(
        swayed.positions[:, skeleton.ankles] - hips, original.positions[:, skeleton.ankles] - hips
    )
    world = swayed.world_rotations
    thighs = quaternions.multiply(aim, world[:, skeleton.hips])
    shins = quaternions.multiply(aim, world[:, skeleton.knees])
    rotations = swayed.rotations.copy()
    rotations[:, skeleton.hips] = quaternions.multiply(quaternions.inverse(world[:, [PELVIS]]), thighs)
    rotations[:, skeleton.ankles] = quaternions.multiply(
        quaternions.inverse(shins), original.world_rotations[:, skeleton.ankles]
    )
    return replace(swayed, rotations=rotations)
