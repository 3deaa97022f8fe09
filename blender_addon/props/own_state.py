"""A prop as the user left it. Its keys go into an action of their own, which remembers what was there before."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..actions.contents import checksum
from ..actions.posing import object_channels, set_object_channels
from ..actions.slots import action_of, assign, fcurves_of, slot_of
from ..actions.timing import scene_timing

_STORED = "motionwright_prop"
"""The custom property of a prop's action. It is saved in .blend files, so fields can be added only as optional."""
_MOVED = 1e-5
"""A channel that differs from its curve by more than this has been changed by hand."""


def keyed_action(prop: bpy.types.Object) -> bpy.types.Action | None:
    """The prop's action, if Motionwright made it for this very object."""
    action = action_of(prop)
    return action if action and _STORED in action and action[_STORED].get("prop") == prop else None


def own_action(prop: bpy.types.Object) -> bpy.types.Action | None:
    """The action that the user gave the prop, whether or not it is playing."""
    action = keyed_action(prop)
    return action[_STORED].get("source") if action else action_of(prop)


def keyed_props(armature: bpy.types.Object) -> list[bpy.types.Object]:
    """The props whose keys follow this character."""
    actions = [action for action in bpy.data.actions if _STORED in action]
    props = [
        action[_STORED].get("prop") for action in actions if armature in action[_STORED]["holders"].values()
    ]
    return [prop for prop in dict.fromkeys(props) if prop and keyed_action(prop)]


def _played_channels(
    prop: bpy.types.Object, action: bpy.types.Action, frame: float
) -> dict[str, list[float]]:
    channels = object_channels(prop)
    for curve in fcurves_of(prop, action):
        if curve.data_path in channels:
            channels[curve.data_path][curve.array_index] = curve.evaluate(frame)
    return channels


def own_channels(prop: bpy.types.Object) -> dict[str, list[float]]:
    """The prop's location, rotation and scale without Motionwright's keys.

    Until it is first taken they are those on screen, so the user moves a keyed prop just like any other.
    """
    action = keyed_action(prop)
    on_screen = object_channels(prop)
    if action is None:
        return on_screen
    stored = action[_STORED]
    if "resting_frame" not in stored:
        return stored["channels"].to_dict() | {"scale": on_screen["scale"]}
    scene = bpy.context.scene
    frame = scene_timing(scene).action_time(scene.frame_current)
    played = _played_channels(prop, action, frame)
    was_moved = any(not np.allclose(on_screen[name], played[name], atol=_MOVED) for name in played)
    if was_moved and frame <= stored["resting_frame"]:
        return on_screen
    return _played_channels(prop, action, stored["resting_frame"])


def _play_own(prop: bpy.types.Object, action: bpy.types.Action, channels: dict[str, list[float]]) -> None:
    stored = action[_STORED]
    assign(prop, stored.get("source"), stored["slot"])
    set_object_channels(prop, channels)


@contextmanager
def as_the_user_left_it(prop: bpy.types.Object, channels: dict[str, list[float]]) -> Iterator[None]:
    """The prop plays the user's own action, if any, and otherwise has these, its `own_channels`."""
    action = keyed_action(prop)
    if action is None:
        yield
        return
    slot = slot_of(prop.animation_data)
    on_screen = object_channels(prop)
    _play_own(prop, action, channels)
    try:
        yield
    finally:
        assign(prop, action, slot)
        set_object_channels(prop, on_screen)


def remove_keys(prop: bpy.types.Object, channels: dict[str, list[float]]) -> None:
    """The prop is as the user left it again. Keys that the user has since edited stay in the file."""
    action = keyed_action(prop)
    if action is None:
        return
    _play_own(prop, action, channels)
    data = prop.animation_data
    if not (data.action or data.nla_tracks or data.drivers):
        prop.animation_data_clear()
    if str(checksum(prop, action)) == action[_STORED]["checksum"] and action.users == int(
        action.use_fake_user
    ):
        bpy.data.actions.remove(action)
    else:
        del action[_STORED]
        action.use_fake_user = True


def play_keys(
    prop: bpy.types.Object,
    action: bpy.types.Action,
    channels: dict[str, list[float]],
    holders: list[bpy.types.Object],
    resting_frame: float | None,
) -> None:
    """The prop plays this action in place of the user's own, which is kept. On `resting_frame` it still lies."""
    source = action_of(prop)
    stored = {
        "prop": prop,
        "slot": slot_of(prop.animation_data),
        "channels": channels,
        "holders": {str(number): holder for number, holder in enumerate(holders)},
        "checksum": str(checksum(prop, action)),
    }
    if source is not None:
        stored["source"] = source
        source.use_fake_user = True
    if resting_frame is not None:
        stored["resting_frame"] = resting_frame
    action[_STORED] = stored
    assign(prop, action, stored["slot"])
