"""What the hidden Blender of `converter` can be asked to do. Each request names the file that it is about."""

from functools import lru_cache
from pathlib import Path

import bpy

from ..actions.audition import sample_action
from ..actions.contents import actions_for
from ..actions.slots import action_of, assign, slot_name
from ..actions.stepwise import at_once
from ..actions.write import building, play_in_full
from ..errors import UserError, cause_of
from ..messages import Message
from ..rigs.describe import describe_rig
from .copies import unpacked
from .export import export

_GLTF_FPS = 60
"""glTF has times and no frames, so this is the rate at which it is sampled."""


@lru_cache(maxsize=1)
def _load(path: Path, _modified: int) -> None:
    """Afterwards the file is all that the scene holds."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if path.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    elif path.suffix.lower() == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)
    else:
        bpy.context.scene.render.fps = _GLTF_FPS
        bpy.ops.import_scene.gltf(filepath=str(path))


def _armature() -> bpy.types.Object:
    """The one with the most bones."""
    armatures = [thing for thing in bpy.context.view_layer.objects if thing.type == "ARMATURE"]
    if not armatures:
        raise UserError("It holds no armature.")
    armature = max(armatures, key=lambda thing: len(thing.data.bones))
    armature.data.pose_position = "POSE"
    return armature


def _sampled(armature: bpy.types.Object, action: bpy.types.Action) -> Message:
    """With the skins left undeformed, which is most of the work."""
    skins = [link for thing in bpy.data.objects for link in thing.modifiers if link.show_viewport]
    for link in skins:
        link.show_viewport = False
    pose = sample_action(armature, action)
    for link in skins:
        link.show_viewport = True
    return pose


def _open(request: Message) -> Message:
    armature = _armature()
    return {"rig": describe_rig(armature), "actions": [action.name for action in actions_for(armature)]}


def _sample(request: Message) -> Message:
    return _sampled(_armature(), bpy.data.actions[request["action"]])


def _save(request: Message) -> Message:
    """For BVH, which the engine writes, it answers with the evaluated pose."""
    scene, output, fps, reply = bpy.context.scene, Path(request["output"]), request["fps"], {}
    scene.render.fps, scene.render.fps_base = round(fps), round(fps) / fps
    armature = _armature()
    action = at_once(building(armature, output.stem, request["curves"], 1))
    if output.suffix.lower() == ".bvh":
        reply = _sampled(armature, action)
    elif output.suffix.lower() == ".blend":
        before, slot = action_of(armature), slot_name(armature)
        play_in_full(armature, action)
        scene.frame_start, scene.frame_end = 1, request["curves"]["frames"]
        bpy.ops.wm.save_as_mainfile(filepath=str(output), copy=True, relative_remap=False)
        assign(armature, before, slot)
    else:
        export(armature, action, output)
    bpy.data.actions.remove(action)
    return reply


def _sample_copy(request: Message) -> Message:
    with unpacked(request["copy"]) as (armature, action):
        return _sampled(armature, action)


def _export_copy(request: Message) -> Message:
    with unpacked(request["copy"]) as (armature, action):
        export(armature, action, Path(request["output"]))
    return {}


_TASKS = {
    "open": _open,
    "sample": _sample,
    "save": _save,
    "sample copy": _sample_copy,
    "export copy": _export_copy,
}


def answer(request: Message) -> Message:
    path = Path(request["path"])
    try:
        if request["task"] == "open":
            _load.cache_clear()
        _load(path, path.stat().st_mtime_ns)
        return _TASKS[request["task"]](request)
    except (UserError, RuntimeError, OSError) as error:
        _load.cache_clear()
        return {"error": cause_of(error)}
