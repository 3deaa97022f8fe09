"""Meeting pins through the user's layers, which move the body after the engine has placed it.

The result is played and measured, each pin is aimed off by what it was missed by, and the engine is asked again.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import bpy
import numpy as np
from mathutils import Quaternion

from ..actions.layers import has_active_layer, shows_more_than
from ..actions.parent_motion import held_still
from ..actions.playback import play_instead, play_new, strip_for_new_motion
from ..actions.playing import PlayingAction
from ..actions.snapshot import restore, take_snapshot
from ..actions.stepwise import Stepwise
from ..engine.bundle import wire
from ..engine.jobs import Work
from .misses import in_tolerances
from .pin_errors import PinError, pin_errors
from .pin_frames import ClipFrames

_MOST_ATTEMPTS = 6
"""Each leaves about a fifth of the error before it, because the pose at the pin changes a little with the aim."""

ReplyT = TypeVar("ReplyT")


@dataclass(frozen=True)
class Attempt(Generic[ReplyT]):
    """One answer of the engine, written into actions that are not played yet."""

    reply: ReplyT
    actions: list[bpy.types.Action]
    clip: ClipFrames
    check: wire.generate.PinCheck
    foreseen: list[wire.generate.Miss]


def best_attempt(
    armature: bpy.types.Object,
    edited: PlayingAction | None,
    pins: list[wire.generate.Pin],
    T_still_parent: np.ndarray | None,
    attempt: Callable[[list[wire.generate.Pin]], Work[Attempt[ReplyT]]],
) -> Work[Attempt[ReplyT]]:
    """The attempt that meets the bone pins and waypoints best. The actions of the others are deleted.

    `edited` is the action whose place the result takes, if it is not a new motion. With no layers, and for
    several variations, there is only one attempt.
    """
    attempts = [(yield from attempt(pins))]
    if edited:
        has_layers = shows_more_than(armature, edited.action, edited.scene_frame)
    else:
        has_layers = has_active_layer(armature)
    names = {pin_name for pin in pins for pin_name in _aimable_names(pin)}
    if not (has_layers and names) or len(attempts[0].actions) > 1:
        return attempts[0]

    names -= {miss["pin"] for miss in attempts[0].foreseen}
    name = attempts[0].actions[0].name
    best = None
    least = np.inf
    try:
        while True:
            latest = attempts[-1]
            errors = [
                error for error in (yield from _errors_of(armature, edited, latest)) if error.pin in names
            ]
            worst = max((in_tolerances(error, latest.check) for error in errors), default=0)
            if worst >= least:
                break
            best = latest
            least = worst
            if worst <= 1 or len(attempts) == _MOST_ATTEMPTS:
                break
            pins = [_aimed(pin, errors, latest.clip, T_still_parent) for pin in pins]
            attempts.append((yield from attempt(pins)))
    except BaseException:
        best = None
        raise
    finally:
        bpy.data.batch_remove([other.actions[0] for other in attempts if other is not best])
    assert best is not None
    best.actions[0].name = name
    return best


def _aimable_names(pin: wire.generate.Pin) -> list[str]:
    if pin["kind"] == "waypoints":
        return pin["point_names"]
    return [pin["name"]] if pin["kind"] == "bone" else []


def _errors_of(
    armature: bpy.types.Object, edited: PlayingAction | None, attempt: Attempt[ReplyT]
) -> Stepwise[list[PinError]]:
    """The pins' errors while the attempt plays for a moment."""
    before = take_snapshot(armature, edited.strip_name if edited else strip_for_new_motion(armature))
    try:
        if edited:
            play_instead(edited, attempt.actions[0])
        else:
            play_new(armature, attempt.actions[0])
        return (yield from pin_errors(armature, attempt.clip, attempt.check))
    finally:
        restore(armature, before)


def _aimed(
    pin: wire.generate.Pin, errors: Sequence[PinError], clip: ClipFrames, T_still_parent: np.ndarray | None
) -> wire.generate.Pin:
    """A copy of the pin, moved and turned by its errors."""

    def corrections(name: str, frames: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        own = [error for error in errors if error.pin == name]
        return _corrections(
            own, [clip.timing.scene_time(clip.origin + frame) for frame in frames], T_still_parent
        )

    if pin["kind"] == "bone":
        shifts, turns = corrections(pin["name"], range(pin["frame"], pin["until"] + 1))
        rotations = np.broadcast_to(pin["rotation"], (len(turns), 4))
        bone_pin = pin.copy()
        bone_pin["location"] = pin["location"] + shifts
        bone_pin["rotation"] = np.array(
            [Quaternion(turn) @ Quaternion(rotation) for turn, rotation in zip(turns, rotations, strict=True)]
        )
        return bone_pin
    if pin["kind"] == "waypoints":
        waypoints = pin.copy()
        waypoints["points"] = pin["points"].copy()
        for name in set(pin["point_names"]):
            rows = np.flatnonzero(np.array(pin["point_names"]) == name)
            shifts, _ = corrections(name, [pin["frames"][row] for row in rows])
            waypoints["points"][rows] += shifts
        return waypoints
    return pin


def _corrections(
    errors: Sequence[PinError], scene_times: Sequence[float], T_still_parent: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """One pin's shifts and turns at these times, in the engine's world, from the frames that were measured."""
    if not errors:
        return np.zeros((len(scene_times), 3)), np.zeros((len(scene_times), 3))
    shifts = np.array([error.shift for error in errors])
    turns = np.array([error.turn for error in errors])
    if T_still_parent is not None:
        T_world_parent = np.array([error.T_world_parent for error in errors])
        R_still_world = held_still(T_world_parent, T_still_parent)[:, :3, :3]
        shifts = (R_still_world @ shifts[..., None])[..., 0]
        turns = (R_still_world @ turns[..., None])[..., 0]

    measured_frames = [error.frame for error in errors]

    def at_the_times(vectors: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(scene_times, measured_frames, axis) for axis in vectors.T])

    return at_the_times(shifts), at_the_times(turns)
