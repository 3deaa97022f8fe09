"""Telling fingers that were made here from those that somebody posed or captured.

Ours are always a mixture of the library's shapes. That needs no mark on an action, so it still holds once the
keys have been copied, thinned, mirrored or exported, and for the pose that an action leaves behind.
"""

import numpy as np
from jaxtyping import Bool, Float
from scipy.optimize import nnls

from ..body import quaternions
from ..body.motion import HandPoses
from .anatomy import DIRECTIONS, POINT_MIRRORS, bends_of, on_phalanges, poses_of, separated
from .library import CLEARING_BENDS, SHAPE_BENDS

_STRAY_RADIANS = np.radians(6.5)
"""How far a phalanx may be from a mixture, or from its rest, and not count as posed.

Fewer Keys leaves nearly this much by default, and so does importing a file whose bind pose is not its rest.
A mixture of many shapes strays as far from their weighted sum.
"""

_SUM_WEIGHT = 100.0
"""Holds the sum of a mixture's shares at one."""


def _swings(hands: HandPoses) -> Float[np.ndarray, "frames 2 5 3 3"]:
    """Each phalanx's bend and those before it, summed, with no turn about a phalanx's own length.

    Only the way that a phalanx points can be relied on: Rigify cannot roll the first, and Fewer Keys lets all roll.
    """
    straight = DIRECTIONS * POINT_MIRRORS[:, None]
    directions = quaternions.rotate(hands, straight[:, :, None])
    unrolled = np.empty_like(hands)
    turn = quaternions.IDENTITY
    for phalanx in range(hands.shape[-2]):
        swing = quaternions.between(quaternions.rotate(turn, straight), directions[..., phalanx, :])
        turn = unrolled[..., phalanx, :] = quaternions.multiply(swing, turn)
    return bends_of(unrolled).cumsum(-2)


def _corners(present: Bool[np.ndarray, "2 5 3"]) -> Float[np.ndarray, "corners 2 5 3 3"]:
    """The poses of which ours are mixtures, as they read on a rig that has only these phalanges."""
    corners = np.concatenate([SHAPE_BENDS, SHAPE_BENDS + CLEARING_BENDS])
    both_hands = np.stack([corners, corners], axis=1)
    return _swings(on_phalanges(poses_of(both_hands), present.sum(-1)))


def _is_mixture(bends: Float[np.ndarray, "joints 3"], corners: Float[np.ndarray, "corners joints 3"]) -> bool:
    columns = corners.reshape(len(corners), -1).T
    sum_row = np.full(len(corners), _SUM_WEIGHT)
    shares, _ = nnls(np.vstack([columns, sum_row]), np.append(bends, _SUM_WEIGHT))
    strays = (columns @ shares).reshape(bends.shape) - bends
    return bool(np.linalg.norm(strays, axis=-1).max() < _STRAY_RADIANS)


def at_rest(
    hands: HandPoses, resting: HandPoses | None, radians: float = _STRAY_RADIANS
) -> Bool[np.ndarray, "frames 2"]:
    """Where a hand has no pose, or only the one that its rig rests in."""
    is_unposed = np.isnan(hands).any(-1)
    if resting is not None:
        turns = quaternions.difference(separated(resting), separated(hands))
        is_unposed |= np.linalg.norm(turns, axis=-1) < radians
    return is_unposed.all((2, 3))


def posed_by_others(hands: HandPoses, resting: HandPoses | None = None) -> Bool[np.ndarray, " 2"]:
    """For each hand, whether on some frame it is neither at rest nor in a pose of ours."""
    bends = _swings(hands)
    is_known = np.isfinite(bends).all(-1)
    present = is_known.any(0)
    is_posed = ~at_rest(hands, resting) & is_known.any((2, 3))
    if not is_posed.any():
        return np.zeros(2, bool)
    corners = _corners(present)

    def is_ours(side: int) -> bool:
        poses = bends[is_posed[:, side], side][:, present[side]]
        own_corners = corners[:, side, present[side]]
        return all(np.isfinite(pose).all() and _is_mixture(pose, own_corners) for pose in poses)

    return np.array([not is_ours(side) for side in range(len(present))])
