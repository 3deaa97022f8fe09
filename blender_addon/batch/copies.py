"""Copies of a character and its actions, for the hidden Blender to export or sample.

Either is one long call, which would stall the user's own Blender and for a while change its scene.
"""

import itertools
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy

from ..actions.stepwise import Stepwise
from ..engine.bundle import wire
from ..errors import UserError
from .exported_objects import objects_to_export

_SCENE_SETTINGS = {"render": ("fps", "fps_base"), "unit_settings": ("system", "scale_length")}
"""What exporters read of a scene, by the group that holds it."""


def this_blender() -> str:
    """The program, or the Python that has it as a module."""
    return bpy.app.binary_path or sys.executable


def has_window() -> bool:
    return not bpy.app.background


@dataclass(frozen=True)
class _CharacterFile:
    path: Path
    object_names: list[str]


class Copies:
    """Each character is copied once, into a folder that lasts as long as the job."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count()
        self._characters: dict[bpy.types.Object, _CharacterFile | None] = {}

    def new_file(self) -> Path:
        """The path for one more .blend that lasts as long as the job."""
        return self._folder / f"character {next(self._numbers)}.blend"

    def prepare(self, armature: bpy.types.Object, share: float) -> Stepwise[None]:
        """Copies the character, unless there is no window to keep alive or a copy would differ."""
        if armature in self._characters:
            return
        is_worth_copying = has_window() and not _would_differ(armature)
        yield share
        self._characters[armature] = self._write_character(armature) if is_worth_copying else None
        yield share

    def of(
        self, armature: bpy.types.Object, action: bpy.types.Action
    ) -> wire.hidden_blender.ActionCopy | None:
        """A copy of the action on a prepared character. None where the work is better done in this Blender."""
        character = self._characters[armature]
        if character is None or action.library:
            return None
        action_path = self._folder / "action.blend"
        write_blend(action_path, {action})
        scene = bpy.context.scene
        return {
            "character_path": str(character.path),
            "objects": character.object_names,
            "scene": {
                group: {name: getattr(getattr(scene, group), name) for name in names}
                for group, names in _SCENE_SETTINGS.items()
            },
            "action_path": str(action_path),
            "action": action.name,
        }

    def _write_character(self, armature: bpy.types.Object) -> _CharacterFile:
        objects = objects_to_export(armature)
        path = self.new_file()
        write_blend(path, set(objects))
        return _CharacterFile(path, [thing.name_full for thing in objects])


@contextmanager
def copying() -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(prefix="motionwright-", ignore_cleanup_errors=True) as folder:
        yield Copies(Path(folder))


def _would_differ(armature: bpy.types.Object) -> bool:
    """Whether the character needs this Blender's scripts, physics or unsaved paint, or is an override.

    Blender 5 damages an override that is written without its scene.
    """
    objects = objects_to_export(armature)
    shape_keys = [getattr(thing.data, "shape_keys", None) for thing in objects]
    driven = [*objects, *(thing.data for thing in objects), *shape_keys]
    constraints = [constraint for bone in armature.pose.bones for constraint in bone.constraints]
    followed = {getattr(constraint, "target", None) for constraint in constraints}
    return (
        any(map(_has_python_driver, driven))
        or any(thing.rigid_body for thing in followed if thing)
        or any(image.is_dirty and image.users for image in bpy.data.images)
        or any(thing.override_library for thing in objects)
    )


def _has_python_driver(data: Any) -> bool:
    animation = getattr(data, "animation_data", None)
    drivers = [curve.driver for curve in animation.drivers] if animation else []
    return any(driver.type == "SCRIPTED" and not driver.is_simple_expression for driver in drivers)


def write_blend(path: Path, data: set[bpy.types.ID]) -> None:
    try:
        bpy.data.libraries.write(str(path), data, path_remap="ABSOLUTE")
    except OSError as error:
        raise UserError(f"{error} Free some space in {path.parents[1]} and try again.") from error
