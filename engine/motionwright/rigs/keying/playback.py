"""A `Poser` that also stretches bones and bends hinged IK limbs, so that channels alone give the played pose."""

from collections.abc import Callable

import numpy as np

from ...body.arrays import length, unit
from ..constraints import Constraint
from ..joints import LIMB_OF_LOWER
from ..matrices import (
    Matrix,
    angle_about,
    apply,
    compose,
    distance,
    inverted,
    linear_of,
    origin_of,
    pivoted,
    rotation_about,
    swing,
)
from .controls import Controls
from .hinges import flexing_axis
from .posing import Poser

_BENDS = np.linspace(0, np.pi, 181)
"""The angles of the table from which a limb's bend is read, given how far it reaches."""


class PlayingPoser(Poser):
    def __init__(self, controls: Controls, known: dict[int, Matrix], basis: Callable[[int], Matrix]) -> None:
        super().__init__(controls.armature, known, basis)
        self._controls = controls
        self._being_posed: list[int] = []
        self._lower_of_start = {
            hinge.start_bone: lower
            for lower, hinge in controls.hinges.items()
            if controls.is_moved_by_ik(hinge.start_bone)
        }
        self._start_of_tip = {self._ik_of(start)[0]: start for start in self._lower_of_start}

    @property
    def poses(self) -> dict[int, Matrix]:
        """Those of the bones that have been evaluated so far."""
        return self._poses

    def _ik_of(self, start: int) -> tuple[int, Constraint]:
        """The last bone of the chain that begins with this one, and its IK that is switched on."""
        return next(
            (tip, constraint)
            for tip in self._armature.children[start]
            for constraint in self._active_constraints(tip)
            if constraint.kind == "IK"
        )

    def _evaluated(self, bone: int) -> Matrix:
        if bone in self._start_of_tip:
            self.pose(self._start_of_tip[bone])
            return self._poses[bone]
        self._being_posed.append(bone)
        pose = super()._evaluated(bone)
        self._being_posed.pop()
        return self._solved(bone, pose) if bone in self._lower_of_start else pose

    def _constrained(self, own: Matrix, constraint: Constraint) -> Matrix:
        aimed = super()._constrained(own, constraint)
        if constraint.kind != "STRETCH_TO":
            return aimed
        owner = self._being_posed[-1]
        rest_length = distance(self._armature.heads[owner], self._armature.tails[owner])
        stretched = linear_of(aimed).copy()
        stretched[..., 1] = (self._target_point(constraint) - origin_of(aimed)) / rest_length
        return compose(stretched, origin_of(aimed))

    def _solved(self, start: int, before_ik: Matrix) -> Matrix:
        """The pose of a limb's upper bone once IK has bent it. That of its lower bone is noted too."""
        controls = self._controls
        calibration = controls.calibration
        tip, ik = self._ik_of(start)
        limb = LIMB_OF_LOWER[self._lower_of_start[start]]
        neutral_top, neutral_middle, neutral_end = calibration.points[list(limb)]
        upper = neutral_middle - neutral_top
        lower = neutral_end - neutral_middle
        axis = flexing_axis(controls, limb)
        neutral_bend = angle_about(axis, upper, lower)

        shrinkage = controls.control_rig.ik_shrinkage
        sizes = 1 / (1 + ik.stretch**2 * (shrinkage(_BENDS) - shrinkage(neutral_bend)))
        spans = length(upper + apply(rotation_about(axis, _BENDS[:, None] - neutral_bend), lower))[:, 0]
        linear = linear_of(before_ik @ inverted(calibration.neutral[start]))
        top = origin_of(before_ik)
        to_target = self._target_point(ik) - top
        reach = length(to_target) / length(linear[..., 0])
        bend = rotation_about(axis, np.interp(-reach, -spans * sizes, _BENDS) - neutral_bend)

        bent_limb = apply(linear, upper + apply(bend, lower))
        linear = swing(bent_limb, to_target) @ linear * (length(to_target) / length(bent_limb))[..., None]
        if ik.pole >= 0:
            axes = linear @ linear_of(calibration.neutral[start])
            facing = axes[..., 0] * np.cos(ik.pole_angle) + axes[..., 2] * np.sin(ik.pole_angle)
            line = unit(to_target)
            to_pole = origin_of(self.pose(ik.pole)) - top
            linear = rotation_about(line, angle_about(line, facing, to_pole)) @ linear
        displaced = pivoted(linear, neutral_top, top)
        self._poses[tip] = (
            displaced @ pivoted(bend, neutral_middle, neutral_middle) @ calibration.neutral[tip]
        )
        return displaced @ calibration.neutral[start]
