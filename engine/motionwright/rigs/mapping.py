"""Which bone is which joint: from the user's map, else from names, else from structure."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import combinations

import numpy as np

from ..body.arrays import cross, unit
from ..body.skeleton import JOINTS
from ..errors import InputError
from ..wire.rig import RigDescription
from .armature import RIGS_KEPT, Armature
from .by_name import SIDES, Limbs, NameIndex
from .by_structure import find_head, find_limbs
from .families import FAMILIES, HEAD, NECK
from .matrices import Matrix, Vector, across, carry, degrees_between, inverted
from .names import parse
from .stage import up_in
from .t_pose import BoneMap, is_a_pose, joint_points

SLOTS = ("root", *JOINTS)
_ARM, _LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
_NEEDED = {"pelvis": "hips", "spine3": "chest", "head": "head"} | {
    f"{side}_{joint}": f"{side} {part}"
    for side in SIDES
    for joint, part in zip(
        _ARM + _LEG, ("upper arm", "forearm", "hand", "thigh", "shin", "foot"), strict=True
    )
}
_VAGUE_HIPS = {"root": 1, "spine": 2}
"""Words that mean the hips only where no better one is used."""
_SPINE_HEIGHTS = (0.19, 0.43, 0.64)
"""Where the body's three spine joints lie between its pelvis and its neck."""


def map_bones(armature: Armature, up: Vector, chosen: Mapping[str, str] | None, pose: Matrix) -> BoneMap:
    """`chosen` holds bone names. It stands alone if it is enough, and otherwise corrects what is found."""
    if unknown := set(chosen or ()) - set(SLOTS):
        raise InputError(f"The bone map names joints that do not exist: {', '.join(sorted(unknown))}.")
    if lost := [name for name in (chosen or {}).values() if name and name not in armature.indices]:
        raise InputError(
            f"The bone map names bones that {armature.name} lacks: {', '.join(lost)}. Correct or clear the map."
        )
    bones = {slot: armature.indices[name] for slot, name in (chosen or {}).items() if name}
    if not _NEEDED.keys() <= bones.keys():
        bones = {
            slot: bone for slot, bone in detect(armature, up, pose).items() if bone not in bones.values()
        } | bones
    check(armature, bones)
    return bones


def detect_bone_names(rig: RigDescription) -> dict[str, str]:
    """Whatever bones can be found, even if they are too few."""
    armature = Armature.from_message(dict(rig))
    bones = detect(armature, up_in(rig["world"], rig["name"]), rig["pose"].astype(float))
    return {slot: armature.names[bone] for slot, bone in bones.items()}


def check(armature: Armature, bones: BoneMap) -> None:
    if missing := [part for joint, part in _NEEDED.items() if joint not in bones]:
        raise InputError(
            f"{armature.name} does not look like a humanoid: no bone was found for the {', '.join(missing)}. "
            "If it has them, name them in the bone map."
        )
    for (one, bone), (other, twin) in combinations(bones.items(), 2):
        if bone == twin:
            raise InputError(f"The bone map gives {armature.names[bone]} to both {one} and {other}.")


def detect(armature: Armature, up: Vector, pose: Matrix) -> BoneMap:
    """As much of the map as can be found: at rest, or in `pose` if the rest is only a heap of bones."""
    bones = dict(_detect_at_rest(armature, tuple(up)))
    if _NEEDED.keys() <= bones.keys() and is_a_pose(joint_points(armature.heads, bones)):
        return bones
    tails = carry(pose @ inverted(armature.rest), armature.tails)
    posed = _detect(replace(armature, rest=pose, tails=tails), up)
    return posed if _NEEDED.keys() <= posed.keys() else bones


@lru_cache(RIGS_KEPT)
def _detect_at_rest(armature: Armature, up: tuple[float, ...]) -> BoneMap:
    return _detect(armature, np.array(up))


def _detect(armature: Armature, up: Vector) -> BoneMap:
    index = NameIndex(armature)
    arms, legs = index.limbs("arm"), index.limbs("leg")
    if not (arms and legs):
        arms, legs = find_limbs(armature, up, arms, legs)
    if arms and legs and _are_forelegs(armature, arms, legs):
        arms = None
    if not (arms and legs):
        return _limb_slots(arms, _ARM) | _limb_slots(legs, _LEG)
    arms, legs = _sided(armature, arms, legs)
    bones = _limb_slots(arms, _ARM) | _limb_slots(legs, _LEG)
    bones["pelvis"] = hips = _hips(armature, index, legs)
    bones["head"] = head = [*index.find(HEAD, "", arms.affix), -1][0]
    if head < 0:
        bones["head"] = head = find_head(armature, hips, arms, legs)
    if hips >= 0 and head >= 0:
        bones |= _trunk(armature, hips, head, arms)
        bones["root"] = _root(armature, hips, legs)
    for side, arm, leg in zip(SIDES, arms[:2], legs[:2], strict=True):
        bones[f"{side}_collar"] = _collar(armature, index, arm[0], head, arms.affix)
        bones[f"{side}_foot"] = _toe(armature, index, leg[2], legs.affix)
    used = Counter(bones.values())
    return {slot: bone for slot, bone in bones.items() if bone >= 0 and (used[bone] == 1 or slot in _NEEDED)}


def _are_forelegs(armature: Armature, arms: Limbs, legs: Limbs) -> bool:
    """Whether the trunk lies level, with the arms reaching down beside the legs."""
    sides = armature.heads[[arms.left + legs.left, arms.right + legs.right]]
    shoulders, _, wrists, hips, _, ankles = sides.mean(0)
    level = 55 < degrees_between(shoulders - hips, hips - ankles) < 110
    return bool(level and degrees_between(wrists - shoulders, ankles - hips) < 35)


def _limb_slots(limbs: Limbs | None, joints: tuple[str, ...]) -> BoneMap:
    sides = zip(SIDES, limbs[:2], strict=True) if limbs else ()
    return {f"{side}_{joint}": bone for side, limb in sides for joint, bone in zip(joints, limb, strict=True)}


def _sided(armature: Armature, arms: Limbs, legs: Limbs) -> tuple[Limbs, Limbs]:
    """Left and right by the names if they say, and otherwise by the way the feet point and the knees bend."""
    heads = armature.heads

    def swapped(limbs: Limbs) -> Limbs:
        return Limbs(limbs.right, limbs.left, limbs.affix)

    def named(limbs: Limbs) -> int:
        sides = tuple(parse(armature.names[limb[0]]).side for limb in limbs[:2])
        return (sides == SIDES) - (sides == SIDES[::-1])

    left = heads[legs.left[0]] - heads[legs.right[0]]
    if named(arms) and named(legs):
        return (arms if named(arms) > 0 else swapped(arms)), (legs if named(legs) > 0 else swapped(legs))
    if left @ (heads[arms.left[0]] - heads[arms.right[0]]) < 0:
        arms = swapped(arms)
    forward = unit(cross(left, heads[arms.left[0]] - heads[legs.left[0]]))
    evidence = 0.0
    for hip, knee, ankle in legs[:2]:
        toes = armature.below(ankle)
        foot = (heads[toes].mean(0) if toes else armature.tails[ankle]) - heads[ankle]
        bulge = across(heads[knee] - heads[hip], unit(heads[ankle] - heads[hip]))
        evidence += forward @ (foot + bulge)
    return (arms, legs) if (named(arms) or named(legs) or evidence) >= 0 else (swapped(arms), swapped(legs))


def _hips(armature: Armature, index: NameIndex, legs: Limbs) -> int:
    fork = armature.common_ancestor([legs.left[0], legs.right[0]])
    line = armature.lineage(fork)
    hip, ankle = armature.heads[[legs.left[0], legs.left[2]]]

    def rank(named: tuple[str, int]) -> tuple[int, int]:
        return _VAGUE_HIPS.get(named[0], 0), len(armature.lineage(named[1]))

    words = {word for family in FAMILIES for word in family.hips.split("|")}
    named = [(word, bone) for word in sorted(words) for bone in index.find(word, "", legs.affix)[:1]]
    for word, bone in sorted(named, key=rank):
        at_hips = np.linalg.norm(armature.heads[bone] - hip) < 0.7 * np.linalg.norm(ankle - hip)
        if at_hips and (word != "spine" or bone in line or fork < 0 or armature.has("helper", fork)):
            return bone
    return fork


def _root(armature: Armature, hips: int, legs: Limbs) -> int:
    """The topmost bone, if it lies on the floor and the hips can move away from it."""
    top, *rest = armature.lineage(hips)
    hip, ankle = (armature.heads[[legs.left[step], legs.right[step]]].mean(0) for step in (0, 2))
    low = (armature.heads[top] - ankle) @ (hip - ankle) < 0.3 * np.square(hip - ankle).sum()
    return top if low and not all(armature.has("connected", bone) for bone in rest) else -1


def _trunk(armature: Armature, hips: int, head: int, arms: Limbs) -> BoneMap:
    """The neck and up to three spine bones. Any others stay rigid with the bone under them."""
    path, heads = armature.between(hips, head), armature.heads
    shoulders = heads[[arms.left[0], arms.right[0]]].mean(0)
    trunk = shoulders - heads[hips]
    fork = armature.common_ancestor([arms.left[0], head])
    necks = [bone for bone in path if parse(armature.names[bone]).mentions(NECK)]
    if not necks:
        high = [bone for bone in path if (heads[bone] - shoulders) @ trunk > 0.04 * (trunk @ trunk)]
        necks = high if fork not in path or fork in high else path[path.index(fork) + 1 :]
    neck = necks[0] if necks and necks[0] != path[0] else -1
    spine = path[: path.index(neck)] if neck >= 0 else path
    if len(spine) > 3:
        steps = np.linalg.norm(np.diff(heads[[hips, *spine, neck if neck >= 0 else head]], axis=0), axis=1)
        heights = dict(zip(spine, steps.cumsum() / (steps.sum() + 1e-12), strict=False))
        spine = list(
            min(combinations(spine[:12], 3), key=lambda three: _misfit([heights[bone] for bone in three]))
        )
    joints = (("spine3",), ("spine1", "spine3"), ("spine1", "spine2", "spine3"))[len(spine) - 1]
    return dict(zip(joints, spine, strict=False)) | {"neck": neck}


def _misfit(heights: list[float]) -> float:
    return float(np.square(np.subtract(heights, _SPINE_HEIGHTS)).sum())


def _collar(armature: Armature, index: NameIndex, upper_arm: int, head: int, affix: str) -> int:
    path = armature.between(head, upper_arm) if head >= 0 else []
    side = parse(armature.names[upper_arm]).side
    named = [bone for family in FAMILIES for bone in index.find(family.collar, side, affix)[:1]]
    named = [bone for bone in named if bone != upper_arm and upper_arm not in armature.lineage(bone)]
    return next(iter([bone for bone in path if bone in named] or named or path), -1)


def _toe(armature: Armature, index: NameIndex, foot: int, affix: str) -> int:
    """The one bone that bends all the toes, if there is one."""
    below, side = armature.below(foot), parse(armature.names[foot]).side
    for family in FAMILIES:
        if named := [bone for bone in index.find(family.toe, side, affix) if bone in below]:
            return named[0] if all(named[0] in armature.lineage(bone) for bone in named) else -1
    children = [
        bone
        for bone in armature.children[foot]
        if armature.has("helper", bone) <= armature.has("helper", foot)
    ]
    if not 0 < len(children) < 4:
        return -1
    return max(children, key=lambda bone: float(np.linalg.norm(armature.heads[bone] - armature.heads[foot])))
