"""Where the floor is under a take.

The file is believed: a rest pose that stands on zero, or a format whose floor is there. So flying stays in the
air, and a cycle in place keeps its height. Feet that bear the body's weight settle the last centimetres, follow a
floor that drifts, and are the last resort where the file has no floor, which the user is then told.
"""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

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
from ..body.skeleton import ANKLES, PELVIS, TOES, UP, XZ
from ..wire.takes import Floor

Heights = Float[np.ndarray, " frames"]

_CALIBRATION_METRES = 0.08
"""Captured feet stand up to this far from their floor. A stair or a hover is further."""

_TRUSTED_METRES = 0.02
"""Feet this near to a stated floor leave it where it is. Planting takes up the rest."""

_AGREEING_METRES = 0.15
"""A floor this near to a stated one bears it out: performers differ from the default body by that much."""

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

_BURIED_METRES = 0.6
"""An upright body that stays this far under its floor has had its hips' height left out."""

_DRIFT_BIN_SECONDS = 0.5
"""The floor's height is measured once in this time, which holds a step."""

_FASTEST_DRIFT = 0.01
"""Metres a second. An inertial suit drifts more slowly than this, and a walk up a ramp climbs faster."""

_DRIFT_SMOOTHING_SECONDS = 1.5
"""Several steps, so that the floor follows none of them alone."""

_LEAST_DRIFT_METRES = 0.04
"""Less than this over a whole take is left to planting."""

_NOTED_DRIFT_METRES = 0.1
"""More than an uneven studio floor explains."""

_FOLLOWING_SECONDS = 0.05
"""Takes the corner out of the body's path where its lowest part changes from one foot to the other."""


@dataclass(frozen=True)
class StatedFloor:
    """What a file says about its floor."""

    levels: tuple[float, ...] = ()
    """The heights at which it may be, the likeliest first. None for a format that has no floor."""
    certain: bool = False
    """Whether the first is sure: the rest pose stands on it, or the format puts the floor there."""


FLOOR_AT_ZERO = StatedFloor((0.0,), certain=True)
FLOOR_USUALLY_AT_ZERO = StatedFloor((0.0,))
NO_FLOOR = StatedFloor()


@dataclass(frozen=True, eq=False)
class _Support:
    """What a motion shows of the ground under it."""

    soles: Heights
    """The lowest sole."""
    lowest: Heights
    """The lowest part of the whole body."""
    resting: Bool[np.ndarray, " frames"]
    """Where that sole is flat and still."""
    standing: Bool[np.ndarray, " frames"]
    """Where it is under a body that is on its feet as well."""
    bearing: Bool[np.ndarray, " frames"]
    """Where it stays put while the body moves over it as well, or carries a runner."""
    flat: Bool[np.ndarray, " frames"]
    """Where the lower foot is about level."""
    is_upright: bool

    def level_of(self, frames: Bool[np.ndarray, " frames"]) -> float:
        return float(np.percentile(self.soles[frames], FLOOR_PERCENTILE))

    @property
    def low_level(self) -> float:
        return float(np.percentile(self.lowest, _LOW_PERCENTILE))

    @property
    def treads(self) -> bool:
        """Whether an upright body has a level foot wherever it is lowest, as on a treadmill."""
        at_its_lowest = self.lowest <= self.low_level + _TRUSTED_METRES
        return self.is_upright and bool(self.flat[at_its_lowest].mean() > 0.5)


def lowest_heights(motion: Motion) -> Heights:
    """The height of the floor that would just touch the body, on each frame."""
    joints = np.delete(motion.positions[..., 1], motion.skeleton.contact_joints, axis=1)
    return np.minimum(sole_heights(motion).min(1), joints.min(1) - _LYING_JOINT_METRES)


def _extent(path: Float[np.ndarray, "frames 3"]) -> float:
    return float(np.linalg.norm(np.ptp(path, axis=0)))


def _bearing(motion: Motion, standing: Bool[np.ndarray, "frames 2"]) -> Bool[np.ndarray, " frames"]:
    """Where one of these standing feet stays put while the pelvis moves."""
    bearing = np.zeros(len(motion), bool)
    feet = motion.positions[:, motion.skeleton.contact_joints].reshape(-1, 2, 2, 3)
    for side in range(2):
        for stance in runs(standing[:, side]):
            slide = min(_extent(path) for path in feet[stance, side].swapaxes(0, 1))
            if _extent(motion.root[stance]) > max(_LEAST_SWAY_METRES, _SWAY_OVER_SLIDE * slide):
                bearing[stance] = True
    return bearing


def _running(motion: Motion, lower_side: np.ndarray) -> Bool[np.ndarray, " frames"]:
    """Where the lower foot all but stops under a body that goes fast."""
    if len(motion) == 1:
        return np.zeros(1, bool)
    pace = np.linalg.norm(np.gradient(motion.root[:, XZ], axis=0), axis=-1)
    toe_speeds = np.linalg.norm(np.gradient(motion.positions[:, TOES], axis=0), axis=-1)
    lower_toe_speed = toe_speeds[np.arange(len(motion)), lower_side]
    return (pace * motion.fps > _RUNNING_SPEED) & (_SWAY_OVER_SLIDE * lower_toe_speed < pace)


def _support(motion: Motion) -> _Support:
    soles = sole_heights(motion)
    up_heights = quaternions.rotate(motion.world_rotations[:, [*ANKLES, PELVIS]], UP)[..., 1]
    flat = up_heights[:, :2] > _FLAT_FOOT
    still = resting_feet(motion, FLOOR_SLACK_METRES).reshape(-1, 2, 2).any(-1)
    resting = still & flat
    if len(motion) > 2:
        resting &= lasting(resting.any(1), motion.fps)[:, None]
    on_feet = is_standing_on(motion, soles).reshape(-1, 2, 2).any(-1)
    standing = resting & on_feet
    lower_side = soles.argmin(1) // 2
    lower_foot = (np.arange(len(motion)), lower_side)
    running = _running(motion, lower_side) & (flat & on_feet)[lower_foot]
    return _Support(
        soles=soles.min(1),
        lowest=lowest_heights(motion),
        resting=resting.any(1),
        standing=standing.any(1),
        bearing=_bearing(motion, standing) | running,
        flat=flat[lower_foot],
        is_upright=bool(np.median(up_heights[:, -1]) > _UPRIGHT_PELVIS),
    )


def _calibrated(support: _Support, stated: float, certain: bool) -> float | None:
    """The level near a stated floor on which the feet rest, if they ever do."""
    near = support.resting & (abs(support.soles - stated) < _CALIBRATION_METRES)
    if not near.any():
        return None
    level = support.level_of(near)
    is_held_up = level > stated and support.lowest.min() < level - FLOOR_SLACK_METRES
    in_doubt = (certain or is_held_up) and not (support.bearing & near).any()
    if in_doubt or abs(level - stated) < _TRUSTED_METRES:
        return stated
    # A floor is no higher than the body often gets, however the feet rest at other times.
    return min(level, max(stated, support.low_level + _TRUSTED_METRES))


def _stood_on(support: _Support, certain: bool) -> float | None:
    """The level on which the body stands, if it does. To overrule a certain floor, the feet must bear weight."""
    if support.bearing.any():
        return support.level_of(support.bearing)
    if certain or not support.resting.any():
        return None
    level = support.level_of(support.standing if support.standing.any() else support.resting)
    return level if level < support.low_level + _CALIBRATION_METRES else None


def _without_stance(support: _Support, stated: StatedFloor) -> float:
    """The floor under a take that flies, swims, lies or runs in place."""
    low = support.low_level
    if stated.certain:
        is_buried = support.is_upright and np.median(support.lowest) < stated.levels[0] - _BURIED_METRES
        is_steady = np.median(support.lowest) - low < _CALIBRATION_METRES
        return low if is_buried and is_steady else stated.levels[0]
    for level in stated.levels:
        floats = support.treads and low > level + _AGREEING_METRES
        if low > level - _CALIBRATION_METRES / 2 and not floats:
            return level
    return low


def _level(support: _Support, stated: StatedFloor) -> float:
    """One height for the whole take."""
    for stated_level in stated.levels:
        if (level := _calibrated(support, stated_level, stated.certain)) is not None:
            return level
    for stated_level in stated.levels:
        if abs(support.low_level - stated_level) < _CALIBRATION_METRES / 2:
            return stated_level
    level = _stood_on(support, stated.certain)
    return _without_stance(support, stated) if level is None else level


def _followed(levels: Float[np.ndarray, " bins"], start: float) -> Float[np.ndarray, " bins"]:
    """The floor from bin to bin: it follows measured levels slowly, and not those of a step or a box."""
    floor = np.empty_like(levels)
    height = start
    reach = 0.0
    for index, level in enumerate(levels):
        reach += _FASTEST_DRIFT * _DRIFT_BIN_SECONDS
        if abs(level - height) < _CALIBRATION_METRES:
            height += np.clip(level - height, -reach, reach)
            reach = 0.0
        floor[index] = height
    return floor


def _drifting(support: _Support, level: float, fps: float) -> Heights:
    """The floor on each frame, if it drifts from this level; otherwise the level itself."""
    frames = len(support.soles)
    bin_frames = max(1, round(_DRIFT_BIN_SECONDS * fps))
    steady = np.full(frames, level)
    if frames * _FASTEST_DRIFT / fps < _LEAST_DRIFT_METRES or not support.bearing.any():
        return steady
    measured = np.where(support.standing | support.bearing, support.soles, np.nan)
    starts = np.arange(0, frames, bin_frames)
    levels = np.fmin.reduceat(measured, starts)
    anchor = int(np.nanargmin(abs(levels - level)))
    before = _followed(levels[anchor::-1], levels[anchor])[:0:-1]
    after = _followed(levels[anchor:], levels[anchor])
    smoothing_bins = _DRIFT_SMOOTHING_SECONDS / _DRIFT_BIN_SECONDS
    floor = ndimage.gaussian_filter1d(np.concatenate([before, after]), smoothing_bins, mode="nearest")
    if np.ptp(floor) < _LEAST_DRIFT_METRES:
        return steady
    return np.interp(np.arange(frames), starts + bin_frames / 2, floor)


def _guess_note(level: float, stated: StatedFloor) -> str:
    if not stated.levels:
        return "The file has no floor, so it was put under the feet. If that is wrong, set Floor."
    distance = level - stated.levels[0]
    side, moved = ("above", "lowered") if distance > 0 else ("under", "raised")
    return (
        f"The feet are {abs(distance):.2f} m {side} the file's floor, so the take was {moved} onto it. "
        "To keep its height, set Floor to File."
    )


def _stands_on_air(motion: Motion, support: _Support, level: float) -> bool:
    """Whether level feet keep stiller than the pelvis, well above the floor. A hovering body moves as one."""
    if support.low_level < level + _AGREEING_METRES or support.resting.mean() < 0.5:
        return False
    stillest_foot = min(_extent(path) for path in motion.positions[:, ANKLES].swapaxes(0, 1))
    return _SWAY_OVER_SLIDE * stillest_foot < _extent(motion.root)


def find_floor(motion: Motion, stated: StatedFloor, choice: Floor) -> tuple[Heights, tuple[str, ...]]:
    """The floor's height on each frame of a motion with no gaps, and notes on what is a guess."""
    if choice == "file":
        return np.full(len(motion), stated.levels[0] if stated.levels else 0.0), ()
    support = _support(motion)
    level = _level(support, NO_FLOOR if choice == "feet" else stated)
    floor = _drifting(support, level, motion.fps)
    notes = []
    agrees = any(abs(floor - stated_level).min() < _AGREEING_METRES for stated_level in stated.levels)
    if choice == "auto" and not agrees:
        notes.append(_guess_note(level, stated))
    if choice == "auto" and _stands_on_air(motion, support, level):
        notes.append(
            f"The feet rest {support.low_level - level:.2f} m above the file's floor, and were left there. "
            "To bring them down, set Floor to Feet."
        )
    if np.ptp(floor) > _NOTED_DRIFT_METRES:
        notes.append(
            f"The take's height drifts by {np.ptp(floor):.2f} m, which was taken out. "
            "To keep it, set Floor to File."
        )
    return floor, tuple(notes)


def floor_under_feet(motion: Motion) -> Heights:
    """A floor that follows the body's lowest part, for a motion whose own heights mean nothing."""
    return ndimage.gaussian_filter1d(lowest_heights(motion), _FOLLOWING_SECONDS * motion.fps, mode="nearest")


def on_floor(motion: Motion, floor: Heights) -> Motion:
    """The motion with this floor at zero."""
    return motion.moved(shift=-floor[:, None] * UP) if floor.any() else motion
