"""A foot's pitch, and its roll from heel to toe."""

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ...body import quaternions
from ...body.arrays import cross, unit
from ...body.easing import runs
from ...body.motion import Motion
from ...body.skeleton import FORWARD, UP

_ROLLING_SPEED = np.radians(28)
"""A second. A foot that pitches faster than this is rolling, not standing flat."""
_TOUCH_SECONDS = 0.07
"""A contact that lasts no longer bears no weight, unless it is a sprinter's."""
_BESIDE_A_STANCE_SECONDS = 0.2
"""No foot takes a step in less time."""
_JUST_ABOVE_FORWARD = FORWARD + 0.2 * UP
"""Tells which way a foot faces even when its toes point straight down."""


def pitch(rotations: Float[np.ndarray, "*b 4"]) -> Float[np.ndarray, "*b"]:
    """The foot's angle to the horizontal, positive with the toes up."""
    return np.arcsin(quaternions.rotate(rotations, FORWARD)[..., 1].clip(-1, 1))


def pitched(rotations: Float[np.ndarray, "*b 4"], rise: Float[np.ndarray, "*b"]) -> Float[np.ndarray, "*b 4"]:
    """The rotations with the toes raised by this angle."""
    ahead = quaternions.rotate(rotations, _JUST_ABOVE_FORWARD)
    return quaternions.turned(rotations, unit(cross(ahead, UP)) * rise[..., None])


def _flat_part(stance: slice, pitches: Float[np.ndarray, " frames"], fps: float) -> tuple[int, int]:
    """The first and the last frame of a stance on which the foot is not rolling, or else its flattest."""
    is_still = abs(np.diff(pitches[stance])) * fps <= _ROLLING_SPEED
    still_frames = stance.start + np.flatnonzero(is_still)
    if len(still_frames):
        return still_frames[0], still_frames[-1] + 1
    flattest = stance.start + abs(pitches[stance]).argmin()
    return flattest, flattest


def _stray_touches(is_down: Bool[np.ndarray, " frames"], fps: float) -> Bool[np.ndarray, " frames"]:
    """The flickers of contact just before or after a stance, each of which would pull a swinging foot down."""
    is_stance = ndimage.grey_opening(is_down, int(_TOUCH_SECONDS * fps) + 1, mode="nearest")
    is_beside_one = ndimage.maximum_filter1d(is_stance, 2 * round(_BESIDE_A_STANCE_SECONDS * fps) + 1)
    return is_down & ~is_stance & is_beside_one


def rolling_contacts(
    motion: Motion, contacts: Bool[np.ndarray, "frames 4"]
) -> Bool[np.ndarray, "frames 2 2"]:
    """The contacts by side, with the heel let go as soon as it rises and the toe held only once it is down.

    Holding a foot flat while the body rolls over it would stretch the knee straight and pull the hips down.
    """
    by_side = contacts.reshape(-1, 2, 2).copy()
    for side, ankle in enumerate(motion.skeleton.ankles):
        by_side[_stray_touches(by_side[:, side].any(1), motion.fps), side] = False
        pitches = pitch(motion.world_rotations[:, ankle])
        heel, toe = by_side[:, side].T
        for stance in runs(heel & toe):
            first, last = _flat_part(stance, pitches, motion.fps)
            landing = slice(stance.start, first)
            leaving = slice(last + 1, stance.stop)
            for edge, flat_frame in ((landing, first), (leaving, last)):
                tilt = pitches[edge] - pitches[flat_frame]
                heel[edge] = tilt >= 0
                toe[edge] = tilt <= 0
    return by_side
