"""The mannequin's bones, in metres: the proportions that the models were trained on, in a T-pose facing -Y."""

from itertools import pairwise
from typing import NamedTuple

Point = tuple[float, float, float]

FORWARD = (0.0, -1.0, 0.0)
UP = (0.0, 0.0, 1.0)
DOWN = (0.0, 0.0, -1.0)


class Bone(NamedTuple):
    name: str
    parent: str
    head: Point
    tail: Point
    z_axis: Point = FORWARD
    """Sets the bone's roll."""


_MIDDLE = (
    Bone("root", "", (0, 0, 0), (0, 0.3, 0), UP),
    Bone("hips", "root", (0, 0, 0.97), (0, 0.01, 1.06)),
    Bone("spine", "hips", (0, 0.01, 1.06), (0, 0.01, 1.17)),
    Bone("chest", "spine", (0, 0.01, 1.17), (0, 0.01, 1.27)),
    Bone("upper_chest", "chest", (0, 0.01, 1.27), (0, 0.02, 1.44)),
    Bone("neck", "upper_chest", (0, 0.02, 1.44), (0, 0, 1.53)),
    Bone("head", "neck", (0, 0, 1.53), (0, 0, 1.72)),
)
_LEFT = (
    Bone("shoulder.L", "upper_chest", (0.03, 0.01, 1.39), (0.175, 0.02, 1.39)),
    Bone("upper_arm.L", "shoulder.L", (0.175, 0.02, 1.39), (0.455, 0.02, 1.39)),
    Bone("forearm.L", "upper_arm.L", (0.455, 0.02, 1.39), (0.705, 0.02, 1.39)),
    Bone("hand.L", "forearm.L", (0.705, 0.02, 1.39), (0.81, 0.02, 1.39)),
    Bone("thigh.L", "hips", (0.09, 0, 0.9), (0.09, 0, 0.49)),
    Bone("shin.L", "thigh.L", (0.09, 0, 0.49), (0.09, 0, 0.08)),
    Bone("foot.L", "shin.L", (0.09, 0, 0.08), (0.09, -0.13, 0.02), UP),
    Bone("toe.L", "foot.L", (0.09, -0.13, 0.02), (0.09, -0.195, 0.02), UP),
)

_FINGER_JOINTS = {
    "thumb": ((0.731, -0.006, 1.378), (0.761, -0.026, 1.364), (0.79, -0.04, 1.349), (0.814, -0.046, 1.336)),
    "index": ((0.803, -0.006, 1.39), (0.84, -0.007, 1.383), (0.863, -0.008, 1.372), (0.881, -0.008, 1.359)),
    "middle": ((0.805, 0.014, 1.392), (0.846, 0.014, 1.384), (0.871, 0.014, 1.371), (0.889, 0.014, 1.356)),
    "ring": ((0.801, 0.034, 1.39), (0.838, 0.035, 1.381), (0.86, 0.036, 1.368), (0.877, 0.036, 1.353)),
    "pinky": ((0.793, 0.053, 1.386), (0.822, 0.055, 1.378), (0.839, 0.056, 1.367), (0.853, 0.057, 1.353)),
}
"""From the knuckle to the tip. They rest a little curled, for the motions that have no fingers."""


def _phalanges(finger: str) -> list[Bone]:
    bones: list[Bone] = []
    for number, (head, tail) in enumerate(pairwise(_FINGER_JOINTS[finger]), 1):
        parent = bones[-1].name if bones else "hand.L"
        bones.append(Bone(f"{finger}.{number:02}.L", parent, head, tail, DOWN))
    return bones


LEFT_PHALANGES = tuple(bone for finger in _FINGER_JOINTS for bone in _phalanges(finger))


def right_twin(name: str) -> str:
    """The name of a left bone's mirror image. Any other name is returned as it is."""
    return name.replace(".L", ".R")


def _mirrored_point(point: Point) -> Point:
    x, y, z = point
    return (-x, y, z)


def _mirrored(bone: Bone) -> Bone:
    return bone._replace(
        name=right_twin(bone.name),
        parent=right_twin(bone.parent),
        head=_mirrored_point(bone.head),
        tail=_mirrored_point(bone.tail),
    )


BONES = (*_MIDDLE, *_LEFT, *map(_mirrored, _LEFT), *LEFT_PHALANGES, *map(_mirrored, LEFT_PHALANGES))
