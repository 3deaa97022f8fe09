"""The whole bone map: what the user chose, completed by what can be found, and checked."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ...body.skeleton import JOINTS, SIDES
from ...errors import InputError
from ...wire.rig import RigDescription
from ..armature import RIGS_KEPT, Armature
from ..families import HEAD_TERMS, body_skeleton_of
from ..joints import ARMS, LEGS, BoneMap, Limb, joint_points
from ..matrices import Pose, Poses, Vector
from ..rest_pose import FEWEST_FRAMES_OF_A_TAKE, is_a_pose, up_in
from .animals import are_forelegs, are_sprawling
from .by_name import LimbPair, NameIndex
from .by_structure import find_limbs
from .head import find_head
from .sides import left_first, moves_backward, rests_backward, with_sides_swapped
from .trunk import find_collar, find_hips, find_root, find_spine_and_neck, find_toe

SLOTS = ("root", *JOINTS)

_NEEDED_IN_LIMBS = {
    "shoulder": "upper arm",
    "elbow": "forearm",
    "wrist": "hand",
    "hip": "thigh",
    "knee": "shin",
    "ankle": "foot",
}
_NEEDED = {"pelvis": "hips", "spine3": "chest", "head": "head"} | {
    f"{side}_{joint}": f"{side} {label}" for side in SIDES for joint, label in _NEEDED_IN_LIMBS.items()
}
"""The joints that every rig must have, and what a message calls their bones."""


def map_bones(
    armature: Armature, up: Vector, chosen: Mapping[str, str] | None, poses: Pose | Poses
) -> BoneMap:
    """The bone of each joint. `poses` are one or more that the rig was seen in.

    `chosen` holds bones' names. It stands alone if it is enough, and otherwise corrects what is found. Its root
    is looked for unless it has one, or says with an empty name that there is none.
    """
    chosen = chosen or {}
    bones = _chosen_bones(armature, chosen)
    if not _is_complete(bones):
        found = _detect(armature, up, poses.reshape(-1, len(armature), 4, 4))
        bones = {slot: bone for slot, bone in found.items() if bone not in bones.values()} | bones
    elif "root" not in chosen:
        left, right = ([bones[JOINTS[joint]] for joint in leg] for leg in LEGS)
        root = find_root(body_skeleton_of(armature), bones["pelvis"], LimbPair(left, right))
        if root >= 0 and root not in bones.values():
            bones["root"] = root
    _check(armature, bones)
    return bones


def detect_bone_names(rig: RigDescription) -> dict[str, str]:
    """Whatever bones can be found, even if they are too few."""
    armature = Armature.from_message(rig)
    bones = _detect(armature, up_in(rig["world"], rig["name"]), rig["pose"][None].astype(float))
    return {slot: armature.names[bone] for slot, bone in bones.items()}


def _is_complete(bones: BoneMap) -> bool:
    return _NEEDED.keys() <= bones.keys()


def _chosen_bones(armature: Armature, chosen: Mapping[str, str]) -> BoneMap:
    if unknown := set(chosen) - set(SLOTS):
        raise InputError(f"The bone map names joints that do not exist: {', '.join(sorted(unknown))}.")
    if lost := [name for name in chosen.values() if name and name not in armature.indices]:
        raise InputError(
            f"The bone map names bones that {armature.name} lacks: {', '.join(lost)}. Correct or clear the map."
        )
    return {slot: armature.indices[name] for slot, name in chosen.items() if name}


def _check(armature: Armature, bones: BoneMap) -> None:
    if missing := [label for joint, label in _NEEDED.items() if joint not in bones]:
        raise InputError(
            f"{armature.name} does not look like a humanoid: no bone was found for the {', '.join(missing)}. "
            "If it has them, name them in the bone map."
        )
    slot_of_bone: dict[int, str] = {}
    for slot, bone in bones.items():
        if bone in slot_of_bone:
            raise InputError(
                f"The bone map gives {armature.names[bone]} to both {slot_of_bone[bone]} and {slot}."
            )
        slot_of_bone[bone] = slot


def _detect(armature: Armature, up: Vector, poses: Poses) -> BoneMap:
    """As much of the map as can be found: at rest, or in the first pose if the rest is only a heap of bones."""
    skeleton = body_skeleton_of(armature)
    bones, is_settled = _detect_at_rest(skeleton, tuple(up))
    if not is_settled:
        posed = _find_bones(skeleton.resting_in(poses[0]), up)
        bones = posed if _is_complete(posed) else bones
    if (
        _is_complete(bones)
        and len(poses) >= FEWEST_FRAMES_OF_A_TAKE
        and moves_backward(skeleton, bones, poses)
    ):
        return with_sides_swapped(bones)
    return dict(bones)


@lru_cache(RIGS_KEPT)
def _detect_at_rest(armature: Armature, up: tuple[float, ...]) -> tuple[BoneMap, bool]:
    """The map, and whether the rest pose was enough to be sure of it."""
    bones = _find_bones(armature, np.array(up))
    if not (_is_complete(bones) and is_a_pose(joint_points(armature.heads, bones))):
        return bones, False
    return with_sides_swapped(bones) if rests_backward(armature, bones) else bones, True


def _find_limbs(armature: Armature, index: NameIndex, up: Vector) -> tuple[LimbPair | None, LimbPair | None]:
    """A person's arms and legs, or None for a pair that the rig lacks."""
    arms = index.limbs("arm")
    legs = index.limbs("leg")
    if not (arms and legs):
        arms, legs = find_limbs(armature, up, arms, legs)
    if arms and legs and are_forelegs(armature, arms, legs):
        arms = None
    if legs and are_sprawling(armature, legs):
        legs = None
    return arms, legs


def _limb_slots(pair: LimbPair | None, limbs: list[Limb]) -> BoneMap:
    if pair is None:
        return {}
    joints = [joint for limb in limbs for joint in limb]
    return {JOINTS[joint]: bone for joint, bone in zip(joints, pair.left + pair.right, strict=True)}


def _find_bones(armature: Armature, up: Vector) -> BoneMap:
    index = NameIndex(armature)
    arms, legs = _find_limbs(armature, index, up)
    if not (arms and legs):
        return _limb_slots(arms, ARMS) | _limb_slots(legs, LEGS)
    arms, legs = left_first(armature, arms, legs)
    hips = find_hips(armature, index, legs)
    named_heads = index.find(HEAD_TERMS, "", arms.affix)
    head = named_heads[0] if named_heads else find_head(armature, hips, arms, legs)

    bones = _limb_slots(arms, ARMS) | _limb_slots(legs, LEGS) | {"pelvis": hips, "head": head}
    if hips >= 0 and head >= 0:
        bones |= find_spine_and_neck(armature, hips, head, arms)
        bones["root"] = find_root(armature, hips, legs)
    for side, upper_arm, foot in zip(SIDES, arms.tops, legs.ends, strict=True):
        bones[f"{side}_collar"] = find_collar(armature, index, upper_arm, head, arms.affix)
        bones[f"{side}_foot"] = find_toe(armature, index, foot, legs.affix)

    uses = Counter(bones.values())
    return {slot: bone for slot, bone in bones.items() if bone >= 0 and (uses[bone] == 1 or slot in _NEEDED)}
