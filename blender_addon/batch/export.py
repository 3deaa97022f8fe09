"""Saving one rig, its meshes and one action for a game engine. To add a format, add it to the table."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import addon_utils
import bpy

from ..actions.audition import auditioning
from ..actions.contents import frames_of
from ..errors import UserError


def _fbx(path: str, name: str) -> None:
    bpy.ops.export_scene.fbx(
        filepath=path,
        use_selection=True,
        add_leaf_bones=False,
        use_armature_deform_only=True,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
    )


def _gltf(path: str, name: str) -> None:
    bpy.ops.export_scene.gltf(
        filepath=path,
        use_selection=True,
        use_active_scene=True,
        export_def_bones=True,
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=name,
        export_anim_slide_to_zero=True,
    )


_EXPORTERS: dict[str, tuple[str, Callable[[str, str], None]]] = {
    ".fbx": ("io_scene_fbx", _fbx),
    ".glb": ("io_scene_gltf2", _gltf),
}


KINDS = (
    ("FBX", "FBX", "One FBX file for each action, with the character's meshes"),
    ("GLB", "glTF", "One binary glTF file for each action, with the character's meshes"),
)


def folder_at(path: str) -> Path:
    if not path or (path.startswith("//") and not bpy.data.filepath):
        raise UserError("Choose a folder to export to. It needs a full path while the .blend is unsaved.")
    return Path(bpy.path.abspath(path))


def file_name(name: str, kind: str) -> str:
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name[:150]) + f".{kind.lower()}"


@contextmanager
def _enabled(module: str) -> Iterator[None]:
    was_on = addon_utils.check(module)[1]
    if not (was_on or addon_utils.enable(module, default_set=True)):
        raise UserError(f"This Blender lacks the exporter {module}.")
    try:
        yield
    finally:
        if not was_on:
            addon_utils.disable(module, default_set=True)


@contextmanager
def _staged(armature: bpy.types.Object, frames: range) -> Iterator[None]:
    """Only the character is selected, and the scene spans the action."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    selected, active, span = (
        list(layer.objects.selected),
        layer.objects.active,
        (scene.frame_start, scene.frame_end),
    )
    mode = active.mode if active else "OBJECT"
    cast = {
        armature,
        *armature.children_recursive,
        *(o for o in layer.objects if o.find_armature() == armature),
    }
    try:
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        for thing in layer.objects:
            thing.select_set(thing in cast)
        layer.objects.active = armature
        scene.frame_start, scene.frame_end = frames[0], frames[-1]
        yield
    finally:
        scene.frame_start, scene.frame_end = span
        for thing in layer.objects:
            thing.select_set(thing in selected)
        layer.objects.active = active
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)


def export(armature: bpy.types.Object, action: bpy.types.Action, path: Path, overwrite: bool) -> None:
    """The file appears whole or not at all."""
    if path.exists() and not overwrite:
        raise UserError(f'{path} already exists. Choose another folder, or tick "Overwrite".')
    module, write = _EXPORTERS[path.suffix.lower()]
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder,
        _enabled(module),
        auditioning(armature, action),
        _staged(armature, frames_of(action)),
    ):
        scratch = Path(folder, path.name)
        try:
            write(str(scratch), action.name)
        except RuntimeError as error:
            cause = str(error).partition("\nLocation:")[0].strip().splitlines()[-1]
            raise UserError(f"{path.name} could not be exported: {cause}") from error
        scratch.replace(path)
