"""A root bone for the export of a rig that has none. The rig has it only for the length of the export.

Such a rig's root motion is keyed on its object. Game engines look for it on a bone, so here the object stands
still and a new bone above all the others makes its moves.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.audition import auditioning, sample_action
from ..actions.contents import keyed_frames
from ..actions.keys import channel_fcurves, key_points
from ..actions.overrides import changed
from ..actions.posing import REST, kept_on_screen
from ..actions.slots import curves_in
from ..engine.bundle import wire
from ..errors import UserError

_NAME = "root"

_LENGTH_SHARE = 0.2
"""The new bone's length, as a share of the skeleton's height. It is only for the eye."""

_MOST_CHANGE = 1e-3
"""How far any bone may end up from where it was, as a share of the skeleton's height. More is not rounding."""


@contextmanager
def with_root_bone(
    armature: bpy.types.Object, action: bpy.types.Action
) -> Iterator[tuple[str, bpy.types.Action]]:
    """The new bone's name, and a copy of the action that moves it in place of the object."""
    bone_names = armature.pose.bones.keys()
    heads_before = _world_heads(armature, action, bone_names)
    T_parent_armature = _object_track(armature, action)
    with ExitStack() as stack:
        stack.enter_context(kept_on_screen(armature))
        rooted_data = armature.data.copy()
        stack.callback(bpy.data.armatures.remove, rooted_data)
        rooted_action = action.copy()
        stack.callback(bpy.data.actions.remove, rooted_action)

        armature.matrix_basis = Matrix(T_parent_armature[0].tolist())
        name = _add_bone(rooted_data, _parent_matrix(armature) @ armature.matrix_basis)
        stack.callback(bpy.context.view_layer.update)
        stack.enter_context(changed(armature, data=rooted_data))
        bpy.context.view_layer.update()

        for child in armature.children:
            if child.parent_type == "OBJECT" and not _is_skinned(child):
                stack.enter_context(_hung_from(child, rooted_data.bones[name]))

        T_armature_rest = np.array(rooted_data.bones[name].matrix_local)
        travel = np.linalg.inv(T_parent_armature[0]) @ T_parent_armature
        bases = np.linalg.inv(T_armature_rest) @ travel @ T_armature_rest
        _move_curves_to_bone(armature, rooted_action, name, keyed_frames(armature, action), bases)
        with auditioning(armature, rooted_action):
            armature.matrix_basis = Matrix(T_parent_armature[0].tolist())
            _check_unchanged(armature, heads_before, _world_heads(armature, rooted_action, bone_names))
            yield name, rooted_action


def _object_track(armature: bpy.types.Object, action: bpy.types.Action) -> np.ndarray:
    """The object's own matrix on each of the action's frames."""
    track = []
    with auditioning(armature, action):
        for frame in keyed_frames(armature, action):
            bpy.context.scene.frame_set(frame)
            track.append(np.array(armature.matrix_basis))
    return np.array(track)


def _parent_matrix(armature: bpy.types.Object) -> Matrix:
    return armature.parent.matrix_world @ armature.matrix_parent_inverse if armature.parent else Matrix()


def _world_heads(armature: bpy.types.Object, action: bpy.types.Action, names: list[str]) -> np.ndarray:
    """(frames, bones, 3)."""
    pose = sample_action(armature, action)
    columns = [armature.pose.bones.find(name) for name in names]
    return (pose["world"][:, None] @ pose["matrices"][:, columns])[..., :3, 3]


def _add_bone(data: bpy.types.Armature, T_world_armature: Matrix) -> str:
    """Puts a bone with the world's axes on the floor under the origin, above all the others. Returns its name."""
    heights = [(T_world_armature @ bone.head_local).z for bone in data.bones]
    place = T_world_armature.translation.copy()
    place.z = min(place.z, *heights)
    T_armature_root = T_world_armature.inverted() @ Matrix.Translation(place)
    length = _LENGTH_SHARE * (max(heights) - min(heights)) * T_armature_root.median_scale
    with _editing(data):
        top_bones = [bone for bone in data.edit_bones if bone.parent is None]
        root = data.edit_bones.new(_NAME)
        root.tail = (0, length, 0)
        root.matrix = T_armature_root.normalized()
        for bone in top_bones:
            bone.parent = root
            bone.use_inherit_rotation = True
        return str(root.name)


@contextmanager
def _editing(data: bpy.types.Armature) -> Iterator[None]:
    """Edit Mode, on an object of its own, since the user's may be hidden and others may be selected."""
    layer_objects = bpy.context.view_layer.objects
    editor = bpy.data.objects.new("Motionwright", data)
    with ExitStack() as stack:
        stack.callback(bpy.data.objects.remove, editor)
        bpy.context.scene.collection.objects.link(editor)
        stack.enter_context(changed(layer_objects, active=editor))
        bpy.ops.object.mode_set(mode="EDIT")
        stack.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield


def _is_skinned(thing: bpy.types.Object) -> bool:
    return any(modifier.type == "ARMATURE" for modifier in thing.modifiers)


@contextmanager
def _hung_from(child: bpy.types.Object, bone: bpy.types.Bone) -> Iterator[None]:
    """An object that travelled with the armature object travels with the bone, from the same place."""
    parent_inverse = child.matrix_parent_inverse.copy()
    T_armature_tail = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    try:
        with changed(child, parent_type="BONE", parent_bone=bone.name):
            child.matrix_parent_inverse = T_armature_tail.inverted() @ parent_inverse
            yield
    finally:
        child.matrix_parent_inverse = parent_inverse


def _move_curves_to_bone(
    armature: bpy.types.Object, action: bpy.types.Action, bone: str, frames: range, bases: np.ndarray
) -> None:
    """Removes the object's own curves, and keys the bone with these matrices."""
    holder = curves_in(action, armature, create=True)
    for curve in [curve for curve in holder.fcurves if curve.data_path in REST]:
        holder.fcurves.remove(curve)
    rotations = [Matrix(basis.tolist()).to_quaternion() for basis in bases]
    for earlier, rotation in pairwise(rotations):
        rotation.make_compatible(earlier)
    for path, values in (("location", bases[:, :3, 3]), ("rotation_quaternion", np.array(rotations))):
        channel = wire.rig.CurveChannel(bone=bone, path=path, values=values, times=None, slopes=None)
        all_points = key_points(np.array(frames), values)
        for curve, points in zip(channel_fcurves(holder, channel), all_points, strict=True):
            curve.keyframe_points.clear()
            curve.keyframe_points.add(len(frames))
            curve.keyframe_points.foreach_set("co", points)
            curve.update()


def _check_unchanged(armature: bpy.types.Object, before: np.ndarray, after: np.ndarray) -> None:
    """Bones that do not inherit rotation, or whose constraints work in the armature's space, would not follow."""
    size = np.ptp(before[0], axis=0).max()
    if before.shape != after.shape or abs(after - before).max() > _MOST_CHANGE * size:
        raise UserError(
            f"Some bones of {armature.name} would not follow an added root bone. "
            "Give the rig a root bone of its own, or set Root Motion to Hips or Object."
        )
