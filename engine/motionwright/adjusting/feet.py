"""Where the feet go while the body above them changes: where they were, but for longer or higher steps."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.arrays import dot, length, unit
from ..body.easing import smoothstep
from ..body.floor import sole_heights
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, UP
from ..body.travel import smoothed_path
from ..solve.feet.leg_geometry import Legs
from ..solve.feet.leg_ik import bend_legs, lower_hips
from ..solve.feet.plan import FootPlan
from ..solve.scene import Scene

Column = Float[np.ndarray, "frames 1"]
Ankles = Float[np.ndarray, "frames 2 3"]

_LONGEST_LIFT_SECONDS = 1.5
"""A foot that stays up for longer stands on something."""
_BEARING_METRES = 0.015
"""A foot that is lifted by less bears the body."""
_STEP_SECONDS = 0.25
"""The way of travel is smoothed over this long, which bridges the flight of a run."""
_STEPPING_SPEED = 0.4
"""Metres a second from which the feet take steps. Below it, how far apart they stand is no stride."""
_UPRIGHT_METRES = (0.45, 0.7)
"""With the hips the first of these over the soles the body sits or lies, and with the second it stands."""
_LEAST_BEARING = 1e-6
"""Keeps an average over the bearing feet finite during a long flight."""


class Feet:
    """The feet of a motion before it is changed. They may slide, as those of a walk on the spot do."""

    def __init__(self, motion: Motion, first: int = 0) -> None:
        """On its `first` frame, a change of stride has not yet taken the body anywhere."""
        self._first = first
        self._motion = motion
        self._ankles = motion.positions[:, motion.skeleton.ankles]
        self._soles = sole_heights(motion).reshape(len(motion), 2, 2).min(-1)

    def _smoothed(self, values: np.ndarray) -> np.ndarray:
        return ndimage.gaussian_filter1d(values, _STEP_SECONDS * self._motion.fps, axis=0, mode="nearest")

    @cached_property
    def _levels(self) -> Float[np.ndarray, "frames 2"]:
        """The height of what each foot last stood on, or next stands on."""
        window = 2 * round(_LONGEST_LIFT_SECONDS * self._motion.fps / 2) + 1
        return ndimage.grey_opening(self._soles, (window, 1), mode="reflect")

    @cached_property
    def _lifts(self) -> Float[np.ndarray, "frames 2"]:
        return self._soles - self._levels

    @cached_property
    def footing(self) -> Float[np.ndarray, "frames 3"]:
        """A steady point on the ground under the body."""
        return smoothed_path(self._motion) + self._smoothed(self._levels.min(1, keepdims=True)) * UP

    @cached_property
    def upright(self) -> Column:
        """From 0 where the body sits, lies or is upside down to 1 where it is on its feet."""
        lowest, highest = _UPRIGHT_METRES
        hip_height = self._motion.root[:, 1:2] - self._soles.min(1, keepdims=True)
        return self._smoothed(smoothstep((hip_height - lowest) / (highest - lowest)))

    @cached_property
    def velocity(self) -> Float[np.ndarray, "frames 3"]:
        """The body's, over the feet that bear it, in metres a second. On a treadmill it is that of the belt."""
        if len(self._motion) == 1:
            return np.zeros((1, 3))
        over_feet = np.gradient(self._motion.root[:, None] - self._ankles, axis=0) * self._motion.fps
        bearing = np.exp(-((self._lifts[..., None] / _BEARING_METRES) ** 2))
        weighted = self._smoothed((bearing * over_feet).sum(1))
        return HORIZONTAL * weighted / (self._smoothed(bearing.sum(1)) + _LEAST_BEARING)

    def path_shifts(self, stride: Column) -> Float[np.ndarray, "frames 3"]:
        """How far steps of `stride` times their length take the body from its path."""
        path = smoothed_path(self._motion)
        steps = np.diff(path, axis=0, prepend=path[:1])
        shifts = ((stride - 1) * steps).cumsum(0)
        return shifts - shifts[self._first]

    def ankles(self, stride: Column, size: Column) -> Ankles:
        """The ankles' paths with steps `stride` times as long and `size` times as high."""
        way = unit(self.velocity)[:, None]
        stepping = smoothstep(length(self.velocity) / _STEPPING_SPEED)
        from_path = self._ankles - smoothed_path(self._motion)[:, None]
        reaching = ((stride - 1) * stepping)[:, None] * dot(from_path, way) * way
        lifting = ((size - 1) * self.upright * self._lifts)[..., None] * UP
        return self._ankles + self.path_shifts(stride)[:, None] + reaching + lifting

    def under(self, changed: Motion, ankles: Ankles, shares: Column, scene: Scene) -> Motion:
        """The changed motion with its legs bent to these ankles, and its feet turned as they were."""
        motion = self._motion
        is_down = self._lifts < _BEARING_METRES
        plan = FootPlan(
            ankles=ankles,
            rotations=motion.world_rotations[:, motion.skeleton.ankles],
            contacts=np.stack([is_down, is_down], -1),
            pinned=np.zeros_like(is_down),
            reach=Legs(motion).easy_reach,
        )
        lowered = lower_hips(changed, plan, shares[:, 0])
        return replace(bend_legs(lowered, plan, scene), contacts=changed.contacts)
