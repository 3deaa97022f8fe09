"""`GameRig`: a character's clean skeleton in the export space, and actions baked onto it."""

from dataclasses import replace

import numpy as np
import scipy.linalg
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import unit
from ...body.skeleton import HORIZONTAL, UP
from ...wire.game_export import GameSkeleton
from ...wire.rig import CurveChannel, Curves, RigDescription
from ..character import Character
from ..matrices import (
    Matrix,
    Poses,
    Vector,
    compose,
    distance,
    linear_of,
    origin_of,
    quaternion_of,
    rotation_of,
    scale_of,
    transform_point,
)
from ..root_track import ground_track
from ..samples import Samples
from .hierarchy import ROOT, Hierarchy

_ADDED_ROOT = "root"
_ROOT_METRES = 0.25
"""The root bone's length, which is only for the eye."""
_OWN_ORIGIN_METRES = np.array([0.2, 0.05, 0.2])
"""A rig's origin that is this near to the floor under its hips is where its maker wants it to stand."""
_STILL_METRES = 1e-4
_LEAST_SCALE = 1e-4
"""A bone that is scaled to nothing would leave its children no place."""
_ROUNDING = 2e-5
"""A channel that changes by less is still. Single precision leaves about a tenth of it."""
_ROUNDED_DIGITS = 5


def at_home(rig: RigDescription) -> Character:
    """The character in its rest pose, wherever it is posed now."""
    return Character.from_message({**rig, "pose": rig["rest"], "start": "home"})


def at_home_too(rig: RigDescription, samples: Samples) -> Samples:
    """The samples as if the object had stood where it does now on their first frame, on the floor of `at_home`.

    Actions need not start in one place. And a rig that rests with its hips at the origin is lifted to stand there.
    """
    T_world_armature = rig["world"].astype(float)
    resting = at_home(rig).space
    posed = Character.from_message({**rig, "pose": samples.T_armature_bone[0], "start": "home"}).space
    floor = origin_of(
        np.linalg.inv(posed.root_displacement @ resting.T_armature_engine) @ posed.T_armature_engine
    )
    lowering = compose(np.eye(3), -linear_of(resting.T_armature_engine) @ (UP * floor))
    moves = np.linalg.inv(samples.T_world_armature[0]) @ samples.T_world_armature
    return replace(samples, T_world_armature=T_world_armature @ lowering @ moves)[:]


def _upright_part(track: Matrix) -> Matrix:
    """The place and the heading of each transform, without any tilt or scale."""
    return compose(
        quaternions.to_matrix(quaternions.yaw(quaternions.heading(quaternion_of(track)))), origin_of(track)
    )


class GameRig:
    def __init__(self, rig: RigDescription, metres_a_unit: float) -> None:
        self._rig = rig
        self._character = character = at_home(rig)
        self._armature = armature = character.armature
        self._own_root = character.calibration.bones.get("root")
        self._hierarchy = Hierarchy(character.calibration)
        self._sources = list(self._hierarchy.parents)
        """The rig's bone behind each of the skeleton's, after the root."""

        # The engine's space is upright and faces +Z, but has the size of a human and none of the object's stretch.
        _turn, stretch = scipy.linalg.polar(linear_of(character.space.T_world_engine))
        self._T_export_engine = compose(metres_a_unit * stretch, np.zeros(3))
        self._T_export_engine[:3, 3] = -self._own_origin()
        self._T_export_armature = self._T_export_engine @ np.linalg.inv(character.space.T_armature_engine)

        in_export = self._T_export_armature @ armature.rest[self._sources]
        turns = character.space.R_armature_engine.T @ rotation_of(armature.rest[self._sources])
        self._rest = np.concatenate([np.eye(4)[None], compose(turns, origin_of(in_export))])
        numbers = {ROOT: 0} | {bone: number for number, bone in enumerate(self._sources, 1)}
        self._parents = [-1, *(numbers[parent] for parent in self._hierarchy.parents.values())]
        self._names = [self._root_name(), *(armature.names[bone] for bone in self._sources)]
        self._numbers = numbers

    def _own_origin(self) -> Vector:
        """From the floor under the hips to the rig's own origin, if that is about there; and otherwise nothing."""
        space = self._character.space
        in_armature = np.zeros(3) if self._own_root is None else self._armature.heads[self._own_root]
        in_engine = transform_point(np.linalg.inv(space.T_armature_engine), in_armature)
        is_there = (abs(in_engine) < _OWN_ORIGIN_METRES).all()
        return linear_of(self._T_export_engine) @ in_engine if is_there else np.zeros(3)

    def _root_name(self) -> str:
        if self._own_root is not None:
            return self._armature.names[self._own_root]
        name = _ADDED_ROOT
        while name in self._armature.indices:
            name += "_"
        return name

    def skeleton(self) -> GameSkeleton:
        armature = self._armature
        tails = transform_point(self._T_export_armature, armature.tails[self._sources])
        return GameSkeleton(
            names=self._names,
            parents=self._parents,
            rest=self._rest,
            lengths=np.r_[_ROOT_METRES, distance(origin_of(self._rest[1:]), tails)],
            stand_ins={
                name: self._names[self._numbers[self._hierarchy.stand_in(bone)]]
                for bone, name in enumerate(armature.names)
            },
            T_export_armature=self._T_export_armature,
        )

    def bake(self, samples: Samples, is_loop: bool) -> Curves:
        """Keys that play the sampled action, starting at the origin, with its travel on the root."""
        samples = at_home_too(self._rig, samples)
        poses = self._displacements(samples, self._sources) @ self._rest[1:]
        root = self._root_track(samples, is_loop)
        start = _upright_part(root[0])
        start[:3, 3] *= HORIZONTAL
        bases = _bases(
            np.linalg.inv(start) @ np.concatenate([root[:, None], poses], 1), self._rest, self._parents
        )
        channels = [
            channel
            for number, name in enumerate(self._names)
            for channel in _channels(name, bases[:, number])
        ]
        return Curves(channels=channels, frames=len(poses), cyclic=is_loop, notes=[])

    def _in_export_space(self, displacements: Matrix) -> Matrix:
        return self._T_export_armature @ displacements @ np.linalg.inv(self._T_export_armature)

    def _displacements(self, samples: Samples, bones: list[int]) -> Poses:
        """How these bones have moved from rest, the object's own moves included."""
        poses = samples.in_space_of(self._character.T_world_armature, bones)
        return self._in_export_space(poses @ self._armature.inverse_rest[bones])

    def _root_track(self, samples: Samples, is_loop: bool) -> Matrix:
        """The travel of the rig's root bone or object if the action has it there, and otherwise of the hips."""
        if self._own_root is None:
            moves = np.linalg.inv(samples.T_world_armature[0]) @ samples.T_world_armature
            own = self._in_export_space(moves)
        else:
            own = self._displacements(samples, [self._own_root])[:, 0]
        if np.ptp(own, axis=0).max() > _STILL_METRES:
            return _upright_part(own)

        on_the_floor = ground_track(self._character.read(samples), is_loop)
        # The root starts as the rig's own stands, so that the clip is not turned from what the user sees.
        turns = linear_of(on_the_floor) @ linear_of(on_the_floor[0]).T @ linear_of(_upright_part(own[0]))
        track = compose(turns, origin_of(on_the_floor) @ linear_of(self._T_export_engine).T)
        track[:, :3, 3] += UP * (origin_of(own[0]) - origin_of(track[0]))
        return track


def _bases(poses: Poses, rest: Matrix, parents: list[int]) -> Poses:
    """Each bone's own channels. No file holds shear, so a bone with children is scaled evenly; heads stay exact."""
    bases = np.empty_like(poses)
    played = np.empty_like(poses)
    for bone, parent in enumerate(parents):
        unposed = rest[bone] if parent < 0 else played[:, parent] @ np.linalg.inv(rest[parent]) @ rest[bone]
        basis = np.linalg.inv(unposed) @ poses[:, bone]
        scale = scale_of(basis).clip(min=_LEAST_SCALE)
        if bone in parents:
            scale[:] = np.cbrt(scale.prod(-1, keepdims=True))
        turn = quaternions.to_matrix(unit(quaternion_of(basis)))
        bases[:, bone] = compose(turn * scale[:, None], origin_of(basis))
        played[:, bone] = unposed @ bases[:, bone]
    return bases


def _channel(bone: str, path: str, values: Float[np.ndarray, "frames width"]) -> CurveChannel:
    if np.ptp(values, axis=0).max() < _ROUNDING:
        values = values[:1].round(_ROUNDED_DIGITS)
    return CurveChannel(bone=bone, path=path, values=values.astype(np.float32), times=None, slopes=None)


def _channels(bone: str, bases: Matrix) -> list[CurveChannel]:
    """All three, even those at rest, so that a clip never inherits a pose from the one before it."""
    turns = quaternions.continuous(quaternion_of(bases)[:, None])[:, 0]
    return [
        _channel(bone, "location", origin_of(bases)),
        _channel(bone, "rotation_quaternion", turns),
        _channel(bone, "scale", scale_of(bases)),
    ]
