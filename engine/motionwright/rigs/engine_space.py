"""Where a character stands: the one place that converts between Blender's axes and the engine's.

The engine's space is the armature's, turned, shifted and evenly scaled. So bones stay rigid in it whatever the
object's scale, even an uneven or mirrored one. Its origin and +Z are where a new clip starts and faces.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..body.arrays import cross, unit
from ..body.placement import Placement
from ..body.skeleton import PELVIS
from ..errors import InputError
from ..wire.rig import Start
from .calibration import Calibration
from .joints import joint_points
from .matrices import (
    Y_UP_TO_Z_UP,
    Matrix,
    Pose,
    Rotation,
    Vector,
    X,
    compose,
    degrees_between,
    inverted,
    linear_of,
    origin_of,
    perpendicular,
    rotation_of,
    scale_of,
    transform_point,
)

_NEAR_HOME_METRES = 0.4
"""As far as an idle or a fighting stance takes the hips from their rest."""
_NEAR_HOME_DEGREES = 50
"""As far as such a stance turns them."""
_UPRIGHT_DEGREES = 10
"""A rest pose that leans further says nothing of where the floor is."""
_LEAST_SCALE = 1e-6
"""A bone with less is scaled to nothing."""
_SUNK_METRES = 0.4
"""Soles that rest this far under the armature's origin belong to a rig whose hips are at the origin."""
_ON_GROUND_METRES = 0.05
"""Soles this near to the world's ground stand on it, however far under the origin they are."""
_STILL_SUNK_SHARE = 1 / 3
"""Such a rig is posed to stand on its origin unless some joint is still this share as deep as the soles."""
_TIE_BREAKER = 1e-6 * np.array([1, -1, 1])
"""Gives a heading to hips whose left points straight up."""


@dataclass(frozen=True, eq=False)
class EngineSpace:
    T_world_armature: Matrix
    T_armature_engine: Matrix
    root_displacement: Matrix
    """Of the root bone as it is posed. The floor and the character's size go with it."""

    @cached_property
    def R_armature_engine(self) -> Rotation:
        return rotation_of(self.T_armature_engine)

    @cached_property
    def T_world_engine(self) -> Matrix:
        return self.T_world_armature @ self.T_armature_engine

    @cached_property
    def R_world_armature(self) -> Rotation:
        """Blender negates a mirrored matrix to find its rotation, and so does this."""
        linear = linear_of(self.T_world_armature)
        left, _, right = np.linalg.svd(linear)
        return left @ right * np.sign(np.linalg.det(linear))

    @cached_property
    def scale(self) -> float:
        """Blender units to one of the engine's metres, measured upward."""
        return float(scale_of(self.T_world_engine)[1])

    @cached_property
    def world_heading(self) -> float:
        """The turn about the vertical that takes the engine's X onto the world's."""
        x, _, z = np.linalg.solve(linear_of(self.T_world_engine), X)
        return float(np.arctan2(-z, x))

    @cached_property
    def placement(self) -> Placement:
        """Where this space lies in the scene frame, which is Blender's world turned Y up."""
        T_scene_engine = Y_UP_TO_Z_UP.T @ self.T_world_engine
        x, _, z = linear_of(T_scene_engine)[:, 2]
        return Placement(float(np.arctan2(x, z)), tuple(origin_of(T_scene_engine).tolist()), self.scale)


class _Spot(NamedTuple):
    """Where the hips are, and their left."""

    point: Vector
    left: Vector


def ground_level_in(T_world_armature: Matrix) -> float:
    """The level of the world's ground along its normal, in the armature's space."""
    return float(-T_world_armature[2, 3] / np.linalg.norm(T_world_armature[2, :3]))


def find_engine_space(
    calibration: Calibration,
    T_world_armature: Matrix,
    up: Vector,
    pose: Pose,
    sole_level: float,
    start: Start,
) -> EngineSpace:
    """The space of a rig that stands in `pose`, and whose soles rest at `sole_level`."""
    root = _root_displacement(calibration, pose)
    if start == "origin":
        floor = 0.0
        spot = _Spot(np.zeros(3), np.linalg.solve(linear_of(T_world_armature), X))
    else:
        floor = _floor_level(calibration, root, pose, up, sole_level, ground_level_in(T_world_armature))
        spot = _starting_spot(calibration, root, pose, up, start)

    left = unit(perpendicular(spot.left + _TIE_BREAKER * np.roll(up, 1), up))
    axes = np.stack([left, up, cross(left, up)], axis=1)
    metre = calibration.size * scale_of(root)[0]
    T_armature_engine = compose(axes * metre, perpendicular(spot.point, up) + floor * up)
    return EngineSpace(T_world_armature, T_armature_engine, root)


def _root_displacement(calibration: Calibration, pose: Pose) -> Matrix:
    """How the root bone is posed, evenly scaled. Of a rig with none, only the topmost bone's scale counts."""
    armature = calibration.armature
    top = calibration.bones.get("root", armature.lineage(calibration.bones["pelvis"])[0])
    growth = float(np.cbrt(scale_of(pose[top]).prod()))
    if not growth > _LEAST_SCALE:
        raise InputError(f"The bone {armature.names[top]} is scaled to nothing. Clear its scale.")
    if "root" not in calibration.bones:
        return compose(growth * np.eye(3), np.zeros(3))
    evenly_scaled = compose(growth * rotation_of(pose[top]), origin_of(pose[top]))
    return evenly_scaled @ inverted(calibration.neutral[top])


def _rests_upright(calibration: Calibration, root: Matrix, up: Vector) -> bool:
    body_up = linear_of(root) @ calibration.t_pose.up
    return calibration.neutral_is_rest and bool(degrees_between(body_up, up) <= _UPRIGHT_DEGREES)


def _starting_spot(calibration: Calibration, root: Matrix, pose: Pose, up: Vector, start: Start) -> _Spot:
    """The hips as they are posed, or at home: as they rest over the root."""
    hips = calibration.bones["pelvis"]
    neutral_left = calibration.t_pose.R_tpose_neutral[PELVIS].T @ X
    posed = _Spot(origin_of(pose[hips]), calibration.turns_from_neutral(pose[hips], hips) @ neutral_left)
    if start == "hips" or not _rests_upright(calibration, root, up):
        return posed

    home = _Spot(transform_point(root, calibration.points[PELVIS]), rotation_of(root) @ neutral_left)
    metres = (
        np.linalg.norm(perpendicular(posed.point - home.point, up)) / calibration.size / scale_of(root)[0]
    )
    degrees = degrees_between(perpendicular(posed.left, up), perpendicular(home.left, up))
    is_near = metres < _NEAR_HOME_METRES and degrees < _NEAR_HOME_DEGREES
    return home if is_near or start == "home" else posed


def _floor_level(
    calibration: Calibration, root: Matrix, pose: Pose, up: Vector, sole_level: float, ground_level: float
) -> float:
    """The level of the soles of the rest pose, so that neither a jump nor a crouch moves it.

    A rig that rests lying down, or rests with its hips at its origin but is posed to stand there, as skeletons
    from capture files are, has its floor at its origin.
    """
    if not _rests_upright(calibration, root, up):
        return 0.0
    level = float(transform_point(root, calibration.t_pose.up * sole_level) @ up)
    rests_sunk = level < -_SUNK_METRES * calibration.size
    is_on_ground = abs(level - ground_level) <= _ON_GROUND_METRES * calibration.size
    lowest_joint = (joint_points(origin_of(pose), calibration.bones) @ up).min()
    is_posed_on_origin = lowest_joint > _STILL_SUNK_SHARE * level
    return 0.0 if rests_sunk and not is_on_ground and is_posed_on_origin else level
