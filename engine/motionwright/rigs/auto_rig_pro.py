"""What is special about Auto-Rig Pro's rigs.

Their forearms, head and stretching bones hang from the root and are held in place by constraints, so the
hierarchy says little. Their names are fixed, and those of controls begin with `c_`.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..body.skeleton import HEAD, HUMAN, NECK, PELVIS, SIDES
from .armature import Armature
from .control_rig import ControlRig
from .matrices import distance

_CONTROL = "c_"
_HIPS = "root.x"
_SPINE = re.compile(r"spine_\d+\.x")
_FINGERS = ("thumb", "index", "middle", "ring", "pinky")
_PHALANX_NUMBERS = (1, 2, 3)

_LIMB_CONTROLS = {
    "collar": ("c_shoulder",),
    "shoulder": ("c_arm_fk",),
    "elbow": ("c_forearm_fk",),
    "wrist": ("c_hand_fk", "c_hand_ik"),
    "hip": ("c_thigh_fk",),
    "knee": ("c_leg_fk",),
    "ankle": ("c_foot_fk", "c_foot_ik"),
    "foot": ("c_toes_fk", "c_toes_ik"),
}
_TRUNK_CONTROLS = {"c_root.x": PELVIS, "c_neck.x": NECK, "c_head.x": HEAD}

_WHOLE_SEGMENT = 0.9
"""A bone that starts at least this share as far from the next joint as any other starts at the joint above."""


def _present(armature: Armature, *names: str) -> list[int]:
    return [armature.indices[name] for name in names if name in armature.indices]


def _upper_bone(armature: Armature, choices: list[int], lower: list[int]) -> list[int]:
    """The first choice that starts at the shoulder or hip. In the full rig, a stretching bone starts half-way."""
    if not (choices and lower):
        return []
    reaches = distance(armature.heads[choices], armature.heads[lower[0]])
    return [choices[int((reaches >= _WHOLE_SEGMENT * reaches.max()).argmax())]]


def _arm(armature: Armature, side: str) -> list[int]:
    forearm = _present(armature, f"forearm.{side}", f"forearm_stretch.{side}")[:1]
    stems = ("arm", "arm_stretch", "c_arm_twist_offset", "arm_twist")
    uppers = _present(armature, *(f"{stem}.{side}" for stem in stems))
    return [
        *_present(armature, f"shoulder.{side}"),
        *_upper_bone(armature, uppers, forearm),
        *forearm,
        *_present(armature, f"hand.{side}"),
    ]


def _leg(armature: Armature, side: str) -> list[int]:
    shin = _present(armature, f"leg.{side}", f"leg_stretch.{side}")[:1]
    thighs = _present(armature, f"thigh.{side}", f"thigh_stretch.{side}", f"thigh_twist.{side}")
    return [
        *_upper_bone(armature, thighs, shin),
        *shin,
        *_present(armature, f"foot.{side}", f"toes_01.{side}"),
    ]


def _finger(armature: Armature, finger: str, side: str) -> list[int]:
    """Its controls, or the deforming bones that an export keeps in their place."""
    names = [f"{finger}{number}.{side}" for number in _PHALANX_NUMBERS]
    return [bone for name in names for bone in _present(armature, _CONTROL + name, name)[:1]]


class AutoRigPro(ControlRig):
    def matches(self, armature: Armature) -> bool:
        return {_HIPS, "spine_01.x", "head.x", "hand.l", "hand.r"} <= armature.indices.keys()

    def body_skeleton(self, armature: Armature) -> dict[int, int]:
        hips = armature.indices[_HIPS]
        root = _present(armature, "c_traj") or armature.lineage(hips)[:-1][:1]
        spine = _present(armature, *sorted(filter(_SPINE.fullmatch, armature.names)))
        chains = [[-1, *root, hips, *spine, *_present(armature, "neck.x", "head.x")]]
        for side in "lr":
            arm = _arm(armature, side)
            chains.append([spine[-1], *arm])
            chains.append([hips, *_leg(armature, side)])
            chains += [[arm[-1], *_finger(armature, finger, side)] for finger in _FINGERS]
        return {bone: parent for chain in chains for parent, bone in pairwise(chain)}

    def is_machinery(self, armature: Armature, bone: int) -> bool:
        return not armature.names[bone].startswith(_CONTROL)

    def named_controls(self, armature: Armature, joint_bones: dict[int, int]) -> Iterator[tuple[int, int]]:
        joints = dict(_TRUNK_CONTROLS)
        for joint, bone in joint_bones.items():
            if _SPINE.fullmatch(armature.names[bone]):
                joints[_CONTROL + armature.names[bone]] = joint
        for side in SIDES:
            for part, stems in _LIMB_CONTROLS.items():
                joints |= {f"{stem}.{side[0]}": HUMAN.index(f"{side}_{part}") for stem in stems}
        for name, joint in joints.items():
            if name in armature.indices and joint in joint_bones:
                yield armature.indices[name], joint
