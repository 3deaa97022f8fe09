"""`Skeleton`, a tree of named joints, and `HUMAN`, the one that rigs are mapped to and the models know.

Code that is handed a `Motion` reads `motion.skeleton`. The constants at the end are `HUMAN`'s, for code
that makes motions on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from ..errors import InputError

UP = np.array([0.0, 1.0, 0.0])
FORWARD = np.array([0.0, 0.0, 1.0])
LEFT = np.array([1.0, 0.0, 0.0])

XZ = slice(None, None, 2)
"""Picks the two horizontal components of a vector: `points[..., XZ]`."""
HORIZONTAL = np.array([1.0, 0.0, 1.0])
"""Multiplying by it drops a vector's height."""

PELVIS = 0
"""The root of every skeleton."""
SIDES = ("left", "right")
"""The order of every pair of joints."""
MIRROR_SIGNS = (1, 1, -1, -1)
"""What turns a quaternion into that of the other side of the body."""


@dataclass(frozen=True)
class Skeleton:
    """A biped at rest in a T-pose, parents before children.

    Limbs are found by `HUMAN`'s names, so another skeleton may add joints and order them as it likes.
    """

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """-1 for the pelvis."""
    rest_offsets: tuple[tuple[float, ...], ...]
    """Each joint from its parent, in metres. The first is the pelvis from the floor."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", tuple(self.names))
        object.__setattr__(self, "parents", tuple(self.parents))
        object.__setattr__(self, "rest_offsets", tuple(map(tuple, self.rest_offsets)))
        if np.shape(self.rest_offsets) != (len(self), 3) or len(self.parents) != len(self):
            raise InputError("A skeleton needs one parent and one offset for each joint.")
        in_order = all(0 <= parent < joint for joint, parent in enumerate(self.parents) if joint != PELVIS)
        if self.parents[PELVIS] != -1 or not in_order:
            raise InputError("A skeleton must start with its root, and list each joint after its parent.")

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"<Skeleton of {len(self)} joints>"

    @cached_property
    def offsets(self) -> Float[np.ndarray, "joints 3"]:
        return np.array(self.rest_offsets, float)

    @cached_property
    def parent_or_self(self) -> list[int]:
        """Each joint's parent, with the pelvis as its own, so that the list can index an array."""
        return [max(parent, PELVIS) for parent in self.parents]

    @cached_property
    def lineage(self) -> Bool[np.ndarray, "joints joints"]:
        """`lineage[j, a]` is true where `a` is `j` or one of its ancestors."""
        table = np.eye(len(self), dtype=bool)
        for joint, parent in enumerate(self.parent_or_self):
            table[joint] |= table[parent]
        return table

    @cached_property
    def mirror(self) -> tuple[int, ...]:
        """Each joint's twin on the other side. A joint on the centre line is its own."""
        twins = list(range(len(self)))
        for name in self.names:
            if name.startswith("left_"):
                left, right = self.pair(name.removeprefix("left_"))
                twins[left] = right
                twins[right] = left
        return tuple(twins)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"There is no joint called {name!r}. The joints are: {', '.join(self.names)}.")
        return self.names.index(name)

    def pair(self, name: str) -> list[int]:
        """The left and the right joint of this name."""
        return [self.index(f"{side}_{name}") for side in SIDES]

    @cached_property
    def hips(self) -> list[int]:
        return self.pair("hip")

    @cached_property
    def knees(self) -> list[int]:
        return self.pair("knee")

    @cached_property
    def ankles(self) -> list[int]:
        return self.pair("ankle")

    @cached_property
    def toes(self) -> list[int]:
        """The balls of the feet."""
        return self.pair("foot")

    @cached_property
    def elbows(self) -> list[int]:
        return self.pair("elbow")

    @cached_property
    def wrists(self) -> list[int]:
        return self.pair("wrist")

    @cached_property
    def contact_joints(self) -> list[int]:
        """The joints behind the four contact flags: left heel, left toe, right heel, right toe."""
        return [joint for foot in zip(self.ankles, self.toes, strict=True) for joint in foot]

    def below(self, *joints: int) -> tuple[int, ...]:
        """These joints and all that hang from them."""
        return tuple(np.flatnonzero(self.lineage[:, joints].any(1)).tolist())

    @cached_property
    def parts(self) -> dict[str, tuple[int, ...]]:
        """The joints of each body part that a user can name."""
        left_hip, right_hip = self.hips
        left_collar, right_collar = self.pair("collar")
        legs = self.below(left_hip, right_hip)
        arms = self.below(left_collar, right_collar)
        neck_and_head = self.below(self.index("neck"))
        upper_body = self.below(self.index("spine1"))
        return {
            "left_leg": self.below(left_hip),
            "right_leg": self.below(right_hip),
            "left_arm": self.below(left_collar),
            "right_arm": self.below(right_collar),
            "legs": legs,
            "arms": arms,
            "spine": tuple(joint for joint in upper_body if joint not in arms + neck_and_head),
            "neck_and_head": neck_and_head,
            "lower_body": (PELVIS, *legs),
            "upper_body": upper_body,
        }

    def joints_of(self, name: str) -> tuple[int, ...]:
        """The joints of a body part, or the one joint of that name."""
        if name in self.parts:
            return self.parts[name]
        if name not in self.names:
            raise InputError(f"{name!r} is neither a joint nor a body part ({', '.join(self.parts)}).")
        return (self.index(name),)

    def mask(self, names: Sequence[str] | None) -> Bool[np.ndarray, " joints"]:
        """Which joints these joint or body part names cover. None is all of them."""
        if names is None:
            return np.ones(len(self), bool)
        mask = np.zeros(len(self), bool)
        for name in [names] if isinstance(names, str) else names:
            mask[list(self.joints_of(name))] = True
        return mask


# Name, parent and offset, in SMPL's order.
_HUMAN_JOINTS = (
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
HUMAN = Skeleton(*zip(*_HUMAN_JOINTS, strict=True))

JOINT_COUNT = len(HUMAN)
JOINTS = HUMAN.names
PARENTS = HUMAN.parents
OFFSETS = HUMAN.offsets
LINEAGE = HUMAN.lineage
MIRROR = HUMAN.mirror
BODY_PARTS = HUMAN.parts

HIPS = HUMAN.hips
KNEES = HUMAN.knees
ANKLES = HUMAN.ankles
TOES = HUMAN.toes
COLLARS = HUMAN.pair("collar")
SHOULDERS = HUMAN.pair("shoulder")
ELBOWS = HUMAN.elbows
WRISTS = HUMAN.wrists
NECK = HUMAN.index("neck")
HEAD = HUMAN.index("head")
CONTACT_JOINTS = HUMAN.contact_joints

joint_index = HUMAN.index
joints_of = HUMAN.joints_of
joint_mask = HUMAN.mask
