"""What the hidden Blender does for each task."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..actions.audition import sample_action
from ..actions.contents import keyed_frames
from ..actions.slots import assign
from ..actions.stepwise import at_once
from ..actions.write import building
from ..batch.export import export
from ..batch.exported_objects import export_notes, hand_posed_bones, objects_to_export
from ..batch.game_skins import write_skins
from ..engine.bundle import wire
from ..rigs.describe import describe_rig
from ..rigs.playback_check import playback_notes
from .game_file import write_game_file
from .opening import READS_ANY_FBX, forget_open_file, open_rig, opened_copy, set_rate

_FIRST_FRAME = 1


def _abilities(request: wire.hidden_blender.Nothing) -> wire.hidden_blender.Abilities:
    return {"reads_any_fbx": READS_ANY_FBX}


def _describe(rig_file: wire.hidden_blender.RigFile) -> wire.rig.RigDescription:
    forget_open_file()
    return describe_rig(open_rig(rig_file))


def _play(clip: wire.hidden_blender.Clip) -> wire.rig.SampledPose:
    with _keyed(clip, "Clip") as (armature, action):
        return _sampled(armature, action)


def _save(request: wire.hidden_blender.SaveRequest) -> wire.hidden_blender.SaveReply:
    output = Path(request["output"])
    with _keyed(request["clip"], output.stem) as (armature, action):
        notes = playback_notes(armature, action, request["clip"]["curves"], _FIRST_FRAME)
        if output.suffix.lower() == ".blend":
            _save_blend(armature, action, output)
            return {"notes": notes}
        export(objects_to_export(armature), action, output, request["root"], hand_posed_bones(armature))
        return {"notes": notes + export_notes(armature)}


def _sample_copy(copy: wire.hidden_blender.ActionCopy) -> wire.rig.SampledPose:
    with opened_copy(copy) as (objects, action):
        return _sampled(objects[0], action, copy.get("hand_posed", []))


def _export_copy(request: wire.hidden_blender.ExportCopyRequest) -> wire.hidden_blender.Nothing:
    with opened_copy(request["copy"]) as (objects, action):
        export(objects, action, Path(request["output"]), request["root"], request["hand_posed"])
    return {}


def _game_skins(request: wire.game_export.SkinsRequest) -> wire.game_export.SkinsReply:
    armature = open_rig(request["rig"])
    skins = write_skins(armature, request["skeleton"], Path(request["path"]))
    return {"skins": skins, "notes": export_notes(armature)}


@contextmanager
def _keyed(clip: wire.hidden_blender.Clip, name: str) -> Iterator[tuple[bpy.types.Object, bpy.types.Action]]:
    """The file's armature and, for the length of the block, an action that holds the clip."""
    armature = open_rig(clip["rig"])
    set_rate(bpy.context.scene, clip["fps"])
    action = at_once(building(armature, name, clip["curves"], _FIRST_FRAME))
    yield armature, action
    bpy.data.actions.remove(action)


def _sampled(
    armature: bpy.types.Object, action: bpy.types.Action, hand_posed: Collection[str] = ()
) -> wire.rig.SampledPose:
    """The action's poses. The skins are left undeformed, since that would be most of the work."""
    modifiers = [
        modifier for thing in bpy.data.objects for modifier in thing.modifiers if modifier.show_viewport
    ]
    for modifier in modifiers:
        modifier.show_viewport = False
    pose = sample_action(armature, action, hand_posed)
    for modifier in modifiers:
        modifier.show_viewport = True
    return pose


def _save_blend(armature: bpy.types.Object, action: bpy.types.Action, output: Path) -> None:
    """A copy of the rig's file that plays the action in full, at its own speed, and keeps its other actions."""
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode = False
    if data.action and not data.action.library:
        data.action.use_fake_user = True
    assign(armature, action)
    data.action_blend_type = "REPLACE"
    data.action_influence = 1.0
    for track in data.nla_tracks:
        if track.is_solo:
            track.is_solo = False

    scene = bpy.context.scene
    frames = keyed_frames(armature, action)
    scene.render.frame_map_new = scene.render.frame_map_old
    scene.frame_start = frames[0]
    scene.frame_end = frames[-1]
    if bpy.data.filepath:
        bpy.ops.file.make_paths_absolute()  # The copy lies elsewhere, and must still find textures and libraries.
    bpy.ops.wm.save_as_mainfile(filepath=str(output), copy=True, relative_remap=False)


HANDLERS: dict[str, tuple[wire.job.Job[Any, Any], Callable[[Any], Any]]] = {
    task.name: (task, handler)
    for task, handler in (
        (wire.hidden_blender.ABILITIES, _abilities),
        (wire.hidden_blender.DESCRIBE, _describe),
        (wire.hidden_blender.PLAY, _play),
        (wire.hidden_blender.SAVE, _save),
        (wire.hidden_blender.SAMPLE_COPY, _sample_copy),
        (wire.hidden_blender.EXPORT_COPY, _export_copy),
        (wire.game_export.SKINS_OF_A_FILE, _game_skins),
        (wire.game_export.WRITE_IN_BLENDER, write_game_file),
    )
}
