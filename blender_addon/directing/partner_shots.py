"""Generate on two selected characters who do something with each other."""

from contextlib import ExitStack

import bpy

from ..actions.playback import strip_for_new_motion
from ..actions.snapshot import restored_on_failure
from ..actions.write import building, unfinished
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..errors import UserError
from ..props.keys import key_props
from ..sets.messages import surroundings
from ..stored_settings import Settings
from .aiming import Attempt
from .crowds import selected_characters
from .hand_shapes import shapes_of_new_shot
from .prop_messages import record_holds
from .reports import Report, show_report
from .shot_plans import Shot, plan_shot
from .shots import Made, play_and_measure, shot_pins
from .variations import close_choice

Pair = tuple[bpy.types.Object, bpy.types.Object]

_ENGINE_SHARE = (0.0, 0.95)
"""The part of the progress bar that the engine fills."""
_ONE_TAKE = {"loop": False, "variations": 1, "start": "PLACE"}
"""The settings with which partners are made, whatever the panel says."""
_NOT_USED = "Partners are one take that starts where they stand, so Loop, Variations and Start were not used."


def selected_pair(context: bpy.types.Context) -> Pair | None:
    """The active character and the other one, if exactly two are selected."""
    if character_of(context) is None:
        return None
    characters = selected_characters(context)
    return (characters[0], characters[1]) if len(characters) == 2 else None


def _in_order_of_prompt(pair: Pair, prompt: str) -> Pair:
    """The active character leads, unless the prompt names both, and the other one first."""
    words = prompt.casefold().replace(",", " ").replace("'s", " ").split()
    names = [armature.name.casefold() for armature in pair]
    is_reversed = set(names) <= set(words) and words.index(names[1]) < words.index(names[0])
    return (pair[1], pair[0]) if is_reversed else pair


def partners_for(context: bpy.types.Context, prompt: str) -> Work[Pair | None]:
    """The lead and the follower, if two characters are selected and the prompt is something that they do together."""
    pair = selected_pair(context)
    if pair is None:
        return None
    reply = yield from ask(wire.partners.RECOGNISE, wire.partners.RecogniseRequest(prompt=prompt), (0, 0))
    return _in_order_of_prompt(pair, prompt) if reply["is_together"] else None


def _planned(armature: bpy.types.Object, settings: Settings) -> Work[tuple[Shot, wire.generate.ShotRequest]]:
    """One character's shot, and its request with the pins that it has in the scene."""
    if armature.mode == "EDIT":
        raise UserError("Leave Edit Mode first.")
    shot = yield from plan_shot(armature, settings | _ONE_TAKE)
    if shot.is_in_place:
        raise UserError(
            "Partners must go to each other. Set Root Motion in the Rig panel to anything but In Place."
        )
    request = shot.request.copy()
    request["pins"] = yield from shot_pins(armature, shot)
    request["hands"] = shapes_of_new_shot(armature, shot.frames(None), request)
    request["surroundings"] = yield from surroundings(armature, shot.set_choice, shot.still)
    return shot, request


def make_partner_shot(pair: Pair, settings: Settings) -> Work[Made]:
    """Makes an action for each of the two, and plays both. If this fails or is cancelled, neither changes."""
    planned = []
    for armature in pair:
        planned.append((yield from _planned(armature, settings)))
    shots, requests = zip(*planned, strict=True)
    reply = yield from ask(wire.partners.DUET, wire.partners.DuetRequest(shots=list(requests)), _ENGINE_SHARE)

    actions = []
    reports = []
    with ExitStack() as undone_on_failure:
        for armature, shot, made in zip(pair, shots, reply["shots"], strict=True):
            curves = made["takes"][0]["curves"]
            action = yield from building(armature, f"{shot.name} ({armature.name})", curves, shot.first_frame)
            actions.append(undone_on_failure.enter_context(unfinished(action)))
            undone_on_failure.enter_context(restored_on_failure(armature, strip_for_new_motion(armature)))
            attempt = Attempt([action], made["takes"], shot.frames(curves["frames"]), made["check"])
            record_holds(armature, action, attempt.clip, made["check"]["props"])
            reports += yield from play_and_measure(armature, shot, attempt)
            yield from key_props(armature)

    warnings = list(dict.fromkeys(warning for report in reports for warning in report.warnings))
    if any(settings[name] != value for name, value in _ONE_TAKE.items()):
        warnings.append(_NOT_USED)
    close_choice()
    for armature, report in zip(pair, reports, strict=True):
        show_report(armature, Report(warnings, report.misses))
    first_frame = shots[0].first_frame
    first, last = (
        shots[0].timing.scene_frame(frame) for frame in (first_frame, first_frame + curves["frames"] - 1)
    )
    return Made(actions, (first, last), warnings)
