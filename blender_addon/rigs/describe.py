"""A rig as the engine needs to know it. Nothing on the rig is changed."""

import bpy
import numpy as np

from ..actions.contents import bones_moved
from ..actions.layers import replaced_paths
from ..actions.sample import current_pose, matrices
from ..engine.bundle import wire
from ..errors import UserError
from .bone_map import stored_map
from .constraints import ConstraintReader, is_overruled
from .skin import read_skin

MAX_BONES = 10_000
"""Ten times a film's control rig with its face."""


def _rotation_path(mode: str) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        mode, "rotation_euler"
    )


def _describe_object(armature: bpy.types.Object, animated_paths: set[str]) -> wire.rig.ObjectDescription:
    rotation_path = _rotation_path(armature.rotation_mode)
    return {
        "mode": armature.rotation_mode,
        "location": list(armature.location),
        "rotation": list(getattr(armature, rotation_path)),
        "scale": list(armature.scale),
        "basis": np.array(armature.matrix_basis),
        "animated": not animated_paths.isdisjoint(("location", rotation_path, "scale")),
        "overruled": is_overruled(armature),
    }


def _driven_bones(armature: bpy.types.Object) -> set[str]:
    drivers = armature.animation_data.drivers if armature.animation_data else ()
    return bones_moved({driver.data_path for driver in drivers})


def _chosen_bones(armature: bpy.types.Object) -> dict[str, str]:
    """The stored map. One that is filled in but for its root says that there is none."""
    stored = stored_map(armature)
    return {"root": ""} | stored if stored else {}


def describe_rig(
    armature: bpy.types.Object, with_map: bool = True, start: wire.rig.Start = "hips"
) -> wire.rig.RigDescription:
    pose = current_pose(armature)
    pose_bones = armature.pose.bones
    bones = armature.data.bones
    if not 0 < len(bones) <= MAX_BONES:
        raise UserError(
            f"{armature.name} has {len(bones)} bones. A character needs between 15 and {MAX_BONES:,}."
        )
    names = pose_bones.keys()
    indices = {name: index for index, name in enumerate(names)}
    # Bones are numbered as the pose lists them, and the armature may list them in another order.
    order = np.argsort([indices[name] for name in bones.keys()])  # noqa: SIM118  (a collection, not a dict)

    def column(attribute: str, dtype: type = bool) -> np.ndarray:
        values: np.ndarray = np.empty(len(bones), dtype)
        bones.foreach_get(attribute, values)
        return values[order]

    deforms = column("use_deform")
    animated_paths = replaced_paths(armature)
    reader = ConstraintReader(armature, indices)
    rig: wire.rig.RigDescription = {
        "name": armature.name,
        "names": names,
        "parents": [indices[bone.parent.name] if bone.parent else -1 for bone in pose_bones],
        "rest": matrices(bones, "matrix_local")[order],
        "lengths": column("length", np.float32),
        "flags": {
            "helper": ~deforms,
            "connected": column("use_connect"),
            "own_rotation": ~column("use_inherit_rotation"),
            "parent_axes": ~column("use_local_location"),
        },
        "modes": [bone.rotation_mode for bone in pose_bones],
        "constraints": reader.constraints,
        "limits": reader.limits,
        "animated": sorted(indices[name] for name in bones_moved(animated_paths) if name in indices),
        "world": pose["world"][0],
        "pose": pose["matrices"][0],
        "object": _describe_object(armature, animated_paths),
        "bone_map": _chosen_bones(armature) if with_map else {},
        "start": start,
        "keeps_clear": armature.motionwright_keeps_clear,
        "metres_a_unit": bpy.context.scene.unit_settings.scale_length,
        "arm_spacing": armature.motionwright_arm_spacing,
    }
    if driven := _driven_bones(armature):
        rig["flags"]["driven"] = np.array([name in driven for name in names])
    if skin := read_skin(armature, indices, deforms):
        rig["flags"]["skinned"] = np.array([name in skin.bones_used for name in names])
        rig["skin"] = skin.sample
        rig["soles"] = skin.soles
        rig["surface"] = skin.surface
    return rig
