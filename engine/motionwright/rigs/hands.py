"""Finger poses between a rig's bones and `Motion.hands`, and the pose of a relaxed hand.

A rig's fingers rest curled, spread or straight, and its thumbs point anywhere. So each phalanx is first laid along
the standard hand's, as limbs are laid along the T-pose's, and one pose then looks alike on every rig.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import HAND_SHAPE, HandPoses
from ..body.skeleton import WRISTS
from ..hands.anatomy import DIRECTIONS, LENGTHS, MIDDLE, POINT_MIRRORS, on_phalanges, poses_of
from ..hands.hand_shape import RELAXED
from ..hands.library import SHAPE_BENDS
from .armature import RIGS_KEPT
from .calibration import Calibration
from .matrices import Matrix, Vector, degrees_between, origin_of, pivoted, swing, transform_point, transposed
from .samples import Samples
from .thumb_fit import ThumbFit

_TRUSTED_TAIL_DEGREES = 40
"""A fingertip that points further from the line of the bone before it is one that an importer made up."""

_TIP_SHARE = 0.85
"""Such a fingertip is taken to be this long, against the bone before it."""


def finger_bones(calibration: Calibration) -> list[int]:
    return calibration.fingers[calibration.fingers >= 0].tolist()


def _phalanges(calibration: Calibration, wrist: int, chain: list[int], tails: Vector) -> list[Vector]:
    """The step along each bone of one finger in the neutral pose."""
    heads = origin_of(calibration.neutral[chain])
    steps = list(np.diff([calibration.points[wrist], *heads, tails[chain[-1]]], axis=0))
    if degrees_between(steps[-1], steps[-2]) > _TRUSTED_TAIL_DEGREES:
        steps[-1] = steps[-2] * _TIP_SHARE
    return steps[1:]


@dataclass(frozen=True, eq=False)
class _HandFit:
    R_standard_neutral: Float[np.ndarray, "2 5 3 3 3"]
    """The turns that lay each phalanx, from the neutral pose, along the standard hand's."""
    thumbs: ThumbFit


@lru_cache(RIGS_KEPT)
def _fit_of(calibration: Calibration) -> _HandFit:
    tails = calibration.armature.tails_in(calibration.neutral)
    turns = np.empty((*calibration.fingers.shape, 3, 3))
    knuckles = np.full(calibration.fingers.shape, np.nan)
    lengths = np.full(calibration.fingers.shape, np.nan)
    for side, finger in np.ndindex(calibration.fingers.shape[:2]):
        wrist = WRISTS[side]
        turn = calibration.t_pose.R_tpose_neutral[wrist]
        turns[side, finger] = turn
        chain = [bone for bone in calibration.fingers[side, finger] if bone >= 0]
        if not chain:
            continue
        from_wrist = origin_of(calibration.neutral[chain[0]]) - calibration.points[wrist]
        knuckles[side, finger] = turn @ from_wrist * POINT_MIRRORS[side]
        for phalanx, step in enumerate(_phalanges(calibration, wrist, chain, tails)):
            turn = swing(turn @ step, DIRECTIONS[finger] * POINT_MIRRORS[side]) @ turn
            turns[side, finger, phalanx] = turn
            lengths[side, finger, phalanx] = np.linalg.norm(step)

    # Hands are compared at one size, so that a thumb of a large hand keeps as far off as its flesh needs.
    scale = LENGTHS[MIDDLE].sum() / lengths[:, [MIDDLE]].sum(-1, keepdims=True)
    return _HandFit(turns, ThumbFit.of(knuckles * scale, lengths * scale))


def _hands_of(calibration: Calibration, in_hand: Float[np.ndarray, "frames bones 3 3"]) -> HandPoses:
    """The poses of fingers whose bones have turned so far from neutral, in a hand that has not."""
    present = calibration.fingers >= 0
    sides = np.nonzero(present)[0]
    R_tpose_neutral = calibration.t_pose.R_tpose_neutral[WRISTS][sides]
    hands = np.full((len(in_hand), *HAND_SHAPE), np.nan)
    fit = _fit_of(calibration)
    turns = R_tpose_neutral @ in_hand @ transposed(fit.R_standard_neutral[present])
    hands[:, present] = quaternions.from_matrix(turns)
    return fit.thumbs.from_rig(hands)


def read_hands(calibration: Calibration, samples: Samples) -> HandPoses | None:
    """The fingers' poses, NaN for the phalanges that the rig lacks. None if it has none, or none was sampled."""
    bones = finger_bones(calibration)
    if not bones or not samples.has(bones):
        return None
    sides = np.nonzero(calibration.fingers >= 0)[0]
    hand_bones = [calibration.joint_bones[wrist] for wrist in WRISTS]
    hand_turns = calibration.turns_from_neutral(samples.matrix(hand_bones), hand_bones)
    finger_turns = calibration.turns_from_neutral(samples.matrix(bones), bones)
    return _hands_of(calibration, transposed(hand_turns)[:, sides] @ finger_turns)


@lru_cache(RIGS_KEPT)
def resting_hands(calibration: Calibration) -> HandPoses | None:
    """One frame of the fingers as the rig's neutral pose has them. None if it has no fingers."""
    bones = finger_bones(calibration)
    return _hands_of(calibration, np.tile(np.eye(3), (1, len(bones), 1, 1))) if bones else None


def phalanx_displacements(calibration: Calibration, wrists: list[Matrix], hands: HandPoses) -> list[Matrix]:
    """The displacement of each phalanx, in the order of `calibration.fingers.flat`, given those of the `wrists`."""
    R_neutral_hand = transposed(calibration.t_pose.R_tpose_neutral[WRISTS])[:, None, None]
    fit = _fit_of(calibration)
    on_bones = on_phalanges(fit.thumbs.onto_rig(hands), (calibration.fingers >= 0).sum(-1))
    turns = R_neutral_hand @ quaternions.to_matrix(on_bones) @ fit.R_standard_neutral
    heads = origin_of(calibration.neutral[calibration.fingers])

    # With the hand at neutral, each phalanx turns about its head, which the one before has moved.
    in_hand = []
    before = np.eye(4)
    for phalanx in range(calibration.fingers.shape[-1]):
        head = heads[:, :, phalanx]
        before = pivoted(turns[:, :, :, phalanx], head, transform_point(before, head))
        in_hand.append(before)
    return [
        wrists[side] @ in_hand[phalanx][:, side, finger]
        for side, finger, phalanx in np.ndindex(calibration.fingers.shape)
    ]


def relaxed(hands: HandPoses | None) -> HandPoses:
    """The hands, with a slight curl wherever they have no pose. For None it is a single frame."""
    curled = poses_of(SHAPE_BENDS[None, [RELAXED, RELAXED]])
    return curled if hands is None else np.where(np.isnan(hands), curled, hands)
