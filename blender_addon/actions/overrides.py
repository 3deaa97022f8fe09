"""Setting some of the scene's state aside for the length of a block."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy

from .slots import action_of, curves_in


@contextmanager
def changed(owner: bpy.types.bpy_struct, **values: object) -> Iterator[None]:
    """These properties have these values until the block ends.

    One that has its value already is not set, because that would make Blender evaluate its owner again.
    """
    with ExitStack() as restore:
        for name, value in values.items():
            before = getattr(owner, name)
            if before != value:
                setattr(owner, name, value)
                restore.callback(setattr, owner, name, before)
        yield


@contextmanager
def evaluated(objects: Iterable[bpy.types.Object]) -> Iterator[None]:
    """Blender keeps these objects' matrices and poses up to date, even if they are disabled or excluded.

    It evaluates only what something visible depends on, so an empty mesh depends on them for a while.
    """
    hidden = [thing for thing in objects if not thing.visible_get() or _has_animated_visibility(thing)]
    if not hidden:
        yield
        return

    mesh = bpy.data.meshes.new("Motionwright")
    dependent = bpy.data.objects.new("Motionwright", mesh)
    try:
        for number, thing in enumerate(hidden):
            if thing.type == "ARMATURE":
                modifier = dependent.modifiers.new(str(number), "ARMATURE")
                modifier.object = thing
                modifier.use_bone_envelopes = True  # Otherwise it needs only the bones of its vertex groups.
            else:
                constraint = dependent.constraints.new("COPY_LOCATION")
                constraint.name = str(number)  # Blender is slow to number many of one name.
                constraint.target = thing
        bpy.context.scene.collection.objects.link(dependent)
        bpy.context.view_layer.update()
        yield
    finally:
        bpy.data.batch_remove([dependent, mesh])
        bpy.context.view_layer.update()  # Until then the view layer lists the removed object as None.


@contextmanager
def posable(armature: bpy.types.Object) -> Iterator[None]:
    """The armature's bones follow their channels, even if it is in Rest Position or hidden."""
    with changed(armature.data, pose_position="POSE"), evaluated([armature]):
        yield


@contextmanager
def unstretched(scene: bpy.types.Scene) -> Iterator[None]:
    """Time Stretching is off, so that the scene's frames are those of the keys."""
    with changed(scene.render, frame_map_new=scene.render.frame_map_old):
        yield


def _has_animated_visibility(thing: bpy.types.Object) -> bool:
    if thing.animation_data is None:
        return False
    action = action_of(thing)
    holder = curves_in(action, thing) if action else None
    is_keyed = holder and holder.fcurves.find("hide_viewport")
    return bool(is_keyed or thing.animation_data.drivers.find("hide_viewport"))
