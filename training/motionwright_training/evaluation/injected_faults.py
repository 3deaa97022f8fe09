"""Breaking clean motion in the ways that captures break, to see what detection finds."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from motionwright.body import quaternions
from motionwright.body.arrays import unit
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, BODY_PARTS, ELBOWS, HIPS, JOINTS, KNEES, SHOULDERS, WRISTS

_TRUNK = [JOINTS.index(name) for name in ("pelvis", "spine1", "head")]
_TURNED = _TRUNK + HIPS + KNEES + ANKLES + SHOULDERS + ELBOWS + WRISTS
_LIMBS = ("left_leg", "right_leg", "left_arm", "right_arm", "legs")
_BACKWARDS = dict(zip(KNEES + ELBOWS, ((-1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)), strict=True))


def with_fault(
    motion: Motion, kind: str, rng: np.random.Generator
) -> tuple[Motion, Bool[np.ndarray, "frames 22"]]:
    """One fault of this kind somewhere in a clip of at least two seconds, and where it is.

    A spike turns a joint by 30 to 90 degrees for one or two frames. The others last 0.25 to 1 second: a flip
    turns it by 120 to 180, a limb freezes or is lost, or a knee or elbow eases into bending 45 backwards.
    """
    length = rng.integers(1, 3) if kind == "spike" else round(rng.uniform(0.25, 1) * motion.fps)
    start = rng.integers(3, len(motion) - length - 3)
    frames, rotations = slice(start, start + length), motion.rotations.copy()
    if kind in ("spike", "flip"):
        joints = [rng.choice(_TURNED)]
        degrees = rng.uniform(30, 90) if kind == "spike" else rng.uniform(120, 180)
        turn = unit(rng.normal(size=3)) * np.radians(degrees)
        rotations[frames, joints] = quaternions.turned(rotations[frames, joints], turn)
    elif kind == "impossible":
        joints = [rng.choice(list(_BACKWARDS))]
        bent = quaternions.exp(np.radians(45) * np.array(_BACKWARDS[joints[0]]))
        share = np.sin(np.linspace(0, np.pi, length + 2)[1:-1, None, None]) ** 0.5
        rotations[frames, joints] = quaternions.slerp(rotations[frames, joints], bent, share)
    else:
        joints = list(BODY_PARTS[rng.choice(_LIMBS)])
        rotations[frames, joints] = rotations[start - 1, joints] if kind == "frozen" else np.nan
    where = np.zeros((len(motion), 22), bool)
    where[frames, joints] = True
    return replace(motion, rotations=rotations, contacts=None), where
