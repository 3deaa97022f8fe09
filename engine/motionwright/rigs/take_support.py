"""What a take's own motion shows of the ground: where its feet rest, stand and bear its weight."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.easing import runs
from ..body.floor import (
    FLOOR_PERCENTILE,
    FLOOR_SLACK_METRES,
    is_standing_on,
    lasting,
    resting_feet,
    sole_heights,
)
from ..body.motion import Motion
from ..body.skeleton import ANKLES, CONTACT_JOINTS, PELVIS, SIDES, TOES, UP, XZ

Heights = Float[np.ndarray, " frames"]
Frames = Bool[np.ndarray, " frames"]
BySide = Bool[np.ndarray, "frames 2"]

_FLAT_FOOT = np.cos(np.radians(35))
"""The least height of a standing foot's up axis. Flying and swimming feet hang further down."""

_UPRIGHT_PELVIS = np.cos(np.radians(45))
"""The least height of the up axis of a pelvis that counts as upright."""

_LEAST_SWAY_METRES = 0.02
"""The pelvis of someone who stands moves this much over the feet, even at rest."""

_SWAY_OVER_SLIDE = 2.5
"""A foot bears weight if the pelvis moves this many times as far as it does. A hovering body moves as one."""

_RUNNING_SPEED = 1.5
"""Metres a second. A runner's foot is down too briefly, and rolls too much, to be seen to rest."""

_LYING_JOINT_METRES = 0.05
"""How high the lowest joint is in a body that lies on the floor."""

_LOW_PERCENTILE = 10
"""Of the heights of the body's lowest part: it passes over a few frames that sink."""

_MOSTLY = 0.5
"""As a share of frames."""


def lowest_heights(motion: Motion) -> Heights:
    """The height of the floor that would just touch the body, on each frame."""
    other_joints = np.delete(motion.positions[..., 1], CONTACT_JOINTS, axis=1)
    return np.minimum(sole_heights(motion).min(1), other_joints.min(1) - _LYING_JOINT_METRES)


def _heel_or_toe(flags: Bool[np.ndarray, "frames 4"]) -> BySide:
    return flags.reshape(len(flags), len(SIDES), -1).any(-1)


def _extent(path: Float[np.ndarray, "frames 3"]) -> float:
    return float(np.linalg.norm(np.ptp(path, axis=0)))


def _bearing(motion: Motion, standing: BySide) -> Frames:
    """Where one of these standing feet stays put while the pelvis moves."""
    bearing = np.zeros(len(motion), bool)
    for side, foot in enumerate(zip(ANKLES, TOES, strict=True)):
        for stance in runs(standing[:, side]):
            slide = min(_extent(motion.positions[stance, joint]) for joint in foot)
            if _extent(motion.root[stance]) > max(_LEAST_SWAY_METRES, _SWAY_OVER_SLIDE * slide):
                bearing[stance] = True
    return bearing


def _running(motion: Motion) -> BySide:
    """Where a toe all but stops under a body that goes fast."""
    if len(motion) == 1:
        return np.zeros((1, len(SIDES)), bool)
    pace = np.linalg.norm(np.gradient(motion.root[:, XZ], axis=0), axis=-1, keepdims=True)
    toe_steps = np.linalg.norm(np.gradient(motion.positions[:, TOES], axis=0), axis=-1)
    return (pace * motion.fps > _RUNNING_SPEED) & (_SWAY_OVER_SLIDE * toe_steps < pace)


@dataclass(frozen=True, eq=False)
class Support:
    soles: Heights
    """The lowest sole."""
    lowest: Heights
    """The lowest part of the whole body."""
    flat: Frames
    """Where the lower foot is about level."""
    resting: Frames
    """Where it is still as well."""
    standing: Frames
    """Where it is under a body that is on its feet as well."""
    bearing: Frames
    """Where it stays put while the body moves over it as well, or carries a runner."""
    pelvis_height: float
    """The usual one."""
    is_upright: bool
    has_still_foot: bool
    """Whether a foot keeps far stiller than the pelvis, over the whole take."""

    @classmethod
    def of(cls, motion: Motion) -> Self:
        soles = sole_heights(motion)
        flat = quaternions.rotate(motion.world_rotations[:, ANKLES], UP)[..., 1] > _FLAT_FOOT
        resting = flat & _heel_or_toe(resting_feet(motion, FLOOR_SLACK_METRES))
        is_a_pose = len(motion) <= 2
        if not is_a_pose:
            resting &= lasting(resting.any(1), motion.fps)[:, None]
        on_feet = _heel_or_toe(is_standing_on(motion, soles))
        lower_foot = (np.arange(len(motion)), soles.argmin(1) // len(SIDES))
        running = (_running(motion) & flat & on_feet)[lower_foot]
        pelvis_up = quaternions.rotate(motion.rotations[:, PELVIS], UP)[:, 1]
        least_slide = min(_extent(motion.positions[:, ankle]) for ankle in ANKLES)
        return cls(
            soles=soles.min(1),
            lowest=lowest_heights(motion),
            flat=flat[lower_foot],
            resting=resting.any(1),
            standing=(resting & on_feet).any(1),
            bearing=_bearing(motion, resting & on_feet) | running,
            pelvis_height=float(np.median(motion.root[:, 1])),
            is_upright=bool(np.median(pelvis_up) > _UPRIGHT_PELVIS),
            has_still_foot=_SWAY_OVER_SLIDE * least_slide < _extent(motion.root),
        )

    def level_of(self, frames: Frames) -> float:
        """The height of the floor that the soles show on these frames."""
        return float(np.percentile(self.soles[frames], FLOOR_PERCENTILE))

    @property
    def low_level(self) -> float:
        """The height down to which the body often gets."""
        return float(np.percentile(self.lowest, _LOW_PERCENTILE))

    @property
    def treads(self) -> bool:
        """Whether an upright body has a level foot wherever it is lowest, as on a treadmill."""
        at_its_lowest = self.lowest <= self.low_level + FLOOR_SLACK_METRES
        return self.is_upright and bool(self.flat[at_its_lowest].mean() > _MOSTLY)

    @property
    def stays_on_its_feet(self) -> bool:
        """Whether it stands or sits in one place, on feet that do not move with it."""
        return self.has_still_foot and bool(self.resting.mean() > _MOSTLY)
