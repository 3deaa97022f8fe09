"""Putting a motion's travel on the root bone or on the armature object."""

from typing import NamedTuple

import numpy as np

from ...body import quaternions
from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, PELVIS
from ...wire.rig import RootMotion
from ..calibration import Calibration
from ..channels import LOCATION, OBJECT, SCALE, Channel, rotation_channels, turns_of
from ..engine_space import EngineSpace
from ..matrices import (
    Matrix,
    Rotation,
    X,
    Y,
    angle_about,
    compose,
    inverted,
    linear_of,
    origin_of,
    rotation_about,
    transform_point,
)
from ..rig_state import ObjectState
from ..root_track import ground_track

_MOST_SHEAR = 1e-4
"""What rounding leaves in a scale that is meant to be even."""


class TravelPlan(NamedTuple):
    root_motion: RootMotion
    turns: bool = True
    """Whether the root or the object turns with the body, beside moving with it."""
    note: str | None = None
    """Why it is not what was asked for."""


def plan_travel(
    wanted: RootMotion, calibration: Calibration, space: EngineSpace, own: ObjectState | None
) -> TravelPlan:
    """What carries the travel: what was asked for if the rig can, or else the nearest thing that it can."""
    name = calibration.armature.name
    has_root = "root" in calibration.bones
    if wanted not in ("root", "object") or (wanted == "root" and has_root):
        return TravelPlan(wanted)

    if own is None:
        note = f"{name} has no root bone, so its hips travel." if wanted == "root" else None
        return TravelPlan("hips", note=note)
    if own.is_overruled:
        instead = "root bone travels" if has_root else "hips travel"
        note = f"A constraint or a driver places the object {name}, so its {instead}."
        return TravelPlan("root" if has_root else "hips", note=note)
    if not _can_turn(space, own):
        return TravelPlan(
            "object", False, f"{name} is scaled unevenly, so the object travels and its hips turn."
        )
    note = f"{name} has no root bone, so the object travels." if wanted == "root" else None
    return TravelPlan("object", note=note)


def _turn_of_object(own: ObjectState, turn: Rotation) -> Rotation:
    """A turn of the armature's space, as one that comes before the object's scale."""
    return own.scale[:, None] * turn / own.scale


def _can_turn(space: EngineSpace, own: ObjectState) -> bool:
    """Whether a turn about the vertical is one that the object's channels can hold, without shear."""
    turn = _turn_of_object(own, rotation_about(space.R_armature_engine @ Y, np.pi / 4))
    return bool(abs(turn @ turn.T - np.eye(3)).max() < _MOST_SHEAR)


def travel_of(
    motion: Motion, calibration: Calibration, space: EngineSpace, turns: bool, is_loop: bool = False
) -> Matrix:
    """The displacement that takes the floor under the neutral pose's hips along the motion's track.

    A loop comes with its closing frame.
    """
    T_engine_track = ground_track(motion, is_loop)
    T_engine_neutral = inverted(space.T_armature_engine) @ space.root_displacement
    home = transform_point(T_engine_neutral, calibration.points[PELVIS]) * HORIZONTAL
    if turns:
        home_left = linear_of(T_engine_neutral) @ calibration.t_pose.left
        T_engine_home = compose(rotation_about(Y, angle_about(Y, X, home_left)), home)
        in_engine = T_engine_track @ inverted(T_engine_home)
    else:
        in_engine = compose(np.eye(3), origin_of(T_engine_track) - home)
    return space.T_armature_engine @ in_engine @ inverted(space.T_armature_engine)


def object_channels(own: ObjectState | None, travel: Matrix | None) -> list[Channel]:
    """The object's keys. One that the last action moved is held, or it would stay wherever that one left it."""
    if own is None or (travel is None and not own.is_animated):
        return []
    travel = np.eye(4)[None] if travel is None else travel
    turn = quaternions.from_matrix(_turn_of_object(own, linear_of(travel)))
    turns = quaternions.multiply(turns_of(own.rotation[None], own.rotation_mode), turn)
    locations = own.location + origin_of(travel) @ linear_of(own.basis).T
    (rotation,) = rotation_channels([OBJECT], turns[:, None], [own.rotation_mode])
    return [Channel(OBJECT, LOCATION, locations), rotation, Channel(OBJECT, SCALE, own.scale[None])]
