"""What a press of Generate asks for, read from the scene and the settings."""

from dataclasses import dataclass

import bpy

from ..actions.layers import beneath_layers
from ..actions.parent_motion import StillWorld
from ..actions.playing import PlayingAction, playing_action
from ..actions.sample import current_pose
from ..actions.timing import Timing, first_new_frame, scene_rate, scene_timing
from ..actions.write import check_animatable
from ..engine.bundle import wire
from ..engine.jobs import Work
from ..errors import UserError
from ..rigs.animation import read_animation
from ..rigs.describe import describe_rig
from ..rigs.settings import clip_start, curve_options
from ..sets.settings import AS_IN_THE_SIDEBAR, SetChoice
from ..stored_settings import Settings
from .action_names import action_name
from .hand_shapes import shot_shapes
from .pin_frames import ClipFrames
from .plan_steps import corrected_steps
from .settings import sampling_options

_LEAD_IN_SECONDS = 1.0
"""Of an action that is continued. The engine goes on from the end of this, and finds the floor under the rest."""


@dataclass(frozen=True)
class Shot:
    """All of a request but the pins in the scene, as it was when it was asked for."""

    name: str
    request: wire.generate.ShotRequest
    first_frame: int
    """The action's own."""
    timing: Timing
    still: StillWorld | None
    """The world that the engine works in, if it is not Blender's."""
    continued: PlayingAction | None = None
    """Without this, a shot holds no Blender data, and can be made again after an undo."""
    set_choice: SetChoice = AS_IN_THE_SIDEBAR

    @property
    def is_in_place(self) -> bool:
        """Whether the travel is taken out after the pins are met, so that the body is not at them."""
        return self.request["keying"].get("root_motion") == "in_place" and not self.continued

    def frames(self, count: int | None) -> ClipFrames:
        """The first `count` frames from the shot's start, or all from there on."""
        last = self.first_frame + count - 1 if count else None
        return ClipFrames(self.timing, self.first_frame, last, self.first_frame)


def plan_shot(
    armature: bpy.types.Object, settings: Settings, blocks: list[wire.generate.Block] | None = None
) -> Work[Shot]:
    """The shot that these values of `ShotSettings` ask for, from the blocks or else from the prompt."""
    check_animatable(armature)
    scene = bpy.context.scene
    prompts = [block["prompt"] for block in blocks] if blocks else [settings["prompt"]]
    name = action_name(*prompts)
    if settings["start"] == "ACTION":
        return (yield from _plan_continuation(armature, name, settings, blocks))

    from_the_pose = settings["start"] == "POSE"
    start = "hips" if from_the_pose else clip_start(curve_options(bpy.context), settings["loop"])
    with beneath_layers(armature):
        request = _request(describe_rig(armature, start=start), settings, blocks)
        if from_the_pose:
            request["pins"].append(_starting_pose(armature))
    still = StillWorld.of(armature, request["rig"])
    return Shot(
        name,
        request,
        first_new_frame(scene),
        scene_timing(scene),
        still,
        set_choice=settings.get("set", AS_IN_THE_SIDEBAR),
    )


def _request(
    rig: wire.rig.RigDescription, settings: Settings, blocks: list[wire.generate.Block] | None
) -> wire.generate.ShotRequest:
    seconds = sum(block["seconds"] for block in blocks) if blocks else settings["seconds"]
    return wire.generate.ShotRequest(
        rig=rig,
        prompt=blocks or settings["prompt"],
        steps=[] if blocks else corrected_steps(settings["prompt"]),
        count=settings["variations"],
        seconds=seconds or None,
        fps=scene_rate(bpy.context.scene),
        loop=settings["loop"],
        plant=True,
        sampling=sampling_options(settings),
        keying=curve_options(bpy.context),
        pins=[],
        hands=shot_shapes(settings),
    )


def _starting_pose(armature: bpy.types.Object) -> wire.generate.PosePin:
    pose = current_pose(armature)
    return wire.generate.PosePin(
        kind="pose", name="The starting pose", frame=0, until=0, pose=pose, placed=True
    )


def _plan_continuation(
    armature: bpy.types.Object, name: str, settings: Settings, blocks: list[wire.generate.Block] | None
) -> Work[Shot]:
    playing = playing_action(armature)
    if playing is None:
        raise UserError(f'{armature.name} has no action to continue. Set Start to "Where It Stands".')
    lead_in_frames = max(1, round(_LEAD_IN_SECONDS * scene_rate(bpy.context.scene)))
    lead_in = playing.frames[-lead_in_frames:]
    animation = yield from read_animation(playing, lead_in)
    request = _request(animation.rig, settings, blocks)
    request["after"] = animation.pose
    name = action_name(f"{playing.action.name}, {name}")
    return Shot(
        name,
        request,
        lead_in.stop,
        playing.timing,
        animation.still,
        playing,
        settings.get("set", AS_IN_THE_SIDEBAR),
    )
