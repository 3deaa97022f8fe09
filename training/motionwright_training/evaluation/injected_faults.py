"""Breaking clean motion in the ways that captures break, to see what detection finds."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from motionwright.body import quaternions
from motionwright.body.arrays import unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import (
    ANKLES,
    BODY_PARTS,
    ELBOWS,
    HEAD,
    HIPS,
    KNEES,
    PELVIS,
    SHOULDERS,
    WRISTS,
    joint_index,
)

_TURNED_JOINTS = [PELVIS, joint_index("spine1"), HEAD, *HIPS, *KNEES, *ANKLES, *SHOULDERS, *ELBOWS, *WRISTS]
_TURN_DEGREES = {"spike": (30, 90), "flip": (120, 180)}
_SPIKE_FRAMES = (1, 2)
_SECONDS = (0.25, 1.0)
"""How long any other fault lasts."""
_LIMBS = ("left_leg", "right_leg", "left_arm", "right_arm", "legs")
_BACKWARDS_AXES = dict(zip(KNEES + ELBOWS, ((-1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)), strict=True))
_BACKWARDS_DEGREES = 45
_MARGIN_FRAMES = 3
"""Left sound at each end of the clip."""


def with_fault(
    motion: Motion, kind: str, rng: np.random.Generator
) -> tuple[Motion, Bool[np.ndarray, "frames joints"]]:
    """A clip of at least two seconds with one fault of this kind somewhere in it, and where that is.

    A spike or flip turns one joint, a limb is frozen or lost, or a knee or elbow eases into bending backwards.
    """
    if kind == "spike":
        length = int(rng.integers(*_SPIKE_FRAMES, endpoint=True))
    else:
        length = round(rng.uniform(*_SECONDS) * motion.fps)
    start = rng.integers(_MARGIN_FRAMES, len(motion) - length - _MARGIN_FRAMES)
    frames = slice(start, start + length)

    rotations = motion.rotations.copy()
    if kind in _TURN_DEGREES:
        joints = [rng.choice(_TURNED_JOINTS)]
        angle = np.radians(rng.uniform(*_TURN_DEGREES[kind]))
        rotations[frames, joints] = quaternions.turned(
            rotations[frames, joints], angle * unit(rng.normal(size=3))
        )
    elif kind == "impossible":
        joints = [rng.choice(list(_BACKWARDS_AXES))]
        bent = quaternions.exp(np.radians(_BACKWARDS_DEGREES) * np.array(_BACKWARDS_AXES[joints[0]]))
        share = np.sqrt(np.sin(np.linspace(0, np.pi, length + 2)[1:-1, None, None]))
        rotations[frames, joints] = quaternions.slerp(rotations[frames, joints], bent, share)
    else:
        joints = list(BODY_PARTS[rng.choice(_LIMBS)])
        rotations[frames, joints] = rotations[start - 1, joints] if kind == "frozen" else np.nan

    where = np.zeros(rotations.shape[:2], bool)
    where[frames, joints] = True
    return replace(motion, rotations=rotations, contacts=None), where
