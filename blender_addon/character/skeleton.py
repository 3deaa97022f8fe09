"""The mannequin's bones: the proportions that the models were trained on, in a T-pose facing -Y."""

from typing import NamedTuple

Point = tuple[float, float, float]
FORWARD, UP = (0.0, -1.0, 0.0), (0.0, 0.0, 1.0)


class Bone(NamedTuple):
    name: str
    parent: str
    head: Point
    tail: Point
    z_axis: Point = FORWARD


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


def right(name: str) -> str:
    return name.replace(".L", ".R")


def _mirrored(bone: Bone) -> Bone:
    head, tail = ((-x, y, z) for x, y, z in (bone.head, bone.tail))
    return Bone(right(bone.name), right(bone.parent), head, tail, bone.z_axis)


BONES = (*_MIDDLE, *_LEFT, *map(_mirrored, _LEFT))
