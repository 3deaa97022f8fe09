"""The props that a character's action holds. The action records them, so they go with its copies and variations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix

from ..actions.nla import playing_tracks, strips_on, top_action
from ..actions.timing import Timing, scene_timing, strip_timing

_STORED = "motionwright_holds"
"""The action's custom property. It is saved in .blend files, so a field can be added only as an optional one."""


@dataclass(frozen=True)
class Hold:
    """Frames are the action's own."""

    prop: bpy.types.Object
    bone: str
    first: int
    last: int
    is_kept: bool
    """Whether it is still in the hand when the action ends."""
    T_bone_prop: Matrix | None
    """For a prop that is in the hand from the start. One that is picked up keeps the place that it has then."""


@dataclass(frozen=True)
class PlayedHold:
    """A hold in the scene's frames."""

    armature: bpy.types.Object
    hold: Hold


def holds_of(action: bpy.types.Action) -> list[Hold]:
    """Those whose props are still in the scene."""
    holds = []
    for stored in action.get(_STORED, ()):
        prop = stored.get("prop")
        if prop is not None and prop.name in bpy.context.scene.objects:
            grip = Matrix(np.reshape(stored["grip"], (4, 4))) if "grip" in stored else None
            holds.append(
                Hold(prop, stored["bone"], stored["first"], stored["last"], bool(stored["kept"]), grip)
            )
    return holds


def store_holds(action: bpy.types.Action, holds: Sequence[Hold]) -> None:
    action.pop(_STORED, None)
    if holds:
        action[_STORED] = [_as_stored(hold) for hold in holds]


def _as_stored(hold: Hold) -> dict[str, object]:
    stored = {
        "prop": hold.prop,
        "bone": hold.bone,
        "first": hold.first,
        "last": hold.last,
        "kept": hold.is_kept,
    }
    return stored if hold.T_bone_prop is None else stored | {"grip": np.ravel(hold.T_bone_prop).tolist()}


def move_holds(action: bpy.types.Action, new_frame: Callable[[float], float]) -> None:
    """The action's holds follow a change of its timing."""
    holds = holds_of(action)
    store_holds(
        action,
        [
            replace(hold, first=round(new_frame(hold.first)), last=round(new_frame(hold.last)))
            for hold in holds
        ],
    )


def _players(armature: bpy.types.Object) -> list[tuple[bpy.types.Action, Timing, float]]:
    """Each action that the armature plays, with its timing and the last frame of the scene that it can reach."""
    scene = bpy.context.scene
    stretch = scene_timing(scene).scale
    players = [
        (
            strip.action,
            strip_timing(scene, strip, round(strip.frame_start * stretch)),
            strip.frame_end * stretch,
        )
        for strip in strips_on(playing_tracks(armature))
        if _STORED in strip.action and not strip.mute
    ]
    action = top_action(armature)
    if action and _STORED in action:
        cycles = action.use_cyclic
        players.append((action, scene_timing(scene), scene.frame_end if cycles else -np.inf))
    return players


def played_holds(armature: bpy.types.Object) -> list[PlayedHold]:
    """The holds of all that the armature plays. A prop that a loop keeps is held for as long as the loop plays."""
    played = []
    for action, timing, end in _players(armature):
        for hold in holds_of(action):
            first, last = sorted(map(timing.scene_frame, (hold.first, hold.last)))
            last = round(max(last, end)) if hold.is_kept else last
            if hold.bone in armature.pose.bones:
                played.append(PlayedHold(armature, replace(hold, first=first, last=last)))
    return played
