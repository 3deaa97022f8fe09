"""An ankle's path: shifted as smoothly as can be, so that the part of the foot that is down stands still."""

import numpy as np
from jaxtyping import Bool, Float

from ...body import quaternions
from ...body.easing import EXACT, FIRM, freedom, runs, smoothest, smoothstep
from ...body.skeleton import UP, XZ
from .foot import Foot

Track = Float[np.ndarray, "frames 3"]
Heights = Float[np.ndarray, " frames"]

_EASE_SECONDS = 0.15
"""The time constant with which a shift fades during the swing."""
_LIFT_EASE_SECONDS = 0.06
"""The same for the height of a foot with no pins, which must follow the ground more closely."""
HEEL_BEHIND_METRES = 0.055
"""From under the ankle to the back of the heel, for a body whose skin is not known."""
_HEEL_SINK_METRES = 0.008
"""A heel is round and soft, so its corner may be this far in the ground."""
_LEAST_ANKLE_SHARE = 0.6
"""Of its standing height, what an ankle keeps when the foot lies on its side."""
_HEEL_CLEARANCE_SHARE = 1 / 3
"""Of the toe's clearance. A swinging heel passes closer to the ground than a toe would dare."""
_SLOWEST_DRAG = 0.15
"""Metres a second. A slower toe is only settling."""
_FULL_DRAG = 0.6
"""Metres a second at which a toe gets its whole clearance."""
_LIFT_OFF_SECONDS = 0.05
_RAISED_METRES = 0.002
"""A pin further than this from the ground holds its foot off it."""
_SUNK_METRES = 0.001
_LIFT_ROUNDS = 3
"""Lifting the frames that are sunk can sink their neighbours, so it is done again."""
_LIFT_STIFFNESS = 10
"""How much harder a sunk frame pulls up than the easing pulls back."""


class AnklePath:
    def __init__(self, foot: Foot, rotations: Float[np.ndarray, "frames 4"], toe_clearance: float) -> None:
        """`rotations` are the foot's planned ones."""
        self._foot = foot
        self._fps = foot.motion.fps
        self._rotations = rotations
        self._toe_clearance = toe_clearance
        self._to_toe = quaternions.rotate(rotations, foot.ankle_to_toe)

        # Between two frames on which it is down, the toe, or else the ankle, must not move.
        on_heel = foot.heel_down[1:] & foot.heel_down[:-1]
        on_toe = foot.toe_down[1:] & foot.toe_down[:-1]
        self._slides = np.diff(foot.ankle, axis=0) + np.diff(self._to_toe, axis=0) * on_toe[:, None]
        self._is_locked = on_heel | on_toe

    def planned(self) -> Track:
        axes, shifts, is_pinned = self._shifts_to_pins()
        along_ground = smoothest(
            _EASE_SECONDS * self._fps,
            shifts[XZ, :, None],
            EXACT * is_pinned[XZ],
            -(axes @ self._slides.T)[XZ, :, None],
            FIRM * self._is_locked,
        )
        ankle = self._foot.ankle + along_ground[..., 0].T @ axes[XZ]
        ankle[:, 1] += self._lifts(ankle, shifts[1], is_pinned[1])
        return ankle

    def _shifts_to_pins(
        self,
    ) -> tuple[Float[np.ndarray, "3 3"], Float[np.ndarray, "3 frames"], Bool[np.ndarray, "3 frames"]]:
        """The axes to plan in, the ankle's shift along each that its pins ask for, and where they ask."""
        foot = self._foot
        goals = foot.goals[foot.goals.position_axes.any(1)]
        is_on_toe = (goals.joint == foot.toe_joint)[:, None]
        from_ankle = goals.offset + is_on_toe * foot.ankle_to_toe[goals.frame]
        points = foot.ankle[goals.frame] + quaternions.rotate(self._rotations[goals.frame], from_ankle)

        # Pins on x or z alone are met along their own axes, so the whole path is planned in those.
        is_one_way = goals.fixes_x_or_z & ~goals.fixes_xz
        axes = goals.basis[is_one_way.argmax()] if is_one_way.any() else np.eye(3)

        row, axis = np.nonzero(goals.position_axes)
        shifts = np.zeros((3, len(foot.ankle)))
        is_pinned = np.zeros(shifts.shape, bool)
        shifts[axis, goals.frame[row]] = ((goals.position - points) @ axes.T)[row, axis]
        is_pinned[axis, goals.frame[row]] = True
        return axes, shifts, is_pinned

    def _swinging(self, toe: Track) -> Float[np.ndarray, " frames"]:
        """From 0 for a toe that is planted or slow to 1 for one that would drag."""
        steps = np.pad(np.linalg.norm(np.diff(toe[:, XZ], axis=0), axis=1), 1)
        speed = np.maximum(steps[1:], steps[:-1]) * self._fps
        airborne = freedom(self._foot.is_down[:, None], _LIFT_OFF_SECONDS * self._fps)[:, 0]
        return smoothstep((speed - _SLOWEST_DRAG) / (_FULL_DRAG - _SLOWEST_DRAG)) * airborne

    def _lowest_heights(self, ankle: Track) -> Heights:
        """How low the ankle may be with both heel and toe out of the ground."""
        foot = self._foot
        ankle_at_rest, toe_at_rest = foot.motion.rest_positions[[foot.ankle_joint, foot.toe_joint], 1]
        to_heel = quaternions.rotate(self._rotations, np.array([0, -ankle_at_rest, -foot.heel_length]))
        uprightness = quaternions.rotate(self._rotations, UP)[:, 1].clip(_LEAST_ANKLE_SHARE, 1)
        over_sole = ankle_at_rest * np.where(foot.heel_down, 1, uprightness)
        toe = ankle + self._to_toe
        under_ankle, under_toe = foot.scene.height(np.array([ankle, toe]))
        for_heel = under_ankle + np.maximum(-to_heel[:, 1] - _HEEL_SINK_METRES, over_sole)

        for_toe = under_toe + toe_at_rest - self._to_toe[:, 1]
        clearance = self._toe_clearance * self._swinging(toe)
        return np.maximum(for_heel + _HEEL_CLEARANCE_SHARE * clearance, for_toe + clearance)

    def _lifts(self, ankle: Track, to_pins: Heights, is_pinned: Bool[np.ndarray, " frames"]) -> Heights:
        """The change in the ankle's height: down onto the ground while planted, and never through it."""
        to_ground = self._lowest_heights(ankle) - ankle[:, 1]
        on_ground = self._foot.is_down
        locks = FIRM * self._is_locked
        for stance in runs(on_ground):
            if (is_pinned[stance] & (abs(to_pins[stance] - to_ground[stance]) > _RAISED_METRES)).any():
                on_ground[stance] = False  # A foot that is pinned on a box stays up there for the whole step.
            else:
                locks[stance.start : stance.stop - 1] = 0

        ease = (_EASE_SECONDS if is_pinned.any() else _LIFT_EASE_SECONDS) * self._fps
        wanted = np.where(is_pinned, to_pins, to_ground)
        weights = np.where(is_pinned, EXACT, FIRM * on_ground)
        for _ in range(_LIFT_ROUNDS):
            lifts = smoothest(ease, wanted[:, None], weights, -self._slides[:, 1:2], locks)[:, 0]
            is_sunk = (lifts < to_ground - _SUNK_METRES) & (weights == 0)
            if not is_sunk.any():
                break
            weights[is_sunk] = _LIFT_STIFFNESS / ease**3 + 1
        return np.where(is_pinned, to_pins, np.maximum(lifts, to_ground))
