"""Copies of a character's meshes as a game file holds them: at rest, in the export space, and weighted to bones."""

from contextlib import ExitStack
from pathlib import Path

import bpy
from mathutils import Matrix

from ..actions.overrides import changed, evaluated
from ..engine.bundle import wire
from .copies import write_blend
from .exported_objects import applied_modifiers, holding_constraint, objects_to_export, skipped_modifiers


def write_skins(
    armature: bpy.types.Object, skeleton: wire.game_export.GameSkeleton, path: Path
) -> wire.game_export.Skins | None:
    """The meshes on show, once they are in a .blend at `path`. None if there are none. The scene is as it was."""
    meshes = [thing for thing in objects_to_export(armature) if thing.type == "MESH"]
    if not meshes:
        return None
    with ExitStack() as stack:
        stack.callback(bpy.context.view_layer.update)
        stack.enter_context(changed(armature.data, pose_position="REST"))
        stack.enter_context(evaluated([armature]))
        for mesh in meshes:
            for modifier in skipped_modifiers(mesh):
                stack.enter_context(changed(modifier, show_viewport=False))
        bpy.context.view_layer.update()

        T_export_world = Matrix(skeleton["T_export_armature"].tolist()) @ armature.matrix_world.inverted()
        copies = {}
        for mesh in meshes:
            copy = _copy(mesh, T_export_world @ mesh.matrix_world, stack)
            if not _is_skinned(mesh):
                _weight_wholly(
                    copy, skeleton["stand_ins"].get(_carrying_bone(mesh, armature), skeleton["names"][0])
                )
            copies[copy] = mesh.name
        write_blend(path, set(copies))
        return wire.game_export.Skins(
            path=str(path), names={copy.name: name for copy, name in copies.items()}
        )


def _copy(mesh: bpy.types.Object, T_export_mesh: Matrix, cleanup: ExitStack) -> bpy.types.Object:
    """An object in no scene, with no modifier, parent or driver, which `cleanup` removes."""
    if applied_modifiers(mesh):
        graph = bpy.context.evaluated_depsgraph_get()
        shown = mesh.evaluated_get(graph)
        data = bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph)
    else:
        data = mesh.data.copy()
    cleanup.callback(bpy.data.meshes.remove, data)
    if data.shape_keys:
        data.shape_keys.animation_data_clear()
    for number, slot in enumerate(mesh.material_slots[: len(data.materials)]):
        data.materials[number] = slot.material
    data.transform(T_export_mesh, shape_keys=True)
    if T_export_mesh.is_negative:
        data.flip_normals()
    copy = bpy.data.objects.new("Motionwright skin", data)
    cleanup.callback(bpy.data.objects.remove, copy)
    return copy


def _is_skinned(mesh: bpy.types.Object) -> bool:
    has_modifier = any(modifier.type == "ARMATURE" and modifier.object for modifier in mesh.modifiers)
    return has_modifier or mesh.parent_type == "ARMATURE"


def _carrying_bone(thing: bpy.types.Object, armature: bpy.types.Object) -> str:
    """The bone that it or a parent hangs from or is held by. Empty if it moves only with the armature object."""
    while thing and thing != armature:
        if constraint := holding_constraint(thing, armature):
            return str(constraint.subtarget)
        if thing.parent == armature and thing.parent_type == "BONE":
            return str(thing.parent_bone)
        thing = thing.parent
    return ""


def _weight_wholly(copy: bpy.types.Object, bone: str) -> None:
    copy.vertex_groups.clear()
    copy.vertex_groups.new(name=bone).add(range(len(copy.data.vertices)), 1, "REPLACE")
