"""A motion on another body's proportions, with hands that bear its weight still on the floor."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from ..body import quaternions
from ..body.easing import share_between
from ..body.motion import HandPoses, Motion
from ..body.proportions import Offsets, with_proportions
from ..body.skeleton import JOINT_COUNT, OFFSETS, PELVIS, UP
from ..body.volumes import Volumes
from ..errors import InputError

_TIPPED = 0.5
"""The height of the pelvis's up axis below which the hands may be on the floor."""
_SUPPORT_HEIGHTS = (0.35, 0.15)
"""Metres. As a hand, an elbow or the head comes down from the first to the second, it takes the weight."""
_LIFTED_FOOT_HEIGHTS = (0.1, 0.4)
"""Metres. As the lower foot goes up from the first to the second, it gives the weight up."""
_EASE_SECONDS = 0.06


class Body(Protocol):
    """Whom a motion is for: a mapped rig's `Character`, or bare `Proportions`."""

    @property
    def offsets(self) -> Offsets: ...

    @property
    def toe_length(self) -> float | None:
        """From the toe joint to the tip of the shoe, where a skin tells."""

    @property
    def heel_length(self) -> float | None:
        """From under the ankle to the back of the shoe, where a skin tells."""

    @property
    def volumes(self) -> Volumes | None:
        """What its limbs are kept out of, where a skin tells."""

    @property
    def arm_spacing(self) -> float:
        """Radians by which its hanging arms are swung out besides."""

    @property
    def stature(self) -> float:
        """The scene's metres to one of its own, in which its legs are of human length."""

    @property
    def resting_hands(self) -> HandPoses | None:
        """One frame of the fingers as the rig rests, if it has any."""

    def within_limits(self, motion: Motion) -> Motion:
        """The motion as the rig's own constraints would clamp it; the same object if they would not."""


@dataclass(frozen=True, eq=False)
class Proportions:
    offsets: Offsets
    toe_length: float | None = None
    limits_of: Body | None = None
    """The rig whose constraints apply, if any."""
    volumes: Volumes | None = None
    arm_spacing: float = 0.0
    heel_length: float | None = None

    @property
    def stature(self) -> float:
        return self.limits_of.stature if self.limits_of else 1.0

    @property
    def resting_hands(self) -> HandPoses | None:
        return self.limits_of.resting_hands if self.limits_of else None

    def within_limits(self, motion: Motion) -> Motion:
        return self.limits_of.within_limits(motion) if self.limits_of else motion


def as_it_is(motion: Motion, body: Body | None = None, keeps_clear: bool = False) -> Body:
    """The body of a motion that was read from `body`. Its proportions may vary by frame, and must stay so.

    Limbs that are inside that body stay there, as someone's own work, unless it `keeps_clear`.
    """
    if body is None:
        return Proportions(motion.offsets)
    volumes = body.volumes if keeps_clear else None
    return Proportions(motion.offsets, body.toe_length, body, volumes, heel_length=body.heel_length)


def as_body(body: Body | np.ndarray | None) -> Body:
    """The body that a caller means by a body, by offsets, or by nothing."""
    if body is None:
        return Proportions(OFFSETS)
    if not isinstance(body, np.ndarray):
        return body
    if body.shape[-2:] != OFFSETS.shape or not np.isfinite(body).all():
        raise InputError(f"A body's offsets must be finite numbers of shape {OFFSETS.shape}.")
    return Proportions(body.reshape(-1, JOINT_COUNT, 3)[0])


def _lowest_support(motion: Motion) -> Float[np.ndarray, " frames"]:
    skeleton = motion.skeleton
    return motion.positions[:, [*skeleton.wrists, *skeleton.elbows, skeleton.index("head")], 1].min(1)


def fit_to_body(motion: Motion, offsets: Offsets) -> Motion:
    """The motion on these proportions.

    The legs set the height of the hips, which is wrong for a cartwheel or a handstand. There the arms set it.
    """
    result = with_proportions(motion, offsets)
    if result is motion or not (quaternions.rotate(motion.rotations[:, PELVIS], UP)[:, 1] < _TIPPED).any():
        return result
    support = _lowest_support(motion)
    lower_foot = motion.positions[:, motion.skeleton.contact_joints, 1].min(1)
    on_arms = share_between(support, _SUPPORT_HEIGHTS) * share_between(lower_foot, _LIFTED_FOOT_HEIGHTS)
    lift = np.nan_to_num((support - _lowest_support(result)) * on_arms)
    ends = "nearest" if motion.stride is None else "wrap"
    return result.moved(shift=UP * gaussian_filter1d(lift, _EASE_SECONDS * motion.fps, mode=ends)[:, None])
