"""Finding limbs where names say nothing: from branching, symmetry and proportions.

A choice has a cost, which is about 1 for each way in which it is plainly unlike a person. The cheapest wins.
"""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ..armature import Armature
from ..families import TWIST_TERMS
from ..matrices import Vector, degrees_between, distance
from .by_name import LimbPair

_LIMB_BONES = 3
_LONGEST_CHAIN = 16
"""A limb's joints are sought among this many bones from its start."""
_MOST_BRANCHES = 40
"""Only the longest branches of a bone are compared, so that a head of hair costs little."""
_MOST_PAIRS = 12
"""Only the longest pairs of chains are tried as limbs."""
_LIKE_REACH = 0.8
"""Two chains are a pair only if the shorter is at least this share of the longer."""
_LIKE_STEPS = 0.08
"""Their first bones may differ in length by this share of the chain."""

_FEWEST_DIGITS = 4
"""A bone with this many children is a hand or a foot, if little lies beyond it."""
_LONGEST_DIGITS = 0.7
"""The most that lies beyond a hand or a foot, as a share of the chain that leads to it."""
_HAND_BONUS = 0.5
"""Taken off an arm's cost if it ends in fingers."""
_OFFSET_WEIGHT = 2
"""Of a limb that starts or ends in the wrong place, for each limb's length."""
_DETOUR_WEIGHT = 5
"""Of a chain that strays from the straight lines between the chosen joints."""
_SKIPPED_BONE_COST = 0.15
"""Of each bone between two chosen joints, such as a twist bone."""
_TWIST_JOINT_COST = 1
"""Of choosing a bone that is called a twist bone."""

_ARM_OVER_LEG = 0.75
"""Between a person's and a cartoon's, whose legs are shorter."""
_TRUNK_OVER_LEG = 0.65
"""From the hips to the shoulders."""
_LENGTH_WEIGHT = 2
"""Of the logarithm of a limb's length, against what is expected."""
_BENT_BODY_DEGREES = 60
"""The angle between trunk and legs that costs 1."""
_TILTED_BODY_DEGREES = 120
"""The angle between the trunk and the vertical that costs 1. It is large because rigs may rest lying down."""
_DEAREST_BODY = 5
"""Four limbs that cost more are no person's."""
_DEAREST_LONE_PAIR = 2
"""Two chains that cost more are no limbs."""
_HANGING_DEGREES = 30
"""A lone pair of limbs within this angle of the vertical are legs."""
_TINY = 1e-9
"""Keeps bones in one place from dividing by zero."""


class _Shape(NamedTuple):
    upper_over_lower: float
    start_aside: float
    """The first joint's distance from the body's middle, in lengths of the limb."""
    most_beyond: float
    """The most chain that may lie beyond the last joint, in lengths of the limb."""


_ARM = _Shape(upper_over_lower=1.08, start_aside=0.36, most_beyond=0.4)
_LEG = _Shape(upper_over_lower=1.05, start_aside=0.12, most_beyond=0.4)


class _Chain(NamedTuple):
    reach: float
    bones: list[int]


class _Choice(NamedTuple):
    cost: float
    limbs: LimbPair


def _steps(armature: Armature, bones: list[int]) -> Float[np.ndarray, " steps"]:
    """The distances from each bone's head to the next's."""
    heads = armature.heads[bones]
    return distance(heads[1:], heads[:-1])


def limb_length(armature: Armature, limbs: LimbPair) -> float:
    return float(_steps(armature, limbs.left).sum()) + _TINY


def _longest_chains(armature: Armature) -> dict[int, _Chain]:
    """For each bone that leads to the mesh, the longest chain down from it."""
    all_helpers = all(armature.has("helper", bone) for bone in range(len(armature)))
    from_parent = distance(armature.heads, armature.heads[armature.parents]).tolist()
    chains: dict[int, _Chain] = {}
    for bone in reversed(armature.below(-1)):
        ways_down = [
            _Chain(chains[child].reach + from_parent[child], chains[child].bones)
            for child in armature.children[bone]
            if child in chains
        ]
        if ways_down or all_helpers or not armature.has("helper", bone):
            longest = max(ways_down, default=_Chain(0.0, []))
            chains[bone] = _Chain(longest.reach, [bone, *longest.bones][:_LONGEST_CHAIN])
    return chains


def _are_alike(armature: Armature, shorter: _Chain, longer: _Chain) -> bool:
    if not shorter.reach > _LIKE_REACH * longer.reach > 0:
        return False
    difference = _steps(armature, shorter.bones[:_LIMB_BONES]) - _steps(armature, longer.bones[:_LIMB_BONES])
    return bool(abs(difference).max() < _LIKE_STEPS * longer.reach)


def _paired_chains(armature: Armature) -> list[tuple[_Chain, _Chain]]:
    """Chains of like length that leave the same bone, longest first."""
    chains = _longest_chains(armature)
    # A file marks leftover IK chains as deforming too, and only the skin tells them from limbs.
    moving_skin = armature.upstream(armature.skin.centres) or chains.keys()
    pairs = []
    for fork in [-1, *chains]:
        branches = [
            chains[child] for child in armature.children[fork] if child in chains and child in moving_skin
        ]
        branches = sorted(branch for branch in branches if len(branch.bones) >= _LIMB_BONES)
        pairs += [pair for pair in combinations(branches[-_MOST_BRANCHES:], 2) if _are_alike(armature, *pair)]
    return sorted(pairs, key=lambda pair: -pair[0].reach)[:_MOST_PAIRS]


def _bones_up_to_digits(armature: Armature, chain: _Chain, count: int) -> int | None:
    """How many of the chain's first `count` bones lead up to and include one that fans out in fingers or toes."""
    travelled = np.cumsum([0, *_steps(armature, chain.bones[:count])])
    for step in range(_LIMB_BONES - 1, count):
        fans_out = len(armature.children[chain.bones[step]]) >= _FEWEST_DIGITS
        if fans_out and chain.reach - travelled[step] < _LONGEST_DIGITS * travelled[step]:
            return step + 1
    return None


def _best_joints(armature: Armature, pair: tuple[_Chain, _Chain], shape: _Shape) -> _Choice:
    """The three joints along a pair of chains that look most like a limb of this shape."""
    first, second = pair
    count = min(len(first.bones), len(second.bones))
    up_to_digits = _bones_up_to_digits(armature, first, count)
    count = up_to_digits or count

    points = armature.heads[first.bones[:count]]
    travelled = np.cumsum([0, *_steps(armature, first.bones[:count])])
    aside = distance(points, armature.heads[second.bones[:count]]) / 2
    top, middle, end = np.array(list(combinations(range(count), _LIMB_BONES))).T
    upper = distance(points[middle], points[top]) + _TINY * first.reach
    lower = distance(points[end], points[middle]) + _TINY * first.reach
    length = upper + lower

    uneven = abs(np.log(upper / lower / shape.upper_over_lower))
    start_aside = np.minimum(aside[top], aside[0] + travelled[top]) / length
    starts_late = (travelled[top] / length - shape.start_aside).clip(0)
    ends_early = ((travelled[-1] - travelled[end]) / length - shape.most_beyond).clip(0)
    detour = (travelled[end] - travelled[top]) / length - 1
    skipped = end - top - (_LIMB_BONES - 1)
    is_twist = np.array([armature.parsed_name(bone).mentions(TWIST_TERMS) for bone in first.bones[:count]])
    costs = (
        uneven
        + _OFFSET_WEIGHT * (abs(start_aside - shape.start_aside) + starts_late + ends_early)
        + _DETOUR_WEIGHT * detour
        + _SKIPPED_BONE_COST * skipped
        + _TWIST_JOINT_COST * (is_twist[top] | is_twist[middle] | is_twist[end])
    )

    best = costs.argmin()
    steps = [top[best], middle[best], end[best]]
    limbs = LimbPair([first.bones[step] for step in steps], [second.bones[step] for step in steps])
    bonus = _HAND_BONUS if up_to_digits and shape is _ARM else 0
    return _Choice(float(costs[best]) - bonus, limbs)


def _body_cost(armature: Armature, arms: LimbPair, legs: LimbPair, up: Vector) -> float:
    """How far these four limbs are from being one standing person's."""
    hips = armature.heads[legs.tops].mean(0)
    trunk = armature.heads[arms.tops].mean(0) - hips
    rising_legs = hips - armature.heads[legs.ends].mean(0)
    leg = limb_length(armature, legs)
    return float(
        _LENGTH_WEIGHT * abs(np.log(limb_length(armature, arms) / leg / _ARM_OVER_LEG))
        + abs(np.log(np.linalg.norm(trunk) / leg / _TRUNK_OVER_LEG + _TINY))
        + degrees_between(trunk, rising_legs) / _BENT_BODY_DEGREES
        + degrees_between(trunk, up) / _TILTED_BODY_DEGREES
    )


def _leads_to(armature: Armature, limbs: LimbPair, others: LimbPair) -> bool:
    """Whether the `others` are these limbs, or hang from them."""
    above_others = {bone for end in others.ends for bone in armature.lineage(end)}
    return not above_others.isdisjoint(limbs.left + limbs.right)


def _lone_pair(armature: Armature, choice: _Choice, up: Vector) -> tuple[LimbPair | None, LimbPair | None]:
    """As arms or as legs, so that the user can be told which are missing."""
    if choice.cost >= _DEAREST_LONE_PAIR:
        return None, None
    top, _, end = armature.heads[choice.limbs.left]
    if degrees_between(top - end, up) < _HANGING_DEGREES:
        return None, choice.limbs
    return choice.limbs, None


def find_limbs(
    armature: Armature, up: Vector, arms: LimbPair | None, legs: LimbPair | None
) -> tuple[LimbPair | None, LimbPair | None]:
    """The arms and the legs, keeping those already known. Which is left is not settled here."""
    pairs = _paired_chains(armature)
    arm_choices = [_Choice(0.0, arms)] if arms else [_best_joints(armature, pair, _ARM) for pair in pairs]
    leg_choices = [_Choice(0.0, legs)] if legs else [_best_joints(armature, pair, _LEG) for pair in pairs]
    longest_leg = max((limb_length(armature, choice.limbs) for choice in leg_choices), default=1.0)

    bodies = []
    for arm, leg in product(arm_choices, leg_choices):
        if _leads_to(armature, arm.limbs, leg.limbs) or _leads_to(armature, leg.limbs, arm.limbs):
            continue
        # Without this, two pairs of fingers would pass for a small person.
        shortness = _LENGTH_WEIGHT * np.log(longest_leg / limb_length(armature, leg.limbs))
        cost = arm.cost + leg.cost + _body_cost(armature, arm.limbs, leg.limbs, up) + shortness
        bodies.append((cost, arm.limbs, leg.limbs))

    if bodies and min(bodies)[0] < _DEAREST_BODY:
        return min(bodies)[1:]
    if arms or legs or not pairs:
        return arms, legs
    return _lone_pair(armature, min(leg_choices), up)
