"""The Adjust panel's sliders. They show the settings of the action that plays, and adjust it as they move.

They store nothing themselves, so they are right after an undo, in a file that is opened and for any action.
"""

import time
from dataclasses import dataclass
from typing import Any

import bpy

from ..actions.playing import playing_action
from ..buttons import character_of
from ..engine import status
from ..engine.jobs import TICK_SECONDS, Job, Steps, redraw_sidebars, running
from ..stored_settings import Settings
from .adjust import final_tolerance, show_adjustment
from .records import original_of, settings_of
from .settings import DEFINITIONS, UNCHANGED

_SPELL_SECONDS = 0.3
"""Long enough to read most actions at once. Each pause would show the frame that is being read."""

_SETTLED_SECONDS = 0.5
"""A slider that has not moved for this long has been let go of, and its result becomes a step to undo."""


@dataclass
class _Gesture:
    """The user's moving of the sliders, until the action has caught up with them."""

    armature_name: str
    wanted: Settings
    moved_at: float = 0.0
    asked: Settings | None = None
    """Those of the last job."""
    job: Job | None = None
    is_final: bool = False


_gesture: _Gesture | None = None
_shown: Settings = dict(UNCHANGED)
_shown_action = ""
"""The name of the action that those are the settings of."""


def look_at_action(context: bpy.types.Context, again: bool = True) -> None:
    """Has the sliders show the settings of the character's action. The same action is looked at only `again`."""
    global _shown_action
    armature = character_of(context)
    playing = playing_action(armature) if armature else None
    if playing and _gesture is None and (again or playing.action.name != _shown_action):
        _shown.update(settings_of(playing))
        _shown_action = playing.action.name


def _move(name: str, value: Any) -> None:
    global _gesture
    armature = character_of(bpy.context)
    if armature is None:
        return
    if _gesture is None:
        look_at_action(bpy.context)
        _gesture = _Gesture(armature.name, _shown)
    if not bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.register(catch_up)
    _shown[name] = value
    _gesture.moved_at = time.monotonic()
    if _gesture.is_final and _gesture.job:
        _gesture.job.cancel()


def _draft(armature: bpy.types.Object, settings: Settings) -> Steps:
    yield from show_adjustment(armature, settings, is_draft=True)
    return None


def _final(armature: bpy.types.Object, settings: Settings) -> Steps:
    """The draft again with few keys, if it is to have those."""
    playing = playing_action(armature)
    original = playing and original_of(playing)
    if original and final_tolerance(armature, original):
        yield from show_adjustment(armature, settings)
    return None


def _work_on(job: Job) -> None:
    """Advances the job until it waits for the engine, or for one spell."""
    deadline = time.monotonic() + _SPELL_SECONDS
    while job.advance() and time.monotonic() < deadline:
        pass


def catch_up() -> float | None:
    """The seconds until it is to be called again, or None once the action is as the sliders say.

    A job is never dropped for a newer value, so that a slider which keeps moving still shows results.
    """
    gesture = _gesture
    armature = bpy.context.scene.objects.get(gesture.armature_name) if gesture else None
    if gesture is None or armature is None:
        forget()
        return None
    if gesture.job and not gesture.job.done:
        _work_on(gesture.job)
        return TICK_SECONDS
    if gesture.asked != gesture.wanted:
        if not running:
            gesture.asked = dict(gesture.wanted)
            gesture.is_final = False
            gesture.job = Job(_draft(armature, gesture.asked), "Adjusting", armature)
        return 0.0 if gesture.asked == gesture.wanted else TICK_SECONDS
    if time.monotonic() - gesture.moved_at < _SETTLED_SECONDS:
        return TICK_SECONDS
    if gesture.job and not (gesture.job.error or gesture.is_final):
        gesture.is_final = True
        gesture.job = Job(_final(armature, dict(gesture.wanted)), "Reducing keys", armature)
        return 0.0

    status.show_error(gesture.job.error if gesture.job else None)
    forget()
    bpy.ops.ed.undo_push(message="Adjust")
    redraw_sidebars()
    return None


def forget(*_: object) -> None:
    global _gesture
    if _gesture and _gesture.job:
        _gesture.job.cancel()
    _gesture = None


def stop() -> None:
    """For when the add-on is removed. A timer that is left behind hangs the bpy module at exit."""
    forget()
    if bpy.app.timers.is_registered(catch_up):
        bpy.app.timers.unregister(catch_up)


def _slider(name: str) -> object:
    return DEFINITIONS[name](get=lambda _: _shown.get(name, 0), set=lambda _, value: _move(name, value))


class Sliders(bpy.types.PropertyGroup):
    __annotations__ = {name: _slider(name) for name in DEFINITIONS}
