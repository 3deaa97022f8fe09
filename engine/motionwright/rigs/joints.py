"""The body's joints on a rig's bones: the bone map, and the limbs that most steps work on."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..body.skeleton import (
    ANKLES,
    COLLARS,
    ELBOWS,
    HEAD,
    HIPS,
    HUMAN,
    JOINTS,
    KNEES,
    NECK,
    PARENTS,
    SHOULDERS,
    WRISTS,
)
from .matrices import distance

BoneMap = dict[str, int]
"""From joint names, and "root", to bones. A joint that the rig lacks is absent."""
JointPoints = Float[np.ndarray, "*frames joints 3"]

SPINE_JOINTS_BY_COUNT = ((), ("spine3",), ("spine1", "spine3"), ("spine1", "spine2", "spine3"))
"""The joints that a spine of none, one, two or three bones has."""
SPINE = [HUMAN.index(name) for name in SPINE_JOINTS_BY_COUNT[-1]]
CHEST = SPINE[-1]

NEXT_JOINT = dict(zip([*SPINE, NECK, *COLLARS], [*SPINE[1:], NECK, HEAD, *SHOULDERS], strict=True))
"""For each joint above the hips that a rig may lack, the child that it then sits on."""

_SPINE_HEIGHTS = (0.19, 0.43, 0.64)
"""Where the body's three spine joints lie between its pelvis and its neck."""
_MOST_SPINE_CHOICES = 12
"""Bounds the search on a spine of very many bones."""


class Limb(NamedTuple):
    """The joints of an arm or a leg."""

    upper: int
    lower: int
    end: int


ARMS = [Limb(*joints) for joints in zip(SHOULDERS, ELBOWS, WRISTS, strict=True)]
LEGS = [Limb(*joints) for joints in zip(HIPS, KNEES, ANKLES, strict=True)]
LIMB_OF_LOWER = {limb.lower: limb for limb in ARMS + LEGS}
"""The limb of each elbow and knee."""


def joint_points(heads: Float[np.ndarray, "*frames bones 3"], bones: BoneMap) -> JointPoints:
    """Where each joint is. A missing joint sits on its child, and a missing toe on its ankle."""
    chosen = [bones.get(name, -1) for name in JOINTS]
    for joint in reversed(range(len(JOINTS))):
        if chosen[joint] < 0:
            chosen[joint] = chosen[NEXT_JOINT.get(joint, PARENTS[joint])]
    return heads[..., chosen, :]


def spine_joints(heads: Float[np.ndarray, "bones 3"], hips: int, spine: list[int], top: int) -> BoneMap:
    """Up to three of the `spine` bones, which climb from `hips` to `top`: those that lie most like the body's."""
    if len(spine) > len(SPINE):
        chain = heads[[hips, *spine, top]]
        climbed = distance(chain[1:], chain[:-1]).cumsum()
        heights = dict(zip(spine, climbed / (climbed[-1] or 1), strict=False))

        def misfit(choice: tuple[int, ...]) -> float:
            return sum(
                (heights[bone] - ideal) ** 2 for bone, ideal in zip(choice, _SPINE_HEIGHTS, strict=True)
            )

        spine = list(min(combinations(spine[:_MOST_SPINE_CHOICES], len(SPINE)), key=misfit))
    return dict(zip(SPINE_JOINTS_BY_COUNT[len(spine)], spine, strict=True))
