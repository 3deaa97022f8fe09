"""What an adjusted action remembers, so that it can be made again from its original, or give way to that."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field

import bpy
import numpy as np

from ..actions.contents import checksum
from ..actions.nla import place_strip
from ..actions.playback import put
from ..actions.playing import PlayingAction
from ..actions.retiming import through
from ..directing.schedule import Schedule
from ..stored_settings import Settings, Versioned
from .settings import UNCHANGED


class AdjustmentRecord(Versioned, bpy.types.PropertyGroup):
    original: bpy.props.PointerProperty(type=bpy.types.Action)
    settings: bpy.props.StringProperty(description="The sliders' values, as JSON")
    changes: bpy.props.StringProperty(description="The action's `Changes`, as JSON")
    checksum: bpy.props.StringProperty(description="Of its keys. A copy with other keys is no adjustment")


@dataclass(frozen=True)
class Changes:
    """What playing an adjusted action did to the scene. Saved in .blend files, so a new field needs a default."""

    old_frames: list[float]
    new_frames: list[float]
    """The scene's frames of the same moments, in the original and in the adjusted action."""
    schedule: dict
    """The `Schedule` of the original."""
    unkeyed: dict[str, list[float]] = field(default_factory=dict)
    """The values of the properties that only the adjusted action keys, by their data paths."""
    strip_place: list[float] = field(default_factory=list)
    """The arguments of `place_strip`, if the original played in a strip."""


def record_adjustment(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    original: bpy.types.Action,
    settings: Settings,
    changes: Changes,
) -> None:
    record = action.motionwright_adjustment
    record.stamp()
    record.original = original
    record.settings = json.dumps(settings)
    record.changes = json.dumps(asdict(changes))
    record.checksum = str(checksum(armature, action))


def original_of(playing: PlayingAction) -> bpy.types.Action | None:
    """The action that this one is an adjustment of. One that was edited since is an original itself."""
    record = playing.action.motionwright_adjustment
    is_adjusted = record.original and record.checksum == str(checksum(playing.armature, playing.action))
    return record.original if is_adjusted else None


def settings_of(playing: PlayingAction) -> Settings:
    """The sliders' values that give this action."""
    first, last = sorted(playing.timing.scene_frame(playing.frames[end]) for end in (0, -1))
    unadjusted = UNCHANGED | {"use_range": False, "frame_start": first, "frame_end": last}
    if original_of(playing) is None:
        return unadjusted
    return unadjusted | json.loads(playing.action.motionwright_adjustment.settings)


def changes_of(action: bpy.types.Action) -> Changes:
    record = action.motionwright_adjustment
    record.check_format(f'The adjustment "{action.name}"')
    return Changes(**json.loads(record.changes))


def _original_schedule(armature: bpy.types.Object, changes: Changes) -> Schedule:
    """The frames that the blocks and pins had. One that the user has moved since keeps its moment in the action."""
    old_frames = np.array(changes.old_frames)
    new_frames = np.array(changes.new_frames)
    stored = Schedule(**changes.schedule)
    as_left = stored.moved(through(old_frames, new_frames))
    now = Schedule.of(armature)
    moved_back = now.moved(through(new_frames, old_frames))
    pins = {
        name: stored.pins[name] if as_left.pins.get(name) == frames else moved_back.pins[name]
        for name, frames in now.pins.items()
    }
    return Schedule(stored.blocks if as_left.blocks == now.blocks else moved_back.blocks, pins)


def set_transforms(armature: bpy.types.Object, values_by_path: Mapping[str, Sequence[float]]) -> None:
    for path, values in values_by_path.items():
        owner_path, _, name = path.rpartition(".")
        with suppress(ValueError):  # The bone has been deleted.
            setattr(armature.path_resolve(owner_path) if owner_path else armature, name, values)


def play_original(playing: PlayingAction, original: bpy.types.Action) -> PlayingAction:
    """The original, once it plays in place of its adjustment, with the pose, blocks and pins that it had."""
    armature = playing.armature
    changes = changes_of(playing.action)
    if (strip := playing.strip()) and changes.strip_place:
        place_strip(strip, *changes.strip_place)
    put(armature, playing.strip_name, original)
    set_transforms(armature, changes.unkeyed)
    _original_schedule(armature, changes).give_to(armature)
    return PlayingAction(armature, original, playing.strip_name, playing.scene_frame)


def discard(adjusted: bpy.types.Action) -> None:
    """Deletes an adjustment that no longer plays, unless something else uses it."""
    if adjusted.users == int(adjusted.use_fake_user):
        bpy.data.actions.remove(adjusted)
