"""A rig's constraints, as the engine needs to know them."""

from collections.abc import Iterator
from typing import Any

import bpy

from ..engine.bundle import wire

_LOCAL_SPACES = ("LOCAL", "LOCAL_OWNER_ORIENT", "LOCAL_WITH_PARENT")
_COPIES = ("COPY_LOCATION", "COPY_ROTATION", "COPY_TRANSFORMS")
_LEAST_PLAY_RADIANS = 0.05
"""IK that may turn a bone by less about some axis is as good as locked there."""
_TRACK_AXES = {
    "TRACK_X": [1.0, 0.0, 0.0],
    "TRACK_Y": [0.0, 1.0, 0.0],
    "TRACK_Z": [0.0, 0.0, 1.0],
    "TRACK_NEGATIVE_X": [-1.0, 0.0, 0.0],
    "TRACK_NEGATIVE_Y": [0.0, -1.0, 0.0],
    "TRACK_NEGATIVE_Z": [0.0, 0.0, -1.0],
}
_LEAVE_OBJECT_FREE = ("CHILD_OF", "ARMATURE", "COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME")
"""Constraints under which keys on an object still move and turn it as they would without."""
_PLACING_PATHS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle")


def _influence(constraint: bpy.types.Constraint) -> float:
    return 0.0 if constraint.mute else constraint.influence


def is_overruled(armature: bpy.types.Object) -> bool:
    """Whether a constraint or a driver overrules keys on the object's location or rotation."""
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    if any(driver.data_path in _PLACING_PATHS and not driver.mute for driver in drivers):
        return True
    return any(
        _influence(each) and each.is_valid and each.type not in _LEAVE_OBJECT_FREE
        for each in armature.constraints
    )


def _hinge(bone: bpy.types.PoseBone) -> int:
    """The only axis across the bone about which IK may bend it, or -1."""

    def is_locked(axis: str) -> bool:
        play = getattr(bone, f"ik_max_{axis}") - getattr(bone, f"ik_min_{axis}")
        is_narrow = getattr(bone, f"use_ik_limit_{axis}") and play < _LEAST_PLAY_RADIANS
        return getattr(bone, f"lock_ik_{axis}") or is_narrow

    free = [axis for axis in "xz" if not is_locked(axis)]
    return "xyz".index(free[0]) if len(free) == 1 else -1


def _is_partial(copy: bpy.types.Constraint) -> bool:
    """Whether a copying constraint leaves some axes alone, or adds to the bone's own transform."""
    adds = copy.use_offset if copy.type == "COPY_LOCATION" else copy.mix_mode != "REPLACE"
    return adds or (copy.type != "COPY_TRANSFORMS" and not (copy.use_x and copy.use_y and copy.use_z))


class ConstraintReader:
    """Collects the `constraints` that have a target, and the `limits`, of an armature's bones."""

    def __init__(self, armature: bpy.types.Object, indices: dict[str, int]) -> None:
        self._armature = armature
        self._indices = indices
        self.constraints: list[wire.rig.ConstraintDescription] = []
        self.limits: list[wire.rig.LimitDescription] = []
        for bone in armature.pose.bones:
            for constraint in bone.constraints:
                self._read(bone, constraint)

    def _read(self, bone: bpy.types.PoseBone, constraint: bpy.types.Constraint) -> None:
        kind = constraint.type
        if kind == "ARMATURE":
            self.constraints += self._armature_targets(bone, constraint)
        elif kind in ("LIMIT_ROTATION", "LIMIT_LOCATION"):
            self.limits += self._limit(bone, constraint)
        elif getattr(constraint, "target", None):
            self.constraints += (
                self._ik(bone, constraint) if kind == "IK" else [self._other(bone, constraint)]
            )

    def _index(self, target: bpy.types.Object | None, bone_name: str) -> int:
        return self._indices.get(bone_name, -1) if target == self._armature else -1

    def _described(
        self, owner: bpy.types.PoseBone, constraint: bpy.types.Constraint
    ) -> wire.rig.ConstraintDescription:
        return {
            "owner": self._indices[owner.name],
            "kind": constraint.type,
            "target": self._index(constraint.target, getattr(constraint, "subtarget", "")),
            "influence": _influence(constraint),
        }

    def _other(
        self, bone: bpy.types.PoseBone, constraint: bpy.types.Constraint
    ) -> wire.rig.ConstraintDescription:
        """Fields that have their usual value are left out, since a control rig has a thousand constraints."""
        described = self._described(bone, constraint)
        if constraint.owner_space in _LOCAL_SPACES:
            described["local"] = True
        if head_tail := getattr(constraint, "head_tail", 0.0):
            described["head_tail"] = head_tail
        if described["kind"] in _COPIES and _is_partial(constraint):
            described["partial"] = True
        elif described["kind"] == "DAMPED_TRACK":
            described["track_axis"] = _TRACK_AXES[constraint.track_axis]
        return described

    def _ik(
        self, bone: bpy.types.PoseBone, ik: bpy.types.Constraint
    ) -> Iterator[wire.rig.ConstraintDescription]:
        tip = bone if ik.use_tail else bone.parent
        if tip:
            described = self._described(tip, ik)
            described["pole"] = self._index(ik.pole_target, ik.pole_subtarget)
            described["pole_angle"] = ik.pole_angle
            described["chain"] = ik.chain_count
            described["hinge"] = _hinge(tip)
            described["stretch"] = tip.ik_stretch if ik.use_stretch else 0.0
            yield described

    def _armature_targets(
        self, bone: bpy.types.PoseBone, constraint: bpy.types.Constraint
    ) -> Iterator[wire.rig.ConstraintDescription]:
        """One description for each target, with its share of the influence."""
        weighted = [target for target in constraint.targets if target.weight]
        total = sum(target.weight for target in weighted)
        for target in weighted:
            yield {
                "owner": self._indices[bone.name],
                "kind": "ARMATURE",
                "target": self._index(target.target, target.subtarget),
                "influence": _influence(constraint) * target.weight / total,
            }

    def _limit(
        self, bone: bpy.types.PoseBone, limit: bpy.types.Constraint
    ) -> Iterator[wire.rig.LimitDescription]:
        """Nothing if it is switched off, limits nothing, or works in a space of another object's."""
        space: Any = "LOCAL" if limit.owner_space in _LOCAL_SPACES else limit.owner_space
        if not _influence(limit) or space == "CUSTOM":
            return
        is_rotation = limit.type == "LIMIT_ROTATION"

        def bounds(end: str) -> list[float | None]:
            switch = "use_limit" if is_rotation else f"use_{end}"
            return [
                getattr(limit, f"{end}_{axis}") if getattr(limit, f"{switch}_{axis}") else None
                for axis in "xyz"
            ]

        low = bounds("min")
        high = bounds("max")
        if any(bound is not None for bound in low + high):
            order = _euler_order(bone, limit) if is_rotation else "XYZ"
            yield {
                "owner": self._indices[bone.name],
                "kind": limit.type,
                "space": space,
                "low": low,
                "high": high,
                "order": order,
            }


def _euler_order(bone: bpy.types.PoseBone, limit: bpy.types.Constraint) -> str:
    if limit.euler_order != "AUTO":
        return limit.euler_order
    return "XYZ" if bone.rotation_mode in ("QUATERNION", "AXIS_ANGLE") else bone.rotation_mode
