"""Adjusting from a script, going back to the original, and giving any action fewer keys."""

import bpy

from ..actions.playing import PlayingAction, playing_action
from ..actions.slots import fcurves_of
from ..actions.write import check_animatable
from ..buttons import Button, character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, ask
from ..errors import UserError
from ..rigs.settings import KeySettings, key_tolerance
from ..stored_settings import borrowed
from . import originals
from .adjust import adjust_request, play_result, show_adjustment, switches_ik
from .adjusted_copy import adjusted_copy
from .records import original_of, settings_of
from .settings import DEFINITIONS, UNCHANGED


def _playing(context: bpy.types.Context) -> PlayingAction:
    playing = playing_action(character_of(context))
    assert playing is not None
    return playing


class OnMotion(JobOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if playing_action(character_of(context)) else "The character has no action yet."


class Adjust(OnMotion):
    """Play a copy of the action with these changes. Settings that are left out stay as the sliders have them"""

    bl_idname = "motionwright.adjust"
    bl_label = "Adjust"
    __annotations__ = {name: define(options={"SKIP_SAVE"}) for name, define in DEFINITIONS.items()}

    def steps(self, context: bpy.types.Context) -> Steps:
        given = {name: getattr(self, name) for name in DEFINITIONS if self.was_given(name)}
        if "frame_start" in given or "frame_end" in given:
            given.setdefault("use_range", True)
        originals.forget()  # A script may have changed anything.
        report = yield from show_adjustment(character_of(context), settings_of(_playing(context)) | given)
        self.warn(report.warnings)
        return None


class ResetAdjustment(OnMotion):
    """Set all the sliders back, and play the original action again"""

    bl_idname = "motionwright.reset_adjustment"
    bl_label = "Reset"

    def steps(self, context: bpy.types.Context) -> Steps:
        yield from show_adjustment(character_of(context), UNCHANGED)
        return None


class ApplyAdjustment(Button):
    """Keep this action as it is, and start the sliders afresh from it. The original stays in the file"""

    bl_idname = "motionwright.apply_adjustment"
    bl_label = "Apply"

    def act(self, context: bpy.types.Context) -> None:
        playing = playing_action(character_of(context))
        if playing is None or original_of(playing) is None:
            raise UserError("The character's action is not an adjustment. Move a slider first.")
        playing.action.motionwright_adjustment.original = None


class ReduceKeys(OnMotion):
    """Play a copy of the action that has key poses on few frames and few controls, in place of a key on every frame"""

    bl_idname = "motionwright.reduce_keys"
    bl_label = "Reduce to Key Poses"
    __annotations__ = borrowed(KeySettings, "tolerance")

    def steps(self, context: bpy.types.Context) -> Steps:
        playing = _playing(context)
        armature = playing.armature
        check_animatable(armature)
        if switches_ik(armature, playing.action):
            raise UserError(
                "The action switches between IK and FK, so it needs keys for both on every frame."
            )
        tolerance = key_tolerance(context, is_wanted=True, operator=self)
        original = yield from originals.read_original(playing)
        request = adjust_request(original, UNCHANGED | {"use_range": False}, tolerance)
        reply = yield from ask(wire.adjust.ADJUST, request)
        playing.check_still_plays()

        copy = adjusted_copy(armature, playing.action, reply, original.frames[0], mirrors_all=False)
        copy.name = f"{playing.action.name} key poses"
        self.warn(play_result(playing, copy, original, reply).warnings)
        curves = fcurves_of(armature, copy)
        keys = sum(len(curve.keyframe_points) for curve in curves)
        return f'"{copy.name}" has {keys:,} keys on {len(curves)} curves.'


CLASSES = (Adjust, ResetAdjustment, ApplyAdjustment, ReduceKeys)
