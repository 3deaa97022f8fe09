"""Making a shot: its pins go to the engine, and its takes come back as actions that are played and measured."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import bpy

from ..actions.layers import shows_more_than
from ..actions.playback import play_instead, play_new, put, strip_for_new_motion
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.stepwise import Stepwise
from ..actions.write import building, unfinished
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..props.keys import key_props
from ..rigs.playback_check import playback_notes
from ..sets.messages import surroundings
from .aiming import Attempt, best_attempt
from .hand_shapes import shapes_of_new_shot
from .misses import misses_of
from .pin_errors import pin_errors
from .pin_frames import PinFrames, pin_frames
from .pin_messages import has_open_moving_path, pin_messages
from .prop_messages import record_holds
from .reports import Report, report_of, show_report
from .shot_plans import Shot
from .variations import close_choice, open_choice

_LONGEST_SECONDS = 1e6
"""Far past what the engine accepts. It keeps frame numbers finite until the engine has refused the length."""

_ENGINE_SHARE = (0.0, 0.95)
"""The part of the progress bar that the engine fills."""


@dataclass(frozen=True)
class Made:
    """A shot's actions, and the frames and warnings of the first, which is playing."""

    actions: list[bpy.types.Action]
    scene_frames: tuple[int, int]
    warnings: list[str]


def make_shot(armature: bpy.types.Object, shot: Shot) -> Work[Made]:
    """Makes the shot with the pins as they are now, and plays it. If this fails or is cancelled, nothing changes."""
    shot = yield from _with_length_of_moving_path(armature, shot)
    pins = yield from shot_pins(armature, shot)
    attempt_with = partial(_attempt, armature, shot)
    if shot.is_in_place:
        attempt = yield from attempt_with(pins)
    else:
        attempt = yield from best_attempt(armature, shot.continued, pins, shot.still, attempt_with)
    actions = attempt.actions
    takes = attempt.takes
    with ExitStack() as unfinished_actions:
        for action in actions:
            unfinished_actions.enter_context(unfinished(action))
        strip_name = shot.continued.strip_name if shot.continued else strip_for_new_motion(armature)
        with restored_on_failure(armature, strip_name) as before:
            reports = yield from play_and_measure(armature, shot, attempt)
            yield from key_props(armature)

    close_choice()
    if len(takes) > 1:
        of_blocks = not isinstance(shot.request["prompt"], str)
        first_seed = shot.request["sampling"]["seed"]
        open_choice(armature, before, actions, reports, first_seed, of_blocks, shot.continued is not None)
    show_report(armature, reports[0])
    first = shot.timing.scene_frame(shot.first_frame)
    last = shot.timing.scene_frame(shot.first_frame + takes[0]["curves"]["frames"] - 1)
    return Made(actions, (first, last), reports[0].warnings)


def shot_pins(armature: bpy.types.Object, shot: Shot) -> Stepwise[list[wire.generate.Pin]]:
    """The shot's own pins and those of the scene."""
    seconds = min(max(shot.request["seconds"] or 0, 0), _LONGEST_SECONDS)
    clip = shot.frames(round(seconds * shot.request["fps"]))
    pins = shot.request["pins"] + (yield from pin_messages(armature, clip, shot.still))
    is_pinned = any(pin["kind"] != "floor" for pin in pins)
    if not (shot.request["prompt"] or is_pinned or shot.continued):
        raise UserError("Type what the character should do, or add pins within the clip's frames.")
    return pins


def _with_length_of_moving_path(armature: bpy.types.Object, shot: Shot) -> Work[Shot]:
    """Where a moving path lies depends on when each point is reached, so a first take settles the length."""
    if shot.request["seconds"] or not has_open_moving_path(armature, shot.frames(None), shot.still):
        return shot
    first_take = shot.request.copy()
    first_take["count"] = 1
    first_take["pins"] = yield from shot_pins(armature, shot)
    reply = yield from ask(wire.generate.SHOT, first_take, (0, 0))
    timed = shot.request.copy()
    timed["seconds"] = _own_frames(reply["takes"][0]["curves"]) / timed["fps"]
    return replace(shot, request=timed)


def _attempt(armature: bpy.types.Object, shot: Shot, pins: list[wire.generate.Pin]) -> Work[Attempt]:
    """An action for each of the takes or, if this is cancelled, none."""
    request = shot.request.copy()
    request["pins"] = pins
    request["hands"] = shapes_of_new_shot(armature, shot.frames(None), request)
    if not shot.is_in_place:
        request["surroundings"] = yield from surroundings(armature, shot.set_choice, shot.still)
    reply = yield from ask(wire.generate.SHOT, request, _ENGINE_SHARE)
    actions = []
    with ExitStack() as unfinished_actions:
        for take in reply["takes"]:
            action = yield from _write(armature, shot, take["curves"])
            actions.append(unfinished_actions.enter_context(unfinished(action)))
            record_holds(armature, action, shot.frames(_own_frames(take["curves"])), reply["check"]["props"])
    clip = shot.frames(_own_frames(reply["takes"][0]["curves"]))
    return Attempt(actions, reply["takes"], clip, reply["check"])


def _own_frames(curves: wire.rig.Curves) -> int:
    """A loop's closing frame is not one of them."""
    return curves["frames"] - 1 if curves["cyclic"] else curves["frames"]


def _write(armature: bpy.types.Object, shot: Shot, curves: wire.rig.Curves) -> Stepwise[bpy.types.Action]:
    if shot.continued is None:
        return building(armature, shot.name, curves, shot.first_frame)
    splice = Splice(shot.first_frame, curves)
    return edited_copy(shot.continued, shot.name, [splice], splice.frames)


def play_and_measure(armature: bpy.types.Object, shot: Shot, attempt: Attempt) -> Stepwise[list[Report]]:
    """A report on each take. The first is left playing."""
    actions = attempt.actions
    takes = attempt.takes
    if shot.continued:
        notes = play_instead(shot.continued, actions[0])
    else:
        notes = playback_notes(armature, actions[0], takes[0]["curves"], shot.first_frame)
        notes += play_new(armature, actions[0])
    if shows_more_than(armature, actions[0], shot.timing.scene_frame(shot.first_frame)):
        notes += _notes_under_layers(pin_frames(armature, shot.frames(_own_frames(takes[0]["curves"]))))

    reports = []
    shown = actions[0]
    for number, (action, take) in enumerate(zip(actions, takes, strict=True), 1):
        clip = shot.frames(_own_frames(take["curves"]))
        pins = pin_frames(armature, clip)
        measured = []
        if any(pin.frames for pin in pins) and not shot.is_in_place:
            shown = _switch(armature, shot, shown, action)
            measured = yield from pin_errors(armature, clip, attempt.check)
        misses = misses_of(take["misses"], measured, clip, attempt.check)
        outside = [pin.pin_object.name for pin in pins if not pin.is_whole]
        variation = number if len(takes) > 1 else None
        reports.append(report_of(misses, take["notes"] + notes, outside, variation))
    _switch(armature, shot, shown, actions[0])
    return reports


def _notes_under_layers(pins: list[PinFrames]) -> list[str]:
    """Looks and props are met beneath the user's layers, and are not measured with them on."""
    return [
        f"{pin.pin_object.name} is met beneath your layers. One that moves the trunk, head or arm moves it off."
        for pin in pins
        if pin.frames and pin.pin_object.motionwright_pin.kind in ("LOOK", "PROP")
    ]


def _switch(
    armature: bpy.types.Object, shot: Shot, shown: bpy.types.Action, wanted: bpy.types.Action
) -> bpy.types.Action:
    """The wanted take, once it plays in place of the one that is shown."""
    if wanted == shown:
        return wanted
    if shot.continued:
        put(armature, shot.continued.strip_name, wanted)
    else:
        play_new(armature, wanted)
    return wanted
