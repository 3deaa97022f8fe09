"""Copies of a character and its actions, for the hidden Blender to export or sample.

Either is one long call, which would stall the user's own Blender and for a while change its scene.
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..actions.stepwise import Stepwise
from ..errors import UserError
from ..messages import Message
from .export import cast_of

_SCENE_SETTINGS = {"render": ("fps", "fps_base"), "unit_settings": ("system", "scale_length")}


def this_blender() -> str:
    """The program, or the Python that has it as a module."""
    return bpy.app.binary_path or sys.executable


def has_window() -> bool:
    return not bpy.app.background


def _runs_python(data: Any) -> bool:
    drivers = getattr(getattr(data, "animation_data", None), "drivers", ())
    return any(curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression for curve in drivers)


def _would_differ(armature: bpy.types.Object) -> bool:
    """A copy goes without this Blender's scripts, physics and unsaved paint, and Blender 5 damages its overrides."""
    cast = cast_of(armature)
    owners = [data for thing in cast for data in (thing, thing.data, getattr(thing.data, "shape_keys", None))]
    followed = {getattr(link, "target", None) for bone in armature.pose.bones for link in bone.constraints}
    return (
        any(map(_runs_python, owners))
        or any(thing.rigid_body for thing in followed if thing)
        or any(image.is_dirty and image.users for image in bpy.data.images)
        or any(thing.override_library for thing in cast)
    )


def _write(path: Path, data: set[bpy.types.ID]) -> None:
    try:
        bpy.data.libraries.write(str(path), data, path_remap="ABSOLUTE")
    except OSError as error:
        raise UserError(f"{error} Free some space in {path.parents[1]} and try again.") from error


class Copies:
    """Each character is copied once, into a folder that lasts as long as the job."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._characters = folder, dict[bpy.types.Object, Message | None]()

    def of(
        self, armature: bpy.types.Object, action: bpy.types.Action, share: float
    ) -> Stepwise[Message | None]:
        """None where the work is better done here: with no window to keep alive, or if a copy would differ."""
        if armature not in self._characters:
            usable = has_window() and not _would_differ(armature)
            yield share
            self._characters[armature] = self._character(armature) if usable else None
            yield share
        if (character := self._characters[armature]) is None or action.library:
            return None
        path = self._folder / "action.blend"
        _write(path, {action})
        return character | {"action": action.name, "action_path": str(path)}

    def _character(self, armature: bpy.types.Object) -> Message:
        cast, scene = cast_of(armature), bpy.context.scene
        path = self._folder / f"character {len(self._characters)}.blend"
        _write(path, set(cast))
        settings = {
            group: {name: getattr(getattr(scene, group), name) for name in names}
            for group, names in _SCENE_SETTINGS.items()
        }
        return {"path": str(path), "cast": [thing.name_full for thing in cast], "scene": settings}


@contextmanager
def copying() -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True) as folder:
        yield Copies(Path(folder))


@contextmanager
def unpacked(copy: Message) -> Iterator[tuple[bpy.types.Object, bpy.types.Action]]:
    """In the hidden Blender, once it has opened the character's file, which holds objects and no scene."""
    scene, objects = bpy.context.scene, {thing.name_full: thing for thing in bpy.data.objects}
    for group, settings in copy["scene"].items():
        for name, value in settings.items():
            setattr(getattr(scene, group), name, value)
    for name in copy["cast"]:
        thing = objects[name]
        # The glTF exporter leaves out whatever hangs from outside the scene.
        while thing and not thing.users_scene:
            scene.collection.objects.link(thing)
            thing = thing.parent
    bpy.context.view_layer.update()
    with bpy.data.libraries.load(copy["action_path"]) as (_, wanted):
        wanted.actions = [copy["action"]]
    yield objects[copy["cast"][0]], wanted.actions[0]
    bpy.data.actions.remove(wanted.actions[0])
