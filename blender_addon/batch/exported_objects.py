"""What an export holds of a character, besides the action."""

import bpy

from ..actions.contents import actions_for, bones_moved, paths_of


def objects_to_export(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The armature, hidden or not, and then whatever it moves that is on show."""
    return [armature, *(thing for thing in _moved_by(armature) if thing.visible_get())]


def hidden_skin_notes(armature: bpy.types.Object) -> list[str]:
    """A warning if the character has meshes and the export will hold none of them."""
    meshes = [thing for thing in _moved_by(armature) if thing.type == "MESH"]
    if meshes and not any(mesh.visible_get() for mesh in meshes):
        return [f"All the meshes of {armature.name} are hidden, so its files hold only the skeleton."]
    return []


def hand_posed_bones(armature: bpy.types.Object) -> list[str]:
    """The bones that none of the rig's actions move, such as those of a fist that was closed once and left so."""
    animated = bones_moved({path for action in actions_for(armature) for path in paths_of(armature, action)})
    return [bone.name for bone in armature.pose.bones if bone.name not in animated]


def _moved_by(armature: bpy.types.Object) -> list[bpy.types.Object]:
    children = set(armature.children_recursive)
    return [
        thing for thing in bpy.context.scene.objects if thing in children or thing.find_armature() == armature
    ]
