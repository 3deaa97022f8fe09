"""Finding the head where no name says which bone it is."""

from ...body.arrays import unit
from ..armature import Armature
from ..families import END_TERMS
from .by_name import LimbPair
from .by_structure import limb_length

# Lengths are in legs, and measured from the middle of the shoulders.
_USUAL_HEIGHT = 0.16
"""Of the joint at the base of a person's skull."""
_LOWEST = 0.01
"""A head starts above the shoulders."""
_FURTHEST_ASIDE = 0.05
"""It lies on the body's middle."""
_SAME_PLACE = 0.01
"""Bones this near together count as one when looking for a branch."""

_NO_NECK_COST = 0.2
"""Of a bone straight on the chest, which is more often the neck."""
_DEPTH_COST = 0.001
"""Of each bone below it, to break ties between bones in one place."""
_IN_FACE_COST = 1
"""Of a bone that hangs from one that branches, as the jaw and the eyes do from the head."""
_BRANCHING_BONUS = 0.25
"""For a bone that branches, as a head does into eyes, jaw and hair."""


def _tops_a_spine(armature: Armature, bone: int) -> bool:
    """Whether it is the last of a chain of bones that are all called the spine, neck and head included."""
    words = armature.parsed_name(bone).words
    is_last = all(armature.parsed_name(child).words != words for child in armature.children[bone])
    return words[-1:] == ("spine",) and is_last


def find_head(armature: Armature, hips: int, arms: LimbPair, legs: LimbPair) -> int:
    """On the chain that climbs the middle of the body, the bone that sits and branches like a head; or -1."""
    left, right = armature.heads[arms.tops]
    shoulders = (left + right) / 2
    offsets = (armature.heads - shoulders) / limb_length(armature, legs)
    heights = offsets @ unit(shoulders - armature.heads[legs.tops].mean(0))
    aside = abs(offsets @ unit(left - right))

    above_arms = {bone for top in arms.tops for bone in armature.lineage(top)}
    in_arms = {bone for top in arms.tops for bone in armature.below(top)}
    candidates = [
        bone
        for bone in armature.below(armature.common_ancestor([hips, arms.left[0]]))
        if heights[bone] > _LOWEST and aside[bone] < _FURTHEST_ASIDE
        if bone not in above_arms and bone not in in_arms
        if not armature.parsed_name(bone).mentions(END_TERMS)
        if armature.deforms_like(bone, arms.left[0])
    ]
    branching = [bone for bone in candidates if len(armature.children[bone]) > 1]

    def cost(bone: int) -> float:
        neck = [ancestor for ancestor in armature.lineage(bone)[:-1] if ancestor not in above_arms]
        total = abs(heights[bone] - _USUAL_HEIGHT)
        total += _DEPTH_COST * len(neck) if neck else _NO_NECK_COST
        if any(ancestor in branching for ancestor in neck):
            total += _IN_FACE_COST
        if any(abs(offsets[other] - offsets[bone]).max() < _SAME_PLACE for other in branching):
            total -= _BRANCHING_BONUS
        return float(total)

    spine_tops = [bone for bone in candidates if _tops_a_spine(armature, bone)]
    return spine_tops[0] if spine_tops else min(candidates, key=cost, default=-1)
