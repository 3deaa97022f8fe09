"""Finger poses between a rig's bones and `Motion.hands`, and the pose of a relaxed hand."""

import numpy as np

from ..body import quaternions
from ..body.motion import HAND_SHAPE, HandPoses
from ..body.skeleton import WRISTS
from .calibration import Calibration
from .matrices import Matrix, origin_of, pivoted, transform_point, transposed
from .samples import Samples

_RELAXED_CURL_DEGREES = [(0, 8, 10), (12, 22, 12), (16, 28, 14), (20, 32, 16), (24, 34, 18)]
"""Of each joint, from the thumb to the little finger."""
_LEFT_CURL_AXES = np.array([(0.5, 0.7, -0.5), (0, 0, -1), (0, 0, -1), (0, 0, -1), (0, 0, -1)])
"""The thumb curls across the palm, and the fingers down."""
_MIRRORED_AXIS = (1, -1, -1)
"""Turns a left hand's axis of rotation into a right hand's."""


def finger_bones(calibration: Calibration) -> list[int]:
    return calibration.fingers[calibration.fingers >= 0].tolist()


def read_hands(calibration: Calibration, samples: Samples) -> HandPoses | None:
    """The fingers' poses, NaN for the phalanges that the rig lacks. None if it has none, or none was sampled."""
    bones = finger_bones(calibration)
    if not bones or not samples.has(bones):
        return None
    present = calibration.fingers >= 0
    sides = np.nonzero(present)[0]
    t_pose = calibration.t_pose

    hand_bones = [calibration.joint_bones[wrist] for wrist in WRISTS]
    hand_turns = calibration.turns_from_neutral(samples.matrix(hand_bones), hand_bones)
    finger_turns = calibration.turns_from_neutral(samples.matrix(bones), bones)
    R_hand_armature = t_pose.R_tpose_neutral[WRISTS] @ transposed(hand_turns)
    in_hand = R_hand_armature[:, sides] @ finger_turns @ transposed(t_pose.fingers_R_tpose_neutral[present])

    hands = np.full((len(in_hand), *HAND_SHAPE), np.nan)
    hands[:, present] = quaternions.from_matrix(in_hand)
    return hands


def phalanx_displacements(calibration: Calibration, wrists: list[Matrix], hands: HandPoses) -> list[Matrix]:
    """The displacement of each phalanx, in the order of `calibration.fingers.flat`, given those of the `wrists`."""
    t_pose = calibration.t_pose
    R_neutral_hand = transposed(t_pose.R_tpose_neutral[WRISTS])[:, None, None]
    turns = R_neutral_hand @ quaternions.to_matrix(hands) @ t_pose.fingers_R_tpose_neutral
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
    axes = np.stack([_LEFT_CURL_AXES, _LEFT_CURL_AXES * _MIRRORED_AXIS])
    from_flat = np.radians(_RELAXED_CURL_DEGREES).cumsum(1)
    curled = quaternions.exp(axes[:, :, None] * from_flat[..., None])[None]
    return curled if hands is None else np.where(np.isnan(hands), curled, hands)
