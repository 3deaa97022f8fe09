"""All that playing a result changes on a character, noted beforehand so that it can be put back."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import bpy
import numpy as np

from .nla import (
    end_tweak_mode,
    is_tweaking,
    out_of_tweak_mode,
    place_strip,
    soloed_track,
    strip_named,
    track_of,
    tracks_of,
)
from .playback import put
from .posing import pose_channels, set_pose_channels
from .slots import action_of, slot_of


class StoredPose(TypedDict):
    names: list[str]
    channels: dict[str, list[float]]
    object: list[float]
    """The object's `matrix_basis`, row by row."""


class StoredState(TypedDict):
    """Saved in .blend files as ID properties, so a field can be added only as an optional one."""

    pose: StoredPose
    fake_user: bool
    animated: bool
    """Whether the object had animation data."""
    tweak_mode: NotRequired[bool]
    soloed_track: NotRequired[int]
    """Counted from the bottom."""
    strip: NotRequired[str]
    """The strip that the result plays in, if it does not become the active action."""
    strip_place: NotRequired[list[float]]
    """The arguments of `place_strip`, if that strip was there before."""


@dataclass(frozen=True)
class Snapshot:
    action: bpy.types.Action | None
    """The one whose place the result takes."""
    slot: str
    state: StoredState


def take_snapshot(armature: bpy.types.Object, strip_name: str) -> Snapshot:
    """The character before a result is played in the named strip or, with no name, as the active action."""
    pose = StoredPose(
        names=armature.pose.bones.keys(),
        channels={name: values.ravel().tolist() for name, values in pose_channels(armature).items()},
        object=np.ravel(armature.matrix_basis).tolist(),
    )
    strip = strip_named(armature, strip_name)
    if strip_name:
        action = strip.action if strip else None
        slot = slot_of(strip)
    else:
        with out_of_tweak_mode(armature):
            action = action_of(armature)
            slot = slot_of(armature.animation_data)

    state = StoredState(
        pose=pose,
        fake_user=bool(action and action.use_fake_user),
        animated=armature.animation_data is not None,
        tweak_mode=is_tweaking(armature),
        strip=strip_name,
    )
    if soloed := soloed_track(armature):
        state["soloed_track"] = tracks_of(armature).index(soloed)
    if strip:
        state["strip_place"] = [strip.frame_start, strip.action_frame_start, strip.action_frame_end]
    return Snapshot(action, slot, state)


@contextmanager
def restored_on_failure(armature: bpy.types.Object, strip_name: str) -> Iterator[Snapshot]:
    """A snapshot, which is restored if the block fails or is cancelled."""
    snapshot = take_snapshot(armature, strip_name)
    try:
        yield snapshot
    except BaseException:
        restore(armature, snapshot)
        raise


def restore(armature: bpy.types.Object, snapshot: Snapshot) -> None:
    """The character plays and is posed as it was, as far as what it played then is still there."""
    with suppress(ReferenceError):  # The armature or the action was deleted while a job paused.
        end_tweak_mode(armature)
        _restore_action(armature, snapshot)
        _restore_state(armature, snapshot.state)


def _restore_state(armature: bpy.types.Object, state: StoredState) -> None:
    data = armature.animation_data
    tracks = tracks_of(armature)
    if state.get("soloed_track", len(tracks)) < len(tracks):
        tracks[state["soloed_track"]].is_solo = True
    if state.get("tweak_mode") and data:
        data.use_tweak_mode = True
    if data and not (state["animated"] or data.nla_tracks or data.drivers):
        armature.animation_data_clear()

    # The action poses the rig now. It would otherwise do so later, after the pose is back.
    armature.update_tag(refresh={"TIME"})
    bpy.context.view_layer.update()
    _restore_pose(armature, state["pose"])


def _restore_action(armature: bpy.types.Object, snapshot: Snapshot) -> None:
    state = snapshot.state
    strip_name = state.get("strip", "")
    strip = strip_named(armature, strip_name)
    if not strip_name:
        put(armature, "", snapshot.action, snapshot.slot)
    elif strip and snapshot.action:
        put(armature, strip_name, snapshot.action, snapshot.slot)
        place_strip(strip, *state["strip_place"])
    elif strip and len(track_of(armature, strip).strips) == 1:
        armature.animation_data.nla_tracks.remove(track_of(armature, strip))
    if snapshot.action and not snapshot.action.library:
        snapshot.action.use_fake_user = bool(state["fake_user"])


def _restore_pose(armature: bpy.types.Object, pose: StoredPose) -> None:
    if list(pose["names"]) == armature.pose.bones.keys():
        set_pose_channels(armature, pose["channels"])
    if not np.allclose(np.ravel(armature.matrix_basis), pose["object"]):
        armature.matrix_basis = np.reshape(pose["object"], (4, 4)).T.tolist()
    armature.update_tag()
