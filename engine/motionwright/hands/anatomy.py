"""The standard hand, on which shapes are written, and the two ways of stating a hand's pose.

It is a left hand in the T-pose, in metres from the wrist: X runs along the fingers, Y out of the back of the hand,
and Z towards the thumb. With no rotation its fingers are straight and parallel, and its thumb is straight along
`THUMB_DIRECTION`.

`HandPoses` hold each phalanx's rotation in its hand's frame. `Bends` hold each joint's own turn, with the right hand
mirrored, so that both hands have the same numbers for the same shape and shapes can be mixed by adding.
"""

import numpy as np
from jaxtyping import Float, Int

from ..body import quaternions
from ..body.arrays import cross, unit
from ..body.motion import HandPoses

Bends = Float[np.ndarray, "*b 5 3 3"]
"""A rotation vector for each joint of each finger."""

FINGERS = ("thumb", "index", "middle", "ring", "little")
THUMB = 0
INDEX = 1
MIDDLE = 2

KNUCKLES = np.array(
    [
        (0.026, -0.012, 0.026),
        (0.098, 0.0, 0.026),
        (0.1, 0.002, 0.004),
        (0.096, 0.0, -0.017),
        (0.088, -0.005, -0.036),
    ]
)
"""Where each finger starts. The thumb starts at the base of its metacarpal, which counts as a phalanx."""

LENGTHS = np.array(
    [
        (0.039, 0.035, 0.028),
        (0.038, 0.025, 0.022),
        (0.042, 0.028, 0.023),
        (0.038, 0.026, 0.023),
        (0.03, 0.02, 0.02),
    ]
)
"""Of each phalanx."""

THUMB_DIRECTION = unit(np.array([0.72, -0.34, 0.6]))
"""About where the thumbs of most rigs rest."""

THUMB_HINGE = unit(cross(THUMB_DIRECTION, np.array([0.45, -0.35, -0.8])))
"""The axis about which the thumb's two outer joints bend it across the palm."""

DIRECTIONS = np.array([THUMB_DIRECTION, *[(1.0, 0.0, 0.0)] * 4])
"""The way that each straight finger points."""

POINT_MIRRORS = np.array([(1, 1, 1), (-1, 1, 1)])
"""For each hand, what turns a left hand's point or direction into its own."""

AXIS_MIRRORS = np.array([(1, 1, 1), (1, -1, -1)])
"""The same for an axis of rotation."""

_FOLLOWING_SHARE = 0.5
"""How much of the next phalanx's bend a finger's last bone takes over, if that phalanx has no bone."""


def joined(own_turns: Float[np.ndarray, "*b 3 4"]) -> Float[np.ndarray, "*b 3 4"]:
    """Each phalanx's rotation in its hand's frame, from each joint's own."""
    in_hand = own_turns.copy()
    for phalanx in range(1, own_turns.shape[-2]):
        in_hand[..., phalanx, :] = quaternions.multiply(
            in_hand[..., phalanx - 1, :], own_turns[..., phalanx, :]
        )
    return in_hand


def separated(in_hand: Float[np.ndarray, "*b 3 4"]) -> Float[np.ndarray, "*b 3 4"]:
    """Each joint's own rotation: undoes `joined`."""
    own_turns = in_hand.copy()
    own_turns[..., 1:, :] = quaternions.multiply(
        quaternions.inverse(in_hand[..., :-1, :]), in_hand[..., 1:, :]
    )
    return own_turns


def poses_of(bends: Float[np.ndarray, "frames 2 5 3 3"]) -> HandPoses:
    return joined(quaternions.exp(bends * AXIS_MIRRORS[:, None, None]))


def bends_of(hands: HandPoses) -> Float[np.ndarray, "frames 2 5 3 3"]:
    return quaternions.log(separated(hands)) * AXIS_MIRRORS[:, None, None]


def joint_places(
    bends: Bends, knuckles: Float[np.ndarray, "5 3"] = KNUCKLES, lengths: Float[np.ndarray, "5 3"] = LENGTHS
) -> Float[np.ndarray, "*b 5 4 3"]:
    """The three joints and the tip of each finger of a left hand that is bent like this."""
    phalanges = quaternions.rotate(joined(quaternions.exp(bends)), DIRECTIONS[:, None] * lengths[..., None])
    starts = np.broadcast_to(knuckles[:, None], (*bends.shape[:-2], 1, 3))
    return np.concatenate([starts, phalanges], -2).cumsum(-2)


def on_phalanges(hands: HandPoses, counts: Int[np.ndarray, "2 5"]) -> HandPoses:
    """The poses for fingers that have only this many bones. One that stands for two takes a turn between theirs."""
    merged = hands.copy()
    for side, finger in np.argwhere((counts > 0) & (counts < hands.shape[-2])):
        last = counts[side, finger] - 1
        own = hands[:, side, finger, last]
        following = hands[:, side, finger, last + 1]
        between = quaternions.slerp(own, following, _FOLLOWING_SHARE)
        merged[:, side, finger, last] = np.where(np.isnan(following), own, between)
    return merged
