"""Saving one rig, its meshes and one action for a game engine. To add a format, add it to the table."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import addon_utils
import bpy

from ..actions.audition import auditioning, changed
from ..actions.contents import frames_of
from ..errors import UserError, cause_of
from ..saving import whole_file


def _fbx(path: str, name: str) -> None:
    bpy.ops.export_scene.fbx(
        filepath=path,
        use_selection=True,
        add_leaf_bones=False,
        use_armature_deform_only=True,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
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
        export_anim_single_armature=False,  # Some releases would merge in every action of the file.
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
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name[:150]).lstrip(".") + f".{kind.lower()}"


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


def cast_of(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The armature, hidden or not, and whatever is on show that it moves."""
    carried = set(armature.children_recursive)
    shown = [thing for thing in bpy.context.view_layer.objects if thing.visible_get()]
    return [armature, *(thing for thing in shown if thing in carried or thing.find_armature() == armature)]


@contextmanager
def _staged(armature: bpy.types.Object, frames: range, name: str) -> Iterator[None]:
    """Only the character is selected. The scene spans the frames, and has the name that an FBX take is to get."""
    scene, objects = bpy.context.scene, bpy.context.view_layer.objects
    with ExitStack() as restore:
        if objects.active and objects.active.mode != "OBJECT":
            restore.callback(bpy.ops.object.mode_set, mode=objects.active.mode)
            bpy.ops.object.mode_set(mode="OBJECT")
        restore.callback(_select, list(objects.selected), objects.active)
        restore.callback(armature.hide_set, armature.hide_get())
        armature.hide_set(False)
        _select(cast_of(armature), armature)
        restore.enter_context(changed(scene, name=name, frame_start=frames[0], frame_end=frames[-1]))
        yield


def _select(chosen: list[bpy.types.Object], active: bpy.types.Object | None) -> None:
    for thing in bpy.context.view_layer.objects:
        thing.select_set(thing in chosen)
    bpy.context.view_layer.objects.active = active


def export(armature: bpy.types.Object, action: bpy.types.Action, path: Path) -> None:
    """The file appears whole or not at all."""
    module, write = _EXPORTERS[path.suffix.lower()]
    with (
        whole_file(path) as scratch,
        _enabled(module),
        auditioning(armature, action),
        _staged(armature, frames_of(action), path.stem),
    ):
        try:
            write(str(scratch), path.stem)
        except RuntimeError as error:
            raise UserError(f"{path.name} could not be exported: {cause_of(error)}") from error
