"""Adding and removing prompt blocks, and generating from them."""

import bpy

from ..buttons import Button, character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from ..sets.settings import OPERATOR_PROPERTIES
from .blocks import append_block, block_messages, chosen_block
from .generate import ShotOperator
from .plan_steps import corrected_steps, planned_steps

_NEW_BLOCK_SECONDS = 3
"""Long enough for most single actions."""

_LONGEST_BLOCK_SECONDS = 3600
"""The engine makes at most an hour at a time."""


class AddBlock(Button):
    """Add a prompt block after the last one"""

    bl_idname = "motionwright.add_block"
    bl_label = "Add Block"
    prompt: bpy.props.StringProperty(
        description="What the character does", default="walk", options={"SKIP_SAVE"}
    )
    seconds: bpy.props.FloatProperty(
        description="For how long",
        default=_NEW_BLOCK_SECONDS,
        min=0,
        max=_LONGEST_BLOCK_SECONDS,
        options={"SKIP_SAVE"},
    )

    def act(self, context: bpy.types.Context) -> None:
        append_block(character_of(context), self.prompt, self.seconds)


class RemoveBlock(Button):
    """Remove the chosen prompt block. Motion already made stays"""

    bl_idname = "motionwright.remove_block"
    bl_label = "Remove Block"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if chosen_block(context) else "Choose a block in the list."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_shot
        character_of(context).motionwright_blocks.remove(settings.block_index)
        settings.block_index = max(0, settings.block_index - 1)


class SplitPrompt(JobOperator):
    """Add a block for each action in the prompt, such as 'walk to the door, then sit down'"""

    bl_idname = "motionwright.split_prompt"
    bl_label = "Blocks from Prompt"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.motionwright_shot.prompt.strip() else "Type a prompt above first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        settings = context.scene.motionwright_shot
        prompt = corrected_steps(settings.prompt) or settings.prompt
        planned = yield from planned_steps(context.scene, prompt, settings.seconds or None)
        for step in planned:
            append_block(armature, step["sentence"], step["seconds"])
        self.warn(dict.fromkeys(note for step in planned for note in step["step"]["notes"]))
        return None


class GenerateBlocks(ShotOperator):
    """Make one action from all the blocks and the pins, starting at the first block"""

    bl_idname = "motionwright.generate_blocks"
    bl_label = "Generate Blocks"
    __annotations__ = dict(OPERATOR_PROPERTIES)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if character_of(context).motionwright_blocks else "Add a block first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        blocks = block_messages(armature)
        first = min(block.frame_start for block in armature.motionwright_blocks)
        if context.scene.frame_current != first:
            context.scene.frame_set(first)  # The character starts from where it stands then.
        return (yield from self.shoot(context, blocks))


CLASSES = (AddBlock, RemoveBlock, SplitPrompt, GenerateBlocks)
