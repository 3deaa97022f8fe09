"""Generating onto several characters at once. Each gets its own seed and phase, so that none is another's clone."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

import bpy

from ..actions.playback import strip_for_new_motion
from ..actions.snapshot import restored_on_failure
from ..actions.stepwise import at_once
from ..actions.write import check_animatable, unfinished
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.jobs import Work
from ..props.keys import key_props
from ..stored_settings import MAX_SEED, Settings
from .shot_plans import plan_shot
from .shots import make_shot

_PHASE_STEP = (5**0.5 - 1) / 2
"""Steps of the golden ratio leave the phases evenly spread, however many characters there are."""


def selected_characters(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The active character and then, by name, the other selected armatures. One that is not selected is alone."""
    active = character_of(context)
    armatures = [thing for thing in context.selected_objects if thing.type == "ARMATURE"]
    if active not in armatures:
        return [active]
    others = [armature for armature in armatures if armature != active and not _is_tied(armature, active)]
    return [active, *sorted(others, key=lambda armature: armature.name)]


def _is_tied(armature: bpy.types.Object, character: bpy.types.Object) -> bool:
    """Whether it is a part of the character, such as the rig of its hair or of a bow, and no character itself."""
    return armature in character.children_recursive


def as_extra(request: wire.generate.ShotRequest, number: int) -> wire.generate.ShotRequest:
    """The request for this member of a crowd. The first, number 0, gets what it would get alone."""
    own = request.copy()
    own["sampling"] = request["sampling"].copy()
    own["sampling"]["seed"] = (request["sampling"]["seed"] + number) % (MAX_SEED + 1)
    own["phase"] = number * _PHASE_STEP % 1
    return own


def make_crowd(armatures: Sequence[bpy.types.Object], settings: Settings) -> Work[list[str]]:
    """Plays one take on each character, and returns the warnings. If any fails, none has changed."""
    for armature in armatures:
        check_animatable(armature)
    warnings = []
    if settings["variations"] > 1:
        warnings.append("Each character got one take. Select a single character to choose among variations.")
    with ExitStack() as on_failure:
        for number, armature in enumerate(armatures):
            yield f"{armature.name} ({number + 1} of {len(armatures)})"
            shot = yield from plan_shot(armature, settings | {"variations": 1})
            shot = replace(
                shot, name=f"{shot.name} ({armature.name})", request=as_extra(shot.request, number)
            )
            strip_name = shot.continued.strip_name if shot.continued else strip_for_new_motion(armature)
            on_failure.enter_context(_props_keyed_again_on_failure(armature))
            on_failure.enter_context(restored_on_failure(armature, strip_name))
            made = yield from make_shot(armature, shot)
            on_failure.enter_context(unfinished(made.actions[0]))
            warnings += [f"{armature.name}: {warning}" for warning in made.warnings]
    bpy.context.scene.motionwright_shot.warnings = "\n".join(warnings)
    return warnings


@contextmanager
def _props_keyed_again_on_failure(armature: bpy.types.Object) -> Iterator[None]:
    try:
        yield
    except BaseException:
        with suppress(ReferenceError):  # The character was deleted while the job paused.
            at_once(key_props(armature))
        raise
