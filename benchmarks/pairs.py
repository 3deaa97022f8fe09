"""Two of the test rigs in one scene. Needs only `bpy`, so tests use it too."""

import bpy

from .rig_scenes import shared

MANNEQUIN = "mannequin"


def add_rig(name: str, location: tuple[float, float, float], scale: float = 1.0) -> bpy.types.Object:
    """The mannequin, or one of the shared glTF rigs with nothing in its hands and no animation, added to the scene."""
    before = set(bpy.data.objects)
    if name == MANNEQUIN:
        bpy.ops.motionwright.add_character()
    else:
        bpy.ops.import_scene.gltf(filepath=str(shared() / "rigs" / name), disable_bone_shape=True)
    added = set(bpy.data.objects) - before
    armature = next(thing for thing in added if thing.type == "ARMATURE")
    top = next(
        thing for thing in added if thing.parent is None and armature in (thing, *thing.children_recursive)
    )
    top.location = location
    top.scale *= scale
    armature.animation_data_clear()
    bpy.data.batch_remove([thing for thing in added if thing.parent_bone.startswith("handslot")])
    bpy.context.view_layer.update()
    return armature


def select(lead: bpy.types.Object, *others: bpy.types.Object) -> None:
    for thing in bpy.context.view_layer.objects:
        thing.select_set(thing in (lead, *others))
    bpy.context.view_layer.objects.active = lead
