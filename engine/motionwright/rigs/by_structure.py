"""Finding limbs and head where names say nothing: from branching, symmetry and proportions."""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from ..body.arrays import unit
from .armature import Armature
from .by_name import Limbs
from .families import END
from .matrices import Vector, degrees_between
from .names import parse

_MOST_PAIRS, _MOST_BRANCHES, _LONGEST_CHAIN = 12, 40, 16
_ARM, _LEG = (1.08, 0.36, 0.4), (1.05, 0.12, 0.4)
"""Upper segment over lower; then, over their sum, the first joint's distance from the middle, and the most chain
that may be left over."""


@dataclass(frozen=True)
class _Pair:
    """Two chains of like length that leave the same bone."""

    fork: int
    chains: tuple[list[int], list[int]]
    reach: float


def _longest_chains(armature: Armature) -> dict[int, tuple[float, list[int]]]:
    """For each bone that leads to the mesh, the length and the first bones of the longest chain down from it."""
    all_helpers = all(armature.has("helper", bone) for bone in range(len(armature)))
    chains: dict[int, tuple[float, list[int]]] = {}
    for bone in armature.below(-1)[::-1]:
        ways = [
            (chains[child][0] + _distance(armature, bone, child), chains[child][1])
            for child in armature.children[bone]
            if child in chains
        ]
        if ways or all_helpers or not armature.has("helper", bone):
            length, chain = max(ways, default=(0.0, []))
            chains[bone] = length, [bone, *chain][:_LONGEST_CHAIN]
    return chains


def _distance(armature: Armature, a: int, b: int) -> float:
    return float(np.linalg.norm(armature.heads[a] - armature.heads[b]))


def _pairs(armature: Armature) -> list[_Pair]:
    chains, pairs = _longest_chains(armature), []
    for fork in [-1, *chains]:
        branches = [
            chains[child] for child in armature.children[fork] if len(chains.get(child, (0, ()))[1]) >= 3
        ]
        for (one, first), (other, second) in combinations(sorted(branches)[-_MOST_BRANCHES:], 2):
            steps = [[_distance(armature, a, b) for a, b in pairwise(chain[:3])] for chain in (first, second)]
            if one > 0.8 * other > 0 and np.ptp(steps, axis=0).max() < 0.08 * other:
                pairs.append(_Pair(fork, (first, second), one))
    return sorted(pairs, key=lambda pair: -pair.reach)[:_MOST_PAIRS]


def _joints(armature: Armature, pair: _Pair, shape: tuple[float, float, float]) -> tuple[float, Limbs]:
    """The three joints along the chains that look most like a limb of this shape, and how unlike it they are."""
    first, second = pair.chains
    count = min(len(first), len(second))
    fans = [step for step in range(2, count) if len(armature.children[first[step]]) >= 4]
    count = fans[0] + 1 if fans else count
    points = armature.heads[first[:count]]
    along = np.cumsum([0, *np.linalg.norm(np.diff(points, axis=0), axis=1)])
    a, b, c = np.array(list(combinations(range(count), 3))).T
    upper, lower = (
        np.linalg.norm(points[j] - points[i], axis=1) + 1e-9 * pair.reach for i, j in ((a, b), (b, c))
    )
    span = upper + lower
    aside = np.linalg.norm(points - armature.heads[second[:count]], axis=1) / 2
    cost = (
        abs(np.log(upper / lower / shape[0]))
        + 2 * abs(np.minimum(aside[a], aside[0] + along[a]) / span - shape[1])
        + 2 * (along[a] / span - shape[1]).clip(0)
        + 2 * ((along[-1] - along[c]) / span - shape[2]).clip(0)
        + 5 * ((along[c] - along[a]) / span - 1)
        + 0.15 * (c - a - 2)
    )
    best = cost.argmin()
    left, right = ([chain[step[best]] for step in (a, b, c)] for chain in (first, second))
    return float(cost[best]) - 0.5 * bool(fans and shape is _ARM), Limbs(left, right)


def _span(armature: Armature, limbs: Limbs) -> float:
    return sum(_distance(armature, a, b) for a, b in pairwise(limbs.left)) + 1e-12


def _unlikeness(armature: Armature, arms: Limbs, legs: Limbs, up: Vector) -> float:
    """How far these four limbs are from being one standing person's."""
    shoulders, hips, ankles = (
        armature.heads[[limbs.left[step], limbs.right[step]]].mean(0)
        for limbs, step in ((arms, 0), (legs, 0), (legs, 2))
    )
    leg, trunk = _span(armature, legs), shoulders - hips
    return float(
        2 * abs(np.log(_span(armature, arms) / leg / 0.75))
        + abs(np.log(np.linalg.norm(trunk) / leg / 0.65 + 1e-9))
        + degrees_between(trunk, hips - ankles) / 60
        + degrees_between(trunk, up) / 120
    )


def find_limbs(
    armature: Armature, up: Vector, arms: Limbs | None, legs: Limbs | None
) -> tuple[Limbs | None, Limbs | None]:
    """The arms and the legs, keeping those already known. Which is left is not settled here."""
    pairs = _pairs(armature)
    arm_choices, leg_choices = (
        [(0.0, known)] if known else [_joints(armature, pair, shape) for pair in pairs]
        for known, shape in ((arms, _ARM), (legs, _LEG))
    )
    longest = max((_span(armature, choice) for _, choice in leg_choices), default=1.0)
    bodies = [
        (
            arm_cost + leg_cost + _unlikeness(armature, a, b, up) - 2 * np.log(_span(armature, b) / longest),
            a,
            b,
        )
        for arm_cost, a in arm_choices
        for leg_cost, b in leg_choices
        if not {*a.left, *a.right} & {*armature.lineage(b.left[2]), *armature.lineage(b.right[2])}
        and not {*b.left, *b.right} & {*armature.lineage(a.left[2]), *armature.lineage(a.right[2])}
    ]
    if bodies and min(bodies)[0] < 5:
        return min(bodies)[1:]
    if arms or legs or not pairs:
        return arms, legs
    cost, lone = min(leg_choices)
    hangs = degrees_between(armature.heads[lone.left[0]] - armature.heads[lone.left[2]], up) < 30
    return (None, lone if cost < 2 else None) if hangs else (lone if cost < 2 else None, None)


def find_head(armature: Armature, hips: int, arms: Limbs, legs: Limbs) -> int:
    """On the chain that climbs the middle of the body, the bone that sits and branches like a head; or -1."""
    heads, leg = armature.heads, _span(armature, legs)
    left, right = heads[arms.left[0]], heads[arms.right[0]]
    up = unit((left + right - heads[legs.left[0]] - heads[legs.right[0]]) / 2)
    offsets = (heads - (left + right) / 2) / leg
    heights, aside = offsets @ up, abs(offsets @ unit(left - right))
    limbs = {*armature.lineage(arms.left[0]), *armature.lineage(arms.right[0])}
    in_arms = {*armature.below(arms.left[0]), *armature.below(arms.right[0])}
    above = [
        bone
        for bone in armature.below(armature.common_ancestor([hips, arms.left[0]]))
        if heights[bone] > 0.01 and aside[bone] < 0.05 and bone not in limbs and bone not in in_arms
        if not parse(armature.names[bone]).mentions(END)
        if armature.has("helper", bone) <= armature.has("helper", arms.left[0])
    ]

    def unlikeness(bone: int) -> float:
        under = [ancestor for ancestor in armature.lineage(bone)[:-1] if ancestor not in limbs]
        in_face = any(len(armature.children[ancestor]) > 1 for ancestor in under if ancestor in above)
        branches = any(
            len(armature.children[b]) > 1 for b in above if abs(offsets[b] - offsets[bone]).max() < 0.01
        )
        return abs(heights[bone] - 0.16) + (0.001 * len(under) or 0.2) + in_face - 0.25 * branches

    def tops_a_spine(bone: int) -> bool:
        words = parse(armature.names[bone]).words
        return words[-1:] == ("spine",) and all(
            parse(armature.names[b]).words != words for b in armature.children[bone]
        )

    return next(filter(tops_a_spine, above), min(above, key=unlikeness, default=-1))
