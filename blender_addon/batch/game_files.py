"""Exporting for a game engine, as steps of a job: actions are baked onto a clean skeleton, and saved with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy

from ..actions.audition import sample_action
from ..actions.flatten import as_seen
from ..actions.timing import scene_rate
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..rigs.describe import describe_rig
from .copies import Copies, this_blender
from .events import events_of
from .exported_objects import hand_posed_bones
from .game_skins import write_skins


def sampled_action(
    armature: bpy.types.Object, action: bpy.types.Action, copies: Copies, share: float
) -> Work[wire.game_export.SampledAction]:
    """The action as the user sees it, with the bones that no action moves as they are posed."""
    yield from copies.prepare(armature, share)
    is_loop = action.use_frame_range and action.use_cyclic
    sampled = wire.game_export.SampledAction(is_loop=is_loop, blender=this_blender())
    hand_posed = hand_posed_bones(armature)
    with as_seen(armature, action) as seen:
        if copy := copies.of(armature, seen):
            sampled["copy"] = {**copy, "hand_posed": hand_posed}
        else:
            sampled["pose"] = sample_action(armature, seen, hand_posed)
    return sampled


@dataclass(frozen=True)
class GameCharacter:
    armature: bpy.types.Object
    request: wire.game_export.SkeletonRequest
    skeleton: wire.game_export.GameSkeleton
    skins: wire.game_export.Skins | None

    def clip(
        self, action: bpy.types.Action, name: str, copies: Copies, share: float
    ) -> Work[wire.game_export.GameClip]:
        sampled = yield from sampled_action(self.armature, action, copies, share)
        request = wire.game_export.BakeRequest(**self.request, action=sampled)
        curves = yield from ask(wire.game_export.BAKE, request, (share, share))
        return wire.game_export.GameClip(name=name, curves=curves, events=events_of(self.armature, action))

    def write(
        self, clips: Sequence[wire.game_export.GameClip], target: str, path: Path, share: float
    ) -> Work[None]:
        file = wire.game_export.GameFile(
            name=self.armature.name,
            target=target,
            skeleton=self.skeleton,
            skins=self.skins,
            clips=list(clips),
            fps=scene_rate(bpy.context.scene),
            output=str(path),
        )
        request = wire.game_export.WriteRequest(file=file, blender=this_blender())
        yield from ask(wire.game_export.WRITE, request, (share, share))


def game_character(
    armature: bpy.types.Object, with_mesh: bool, copies: Copies, share: float
) -> Work[GameCharacter]:
    units = bpy.context.scene.unit_settings
    metres_a_unit = 1.0 if units.system == "NONE" else units.scale_length
    request = wire.game_export.SkeletonRequest(rig=describe_rig(armature), metres_a_unit=metres_a_unit)
    skeleton = yield from ask(wire.game_export.SKELETON, request, (share, share))
    skins = write_skins(armature, skeleton, copies.new_file()) if with_mesh else None
    return GameCharacter(armature, request, skeleton, skins)
