"""Which objects and bones are selected. Blender 5 moved a bone's selection from the bone to the pose bone."""

from collections.abc import Collection

import bpy


def selected_bones(armature: bpy.types.Object) -> list[str]:
    return [bone.name for bone in armature.pose.bones if _selectable(bone).select]


def select_bones(armature: bpy.types.Object, names: Collection[str]) -> None:
    """Selects these bones and no others."""
    for bone in armature.pose.bones:
        _selectable(bone).select = bone.name in names


def select_only(context: bpy.types.Context, chosen: bpy.types.Object) -> None:
    """Makes it the active object, and the only selected one."""
    for other in context.selected_objects:
        other.select_set(False)
    chosen.select_set(True)
    context.view_layer.objects.active = chosen


def _selectable(bone: bpy.types.PoseBone) -> bpy.types.PoseBone | bpy.types.Bone:
    return bone if bpy.app.version >= (5, 0) else bone.bone
