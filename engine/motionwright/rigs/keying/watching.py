"""The points of a rig by which fewer keys are judged, and how each channel moves them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int

from ...body import quaternions
from ...body.skeleton import ANKLES, HEAD, JOINT_COUNT, TOES, WRISTS
from ..calibration import Calibration
from ..channels import LOCATION, OBJECT, SCALE, turns_of
from ..constraints import Constraint
from ..engine_space import EngineSpace
from ..matrices import Matrix, apply, compose, inverted, linear_of, transform_point
from ..rig_state import ObjectState
from .controls import FIRST_PHALANX, ROOT, Controls
from .playback import PlayingPoser

ChannelValues = Mapping[tuple[int, str], np.ndarray]
"""By bone and path. Each has a row for every frame, or one for all."""
Points = Float[np.ndarray, "frames points 3"]

_SIDE_METRES = 0.04
"""A point this far from a bone's axis, about where its skin is, shows its twist."""
_Offsets = Sequence[tuple[float, float, float]]
_BESIDE_BONE: _Offsets = [(0, 0, _SIDE_METRES)]
_BESIDE_END: dict[int, _Offsets] = {
    HEAD: [(0, 0.15, 0), (0, 0.05, 0.12)],
    WRISTS[0]: [(0.15, 0, 0), (0.05, 0, 0.06)],
    WRISTS[1]: [(-0.15, 0, 0), (-0.05, 0, 0.06)],
    ANKLES[0]: [(0.06, 0, 0)],
    ANKLES[1]: [(0.06, 0, 0)],
    TOES[0]: [(0, 0, 0.07)],
    TOES[1]: [(0, 0, 0.07)],
}
"""Points from each joint in the T-pose that show the turn of the head, a hand or a foot."""
_PHALANX_METRES = 0.125
"""A few millimetres at its own tail would lose a hand's shape, so a phalanx is also watched this far along its axis."""
_PROP_METRES = 0.2
"""About how far anything reaches that is held by a bone outside the body."""
_ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_EFFECT_FRAMES = 3
"""Effects change slowly, so they are measured on every so many frames."""
_NUDGE = 1e-4
"""By how much a channel is changed in order to see what it moves."""
_NO_EFFECT = 1e-3
"""Metres for a change of one in a channel. A point that moves by less is only being rounded."""


@dataclass(frozen=True, eq=False)
class Effect:
    """How one channel moves the points that it moves at all, in metres at human scale."""

    points: Int[np.ndarray, " moved"]
    jacobian: Float[np.ndarray, "frames moved 3 width"]


def _joint_points(calibration: Calibration, joint: int) -> Float[np.ndarray, "points 3"]:
    """The joint and the points beside it, in the space of its bone."""
    in_tpose = np.array([(0, 0, 0), *_BESIDE_END.get(joint, _BESIDE_BONE)]) * calibration.size
    at_neutral = apply(calibration.t_pose.R_tpose_neutral[joint].T, in_tpose)
    return apply(linear_of(inverted(calibration.neutral[calibration.joint_bones[joint]])), at_neutral)


def _points_in_bones(controls: Controls, keyed: set[int]) -> dict[int, Float[np.ndarray, "points 3"]]:
    """The watched points in each bone's space. On a rig that the engine cannot follow, all `keyed` bones have some."""
    calibration = controls.calibration
    armature = controls.armature
    in_bones = {bone: _joint_points(calibration, joint) for joint, bone in calibration.joint_bones.items()}
    for bone in controls.bindings.keys() & calibration.fingers.ravel().tolist():
        tail = transform_point(armature.inverse_rest[bone], armature.tails[bone])
        in_bones[bone] = np.array([tail, (0, _PHALANX_METRES * calibration.size, 0)])

    root = [bone for bone, binding in controls.bindings.items() if binding.part == ROOT]
    others = {*controls.followers, *controls.twists, *root} if controls.is_foreseen else keyed
    for bone in sorted(others.intersection(keyed) - in_bones.keys() - {OBJECT}):
        is_slim = bone in controls.twists or FIRST_PHALANX <= controls.bound_part(bone) < ROOT
        reach = (_SIDE_METRES if is_slim else _PROP_METRES) * calibration.size
        in_bones[bone] = np.array([(0, 0, 0), (reach, 0, 0), (0, reach, 0)])
    return in_bones


def _heeded(constraints: Sequence[Constraint]) -> list[Constraint]:
    """Those that are switched on, from the last that copies a whole transform and so overrules all before it."""
    heeded: list[Constraint] = []
    for constraint in constraints:
        if constraint.kind == "COPY_TRANSFORMS" and constraint.is_full and not constraint.local:
            heeded.clear()
        if constraint.influence:
            heeded.append(constraint)
    return heeded


class WatchedRig:
    def __init__(
        self, controls: Controls, space: EngineSpace, own: ObjectState | None, keyed: set[int]
    ) -> None:
        self._controls = controls
        self._space = space
        self._own = own
        in_bones = _points_in_bones(controls, keyed)
        self._in_bones = {
            bone: np.vstack([points.T, np.ones(len(points))]) for bone, points in in_bones.items()
        }
        """Homogeneous, a point to a column."""
        calibration = controls.calibration
        self._hand_of_phalanx = {
            bone: calibration.joint_bones[wrist]
            for wrist, fingers in zip(WRISTS, calibration.fingers, strict=True)
            for bone in controls.bindings.keys() & fingers.ravel().tolist()
        }
        joint_of_bone = {bone: joint for joint, bone in controls.calibration.joint_bones.items()}
        self.bones = np.array([bone for bone, points in in_bones.items() for _ in points])
        """The bone of each point."""
        self.joints = np.array([joint_of_bone.get(bone, JOINT_COUNT) for bone in self.bones.tolist()])
        """The joint of each point. `JOINT_COUNT` stands for none."""

    @cached_property
    def is_head(self) -> Bool[np.ndarray, " points"]:
        """Which points are their bones' heads."""
        return np.diff(self.bones, prepend=-1) != 0

    def _basis(self, values: ChannelValues, bone: int) -> Matrix:
        """The matrix of a bone's own channels, or of the object's."""
        is_object = self._own is not None and bone == OBJECT
        mode = (
            self._own.rotation_mode
            if self._own and is_object
            else self._controls.armature.rotation_mode(bone)
        )
        rotation = values.get((bone, _ROTATION_PATHS.get(mode, "rotation_euler")))
        if rotation is None:
            return self._controls.calibration.neutral_basis(bone)
        turns = quaternions.to_matrix(turns_of(rotation, mode))
        scale = values.get((bone, SCALE), np.ones(3))
        basis = compose(turns * scale[..., None, :], values.get((bone, LOCATION), np.zeros(3)))
        return basis[0] if len(basis) == 1 else basis

    def poser(self, values: ChannelValues, known: dict[int, Matrix] | None = None) -> PlayingPoser:
        return PlayingPoser(self._controls, known or {}, lambda bone: self._basis(values, bone))

    def _posed_points(
        self, poser: PlayingPoser, bone: int, frames: int
    ) -> Float[np.ndarray, "frames 4 points"]:
        """A bone's points in the armature's space. A phalanx's last is in its hand's, as it is only for the shape."""
        posed = np.broadcast_to(
            poser.pose(bone) @ self._in_bones[bone], (frames, *self._in_bones[bone].shape)
        )
        if bone not in self._hand_of_phalanx:
            return posed
        in_hand = inverted(poser.pose(self._hand_of_phalanx[bone])) @ posed[..., -1:]
        return np.concatenate([posed[..., :-1], in_hand], -1)

    def points(
        self,
        values: ChannelValues,
        frames: int,
        poser: PlayingPoser | None = None,
        bones: set[int] | None = None,
    ) -> Points:
        """Where these values put the points of some bones, or of all, in metres at human scale."""
        poser = poser or self.poser(values)
        in_armature = [
            self._posed_points(poser, bone, frames)
            for bone in self._in_bones
            if bones is None or bone in bones
        ]
        T_world_armature = self._space.T_world_armature
        if self._own and any(bone == OBJECT for bone, _ in values):
            T_world_armature = T_world_armature @ np.linalg.inv(self._own.basis) @ self._basis(values, OBJECT)
        return (T_world_armature @ np.concatenate(in_armature, -1))[:, :3].swapaxes(1, 2) / self._space.scale

    @cached_property
    def _readers(self) -> dict[int, set[int]]:
        """For each bone, those that read it directly, as its children or through constraints that are switched on."""
        armature = self._controls.armature
        readers: dict[int, set[int]] = {bone: set() for bone in range(len(armature))}
        for bone in armature.upstream(self._in_bones):
            active = _heeded(armature.constraints_of(bone))
            sources = [
                armature.parents[bone],
                *(each.target for each in active),
                *(each.pole for each in active),
            ]
            for source in sources:
                if source >= 0:
                    readers[source].add(bone)
            if any(each.kind == "IK" for each in active):
                readers[bone].add(armature.parents[bone])
        return readers

    def _downstream(self, bone: int) -> set[int]:
        found: set[int] = set()
        waiting = [bone] if bone != OBJECT else []
        while waiting:
            if (reader := waiting.pop()) not in found:
                found.add(reader)
                waiting += self._readers[reader]
        return found

    def is_switched_off(self, bone: int) -> bool:
        """Whether it is a control of the body that moves nothing now, as those of FK do while IK is on."""
        controls = self._controls
        is_control = controls.is_foreseen and bone in controls.keyed_parts
        return is_control and self._downstream(bone).isdisjoint(self._in_bones)

    def effects(
        self, values: ChannelValues, frames: int, nudges: Mapping[tuple[int, str], np.ndarray]
    ) -> dict[tuple[int, str], Effect]:
        """The effect of changing each channel along each row of its nudges."""
        measured = np.union1d(np.arange(0, frames, _EFFECT_FRAMES), frames - 1)
        place = np.interp(np.arange(frames), measured, range(len(measured)))
        share = (place % 1).reshape(-1, 1, 1, 1)
        values = {name: rows[measured] if len(rows) == frames else rows[:1] for name, rows in values.items()}
        poser = self.poser(values)
        exact = self.points(values, len(measured), poser)

        effects = {}
        for name, directions in nudges.items():
            points, shifts = self._nudged(values, name, directions, poser)
            jacobian = np.moveaxis(shifts - exact[:, points], 0, -1) / _NUDGE
            is_moved = abs(jacobian).max((0, 2, 3)) > _NO_EFFECT
            before = jacobian[np.floor(place).astype(int)][:, is_moved]
            after = jacobian[np.ceil(place).astype(int)][:, is_moved]
            effects[name] = Effect(points[is_moved], np.ascontiguousarray(before + share * (after - before)))
        return effects

    def _nudged(
        self, values: ChannelValues, name: tuple[int, str], directions: np.ndarray, exact: PlayingPoser
    ) -> tuple[Int[np.ndarray, " moved"], Float[np.ndarray, "directions frames moved 3"]]:
        """The points that a channel may move, and where they are once it is nudged in each direction."""
        bone, _ = name
        count = len(directions)
        frames = len(values[name])
        downstream = self._downstream(bone)
        bones = set(self._in_bones) if bone == OBJECT else downstream.intersection(self._in_bones)
        points = np.flatnonzero(np.isin(self.bones, list(bones)))
        if not bones:
            return points, np.zeros((count, frames, 0, 3))

        # All the directions are posed at once, one after the other along the frames.
        def repeated(rows: np.ndarray) -> np.ndarray:
            return np.concatenate([rows] * count) if len(rows) == frames else rows

        hands = [self._hand_of_phalanx[phalanx] for phalanx in bones.intersection(self._hand_of_phalanx)]
        read = (
            bones.union(hands, *(self._controls.armature.sources(reader) for reader in downstream))
            - downstream
        )
        poses = {other: exact.poses[other] for other in read.intersection(exact.poses)}
        known = {other: repeated(pose) if pose.ndim == 3 else pose for other, pose in poses.items()}
        posed_anew = downstream | {OBJECT} | (read - poses.keys())
        nudged = {other: repeated(rows) for other, rows in values.items() if other[0] in posed_anew}
        nudged[name] = nudged[name] + _NUDGE * directions.repeat(frames, axis=0)
        moved = self.points(nudged, count * frames, self.poser(nudged, known), bones)
        return points, moved.reshape(count, frames, -1, 3)
