"""Fingers, which the 22-joint body lacks: finding them, carrying them between rigs, and relaxing them.

A hand pose holds each phalanx's rotation in its hand's frame, from a flat hand in the T-pose.
"""

import numpy as np
from jaxtyping import Float, Int

from ..body import quaternions
from .armature import Armature
from .families import END, FINGERS, PALM
from .names import parse

FingerBones = Int[np.ndarray, "2 5 3"]
"""Left and right; thumb to little finger; knuckle to tip. -1 where there is none."""
HandPoses = Float[np.ndarray, "frames 2 5 3 4"]

_RELAXED_CURL = np.radians([(0, 8, 10), (12, 22, 12), (16, 28, 14), (20, 32, 16), (24, 34, 18)])


def find_fingers(armature: Armature, hands: list[int]) -> FingerBones:
    found = np.full((2, 5, 3), -1)
    for side, hand in enumerate(hands):
        for finger, chain in (_by_name(armature, hand) or _by_structure(armature, hand)).items():
            found[side, finger, : len(chain[:3])] = chain[:3]
    return found


def _phalanges(armature: Armature, hand: int, bones: list[int]) -> list[int]:
    return [
        bone
        for bone in bones
        if armature.has("helper", bone) <= armature.has("helper", hand)
        and not (parse(armature.names[bone]).mentions(END) and not armature.children[bone])
    ]


def _by_name(armature: Armature, hand: int) -> dict[int, list[int]]:
    bones, chains = _phalanges(armature, hand, armature.below(hand)), {}
    for finger, words in enumerate(FINGERS):
        names = {bone: parse(armature.names[bone]) for bone in bones}
        chain = [
            bone
            for bone, name in names.items()
            if name.mentions(words) and not (finger and name.mentions(PALM))
        ]
        if chain:
            chains[finger] = [bone for bone in armature.lineage(chain[-1]) if bone in chain]
    return chains if len(chains) > 1 else {}


def _by_structure(armature: Armature, hand: int) -> dict[int, list[int]]:
    """The thumb starts nearest the wrist, and the others follow in order of their distance from it."""
    heads, bones = armature.heads, _phalanges(armature, hand, armature.below(hand))
    tips = [bone for bone in bones if not set(armature.children[bone]) & set(bones)]
    chains = [[*armature.between(hand, tip), tip] for tip in tips]
    shared = [bone for chain in chains for bone in chain]
    chains = [own for chain in chains if len(own := [bone for bone in chain if shared.count(bone) == 1]) > 1]
    if not 3 <= len(chains) <= 5:
        return {}

    def distance(a: int, b: int) -> float:
        return float(np.linalg.norm(heads[a] - heads[b]))

    for chain in chains:
        # A long first bone that starts near the wrist lies in the palm.
        if len(chain) > 3 and distance(*chain[:2]) > 1.2 * distance(hand, chain[0]) + distance(*chain[2:4]):
            del chain[0]
    thumb = min(chains, key=lambda chain: distance(hand, chain[0]))
    chains.sort(key=lambda chain: distance(thumb[1], chain[0]) * (chain is not thumb))
    return dict(enumerate(chains))


def relaxed_hands() -> HandPoses:
    axes = np.array([[(0.5, 0.7, -0.5), *[(0, 0, -1)] * 4], [(0.5, -0.7, 0.5), *[(0, 0, 1)] * 4]])
    return quaternions.exp(axes[:, :, None] * _RELAXED_CURL.cumsum(1)[..., None])[None]
