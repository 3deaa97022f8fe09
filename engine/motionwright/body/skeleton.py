"""The skeleton that the models were trained on: SMPL's joint order, at rest in a T-pose."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError

FPS = 20
UP, FORWARD = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])

_TABLE = (
    ("pelvis", -1, (0.0, 0.97, 0.0)),
    ("left_hip", 0, (0.09, -0.07, 0.0)),
    ("right_hip", 0, (-0.09, -0.07, 0.0)),
    ("spine1", 0, (0.0, 0.09, -0.01)),
    ("left_knee", 1, (0.0, -0.41, 0.0)),
    ("right_knee", 2, (0.0, -0.41, 0.0)),
    ("spine2", 3, (0.0, 0.11, 0.0)),
    ("left_ankle", 4, (0.0, -0.41, 0.0)),
    ("right_ankle", 5, (0.0, -0.41, 0.0)),
    ("spine3", 6, (0.0, 0.1, 0.0)),
    ("left_foot", 7, (0.0, -0.06, 0.13)),
    ("right_foot", 8, (0.0, -0.06, 0.13)),
    ("neck", 9, (0.0, 0.17, -0.01)),
    ("left_collar", 9, (0.03, 0.12, 0.0)),
    ("right_collar", 9, (-0.03, 0.12, 0.0)),
    ("head", 12, (0.0, 0.09, 0.02)),
    ("left_shoulder", 13, (0.145, 0.0, -0.01)),
    ("right_shoulder", 14, (-0.145, 0.0, -0.01)),
    ("left_elbow", 16, (0.28, 0.0, 0.0)),
    ("right_elbow", 17, (-0.28, 0.0, 0.0)),
    ("left_wrist", 18, (0.25, 0.0, 0.0)),
    ("right_wrist", 19, (-0.25, 0.0, 0.0)),
)
JOINTS = tuple(name for name, _, _ in _TABLE)
PARENTS = tuple(parent for _, parent, _ in _TABLE)
OFFSETS = np.array([offset for _, _, offset in _TABLE])
"""Each joint from its parent at rest. Row 0 is the pelvis from the floor."""

MIRROR = (0, 2, 1, 3, 5, 4, 6, 8, 7, 9, 11, 10, 12, 14, 13, 15, 17, 16, 19, 18, 21, 20)
MIRROR_SIGNS = (1, 1, -1, -1)
"""What turns a quaternion into that of the other side of the body."""
HIPS, KNEES, ANKLES, TOES = [1, 2], [4, 5], [7, 8], [10, 11]
COLLARS, SHOULDERS, ELBOWS, WRISTS = [13, 14], [16, 17], [18, 19], [20, 21]
CONTACT_JOINTS = [7, 10, 8, 11]
"""The joints behind the four contact flags: left heel, left toe, right heel, right toe."""

BODY_PARTS = {
    "left_leg": (1, 4, 7, 10),
    "right_leg": (2, 5, 8, 11),
    "left_arm": (13, 16, 18, 20),
    "right_arm": (14, 17, 19, 21),
    "legs": (1, 2, 4, 5, 7, 8, 10, 11),
    "arms": (13, 14, 16, 17, 18, 19, 20, 21),
    "spine": (3, 6, 9),
    "neck_and_head": (12, 15),
    "lower_body": (0, 1, 2, 4, 5, 7, 8, 10, 11),
    "upper_body": (3, 6, 9, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21),
}


def _lineage() -> np.ndarray:
    table = np.eye(len(JOINTS), dtype=bool)
    for joint in range(1, len(JOINTS)):
        table[joint] |= table[PARENTS[joint]]
    return table


LINEAGE = _lineage()
"""`LINEAGE[j, a]` is true where `a` is `j` or one of its ancestors."""


def joint_index(name: str) -> int:
    if name not in JOINTS:
        raise InputError(f"There is no joint called {name!r}. The joints are: {', '.join(JOINTS)}.")
    return JOINTS.index(name)


def joints_of(name: str) -> tuple[int, ...]:
    """The joints of a body part, or the one joint of that name."""
    if name not in BODY_PARTS and name not in JOINTS:
        raise InputError(f"{name!r} is neither a joint nor a body part ({', '.join(BODY_PARTS)}).")
    return BODY_PARTS.get(name) or (JOINTS.index(name),)


def joint_mask(names: Sequence[str] | None) -> np.ndarray:
    """Which of the 22 joints these joint or body part names cover. None is all of them."""
    mask = np.full(22, names is None)
    for name in [names] if isinstance(names, str) else names or ():
        mask[list(joints_of(name))] = True
    return mask
