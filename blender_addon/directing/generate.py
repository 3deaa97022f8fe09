"""The Generate button."""

import bpy

from ..actions.playing import playing_action
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from ..sets.settings import OPERATOR_PROPERTIES, SetChoice
from ..stored_settings import Settings, borrowed, chosen
from . import live
from .crowds import make_crowd, selected_characters
from .partner_shots import make_partner_shot, partners_for
from .remaking import is_take_of_blocks, make_again
from .settings import ShotSettings
from .shot_plans import plan_shot
from .shots import Made

_CLIP_SETTINGS = ("prompt", "seconds", "seed", "loop", "variations", "start", "left_hand", "right_hand")
_SAMPLING_SETTINGS = ("model", "model_file", "flow_steps", "guidance", "sampler")


class ShotOperator(JobOperator):
    def shot_settings(self, context: bpy.types.Context) -> Settings:
        return chosen(context.scene.motionwright_shot, self) | {"set": SetChoice.of(self)}

    def shoot(self, context: bpy.types.Context, blocks: list[wire.generate.Block] | None = None) -> Steps:
        """Makes and plays a shot, from the blocks or else from the prompt."""
        armature = character_of(context)
        settings = self.shot_settings(context)
        shot = yield from plan_shot(armature, settings, blocks)
        playing = playing_action(armature)
        earlier = playing if playing and is_take_of_blocks(playing.action, shot) else None
        made = yield from make_again(armature, shot, earlier)
        live.remember(armature, shot, made.actions)
        return self.outcome_of(made)

    def outcome_of(self, made: Made) -> str | None:
        """The line that the user is shown, unless there are warnings to show in its place."""
        if made.warnings:
            self.warn(made.warnings)
            return None
        first, last = made.scene_frames
        return f'Made "{made.actions[0].name}", frames {first} to {last}.'


class Generate(ShotOperator):
    """Make a new action from the prompt and the pins, starting at the current frame"""

    bl_idname = "motionwright.generate"
    bl_label = "Generate"
    __annotations__ = borrowed(ShotSettings, *_CLIP_SETTINGS, *_SAMPLING_SETTINGS) | OPERATOR_PROPERTIES

    def steps(self, context: bpy.types.Context) -> Steps:
        armatures = selected_characters(context)
        if len(armatures) == 1:
            return (yield from self.shoot(context))
        settings = self.shot_settings(context)
        if pair := (yield from partners_for(context, settings["prompt"])):
            return self.outcome_of((yield from make_partner_shot(pair, settings)))
        self.warn((yield from make_crowd(armatures, settings)))
        return f"Made an action for each of {len(armatures)} characters."
