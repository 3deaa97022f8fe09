"""Playing an adjustment of the character's action. It is always made from the original, which is never changed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import bpy
import numpy as np

from ..actions.contents import bone_channel, keyed_frames, paths_of, points_of
from ..actions.nla import place_strip
from ..actions.playback import play_instead
from ..actions.playing import PlayingAction, playing_action
from ..actions.posing import REST
from ..actions.retiming import through
from ..actions.slots import fcurves_of
from ..actions.snapshot import restore, restored_on_failure, take_snapshot
from ..actions.stepwise import at_once
from ..actions.write import check_animatable, unfinished
from ..directing.misses import misses_of
from ..directing.pin_frames import ClipFrames
from ..directing.reports import Report, report_of, show_report
from ..directing.schedule import Schedule
from ..directing.variations import close_choice
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..props.holds import holds_of
from ..props.keys import key_props
from ..rigs.settings import key_tolerance
from ..stored_settings import Settings
from . import originals
from .adjusted_copy import adjusted_copy
from .originals import Original, read_original
from .records import (
    Changes,
    changes_of,
    discard,
    original_of,
    play_original,
    record_adjustment,
    set_transforms,
)
from .settings import changes_nothing

_MIRRORED_PROP = (
    "A prop stays in the hand that held it. To change hands, set the prop's bone and generate again."
)

_IK_SWITCH = re.compile(r'\]\["[^"]*(ik|fk)[^"]*"\]$|\.influence$', re.IGNORECASE)
"""The data path of a bone's custom property that is named for IK or FK, or of a constraint's influence."""

_SPARSE_SHARE = 0.5
"""An action whose busiest curve has keys on less than this share of its frames gets few keys again."""


def show_adjustment(armature: bpy.types.Object, settings: Settings, is_draft: bool = False) -> Work[Report]:
    """Plays the original with these settings, in place of any earlier adjustment. If this fails, that one stays.

    A draft has a key on every frame, which is many times quicker to make than few keys are.
    """
    check_animatable(armature)
    playing = playing_action(armature)
    if playing is None:
        raise UserError(f"{armature.name} has no action to adjust.")
    original = original_of(playing)
    if changes_nothing(settings):
        return _show_original(playing, original)

    as_read = originals.remembered(playing, original) if original else None
    if as_read is None:
        as_read = yield from _read_beneath(playing, original)
    tolerance = None if is_draft else final_tolerance(armature, original or playing.action)
    reply = yield from ask(wire.adjust.ADJUST, adjust_request(as_read, settings, tolerance))
    playing.check_still_plays()

    earlier = playing.action if original else None
    original = original or playing.action
    mirrors_all = settings["mirror"] and not settings["use_range"]
    copy = adjusted_copy(armature, original, reply, as_read.frames[0], mirrors_all)
    changes = _changes(playing, original, copy, as_read, reply)
    record_adjustment(armature, copy, original, settings, changes)
    notes = [_MIRRORED_PROP] if settings["mirror"] and holds_of(copy) else []
    report = play_result(playing, copy, as_read, reply, notes)
    as_read.schedule.moved(through(np.array(changes.old_frames), np.array(changes.new_frames))).give_to(
        armature
    )

    if earlier:
        discard(earlier)
    copy.name = f"{original.name} adjusted"
    originals.remember(replace(playing, action=copy), original, as_read)
    return report


def _show_original(playing: PlayingAction, original: bpy.types.Action | None) -> Report:
    report = Report(warnings=[], misses={})
    if original:
        play_original(playing, original)
        at_once(key_props(playing.armature))
        discard(playing.action)
        show_report(playing.armature, report)
    return report


def _read_beneath(playing: PlayingAction, original: bpy.types.Action | None) -> Work[Original]:
    """The original of the action that plays, read with the pose and the pins that it had."""
    if original is None:
        return (yield from read_original(playing))
    armature = playing.armature
    before = take_snapshot(armature, playing.strip_name)
    schedule = Schedule.of(armature)
    try:
        return (yield from read_original(play_original(playing, original)))
    finally:
        restore(armature, before)
        with suppress(ReferenceError):  # The character was deleted meanwhile.
            schedule.give_to(armature)


def final_tolerance(armature: bpy.types.Object, original: bpy.types.Action) -> float | None:
    """That of few keys, if the user asks for those or the original has few. None for a key on every frame."""
    most_keys = max((len(curve.keyframe_points) for curve in fcurves_of(armature, original)), default=0)
    has_few_keys = most_keys < _SPARSE_SHARE * len(keyed_frames(armature, original))
    return None if switches_ik(armature, original) else key_tolerance(bpy.context, is_wanted=has_few_keys)


def switches_ik(armature: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Whether the action changes between IK and FK. Few keys are only for the one that is on at its start."""
    switches = [curve for curve in fcurves_of(armature, action) if _IK_SWITCH.search(curve.data_path)]
    return any(np.ptp(points_of(curve)[1::2]) > 0 for curve in switches if len(curve.keyframe_points))


def adjust_request(
    original: Original, settings: Settings, tolerance: float | None
) -> wire.adjust.AdjustRequest:
    frames = original.own_frames
    first_kept = settings["trim_start"]
    last_kept = len(frames) - 1 - settings["trim_end"]
    if last_kept < first_kept:
        raise UserError(f"The action has only {len(frames)} frames. Trim fewer.")
    changed = frames
    if settings["use_range"]:
        asked = original.timing.action_frames(settings["frame_start"], settings["frame_end"])
        changed = range(max(asked.start, frames.start), min(asked.stop, frames.stop))
    if not changed or (settings["use_range"] and settings["frame_end"] < settings["frame_start"]):
        raise UserError(
            f"The action has no frames from {settings['frame_start']} to {settings['frame_end']}."
        )

    amounts = {name: float(settings[name]) for name in wire.adjust.AMOUNTS}
    amounts["travel_speed"] /= bpy.context.scene.unit_settings.scale_length
    adjustment = wire.adjust.Adjustment(
        amounts=amounts,
        mirror=settings["mirror"],
        trim=[first_kept, last_kept],
        start=changed[0] - frames[0],
        end=changed[-1] - frames[0],
    )
    animation = original.animation
    return wire.adjust.AdjustRequest(
        rig=animation.rig,
        pose=animation.pose,
        loop=animation.loop,
        adjustment=adjustment,
        pins=original.pins,
        tolerance=tolerance,
    )


def _changes(
    playing: PlayingAction,
    original: bpy.types.Action,
    copy: bpy.types.Action,
    as_read: Original,
    reply: wire.adjust.AdjustReply,
) -> Changes:
    """What will have changed since the original played, once the copy does."""
    armature = playing.armature
    only_in_copy = paths_of(armature, copy) - paths_of(armature, original)
    unkeyed = {path: list(armature.path_resolve(path)) for path in only_in_copy if _is_transform(path)}
    strip = playing.strip()
    strip_place = [strip.frame_start, strip.action_frame_start, strip.action_frame_end] if strip else []
    if playing.action != original:
        earlier = changes_of(playing.action)
        unkeyed |= earlier.unkeyed
        strip_place = earlier.strip_place

    first = as_read.frames[0]
    moments = sorted(
        (as_read.timing.scene_time(first + old), as_read.timing.scene_time(first + new))
        for new, old in enumerate(reply["source_frames"].tolist())
    )
    old_frames, new_frames = map(list, zip(*moments, strict=True))
    return Changes(old_frames, new_frames, asdict(as_read.schedule), unkeyed, strip_place)


def _is_transform(path: str) -> bool:
    return path.rpartition(".")[2] in REST


def _left_behind(playing: PlayingAction, copy: bpy.types.Action) -> dict[str, Sequence[float]]:
    """The values to go back to for the bones' channels that the playing action keys, and its copy does not."""
    armature = playing.armature
    as_posed = changes_of(playing.action).unkeyed if original_of(playing) else {}
    paths = paths_of(armature, playing.action) - paths_of(armature, copy)
    return {path: as_posed.get(path, REST[found[1]]) for path in paths if (found := bone_channel(path))}


def play_result(
    playing: PlayingAction,
    copy: bpy.types.Action,
    original: Original,
    reply: wire.adjust.AdjustReply,
    notes: Sequence[str] = (),
) -> Report:
    """Plays the copy in the action's place, and shows the report on it. A strip shortens with it."""
    armature = playing.armature
    take = reply["take"]
    with unfinished(copy), restored_on_failure(armature, playing.strip_name):
        strip = playing.strip()
        last = keyed_frames(armature, copy)[-1]
        if (
            strip
            and strip.action_frame_end == playing.frames[-1]
            and strip.action_frame_start < last < playing.frames[-1]
        ):
            place_strip(strip, strip.frame_start, strip.action_frame_start, last)
        notes = [*take["notes"], *play_instead(playing, copy), *notes]
        set_transforms(armature, _left_behind(playing, copy))
        at_once(key_props(armature))
    close_choice()
    clip = ClipFrames(original.timing, original.frames[0], last, origin=original.frames[0])
    report = report_of(misses_of(take["misses"], [], clip, reply["check"]), notes)
    show_report(armature, report)
    return report
