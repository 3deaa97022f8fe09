"""A rig as the engine needs to know it. Nothing on the rig is changed."""

from collections.abc import Iterator

import bpy
import numpy as np

from ..actions.contents import bones_moved
from ..actions.sample import current_pose, matrices
from ..actions.slots import fcurves_of
from ..engine.bundle import wire
from ..errors import UserError
from ..messages import Message
from .bone_map import stored_map

MAX_BONES = 10_000

_FLAGS = {
    "helper": ("use_deform", False),
    "connected": ("use_connect", True),
    "own_rotation": ("use_inherit_rotation", False),
    "parent_axes": ("use_local_location", False),
}
_LOCAL_SPACES = ("LOCAL", "LOCAL_OWNER_ORIENT", "LOCAL_WITH_PARENT")


def _hinge(bone: bpy.types.PoseBone) -> int:
    def is_stiff(axis: str) -> bool:
        play = getattr(bone, f"ik_max_{axis}") - getattr(bone, f"ik_min_{axis}")
        return getattr(bone, f"lock_ik_{axis}") or (getattr(bone, f"use_ik_limit_{axis}") and play < 0.05)

    free = [axis for axis in "xz" if not is_stiff(axis)]
    return "xyz".index(free[0]) if len(free) == 1 else -1


def _constraints(
    armature: bpy.types.Object, bone: bpy.types.PoseBone, indices: dict[str, int]
) -> Iterator[Message]:
    def index(target: bpy.types.Object | None, name: str) -> int:
        return indices.get(name, -1) if target == armature else -1

    owner = indices[bone.name]
    for link in bone.constraints:
        kind, influence = link.type, 0.0 if link.mute else link.influence
        if kind == "ARMATURE":
            for end in link.targets:
                if end.weight:
                    target = index(end.target, end.subtarget)
                    yield {"owner": owner, "kind": kind, "target": target, "influence": influence}
        elif getattr(link, "target", None):
            target = index(link.target, getattr(link, "subtarget", ""))
            settings = {"owner": owner, "kind": kind, "target": target, "influence": influence}
            if kind != "IK":
                local = link.owner_space in _LOCAL_SPACES
                yield settings | {"local": local, "head_tail": getattr(link, "head_tail", 0.0)}
            elif tip := bone if link.use_tail else bone.parent:
                pole = {"pole": index(link.pole_target, link.pole_subtarget), "pole_angle": link.pole_angle}
                limb = {
                    "chain": link.chain_count,
                    "hinge": _hinge(tip),
                    "stretch": tip.ik_stretch * link.use_stretch,
                }
                yield settings | pole | limb | {"owner": indices[tip.name]}


def _object(armature: bpy.types.Object, paths: set[str]) -> Message:
    mode = armature.rotation_mode
    rotation = f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"
    return {
        "mode": mode,
        "location": list(armature.location),
        "rotation": list(getattr(armature, rotation)),
        "scale": list(armature.scale),
        "basis": np.array(armature.matrix_basis),
        "animated": not paths.isdisjoint(("location", rotation, "scale")),
    }


def _soles(armature: bpy.types.Object) -> np.ndarray:
    """Some of the lowest points of the undeformed skin, in the armature's space."""
    clouds = [np.empty((0, 3))]
    for skin in bpy.context.view_layer.objects:
        if skin.type == "MESH" and skin.find_armature() == armature:
            points = np.empty((len(skin.data.vertices), 3), np.float32)
            skin.data.vertices.foreach_get("co", points.reshape(-1))
            world = np.array(skin.matrix_world)
            clouds.append(points[:: 1 + len(points) // 20_000] @ world[:3, :3].T + world[:3, 3])
    cloud, back = np.concatenate(clouds), np.array(armature.matrix_world.inverted_safe())
    if len(cloud):
        cloud = cloud[cloud[:, 2] <= cloud[:, 2].min() + 0.015 * np.ptp(cloud[:, 2])]
    return cloud @ back[:3, :3].T + back[:3, 3]


def describe_rig(
    armature: bpy.types.Object, with_map: bool = True, start: wire.rig.Start = "hips"
) -> wire.rig.RigDescription:
    pose = current_pose(armature)
    posed, bones = armature.pose.bones, armature.data.bones
    if not 0 < len(bones) <= MAX_BONES:
        raise UserError(
            f"{armature.name} has {len(bones)} bones. A character needs between 15 and {MAX_BONES:,}."
        )
    names = posed.keys()
    indices = {name: index for index, name in enumerate(names)}
    order = np.argsort([indices[name] for name in bones.keys()])  # noqa: SIM118  (a collection, not a dict)

    def column(attribute: str, dtype: type) -> np.ndarray:
        values: np.ndarray = np.empty(len(bones), dtype)
        bones.foreach_get(attribute, values)
        return values[order]

    paths = {curve.data_path for curve in fcurves_of(armature)}
    return {
        "name": armature.name,
        "names": names,
        "parents": [indices[bone.parent.name] if bone.parent else -1 for bone in posed],
        "rest": matrices(bones, "matrix_local")[order],
        "lengths": column("length", np.float32),
        "flags": {flag: column(attribute, bool) == value for flag, (attribute, value) in _FLAGS.items()},
        "modes": [bone.rotation_mode for bone in posed],
        "constraints": [
            link for bone in posed if bone.constraints for link in _constraints(armature, bone, indices)
        ],
        "animated": sorted(indices[name] for name in bones_moved(paths) if name in indices),
        "world": pose["world"][0],
        "pose": pose["matrices"][0],
        "soles": _soles(armature),
        "object": _object(armature, paths),
        "notes": [f"{armature.name} is in Rest Position. Switch it to Pose Position to see it move."]
        * (armature.data.pose_position == "REST"),
        "bone_map": stored_map(armature) if with_map else {},
        "start": start,
    }
