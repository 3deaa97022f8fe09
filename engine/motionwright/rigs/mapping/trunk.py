"""Finding the root, hips, spine, neck, clavicles and toes, once the limbs are known. -1 stands for no bone."""

import numpy as np

from ..armature import Armature
from ..families import FAMILIES, NECK_TERMS, SPINE_TERMS
from ..joints import BoneMap, spine_joints
from ..matrices import distance, share_along
from .by_name import LimbPair, NameIndex

_HIPS_TERMS = sorted({term for family in FAMILIES for term in family.hips.split("|")})
_VAGUENESS = {"root": 1, "spine": 2}
"""Terms that mean the hips only where no better one is used."""
_FURTHEST_HIPS = 0.7
"""From the thigh's head, in lengths of the leg."""
_HIGHEST_ROOT = 0.3
"""A root lies lower than this share of the way from the ankles to the hips."""
_LOWEST_NECK = 0.04
"""A neck starts above the shoulders by this share of the trunk's length."""
_SAME_LEVEL = 0.01
"""Two spine bones that start within this share of the trunk's length are copies of each other."""
_FEWEST_SEPARATE_TOES = 4
"""A foot with this many children has a bone for each toe, and none that bends them all."""


def find_hips(armature: Armature, index: NameIndex, legs: LimbPair) -> int:
    """A bone that is called the hips and lies there, or else the one that both legs hang from."""
    fork = armature.common_ancestor(legs.tops)
    thigh, _, ankle = armature.heads[legs.left]
    named = [(term, bone) for term in _HIPS_TERMS for bone in index.find(term, "", legs.affix)[:1]]
    named.sort(key=lambda found: (_VAGUENESS.get(found[0], 0), len(armature.lineage(found[1]))))
    legs_have_own_bone = fork >= 0 and not armature.has("helper", fork) and not _is_low(armature, fork, legs)
    for term, bone in named:
        if term == "spine" and legs_have_own_bone and bone not in armature.lineage(fork):
            continue
        if distance(armature.heads[bone], thigh) < _FURTHEST_HIPS * distance(ankle, thigh):
            return bone
    return fork


def _height(armature: Armature, point: np.ndarray, legs: LimbPair) -> float:
    """0 at the ankles and 1 at the hips."""
    return float(share_along(point, armature.heads[legs.ends].mean(0), armature.heads[legs.tops].mean(0)))


def _is_low(armature: Armature, bone: int, legs: LimbPair) -> bool:
    return _height(armature, armature.heads[bone], legs) < _HIGHEST_ROOT


def find_root(armature: Armature, hips: int, legs: LimbPair) -> int:
    """The topmost bone, if it lies on the floor, the hips can move away from it, and it holds none of the body."""
    top, *down_to_hips = armature.lineage(hips)
    is_welded = all(armature.has("connected", bone) for bone in down_to_hips)
    skin = armature.skin.centres.get(top)
    holds_body = skin is not None and _height(armature, skin, legs) > _HIGHEST_ROOT
    return top if _is_low(armature, top, legs) and not is_welded and not holds_body else -1


def _scattered_spine(armature: Armature, hips: int, head: int, arms: LimbPair) -> list[int]:
    """The bones that are called the spine or the neck, from the lowest up, wherever they hang."""
    heights = share_along(armature.heads, armature.heads[hips], armature.heads[head])
    named = [
        bone
        for bone in np.argsort(heights, kind="stable").tolist()
        if _SAME_LEVEL < heights[bone] < 1 - _SAME_LEVEL and armature.deforms_like(bone, arms.left[0])
        if not armature.parsed_name(bone).side
        if armature.parsed_name(bone).mentions(f"{SPINE_TERMS}|{NECK_TERMS}")
    ]
    chain: list[int] = []
    for bone in named:
        if not chain or heights[bone] - heights[chain[-1]] > _SAME_LEVEL:
            chain.append(bone)
    return chain


def _find_neck(armature: Armature, path: list[int], hips: int, head: int, arms: LimbPair) -> int:
    """The lowest neck bone on the `path` from the hips to the head. It is never the only spine bone."""
    necks = [bone for bone in path if armature.parsed_name(bone).mentions(NECK_TERMS)]
    if not necks:
        shoulders = armature.heads[arms.tops].mean(0)
        heights = share_along(armature.heads[path], armature.heads[hips], shoulders)
        necks = [bone for bone, height in zip(path, heights, strict=True) if height > 1 + _LOWEST_NECK]
        chest = armature.common_ancestor([arms.left[0], head])
        if chest in path and chest not in necks:
            necks = path[path.index(chest) + 1 :]
    return necks[0] if necks and necks[0] != path[0] else -1


def find_spine_and_neck(armature: Armature, hips: int, head: int, arms: LimbPair) -> BoneMap:
    """The neck and up to three spine bones. Any others stay rigid with the bone under them."""
    path = armature.between(hips, head)
    if all(armature.parsed_name(bone).mentions(NECK_TERMS) for bone in path):
        path = _scattered_spine(armature, hips, head, arms) or path
    neck = _find_neck(armature, path, hips, head, arms)
    if neck < 0:
        return spine_joints(armature.heads, hips, path, head)
    return spine_joints(armature.heads, hips, path[: path.index(neck)], neck) | {"neck": neck}


def find_collar(armature: Armature, index: NameIndex, upper_arm: int, head: int, affix: str) -> int:
    """A bone called a clavicle, for choice one that the arm hangs from; or else the first off the spine."""
    path = armature.between(head, upper_arm) if head >= 0 else []
    side = armature.parsed_name(upper_arm).side
    named = [bone for family in FAMILIES for bone in index.find(family.collar, side, affix)[:1]]
    named = [bone for bone in named if upper_arm not in armature.lineage(bone)]
    choices = [bone for bone in path if bone in named] or named or path
    return choices[0] if choices else -1


def find_toe(armature: Armature, index: NameIndex, foot: int, affix: str) -> int:
    """The one bone that bends all the toes, if there is one."""
    below = armature.below(foot)
    side = armature.parsed_name(foot).side
    for family in FAMILIES:
        if named := [bone for bone in index.find(family.toe, side, affix) if bone in below]:
            bends_all = all(named[0] in armature.lineage(bone) for bone in named)
            return named[0] if bends_all else -1
    children = [
        bone
        for bone in armature.children[foot]
        if armature.deforms_like(bone, foot) and not armature.parsed_name(bone).mentions("heel")
    ]
    if not 0 < len(children) < _FEWEST_SEPARATE_TOES:
        return -1
    return max(children, key=lambda bone: float(distance(armature.heads[bone], armature.heads[foot])))
