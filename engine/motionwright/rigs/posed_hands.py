"""Telling the hands that somebody posed from those that only rest, and keeping generated fingers off the first."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Bool

from ..body.motion import HandPoses, Motion
from ..body.skeleton import ELBOWS, SIDES, WRISTS
from ..hands.ownership import at_rest, posed_by_others
from .character import Character

_ROUNDING_RADIANS = np.radians(0.5)
"""What a file's rounding leaves in a finger that was never moved."""

_FRAMES_TRIED = 5
"""One alone could fall on a key pose, whose fingers are the user's."""


@dataclass(frozen=True)
class SparedHands:
    motion: Motion
    """Without the fingers of the hands that are spared."""
    bones: frozenset[int] = frozenset()
    """All those that pose these fingers."""
    notes: tuple[str, ...] = ()


def without_resting_hands(character: Character, take: Motion) -> Motion:
    """The take with no fingers on a hand whose bones stay at rest throughout: that pose is the skeleton's."""
    if take.hands is None:
        return take
    rests = at_rest(take.hands, character.resting_hands, _ROUNDING_RADIANS).all(0)
    return replace(
        take, hands=None if rests.all() else np.where(rests[:, None, None, None], np.nan, take.hands)
    )


def _finger_controls(character: Character, side: int) -> set[int]:
    """The bones that bear on this hand's fingers, and not on its wrist."""
    calibration = character.calibration
    phalanges = [bone for bone in calibration.fingers[side].flat if bone >= 0]
    upstream = character.armature.upstream
    return set(upstream(phalanges)) - set(upstream([calibration.joint_bones[WRISTS[side]]]))


def hands_with_fingers_among(character: Character, bone_names: list[str]) -> list[str]:
    """The sides on which any of these bones poses a finger."""
    bones = {character.armature.indices.get(name) for name in bone_names}
    return [hand for side, hand in enumerate(SIDES) if bones & _finger_controls(character, side)]


def _goes_with_the_action(character: Character, side: int) -> bool:
    """Whether these fingers are posed by an action of the whole arm, which a new take replaces."""
    animated = character.state.animated_bones
    arm = character.armature.upstream([character.calibration.joint_bones[ELBOWS[side]]])
    return not animated.isdisjoint(arm) and not animated.isdisjoint(_finger_controls(character, side))


def _are_generated(hands: HandPoses, character: Character) -> Bool[np.ndarray, " 2"]:
    """Whether each hand's fingers are ours. A capture's own are part of what the user asked for, and are keyed."""
    frames = np.linspace(0, len(hands) - 1, _FRAMES_TRIED).astype(int)
    return np.any([~posed_by_others(hands[[frame]], character.resting_hands) for frame in frames], axis=0)


def spare_posed_hands(character: Character, motion: Motion) -> SparedHands:
    """The motion less its generated fingers on each hand that is now in a pose of the user's."""
    if motion.hands is None or character.resting_hands is None:
        return SparedHands(motion)
    is_spared = np.array([not _goes_with_the_action(character, side) for side in range(len(SIDES))])
    if is_spared.any():
        posed = character.standing.hands
        assert posed is not None
        is_spared &= posed_by_others(posed, character.resting_hands)
    if is_spared.any():
        is_spared &= _are_generated(motion.hands, character)
    if not is_spared.any():
        return SparedHands(motion)

    sides = np.flatnonzero(is_spared).tolist()
    hands = np.where(is_spared[:, None, None, None], np.nan, motion.hands)
    bones = frozenset(bone for side in sides for bone in _finger_controls(character, side))
    notes = tuple(
        f"The {SIDES[side]} hand's fingers were left as you posed them. Clear their pose to have them animated."
        for side in sides
    )
    return SparedHands(replace(motion, hands=hands), bones, notes)
