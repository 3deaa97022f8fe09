"""What the hidden Blender of `converter` can be asked to do."""

from functools import lru_cache
from pathlib import Path

import bpy

from ..actions.audition import auditioning
from ..actions.contents import actions_for, frames_of
from ..actions.sample import sample_pose
from ..actions.slots import action_of, assign, slot_name
from ..actions.stepwise import at_once
from ..actions.write import building, play_in_full
from ..errors import UserError
from ..messages import Message
from ..rigs.describe import describe_rig
from .export import export

_GLTF_FPS = 60
"""glTF has times and no frames, so this is the rate at which it is sampled."""


@lru_cache(maxsize=1)
def _armature(path: Path, _modified: int) -> bpy.types.Object:
    """The armature with the most bones, once the file is all that the scene holds."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if path.suffix.lower() == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    elif path.suffix.lower() == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path), use_image_search=False)
    else:
        bpy.context.scene.render.fps = _GLTF_FPS
        bpy.ops.import_scene.gltf(filepath=str(path))
    armatures = [thing for thing in bpy.context.view_layer.objects if thing.type == "ARMATURE"]
    if not armatures:
        raise UserError("It holds no armature.")
    armature = max(armatures, key=lambda thing: len(thing.data.bones))
    armature.data.pose_position = "POSE"
    return armature


def _open(armature: bpy.types.Object, request: Message) -> Message:
    return {"rig": describe_rig(armature), "actions": [action.name for action in actions_for(armature)]}


def _sampled(armature: bpy.types.Object, action: bpy.types.Action) -> Message:
    skins = [link for thing in bpy.data.objects for link in thing.modifiers if link.show_viewport]
    for link in skins:
        link.show_viewport = False
    with auditioning(armature, action):
        pose = sample_pose(armature, frames_of(action))
    for link in skins:
        link.show_viewport = True
    return {key: pose[key] for key in ("world", "matrices", "fps")}


def _sample(armature: bpy.types.Object, request: Message) -> Message:
    return _sampled(armature, bpy.data.actions[request["action"]])


def _save(armature: bpy.types.Object, request: Message) -> Message:
    """For BVH, which the engine writes, it answers with the evaluated pose."""
    scene, output, fps, reply = bpy.context.scene, Path(request["output"]), request["fps"], {}
    scene.render.fps, scene.render.fps_base = round(fps), round(fps) / fps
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
        export(armature, action, output, overwrite=False)
    bpy.data.actions.remove(action)
    return reply


_TASKS = {"open": _open, "sample": _sample, "save": _save}


def answer(request: Message) -> Message:
    path = Path(request["path"])
    try:
        if request["task"] == "open":
            _armature.cache_clear()
        return _TASKS[request["task"]](_armature(path, path.stat().st_mtime_ns), request)
    except (UserError, RuntimeError, OSError) as error:
        _armature.cache_clear()
        lines = [
            line for line in str(error).splitlines() if line.strip() and not line.startswith("Location:")
        ]
        return {"error": lines[-1].removeprefix("Error: ") if lines else "Blender could not read it."}
