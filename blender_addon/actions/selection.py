"""Which bones are selected. Blender 5 moved that from the bone to the pose bone."""

import bpy


def selected_bones(armature: bpy.types.Object) -> list[str]:
    return [
        bone.name for bone in armature.pose.bones if (bone if bpy.app.version >= (5, 0) else bone.bone).select
    ]
