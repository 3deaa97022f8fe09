"""What an export holds of a character, besides the action."""

import bpy

from ..actions.contents import actions_for, bones_moved, paths_of

_SMOOTHING = {
    "SUBSURF",
    "MULTIRES",
    "SMOOTH",
    "CORRECTIVE_SMOOTH",
    "WEIGHTED_NORMAL",
    "EDGE_SPLIT",
    "TRIANGULATE",
}
"""The kinds of modifier without which a mesh still has its shape."""

_BINDING = {"SURFACE_DEFORM", "MESH_DEFORM"}
"""The kinds of modifier that make a mesh follow another, as clothes may follow the body."""


def objects_to_export(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The armature, hidden or not, and then whatever it moves that is on show."""
    return [armature, *(thing for thing in _moved_by(armature) if thing.visible_get())]


def export_notes(armature: bpy.types.Object) -> list[str]:
    """Warnings about what the character's files will lack."""
    meshes = [thing for thing in _moved_by(armature) if thing.type == "MESH"]
    shown = [mesh for mesh in meshes if mesh.visible_get()]
    if meshes and not shown:
        return [f"All the meshes of {armature.name} are hidden, so its files hold only the skeleton."]
    return [note for mesh in shown if (note := _mesh_note(mesh))]


def _mesh_note(mesh: bpy.types.Object) -> str | None:
    modifiers = applied_modifiers(mesh)
    bindings = [modifier for modifier in modifiers if modifier.type in _BINDING]
    if bindings and not any(modifier.type == "ARMATURE" for modifier in mesh.modifiers):
        return (
            f"{mesh.name} is moved by its modifier {bindings[0].name}, which no file can hold, so it will keep "
            "still. Give it weights and an Armature modifier."
        )
    if modifiers and _has_shape_keys(mesh):
        return f"{mesh.name} is exported with its modifier {modifiers[0].name} applied, and so without its shape keys."
    return None


def holding_constraint(thing: bpy.types.Object, armature: bpy.types.Object) -> bpy.types.Constraint | None:
    """The constraint by which it follows the rig, as a prop in the hand often does."""
    for constraint in thing.constraints:
        is_follower = constraint.type in ("CHILD_OF", "COPY_TRANSFORMS") and not constraint.mute
        if is_follower and constraint.target == armature:
            return constraint
    return None


def is_held(thing: bpy.types.Object, armature: bpy.types.Object) -> bool:
    return thing.type == "MESH" and holding_constraint(thing, armature) is not None


def skipped_modifiers(thing: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Those that only smooth a mesh with shape keys. Exporters drop the keys of a mesh whose modifiers they apply."""
    if not _has_shape_keys(thing):
        return []
    modifiers = [modifier for modifier in thing.modifiers if modifier.type != "ARMATURE"]
    return [modifier for modifier in modifiers if modifier.type in _SMOOTHING or not modifier.show_viewport]


def applied_modifiers(thing: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Those whose result is what the file holds of the object."""
    skipped = skipped_modifiers(thing)
    shown = [
        modifier for modifier in thing.modifiers if modifier.show_viewport and modifier.type != "ARMATURE"
    ]
    return [modifier for modifier in shown if modifier not in skipped]


def _has_shape_keys(thing: bpy.types.Object) -> bool:
    return getattr(thing.data, "shape_keys", None) is not None


def hand_posed_bones(armature: bpy.types.Object) -> list[str]:
    """The bones that none of the rig's actions move, such as those of a fist that was closed once and left so."""
    animated = bones_moved({path for action in actions_for(armature) for path in paths_of(armature, action)})
    return [bone.name for bone in armature.pose.bones if bone.name not in animated]


def _moved_by(armature: bpy.types.Object) -> list[bpy.types.Object]:
    children = set(armature.children_recursive)
    return [
        thing
        for thing in bpy.context.scene.objects
        if thing in children or thing.find_armature() == armature or is_held(thing, armature)
    ]
