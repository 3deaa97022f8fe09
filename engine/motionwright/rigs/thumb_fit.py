"""Aiming a rig's thumb so that it meets the fingers as the standard hand's does, whatever its length and place.

The aim depends only on how far the middle finger is curled, which it does not change. So it can be taken off again
exactly when a pose is read from the rig.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import length, unit
from ..body.motion import HandPoses
from ..hands.anatomy import AXIS_MIRRORS, INDEX, MIDDLE, THUMB, Bends, joint_places, separated
from ..hands.hand_shape import FIST, GRIP, PINCH, RELAXED
from ..hands.library import SHAPE_BENDS

_TIP = 3
_LAST_JOINT = 2

_MEETINGS = {PINCH: (INDEX, _TIP), GRIP: (INDEX, _LAST_JOINT), FIST: (MIDDLE, _LAST_JOINT)}
"""For each shape, from the least curled, the finger and the place on it that the thumb's tip lies by."""

_MOST_RADIANS = np.radians(25)
"""A thumb that would need more is on a hand too odd to be matched."""


def _curl(middle_bends: Float[np.ndarray, "*b 3 3"]) -> Float[np.ndarray, "*b"]:
    return length(middle_bends).sum((-1, -2))


_CURLS = _curl(SHAPE_BENDS[[RELAXED, *_MEETINGS], MIDDLE])


def _aim(bends: Bends, meeting: tuple[int, int], knuckles: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    standard = joint_places(bends)
    own = joint_places(bends, knuckles, lengths)
    goal = own[meeting] + standard[THUMB, _TIP] - standard[meeting]
    aim = quaternions.log(quaternions.between(own[THUMB, _TIP] - knuckles[THUMB], goal - knuckles[THUMB]))
    return unit(aim) * np.minimum(length(aim), _MOST_RADIANS)


@dataclass(frozen=True, eq=False)
class ThumbFit:
    aims: Float[np.ndarray, "2 curls 3"]
    """For each hand, the thumb's turn at each of `_CURLS`, as a rotation vector."""

    @classmethod
    def of(cls, knuckles: Float[np.ndarray, "2 5 3"], lengths: Float[np.ndarray, "2 5 3"]) -> Self:
        """For hands of these measures, both as left hands. One that lacks a bone that matters, as NaN, gets none."""
        aims = np.zeros((len(knuckles), len(_CURLS), 3))
        for side in np.flatnonzero(np.isfinite(lengths[:, [THUMB, INDEX, MIDDLE]]).all((1, 2))):
            aims[side, 1:] = [
                _aim(SHAPE_BENDS[shape], meeting, knuckles[side], lengths[side])
                for shape, meeting in _MEETINGS.items()
            ]
        return cls(aims * AXIS_MIRRORS[:, None])

    def _turned(self, hands: HandPoses, sign: int) -> HandPoses:
        curls = np.nan_to_num(_curl(quaternions.log(separated(hands[:, :, MIDDLE]))))
        shares = np.stack([np.interp(curls, _CURLS, at_curl) for at_curl in np.eye(len(_CURLS))], -1)
        aims = np.einsum("fsc,scx->fsx", shares, self.aims)
        result = hands.copy()
        result[:, :, THUMB] = quaternions.turned(hands[:, :, THUMB], sign * aims[:, :, None])
        return result

    def onto_rig(self, hands: HandPoses) -> HandPoses:
        return self._turned(hands, 1)

    def from_rig(self, hands: HandPoses) -> HandPoses:
        return self._turned(hands, -1)
