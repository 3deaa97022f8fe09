"""Putting a whole skeleton under its root bone, for the length of an export.

A game engine takes the root bone's motion out and moves the character by it, so every other bone must hang from
that one. Rigify's follow it only through constraints. A rig with no root bone has its root motion on the object,
and gets a bone that makes the same moves while the object stands still.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import pairwise

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.audition import auditioning
from ..actions.contents import keyed_frames
from ..actions.keys import channel_fcurves, replace_keys
from ..actions.overrides import changed
from ..actions.posing import REST, kept_on_screen
from ..actions.sample import matrices
from ..actions.slots import CurveHolder, curves_in
from ..engine.bundle import wire
from ..errors import UserError

_ADDED_NAME = "root"

_LENGTH_SHARE = 0.2
"""An added bone's length, as a share of the skeleton's height. It is only for the eye."""

_MOST_CHANGE = 1e-3
"""How far a deforming bone may end up from where it was, as a share of the skeleton's size. More is not rounding."""


@dataclass(frozen=True, eq=False)
class _Playback:
    """What an action does on each of its frames."""

    T_parent_armature: np.ndarray
    """(frames, 4, 4): the object's own matrix."""
    T_armature_bone: dict[str, np.ndarray]
    """(frames, 4, 4) for each bone."""

    def heads(self, names: list[str]) -> np.ndarray:
        """(bones, frames, 3), in the space of the object's parent."""
        return np.array([(self.T_parent_armature @ self.T_armature_bone[name])[:, :3, 3] for name in names])


@contextmanager
def under_root_bone(
    armature: bpy.types.Object, action: bpy.types.Action, own_root: str | None
) -> Iterator[tuple[str, bpy.types.Action]]:
    """The root bone's name, and an action that moves the skeleton as `action` did."""
    loose = _loose_bones(armature, own_root)
    if own_root and not loose:
        yield own_root, action
        return

    frames = keyed_frames(armature, action)
    before = _play(armature, action)
    with ExitStack() as stack:
        stack.enter_context(kept_on_screen(armature))
        rooted_data = armature.data.copy()
        stack.callback(bpy.data.armatures.remove, rooted_data)
        rooted_action = action.copy()
        stack.callback(bpy.data.actions.remove, rooted_action)
        holder = curves_in(rooted_action, armature, create=True)

        T_world_armature = _parent_matrix(armature) @ Matrix(before.T_parent_armature[0].tolist())
        with _editing(rooted_data) as edit_bones:
            root = own_root or _add_bone(edit_bones, T_world_armature)
            for name in loose:
                _hang(edit_bones[name], edit_bones[root])
        stack.callback(bpy.context.view_layer.update)
        stack.enter_context(changed(armature, data=rooted_data))
        bpy.context.view_layer.update()

        T_armature_bone = before.T_armature_bone
        if not own_root:
            T_armature_bone = _with_object_travel(before, rooted_data.bones[root])
            _stop_object(armature, holder, before.T_parent_armature[0])
            for child in filter(_rides_on_object, armature.children):
                stack.enter_context(_hung_from(child, rooted_data.bones[root]))
        for name in loose if own_root else [root, *loose]:
            stack.enter_context(_freely_keyed(armature.pose.bones[name]))
            _key_bone(holder, armature.pose.bones[name], frames, T_armature_bone)

        _check_unchanged(armature, before, _play(armature, rooted_action))
        yield root, rooted_action


def _loose_bones(armature: bpy.types.Object, root: str | None) -> list[str]:
    """The bones with no parent that are to hang from the root: all, or those above deforming bones if it has one."""
    bones = armature.data.bones
    if root is None:
        return [bone.name for bone in bones if not bone.parent]
    tops = {_top_of(bone).name for bone in bones if bone.use_deform}
    return sorted(tops - {_top_of(bones[root]).name})


def _top_of(bone: bpy.types.Bone) -> bpy.types.Bone:
    return [bone, *bone.parent_recursive][-1]


def _play(armature: bpy.types.Object, action: bpy.types.Action) -> _Playback:
    object_matrices = []
    poses = []
    with auditioning(armature, action):
        for frame in keyed_frames(armature, action):
            bpy.context.scene.frame_set(frame)
            object_matrices.append(np.array(armature.matrix_basis))
            poses.append(matrices(armature.pose.bones, "matrix"))
    by_bone = np.array(poses).swapaxes(0, 1)
    return _Playback(np.array(object_matrices), dict(zip(armature.pose.bones.keys(), by_bone, strict=True)))


def _parent_matrix(armature: bpy.types.Object) -> Matrix:
    return armature.parent.matrix_world @ armature.matrix_parent_inverse if armature.parent else Matrix()


@contextmanager
def _editing(data: bpy.types.Armature) -> Iterator[bpy.types.ArmatureEditBones]:
    """Edit Mode, on an object of its own, since the user's may be hidden."""
    editor = bpy.data.objects.new("Motionwright", data)
    with ExitStack() as stack:
        stack.callback(bpy.data.objects.remove, editor)
        bpy.context.scene.collection.objects.link(editor)
        stack.enter_context(changed(bpy.context.view_layer.objects, active=editor))
        bpy.ops.object.mode_set(mode="EDIT")
        stack.callback(bpy.ops.object.mode_set, mode="OBJECT")
        yield data.edit_bones


def _add_bone(edit_bones: bpy.types.ArmatureEditBones, T_world_armature: Matrix) -> str:
    """The name of a new bone that has the world's axes, and lies on the floor under the armature's origin."""
    heights = [(T_world_armature @ bone.head).z for bone in edit_bones]
    place = T_world_armature.translation.copy()
    place.z = min(place.z, *heights)
    T_armature_root = T_world_armature.inverted() @ Matrix.Translation(place)
    root = edit_bones.new(_ADDED_NAME)
    root.tail = (0, _LENGTH_SHARE * (max(heights) - min(heights)) * T_armature_root.median_scale, 0)
    root.matrix = T_armature_root.normalized()
    return str(root.name)


def _hang(bone: bpy.types.EditBone, parent: bpy.types.EditBone) -> None:
    bone.parent = parent
    bone.use_inherit_rotation = True
    bone.inherit_scale = "FULL"
    bone.use_local_location = True


def _with_object_travel(playback: _Playback, root: bpy.types.Bone) -> dict[str, np.ndarray]:
    """The bones' poses, the added root's included, in an armature that stays where it is on the first frame."""
    travel = np.linalg.inv(playback.T_parent_armature[0]) @ playback.T_parent_armature
    poses = {bone.name: playback.T_armature_bone[bone.name] for bone in root.children}
    poses[root.name] = np.array(root.matrix_local)
    return {name: travel @ pose for name, pose in poses.items()}


def _stop_object(armature: bpy.types.Object, holder: CurveHolder, T_parent_armature: np.ndarray) -> None:
    _remove_curves(holder, set(REST))
    armature.matrix_basis = Matrix(T_parent_armature.tolist())


def _rides_on_object(child: bpy.types.Object) -> bool:
    is_skinned = any(modifier.type == "ARMATURE" for modifier in child.modifiers)
    return child.parent_type == "OBJECT" and not is_skinned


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


@contextmanager
def _freely_keyed(bone: bpy.types.PoseBone) -> Iterator[None]:
    """The bone follows only its keys, and turns by a quaternion."""
    with ExitStack() as stack:
        for channel in REST:  # Changing the rotation mode overwrites one of them.
            stack.callback(setattr, bone, channel, tuple(getattr(bone, channel)))
        stack.enter_context(changed(bone, rotation_mode="QUATERNION"))
        for constraint in bone.constraints:
            stack.enter_context(changed(constraint, mute=True))
        yield


def _key_bone(
    holder: CurveHolder, bone: bpy.types.PoseBone, frames: range, T_armature_bone: dict[str, np.ndarray]
) -> None:
    """Replaces the bone's keys with those that give it these poses, under its parent's."""
    T_armature_rest = np.array(bone.bone.matrix_local)
    if bone.parent:
        T_parent_rest = np.linalg.inv(np.array(bone.parent.bone.matrix_local)) @ T_armature_rest
        T_armature_rest = T_armature_bone[bone.parent.name] @ T_parent_rest
    bases = np.linalg.inv(T_armature_rest) @ T_armature_bone[bone.name]
    locations, rotations, scales = zip(*(Matrix(basis.tolist()).decompose() for basis in bases), strict=True)
    for earlier, rotation in pairwise(rotations):
        rotation.make_compatible(earlier)

    _remove_curves(holder, {bone.path_from_id(channel) for channel in REST})
    for path, rows in (("location", locations), ("rotation_quaternion", rotations), ("scale", scales)):
        values = np.array(rows)
        channel = wire.rig.CurveChannel(bone=bone.name, path=path, values=values, times=None, slopes=None)
        for curve, column in zip(channel_fcurves(holder, channel), values.T, strict=True):
            replace_keys(curve, np.array(frames), column)


def _remove_curves(holder: CurveHolder, paths: set[str]) -> None:
    for curve in [curve for curve in holder.fcurves if curve.data_path in paths]:
        holder.fcurves.remove(curve)


def _check_unchanged(armature: bpy.types.Object, before: _Playback, after: _Playback) -> None:
    """Drivers, and bones that do not inherit rotation, can keep a skeleton from following."""
    deforming = [name for name in before.T_armature_bone if armature.data.bones[name].use_deform]
    if not deforming:
        return
    heads_before = before.heads(deforming)
    size = np.ptp(heads_before[:, 0], axis=0).max()
    if abs(after.heads(deforming) - heads_before).max() > _MOST_CHANGE * size:
        raise UserError(
            f"The bones of {armature.name} would move differently if they all hung from a root bone. "
            "Parent them to one yourself, or set Root Motion to Hips or Object."
        )
