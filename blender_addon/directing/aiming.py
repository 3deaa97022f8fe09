"""Meeting pins through the user's layers, which move the body after the engine has placed it.

The result is played and measured, each pin is aimed off by what it was missed by, and the engine is asked again.
"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Quaternion

from ..actions.layers import has_active_layer, shows_more_than
from ..actions.parent_motion import StillWorld
from ..actions.playback import play_instead, play_new, strip_for_new_motion
from ..actions.playing import PlayingAction
from ..actions.snapshot import restore, take_snapshot
from ..actions.stepwise import Stepwise
from ..actions.write import unfinished
from ..engine.bundle import wire
from ..engine.jobs import Work
from .misses import in_tolerances
from .pin_errors import PinError, pin_errors
from .pin_frames import ClipFrames

_MOST_RETRIES = 8
"""Each leaves a fraction of the error before it, because the pose at the pin changes a little with the aim."""


@dataclass(frozen=True)
class Attempt:
    """One answer of the engine, written into actions that are not played yet."""

    actions: list[bpy.types.Action]
    takes: list[wire.generate.Take]
    """One for each action."""
    clip: ClipFrames
    """The frames of the first."""
    check: wire.generate.PinCheck


def best_attempt(
    armature: bpy.types.Object,
    edited: PlayingAction | None,
    pins: list[wire.generate.Pin],
    still: StillWorld | None,
    attempt: Callable[[list[wire.generate.Pin]], Work[Attempt]],
) -> Work[Attempt]:
    """The attempt that meets the bone pins and waypoints best. The actions of the others are deleted.

    `edited` is the action whose place the result takes, if it is not a new motion. With no layers, and for
    several variations, there is only one attempt.
    """
    first = yield from attempt(pins)
    aimable = {name for pin in pins for name in _aimable_names(pin)}
    aimable -= {miss["pin"] for miss in first.takes[0]["misses"]}
    if not aimable or len(first.actions) > 1 or not _has_layers(armature, edited):
        return first

    best = first
    with ExitStack() as unfinished_actions:
        unfinished_actions.enter_context(unfinished(first.actions[0]))
        errors = yield from _errors_of(armature, edited, first, aimable, still)
        rejected = []
        for _ in range(_MOST_RETRIES):
            if _worst(errors, first.check) <= 1:
                break
            pins = [_aimed(pin, errors, best.clip) for pin in pins]
            retry = yield from attempt(pins)
            unfinished_actions.enter_context(unfinished(retry.actions[0]))
            retry_errors = yield from _errors_of(armature, edited, retry, aimable, still)
            if _worst(retry_errors, first.check) >= _worst(errors, first.check):
                rejected += retry.actions
                break
            rejected += best.actions
            best = retry
            errors = retry_errors

    name = first.actions[0].name
    bpy.data.batch_remove(rejected)
    best.actions[0].name = name
    return best


def _worst(errors: Sequence[PinError], check: wire.generate.PinCheck) -> float:
    """The largest error, where 1 is as much as is allowed."""
    return max((in_tolerances(error, check) for error in errors), default=0.0)


def _has_layers(armature: bpy.types.Object, edited: PlayingAction | None) -> bool:
    """Whether layers will play over the result."""
    if edited:
        return shows_more_than(armature, edited.action, edited.scene_frame)
    return has_active_layer(armature)


def _aimable_names(pin: wire.generate.Pin) -> list[str]:
    if pin["kind"] == "waypoints":
        return pin["point_names"]
    return [pin["name"]] if pin["kind"] == "bone" else []


def _errors_of(
    armature: bpy.types.Object,
    edited: PlayingAction | None,
    attempt: Attempt,
    names: set[str],
    still: StillWorld | None,
) -> Stepwise[list[PinError]]:
    """These pins' errors while the attempt plays for a moment."""
    before = take_snapshot(armature, edited.strip_name if edited else strip_for_new_motion(armature))
    try:
        if edited:
            play_instead(edited, attempt.actions[0])
        else:
            play_new(armature, attempt.actions[0])
        errors = yield from pin_errors(armature, attempt.clip, attempt.check, still)
    finally:
        restore(armature, before)
    return [error for error in errors if error.pin in names]


def _aimed(pin: wire.generate.Pin, errors: Sequence[PinError], clip: ClipFrames) -> wire.generate.Pin:
    """A copy of the pin, moved and turned by its errors."""

    def corrections(name: str, frames: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        own = [error for error in errors if error.pin == name]
        return _corrections(own, [clip.timing.scene_time(clip.origin + frame) for frame in frames])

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


def _corrections(errors: Sequence[PinError], scene_times: Sequence[float]) -> tuple[np.ndarray, np.ndarray]:
    """One pin's shifts and turns at these times, from the frames that were measured."""
    if not errors:
        return np.zeros((len(scene_times), 3)), np.zeros((len(scene_times), 3))
    shifts = np.array([error.shift for error in errors])
    turns = np.array([error.turn for error in errors])
    measured_frames = [error.frame for error in errors]

    def at_the_times(vectors: np.ndarray) -> np.ndarray:
        return np.column_stack([np.interp(scene_times, measured_frames, axis) for axis in vectors.T])

    return at_the_times(shifts), at_the_times(turns)
