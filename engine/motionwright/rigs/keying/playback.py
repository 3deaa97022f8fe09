"""A `Poser` that also stretches bones and solves the IK of limbs, so that channels alone give the played pose."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...body.arrays import cross, length, unit
from ...body.skeleton import ELBOWS
from ..armature import Armature
from ..constraints import Constraint
from ..joints import LIMB_OF_LOWER, Limb
from ..matrices import (
    Matrix,
    Z,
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
    transform_point,
)
from .controls import Controls
from .hinges import flexing_axis
from .posing import Poser

_HINGE_WEIGHT = 0.05
"""Against the sine of a limb's bend, how much its usual hinge counts towards the axis that it bends about."""
_BENDS = np.linspace(0, np.pi, 181)
"""The angles of the table from which a limb's bend is read, given how far it reaches."""


class _Chain(NamedTuple):
    """An arm or a leg of two bones, whose IK is switched on."""

    start: int
    tip: int
    ik: Constraint
    limb: Limb


def _chains(armature: Armature) -> list[tuple[int, Constraint]]:
    """The last bone and the IK of each chain of two bones."""
    return [
        (tip, constraint)
        for tip, constraints in armature.constraints.items()
        for constraint in constraints
        if constraint.kind == "IK" and constraint.chain == 2 and constraint.is_full and constraint.target >= 0
    ]


class PlayingPoser(Poser):
    def __init__(self, controls: Controls, known: dict[int, Matrix], basis: Callable[[int], Matrix]) -> None:
        super().__init__(controls.armature, known, basis)
        self._controls = controls
        self._being_posed: list[int] = []
        self._chain_of_bone: dict[int, _Chain] = {}
        for tip, ik in _chains(controls.armature):
            if limb := LIMB_OF_LOWER.get(controls.bound_part(tip)):
                chain = _Chain(controls.armature.parents[tip], tip, ik, limb)
                self._chain_of_bone |= {chain.start: chain, chain.tip: chain}

    @property
    def poses(self) -> dict[int, Matrix]:
        """Those of the bones that have been evaluated so far."""
        return self._poses

    def _before_ik(self, bone: int) -> Matrix:
        self._being_posed.append(bone)
        pose = super()._evaluated(bone)
        self._being_posed.pop()
        return pose

    def _evaluated(self, bone: int) -> Matrix:
        chain = self._chain_of_bone.get(bone)
        if chain is None:
            return self._before_ik(bone)
        self._poses[chain.start] = self._before_ik(chain.start)
        hinge = self._controls.hinges.get(chain.limb.lower)
        starts_at_rest = hinge is not None and hinge.start_bone == chain.start
        upper, lower = self._bent_from_rest(chain) if starts_at_rest else self._bent_from_keys(chain)
        turn = self._turn_to_pole(chain, upper)
        self._poses |= {chain.start: turn @ upper, chain.tip: turn @ lower}
        return self._poses[bone]

    def _constrained(self, own: Matrix, constraint: Constraint) -> Matrix:
        aimed = super()._constrained(own, constraint)
        if constraint.kind != "STRETCH_TO":
            return aimed
        owner = self._being_posed[-1]
        rest_length = distance(self._armature.heads[owner], self._armature.tails[owner])
        stretched = linear_of(aimed).copy()
        stretched[..., 1] = (self._target_point(constraint) - origin_of(aimed)) / rest_length
        return compose(stretched, origin_of(aimed))

    def _bent_from_rest(self, chain: _Chain) -> tuple[Matrix, Matrix]:
        """The poses of both bones of a hinged limb that reaches its target. Stretchy IK shrinks it as it bends."""
        calibration = self._controls.calibration
        neutral_top, neutral_middle, neutral_end = calibration.points[list(chain.limb)]
        upper = neutral_middle - neutral_top
        lower = neutral_end - neutral_middle
        axis = flexing_axis(self._controls, chain.limb)
        neutral_bend = angle_about(axis, upper, lower)

        shrinkage = self._controls.control_rig.ik_shrinkage
        sizes = 1 / (1 + chain.ik.stretch**2 * (shrinkage(_BENDS) - shrinkage(neutral_bend)))
        spans = length(upper + apply(rotation_about(axis, _BENDS[:, None] - neutral_bend), lower))[:, 0]
        before_ik = self._poses[chain.start]
        linear = linear_of(before_ik @ inverted(calibration.neutral[chain.start]))
        top = origin_of(before_ik)
        to_target = self._target_point(chain.ik) - top
        reach = length(to_target) / length(linear[..., 0])
        bend = rotation_about(axis, np.interp(-reach, -spans * sizes, _BENDS) - neutral_bend)

        bent_limb = apply(linear, upper + apply(bend, lower))
        linear = swing(bent_limb, to_target) @ linear * (length(to_target) / length(bent_limb))[..., None]
        displaced = pivoted(linear, neutral_top, top)
        flexed = displaced @ pivoted(bend, neutral_middle, neutral_middle)
        return displaced @ calibration.neutral[chain.start], flexed @ calibration.neutral[chain.tip]

    def _bent_from_keys(self, chain: _Chain) -> tuple[Matrix, Matrix]:
        """The poses of both bones of a limb that its own keys have brought near to its target already."""
        armature = self._armature
        upper_pose = self._poses[chain.start]
        lower_pose = self._before_ik(chain.tip)
        top = origin_of(upper_pose)
        middle = origin_of(lower_pose)
        end = transform_point(lower_pose @ armature.inverse_rest[chain.tip], armature.tails[chain.tip])
        to_target = self._target_point(chain.ik) - top

        # A limb that is nearly straight has no plane of its own, so it bends as a knee or an elbow does.
        R_neutral_tpose = self._controls.calibration.t_pose.R_tpose_neutral[chain.limb.upper].T
        flexion = R_neutral_tpose @ (Z if chain.limb.lower in ELBOWS else -Z)
        displaced = linear_of(upper_pose @ inverted(self._controls.calibration.neutral[chain.start]))
        upper = unit(middle - top)
        axis = unit(
            cross(upper, unit(end - middle)) + _HINGE_WEIGHT * cross(upper, unit(apply(displaced, flexion)))
        )
        upper_length = length(middle - top)
        lower_length = length(end - middle)
        cosine = (length(to_target) ** 2 - upper_length**2 - lower_length**2) / (
            2 * upper_length * lower_length
        )
        further = np.arccos(cosine.clip(-1, 1)) - angle_about(axis, upper, end - middle)
        bend = pivoted(rotation_about(axis, further), middle, middle)

        aim = pivoted(swing(transform_point(bend, end) - top, to_target), top, top)
        return aim @ upper_pose, aim @ bend @ lower_pose

    def _turn_to_pole(self, chain: _Chain, upper: Matrix) -> Matrix:
        """What turns a limb about its own line until its upper bone faces the pole."""
        ik = chain.ik
        if ik.pole < 0:
            return np.eye(4)
        top = origin_of(upper)
        line = unit(self._target_point(ik) - top)
        axes = linear_of(upper)
        facing = axes[..., 0] * np.cos(ik.pole_angle) + axes[..., 2] * np.sin(ik.pole_angle)
        to_pole = origin_of(self.pose(ik.pole)) - top
        return pivoted(rotation_about(line, angle_about(line, facing, to_pole)), top, top)
