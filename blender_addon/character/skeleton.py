"""The mannequin's bones, in metres: the proportions that the models were trained on, in a T-pose facing -Y."""

from typing import NamedTuple

Point = tuple[float, float, float]

FORWARD = (0.0, -1.0, 0.0)
UP = (0.0, 0.0, 1.0)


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


BONES = (*_MIDDLE, *_LEFT, *map(_mirrored, _LEFT))
