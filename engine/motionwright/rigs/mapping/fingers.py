"""Finding the bones of the fingers, by name or else by where they lie."""

from collections import Counter

import numpy as np
from jaxtyping import Int

from ...body.arrays import unit
from ...body.motion import HAND_SHAPE
from ..armature import Armature
from ..families import END_TERMS, FINGER_TERMS, PALM_TERMS, body_skeleton_of
from ..matrices import distance

FingerBones = Int[np.ndarray, "2 5 3"]
"""Left and right; thumb to little finger; knuckle to tip. -1 where there is none."""

_SIDES, _FINGERS, _PHALANGES, _ = HAND_SHAPE
_THUMB = 0
_INDEX = 1
_MIDDLE = 2
_ANY_FINGER_TERMS = "|".join(["finger|fingers|mitten|mitt|指", *FINGER_TERMS])
_FEWEST_UNNAMED_FINGERS = 3
"""Two nameless chains could be anything, such as a hand and a weapon."""
_SAME_PLACE = 0.05
"""Bones that start within this share of the hand's length of each other lie in the wrist."""


def find_fingers(armature: Armature, hands: list[int]) -> FingerBones:
    skeleton = body_skeleton_of(armature)
    found = np.full((_SIDES, _FINGERS, _PHALANGES), -1)
    for side, hand in enumerate(hands):
        bones = _bones_of_hand(skeleton, hand)
        chains = (
            _by_name(skeleton, hand, bones)
            or _by_structure(skeleton, hand, bones)
            or _of_a_mitten(skeleton, hand, bones)
        )
        for finger, chain in chains.items():
            phalanges = chain[:_PHALANGES]
            found[side, finger, : len(phalanges)] = phalanges
    return found


def _bones_of_hand(armature: Armature, hand: int) -> list[int]:
    """Those that could be phalanges: not helpers, and not the markers of fingertips."""

    def marks_a_tip(bone: int) -> bool:
        return armature.parsed_name(bone).mentions(END_TERMS) and not armature.children[bone]

    return [
        bone for bone in armature.below(hand) if armature.deforms_like(bone, hand) and not marks_a_tip(bone)
    ]


def _from_knuckle(armature: Armature, hand: int, chain: list[int]) -> list[int]:
    """The chain less the bones in the palm. The longest step from the wrist ends at the knuckle."""
    spare = len(chain) - _PHALANGES
    if spare <= 0:
        return chain
    heads = armature.heads[[hand, *chain[: spare + 1]]]
    return chain[int(distance(heads[1:], heads[:-1]).argmax()) :]


def _by_name(armature: Armature, hand: int, bones: list[int]) -> dict[int, list[int]]:
    """Each finger's bones. Empty unless at least two fingers are named."""
    chains = {}
    for finger, terms in enumerate(FINGER_TERMS):
        named = [bone for bone in bones if armature.parsed_name(bone).mentions(terms)]
        # The thumb's metacarpal moves, and counts as its first phalanx.
        if finger != _THUMB:
            named = [bone for bone in named if not armature.parsed_name(bone).mentions(PALM_TERMS)]
        if named:
            chain = [bone for bone in armature.lineage(named[-1]) if bone in named]
            chains[finger] = chain if finger == _THUMB else _from_knuckle(armature, hand, chain)
    if chains.keys() == {_THUMB, _INDEX}:
        # A trigger mitten has one more chain, for the three other fingers.
        taken = {*chains[_THUMB], *chains[_INDEX]}
        for chain in _called_fingers(armature, hand, bones):
            if taken.isdisjoint(chain):
                chains[_MIDDLE] = chain
    return chains if len(chains) > 1 else {}


def _separate_chains(armature: Armature, hand: int, bones: list[int]) -> list[list[int]]:
    """For each fingertip, the bones that lead to it alone."""
    tips = [bone for bone in bones if set(armature.children[bone]).isdisjoint(bones)]
    paths = [[*armature.between(hand, tip), tip] for tip in tips]
    uses = Counter(bone for path in paths for bone in path)
    return [[bone for bone in path if uses[bone] == 1] for path in paths]


def _called_fingers(armature: Armature, hand: int, bones: list[int]) -> list[list[int]]:
    """The chains whose names say that they are fingers, if not which."""
    called = [bone for bone in bones if armature.parsed_name(bone).mentions(_ANY_FINGER_TERMS)]
    chains = (
        [bone for bone in chain if bone in called] for chain in _separate_chains(armature, hand, called)
    )
    return [chain for chain in chains if chain]


def _of_a_mitten(armature: Armature, hand: int, bones: list[int]) -> dict[int, list[int]]:
    """The bones of a hand with few chains or short ones. Fingers that move as one count as the index finger."""
    chains = _called_fingers(armature, hand, bones)
    heads = armature.heads
    from_wrist = [distance(heads[chain[0]], heads[hand]) for chain in chains]
    hand_length = max((distance(armature.tails[chain[-1]], heads[hand]) for chain in chains), default=0)
    # A chain that starts in the wrist only marks how a capture system saw the hand.
    if not 0 < len(chains) <= _FINGERS or min(from_wrist) <= _SAME_PLACE * hand_length:
        return {}
    named_thumbs = [
        chain for chain in chains if armature.parsed_name(chain[0]).mentions(FINGER_TERMS[_THUMB])
    ]
    if len(chains) == 1:
        return {_THUMB if named_thumbs else _INDEX: chains[0]}
    thumb = named_thumbs[0] if named_thumbs else chains[int(np.argmin(from_wrist))]
    fingers = [chain for chain in chains if chain is not thumb]
    fingers.sort(key=lambda chain: float(distance(heads[chain[0]], armature.tails[thumb[0]])))
    return dict(enumerate([thumb, *fingers]))


def _without_carpals(armature: Armature, hand: int, chains: list[list[int]]) -> list[list[int]]:
    """The chains less their first bones, where those start in the same place as another chain's."""
    heads = armature.heads
    nearness = _SAME_PLACE * max(distance(heads[chain[-1]], heads[hand]) for chain in chains)
    trimmed = []
    for chain in chains:
        others = heads[[bone for other in chains if other is not chain for bone in other]]
        while len(chain) > _PHALANGES and distance(others, heads[chain[0]]).min() < nearness:
            chain = chain[1:]
        trimmed.append(chain)
    return trimmed


def _by_structure(armature: Armature, hand: int, bones: list[int]) -> dict[int, list[int]]:
    """Each finger's bones. The thumb is nearest the wrist, and the others follow in order across the hand."""
    chains = [chain for chain in _separate_chains(armature, hand, bones) if len(chain) > 1]
    if not _FEWEST_UNNAMED_FINGERS <= len(chains) <= _FINGERS:
        return {}
    heads = armature.heads
    chains = _without_carpals(armature, hand, chains)
    from_knuckles = [_from_knuckle(armature, hand, chain) for chain in chains]
    nearest = int(distance(heads[[chain[0] for chain in from_knuckles]], heads[hand]).argmin())
    thumb = chains[nearest]
    fingers = [chain for number, chain in enumerate(from_knuckles) if number != nearest]

    knuckles = heads[[chain[0] for chain in fingers]]
    middle = knuckles.mean(0)
    across = unit(knuckles[distance(knuckles, middle).argmax()] - middle)
    if across @ (heads[thumb[1]] - middle) > 0:
        across = -across
    fingers.sort(key=lambda chain: float(heads[chain[0]] @ across))
    return dict(enumerate([thumb, *fingers]))
