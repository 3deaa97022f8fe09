"""The Generate button."""

import bpy

from ..engine.bundle import Message
from ..engine.job_operator import JobOperator, Steps
from . import live
from .pins import character_of
from .settings import chosen_settings, shot_properties
from .shots import Shot


class DirectingOperator(JobOperator):
    """Acts on the character even while one of its pins is the active object."""

    @classmethod
    def subject(cls, context: bpy.types.Context) -> bpy.types.Object | None:
        return character_of(context)

    def warn(self, lines: list[str]) -> None:
        for line in lines:
            self.report({"WARNING"}, line)

    def shoot(self, context: bpy.types.Context, blocks: list[Message] | None = None) -> Steps:
        armature = character_of(context)
        shot = yield from Shot.of(armature, chosen_settings(context.scene, self), blocks)
        made = yield from shot.make(armature)
        live.remember(armature, shot, made)
        self.warn(made.warnings)
        last = shot.first_frame + made.frames - 1
        return (
            None if made.warnings else f'Made "{made.actions[0].name}", frames {shot.first_frame} to {last}.'
        )


class Generate(DirectingOperator):
    """Make a new action from the prompt and the pins, starting at the current frame"""

    bl_idname, bl_label = "motionwright.generate", "Generate"
    __annotations__ = shot_properties()

    def steps(self, context: bpy.types.Context) -> Steps:
        return self.shoot(context)
