"""An armature's NLA tracks: which strips play, and tweak mode."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy

from .overrides import changed


def tracks_of(armature: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """All the tracks, from the bottom up."""
    return list(armature.animation_data.nla_tracks) if armature.animation_data else []


def soloed_track(armature: bpy.types.Object) -> bpy.types.NlaTrack | None:
    """The track that plays alone, silencing the other tracks and the active action."""
    soloed = next((track for track in tracks_of(armature) if track.is_solo), None)
    return soloed if soloed and armature.animation_data.use_nla else None


def unmuted_tracks(armature: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """The tracks that play unless one is soloed, from the bottom up."""
    tracks = [track for track in tracks_of(armature) if not track.mute]
    return tracks if tracks and armature.animation_data.use_nla else []


def playing_tracks(armature: bpy.types.Object) -> list[bpy.types.NlaTrack]:
    """The tracks that play now, from the bottom up."""
    soloed = soloed_track(armature)
    return [soloed] if soloed else unmuted_tracks(armature)


def action_strips(owner: bpy.types.NlaTrack | bpy.types.NlaStrip) -> Iterator[bpy.types.NlaStrip]:
    """The unmuted strips of a track that hold an action, those inside meta strips included."""
    for strip in owner.strips:
        if strip.mute:
            continue
        if strip.action:
            yield strip
        yield from action_strips(strip)


def strips_on(tracks: Iterable[bpy.types.NlaTrack]) -> list[bpy.types.NlaStrip]:
    return [strip for track in tracks for strip in action_strips(track)]


def strip_named(armature: bpy.types.Object, name: str) -> bpy.types.NlaStrip | None:
    """Blender keeps the names of an object's strips unique. Jobs hold those, as a deleted strip would crash it."""
    return next((strip for strip in strips_on(tracks_of(armature)) if strip.name == name), None)


def track_of(armature: bpy.types.Object, strip: bpy.types.NlaStrip) -> bpy.types.NlaTrack:
    return next(track for track in tracks_of(armature) if strip in action_strips(track))


def place_strip(strip: bpy.types.NlaStrip, start: float, first: float, last: float) -> None:
    """The strip begins at the frame `start`, and plays its action's frames `first` to `last`."""
    if (strip.frame_start, strip.action_frame_start, strip.action_frame_end) == (start, first, last):
        return
    # Blender keeps the action's start before its end at every step.
    strip.action_frame_start = min(first, strip.action_frame_start)
    strip.action_frame_end = last
    strip.action_frame_start = first
    strip.frame_start_ui = start


def is_tweaking(armature: bpy.types.Object) -> bool:
    return bool(armature.animation_data and armature.animation_data.use_tweak_mode)


def tweaked_strip(armature: bpy.types.Object) -> bpy.types.NlaStrip | None:
    """The strip that is being edited in tweak mode. Python is not told which, so this chooses as Blender does."""
    if not is_tweaking(armature):
        return None
    action = armature.animation_data.action
    strips = [strip for strip in strips_on(tracks_of(armature)) if strip.action == action]
    return max(
        strips, key=lambda strip: (track_of(armature, strip).active, strip.active, strip.select), default=None
    )


def top_action(armature: bpy.types.Object) -> bpy.types.Action | None:
    """The action above all the tracks: the active one, or the one that tweak mode has put aside."""
    data = armature.animation_data
    if data is None:
        return None
    return data.action_tweak_storage if data.use_tweak_mode else data.action


def end_tweak_mode(armature: bpy.types.Object) -> None:
    """Every strip keeps its length, though Blender would fit those with Sync Length to their action."""
    if not is_tweaking(armature):
        return
    with ExitStack() as unsynced:
        for strip in strips_on(tracks_of(armature)):
            unsynced.enter_context(changed(strip, use_sync_length=False))
        armature.animation_data.use_tweak_mode = False


@contextmanager
def out_of_tweak_mode(armature: bpy.types.Object) -> Iterator[None]:
    """Actions can be assigned during the block. Afterwards the same strip is tweaked again."""
    was_tweaking = is_tweaking(armature)
    end_tweak_mode(armature)
    try:
        yield
    finally:
        if was_tweaking:
            armature.animation_data.use_tweak_mode = True
