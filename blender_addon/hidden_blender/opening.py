"""Making a file the hidden Blender's whole scene. The last one stays open for the next task."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import bpy

from ..engine.bundle import wire
from ..errors import UserError

READS_ANY_FBX = bpy.app.version >= (4, 5)


def open_rig(rig_file: wire.hidden_blender.RigFile) -> bpy.types.Object:
    """The file's armature: the one with the most bones."""
    path = Path(rig_file["path"])
    _open(path, rig_file["is_old_fbx"], path.stat().st_mtime_ns)
    armatures = _armatures()
    if not armatures:
        raise UserError("It holds no armature.")
    armature = max(armatures, key=lambda thing: (len(thing.data.bones), thing.visible_get()))
    if not armature.visible_get():
        _show_collections_of(armature, bpy.context.view_layer.layer_collection)
    armature.data.pose_position = "POSE"
    return armature


@contextmanager
def opened_copy(
    copy: wire.hidden_blender.ActionCopy,
) -> Iterator[tuple[list[bpy.types.Object], bpy.types.Action]]:
    """The copied objects, the armature first, and the action. Their file holds no scene of its own."""
    path = Path(copy["character_path"])
    _open(path, False, path.stat().st_mtime_ns)
    scene = bpy.context.scene
    for group, settings in copy["scene"].items():
        for name, value in settings.items():
            setattr(getattr(scene, group), name, value)
    by_full_name = {thing.name_full: thing for thing in bpy.data.objects}
    objects = [by_full_name[name] for name in copy["objects"]]
    for thing in objects:
        # The glTF exporter leaves out whatever hangs from outside the scene.
        while thing and scene not in thing.users_scene:
            scene.collection.objects.link(thing)
            thing = thing.parent
    bpy.context.view_layer.update()

    with bpy.data.libraries.load(copy["action_path"]) as (_, appended):
        appended.actions = [copy["action"]]
    yield objects, appended.actions[0]
    bpy.data.actions.remove(appended.actions[0])


def set_rate(scene: bpy.types.Scene, fps: float) -> None:
    scene.render.fps = max(1, round(fps))
    scene.render.fps_base = scene.render.fps / fps


def open_empty_scene(fps: float) -> bpy.types.Scene:
    forget_open_file()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    set_rate(bpy.context.scene, fps)
    return bpy.context.scene


def forget_open_file() -> None:
    """The next task opens its file afresh."""
    _open.cache_clear()


@lru_cache(maxsize=1)
def _open(path: Path, is_old_fbx: bool, _modified: int) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if path.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    elif path.suffix.lower() == ".fbx":
        _import_fbx(path, is_old_fbx)
    else:
        _import_gltf(path)


def _import_fbx(path: Path, is_old: bool) -> None:
    if is_old:
        bpy.ops.wm.fbx_import(filepath=str(path))
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)
    # The importer connects any bone that starts at its parent's tail, and hips so connected could not travel.
    for armature in _armatures():
        for bone in _edit_bones(armature):
            bone.use_connect = False


def _import_gltf(path: Path) -> None:
    bpy.ops.import_scene.gltf(filepath=str(path))
    # The importer divides the bones' lengths by the armature's scale, but places what hangs from their tails
    # as if it had not. A sword in the hand of a rig in centimetres would be metres away.
    for armature in _armatures():
        for bone in _edit_bones(armature):
            bone.length *= max(armature.scale)


def _armatures() -> list[bpy.types.Object]:
    return [thing for thing in bpy.context.scene.objects if thing.type == "ARMATURE"]


def _edit_bones(armature: bpy.types.Object) -> Iterator[bpy.types.EditBone]:
    """Each bone in turn, with the armature in Edit Mode meanwhile."""
    armature.hide_viewport = False
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    yield from armature.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def _show_collections_of(armature: bpy.types.Object, parent: bpy.types.LayerCollection) -> None:
    """A character that was put away as a whole is still the one that was asked for, with its meshes."""
    for child in parent.children:
        if armature in child.collection.all_objects.values():
            child.exclude = False
            child.hide_viewport = False
            child.collection.hide_viewport = False
            _show_collections_of(armature, child)
