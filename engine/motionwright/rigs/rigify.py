"""What is special about rigs that Rigify generates."""

import re
from collections.abc import Iterator

import numpy as np

from ..body.skeleton import NECK
from .armature import Armature
from .control_rig import ControlRig

_DEFORM = "DEF-"
_ORIGINAL = "ORG-"
_MACHINERY = (_DEFORM, _ORIGINAL, "MCH-", "VIS_")
_FK_CONTROL = re.compile(r"(?P<stem>.+)_fk(?P<number>\.\d+)?")

_SHRINKAGE_BY_DEGREES = {
    0: 0.0,
    2: 0.16,
    4: 0.5,
    7: 0.94,
    10: 1.24,
    15: 1.63,
    20: 1.94,
    30: 2.43,
    40: 2.84,
    50: 3.24,
    60: 3.94,
    70: 4.42,
    80: 4.7,
    90: 4.89,
    120: 5.17,
    150: 5.29,
}
"""Blender's stretchy IK shortens a limb as it bends it. This was measured on the leg of Rigify's human."""


class Rigify(ControlRig):
    is_foreseen = True

    def matches(self, armature: Armature) -> bool:
        return any(armature.names[bone].startswith(_ORIGINAL) for bone in armature.constraints)

    def is_machinery(self, armature: Armature, bone: int) -> bool:
        return armature.names[bone].startswith(_MACHINERY)

    def named_controls(self, armature: Armature, joint_bones: dict[int, int]) -> Iterator[tuple[int, int]]:
        """The spine's and the neck's controls. They pivot at the end of their bone that is nearer the waist."""
        joint_of_bone = {bone: joint for joint, bone in joint_bones.items()}
        for control, name in enumerate(armature.names):
            if found := _FK_CONTROL.fullmatch(name):
                deform = armature.indices.get(f"{_DEFORM}{found['stem']}{found['number'] or ''}", -1)
                joints = [joint_of_bone[bone] for bone in armature.lineage(deform) if bone in joint_of_bone]
                if joints:
                    yield control, joints[-1]
            elif name == "neck" and NECK in joint_bones:
                yield control, NECK

    def ik_shrinkage(self, bend: np.ndarray) -> np.ndarray:
        return np.interp(np.degrees(bend), list(_SHRINKAGE_BY_DEGREES), list(_SHRINKAGE_BY_DEGREES.values()))
