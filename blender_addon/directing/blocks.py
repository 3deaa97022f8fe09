"""Prompt blocks along the timeline, each with its own frames and seed, stored on the armature."""

import bpy

from ..actions.sample import scene_rate
from ..buttons import Button, character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..messages import Message
from ..stored_settings import MAX_SEED, Versioned
from .generate import ShotOperator

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
_NEW_SECONDS = 3


class Block(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Prompt", description="What the character does in these frames", override=_OVERRIDABLE
    )
    frame_start: bpy.props.IntProperty(
        name="From", description="The block's first frame", override=_OVERRIDABLE
    )
    frame_end: bpy.props.IntProperty(name="To", description="The block's last frame", override=_OVERRIDABLE)
    seed: bpy.props.IntProperty(
        name="Seed",
        description="Each seed gives another take of this block",
        min=0,
        max=MAX_SEED,
        override=_OVERRIDABLE,
    )


def _append(armature: bpy.types.Object, prompt: str, seconds: float) -> Block:
    scene, blocks = bpy.context.scene, armature.motionwright_blocks
    first = max((block.frame_end + 1 for block in blocks), default=scene.frame_current)
    block = blocks.add()
    block.stamp()
    block.prompt, block.frame_start = prompt, first
    block.frame_end = first + max(1, round(seconds * scene_rate(scene))) - 1
    scene.motionwright_shot.block_index = len(blocks) - 1
    return block


def _spans(armature: bpy.types.Object) -> list[tuple[Block, range]]:
    """The blocks in order. Each goes on until the next begins."""
    blocks = sorted(armature.motionwright_blocks, key=lambda block: block.frame_start)
    stops = [*(block.frame_start for block in blocks[1:]), *(block.frame_end + 1 for block in blocks[-1:])]
    return [(block, range(block.frame_start, stop)) for block, stop in zip(blocks, stops, strict=True)]


def block_messages(armature: bpy.types.Object, fps: float) -> list[Message]:
    messages = []
    for block, frames in _spans(armature):
        block.check_format("A prompt block")
        if not frames or block.frame_end < block.frame_start:
            raise UserError(f'The block "{block.prompt}" has no frames of its own. Change its From and To.')
        messages.append({"prompt": block.prompt, "seconds": len(frames) / fps, "seed": block.seed})
    return messages


def blocks_during(armature: bpy.types.Object, first: int, last: int) -> list[Message]:
    """The prompts of these frames, each with its share of them."""
    fps = scene_rate(bpy.context.scene)
    shares = [
        (block, min(frames.stop, last + 1) - max(frames.start, first)) for block, frames in _spans(armature)
    ]
    return [{"prompt": block.prompt, "seconds": count / fps} for block, count in shares if count > 0]


class AddBlock(Button):
    """Add a prompt block after the last one"""

    bl_idname, bl_label = "motionwright.add_block", "Add Block"
    prompt: bpy.props.StringProperty(
        description="What the character does", default="walk", options={"SKIP_SAVE"}
    )
    seconds: bpy.props.FloatProperty(
        description="For how long", default=_NEW_SECONDS, min=0, max=3600, options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        _append(character_of(context), self.prompt, self.seconds)


class RemoveBlock(Button):
    """Remove the chosen prompt block. Motion already made stays"""

    bl_idname, bl_label = "motionwright.remove_block", "Remove Block"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if chosen_block(context) else "Choose a block in the list."

    def act(self, context: bpy.types.Context) -> None:
        settings = context.scene.motionwright_shot
        character_of(context).motionwright_blocks.remove(settings.block_index)
        settings.block_index = max(0, settings.block_index - 1)


def chosen_block(context: bpy.types.Context) -> Block | None:
    armature, index = character_of(context), context.scene.motionwright_shot.block_index
    blocks = armature.motionwright_blocks if armature else ()
    return blocks[index] if 0 <= index < len(blocks) else None


class SplitPrompt(JobOperator):
    """Add a block for each action in the prompt, such as 'walk to the door, then sit down'"""

    bl_idname, bl_label = "motionwright.split_prompt", "Blocks from Prompt"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.motionwright_shot.prompt.strip() else "Type a prompt above first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, settings = character_of(context), context.scene.motionwright_shot
        reply = yield Request(
            "generate.plan", {"prompt": settings.prompt, "seconds": settings.seconds or None}
        )
        for block in reply["blocks"]:
            _append(armature, block["prompt"], block["seconds"])
        return None


class GenerateBlocks(ShotOperator):
    """Make one action from all the blocks and the pins, starting at the first block"""

    bl_idname, bl_label = "motionwright.generate_blocks", "Generate Blocks"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if character_of(context).motionwright_blocks else "Add a block first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        blocks = block_messages(armature, scene_rate(context.scene))
        first = min(block.frame_start for block in armature.motionwright_blocks)
        if context.scene.frame_current != first:
            context.scene.frame_set(first)  # the character starts from where it stands then
        return (yield from self.shoot(context, blocks))


CLASSES = (Block, AddBlock, RemoveBlock, SplitPrompt, GenerateBlocks)
