"""The Generate button."""

import bpy

from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from ..messages import Message
from ..stored_settings import borrowed, chosen
from . import live
from .settings import ShotSettings
from .shots import Shot

_CLIP = ("prompt", "seconds", "seed", "loop", "variations", "start")
_SAMPLING = ("model", "model_file", "flow_steps", "guidance", "sampler")


class ShotOperator(JobOperator):
    def shoot(self, context: bpy.types.Context, blocks: list[Message] | None = None) -> Steps:
        armature = character_of(context)
        shot = yield from Shot.of(armature, chosen(context.scene.motionwright_shot, self), blocks)
        made = yield from shot.make(armature)
        live.remember(armature, shot, made)
        self.warn(made.warnings)
        frames = f"frames {shot.first_frame} to {shot.first_frame + made.frames - 1}"
        return None if made.warnings else f'Made "{made.actions[0].name}", {frames}.'


class Generate(ShotOperator):
    """Make a new action from the prompt and the pins, starting at the current frame"""

    bl_idname, bl_label = "motionwright.generate", "Generate"
    __annotations__ = borrowed(ShotSettings, *_CLIP, *_SAMPLING)

    def steps(self, context: bpy.types.Context) -> Steps:
        return self.shoot(context)
