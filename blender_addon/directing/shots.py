"""One shot, from the scene to the engine and back as actions."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ..actions.layers import beneath_layers
from ..actions.parent_motion import described_parent_matrix
from ..actions.playback import play_instead, play_new, put, strip_for_new_motion
from ..actions.playing import PlayingAction, playing_action
from ..actions.sample import current_pose
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.stepwise import Stepwise
from ..actions.timing import Timing, first_new_frame, scene_rate, scene_timing
from ..actions.write import building, check_animatable, unfinished
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..rigs.animation import read_animation
from ..rigs.describe import describe_rig
from ..rigs.settings import clip_start, curve_options
from ..stored_settings import Settings
from .action_names import action_name
from .misses import all_misses, engine_misses
from .pin_frames import ClipFrames, pin_frames
from .pin_messages import has_open_moving_path, pin_messages
from .reports import Report, report_of, show_report
from .settings import sampling_options
from .variations import close_choice, open_choice

_LEAD_IN_SECONDS = 1.0
"""Of an action that is continued. The engine goes on from the end of this, and finds the floor under the rest."""

_LONGEST_SECONDS = 1e6
"""Far past what the engine accepts. It keeps frame numbers finite until the engine has refused the length."""

_ENGINE_SHARE = (0.0, 0.95)
"""The part of the progress bar that the engine fills."""


@dataclass(frozen=True)
class Shot:
    """All of a request but the pins in the scene, as it was when it was asked for."""

    name: str
    request: wire.generate.ShotRequest
    first_frame: int
    """The action's own."""
    timing: Timing
    T_still_parent: np.ndarray | None
    """Where the armature's parent is taken to stay."""
    continued: PlayingAction | None = None
    """Without this, a shot holds no Blender data, and can be made again after an undo."""

    def frames(self, count: int | None) -> ClipFrames:
        last = self.first_frame + count - 1 if count else None
        return ClipFrames(self.timing, self.first_frame, last, self.first_frame)


@dataclass(frozen=True)
class Made:
    """A shot's actions, and the frames and warnings of the first, which is playing."""

    actions: list[bpy.types.Action]
    scene_frames: tuple[int, int]
    warnings: list[str]


def plan_shot(
    armature: bpy.types.Object, settings: Settings, blocks: list[wire.generate.Block] | None = None
) -> Work[Shot]:
    """The shot that these values of `ShotSettings` ask for, from the blocks or else from the prompt."""
    check_animatable(armature)
    scene = bpy.context.scene
    name = action_name(*[block["prompt"] for block in blocks] if blocks else [settings["prompt"]])
    if settings["start"] == "ACTION":
        return (yield from _plan_continuation(armature, name, settings, blocks))

    from_the_pose = settings["start"] == "POSE"
    start = "hips" if from_the_pose else clip_start(curve_options(bpy.context), settings["loop"])
    with beneath_layers(armature):
        request = _request(describe_rig(armature, start=start), settings, blocks)
        if from_the_pose:
            request["pins"].append(_starting_pose(armature))
    T_still_parent = described_parent_matrix(request["rig"])
    return Shot(name, request, first_new_frame(scene), scene_timing(scene), T_still_parent)


def make_shot(armature: bpy.types.Object, shot: Shot) -> Work[Made]:
    """Makes the shot with the pins as they are now, and plays it. If this fails or is cancelled, nothing changes."""
    reply = yield from _ask_engine(armature, shot)
    takes = reply["takes"]
    with ExitStack() as unfinished_actions:
        actions = []
        for take in takes:
            action = yield from _write(armature, shot, take["curves"])
            actions.append(unfinished_actions.enter_context(unfinished(action)))

        strip_name = shot.continued.strip_name if shot.continued else strip_for_new_motion(armature)
        with restored_on_failure(armature, strip_name) as before:
            reports = yield from _play_and_measure(armature, shot, actions, reply)

    close_choice()
    if len(takes) > 1:
        of_blocks = not isinstance(shot.request["prompt"], str)
        first_seed = shot.request["sampling"]["seed"]
        open_choice(armature, before, actions, reports, first_seed, of_blocks, shot.continued is not None)
    show_report(armature, reports[0])
    first = shot.timing.scene_frame(shot.first_frame)
    last = shot.timing.scene_frame(shot.first_frame + takes[0]["curves"]["frames"] - 1)
    return Made(actions, (first, last), reports[0].warnings)


def _request(
    rig: wire.rig.RigDescription, settings: Settings, blocks: list[wire.generate.Block] | None
) -> wire.generate.ShotRequest:
    seconds = sum(block["seconds"] for block in blocks) if blocks else settings["seconds"]
    return wire.generate.ShotRequest(
        rig=rig,
        prompt=blocks or settings["prompt"],
        count=settings["variations"],
        seconds=seconds or None,
        fps=scene_rate(bpy.context.scene),
        loop=settings["loop"],
        plant=True,
        sampling=sampling_options(settings),
        keying=curve_options(bpy.context),
        pins=[],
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
    return Shot(name, request, lead_in.stop, playing.timing, animation.T_still_parent, playing)


def _ask_engine(armature: bpy.types.Object, shot: Shot) -> Work[wire.generate.ShotReply]:
    request = shot.request.copy()
    seconds = min(max(request["seconds"] or 0, 0), _LONGEST_SECONDS)
    clip = shot.frames(round(seconds * request["fps"]))
    request["pins"] = request["pins"] + (yield from pin_messages(armature, clip, shot.T_still_parent))
    is_pinned = any(pin["kind"] != "floor" for pin in request["pins"])
    if not (request["prompt"] or is_pinned or shot.continued):
        raise UserError("Type what the character should do, or add pins within the clip's frames.")
    reply = yield from ask(wire.generate.SHOT, request, _ENGINE_SHARE)
    if clip.last is not None or not has_open_moving_path(armature, clip):
        return reply

    # Where such a path lies depends on when each point is reached, so the first answer only gives the length.
    timed = shot.request.copy()
    curves = reply["takes"][0]["curves"]
    timed["seconds"] = _own_frames(curves) / request["fps"]
    return (yield from _ask_engine(armature, replace(shot, request=timed)))


def _own_frames(curves: wire.rig.Curves) -> int:
    """A loop's closing frame is not one of them."""
    return curves["frames"] - 1 if curves["cyclic"] else curves["frames"]


def _write(armature: bpy.types.Object, shot: Shot, curves: wire.rig.Curves) -> Stepwise[bpy.types.Action]:
    if shot.continued is None:
        return building(armature, shot.name, curves, shot.first_frame)
    splice = Splice(shot.first_frame, curves)
    return edited_copy(shot.continued, shot.name, [splice], splice.frames)


def _play_and_measure(
    armature: bpy.types.Object, shot: Shot, actions: list[bpy.types.Action], reply: wire.generate.ShotReply
) -> Stepwise[list[Report]]:
    """A report on each take. The first is left playing."""
    continued = shot.continued
    notes = play_instead(continued, actions[0]) if continued else play_new(armature, actions[0])
    shown = actions[0]

    def show(action: bpy.types.Action) -> None:
        nonlocal shown
        if action != shown and continued:
            put(armature, continued.strip_name, action)
        elif action != shown:
            play_new(armature, action)
        shown = action

    # In Place takes the travel out after the pins are met, and the take's notes say so.
    is_in_place = shot.request["keying"].get("root_motion") == "in_place" and not continued
    reports = []
    for number, (action, take) in enumerate(zip(actions, reply["takes"], strict=True), 1):
        clip = shot.frames(_own_frames(take["curves"]))
        pins = pin_frames(armature, clip)
        if is_in_place or not any(pin.frames for pin in pins):
            misses = engine_misses(clip, take["misses"])
        else:
            show(action)
            misses = yield from all_misses(armature, clip, reply["check"], take["misses"])
        outside = [pin.pin_object.name for pin in pins if not pin.is_whole]
        variation = number if len(actions) > 1 else None
        reports.append(report_of(misses, take["notes"] + notes, outside, variation))
    show(actions[0])
    return reports
