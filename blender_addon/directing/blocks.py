"""Prompt blocks along the timeline, each with its own frames and seed, stored on the armature."""

from itertools import zip_longest

import bpy

from ..actions.timing import scene_frames_a_second
from ..buttons import character_of
from ..engine.bundle import wire
from ..errors import UserError
from ..stored_settings import MAX_SEED, Versioned
from .hand_choices import shape_property
from .schedule import stretch_block

_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}


def _length(block: "Block") -> int:
    return block.frame_end - block.frame_start + 1


def _set_length(block: "Block", frames: int) -> None:
    armature = block.id_data
    stretch_block(armature, list(armature.motionwright_blocks).index(block), frames)


class Block(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Prompt", description="What the character does in these frames", override=_OVERRIDABLE
    )
    frame_start: bpy.props.IntProperty(
        name="From", description="The block's first frame", override=_OVERRIDABLE
    )
    frame_end: bpy.props.IntProperty(name="To", description="The block's last frame", override=_OVERRIDABLE)
    length: bpy.props.IntProperty(
        name="Frames",
        description="How long the block lasts. Later blocks and pins move with its end",
        min=1,
        get=_length,
        set=_set_length,
    )
    seed: bpy.props.IntProperty(
        name="Seed",
        description="Each seed gives another take of this block",
        min=0,
        max=MAX_SEED,
        override=_OVERRIDABLE,
    )
    abrupt: bpy.props.BoolProperty(
        name="Starts Abruptly",
        description="The action begins at full speed on the block's first frame, as a reaction to a hit does",
        override=_OVERRIDABLE,
    )
    left_hand: shape_property("Left Hand")
    right_hand: shape_property("Right Hand")


def append_block(armature: bpy.types.Object, prompt: str, seconds: float) -> None:
    """Adds a block after the last one, or the first at the current frame, and makes it the chosen one."""
    scene = bpy.context.scene
    blocks = armature.motionwright_blocks
    first = max((block.frame_end + 1 for block in blocks), default=scene.frame_current)
    frames = max(1, round(seconds * scene_frames_a_second(scene)))
    block = blocks.add()
    block.stamp()
    block.prompt = prompt
    block.frame_start = first
    block.frame_end = first + frames - 1
    scene.motionwright_shot.block_index = len(blocks) - 1


def chosen_block(context: bpy.types.Context) -> Block | None:
    """The block that is picked in the panel's list."""
    armature = character_of(context)
    blocks = armature.motionwright_blocks if armature else ()
    index = context.scene.motionwright_shot.block_index
    return blocks[index] if 0 <= index < len(blocks) else None


def block_messages(armature: bpy.types.Object) -> list[wire.generate.Block]:
    """All the blocks, in order."""
    rate = scene_frames_a_second(bpy.context.scene)
    messages = []
    for block, frames in _spans(armature):
        block.check_format("A prompt block")
        if not frames or block.frame_end < block.frame_start:
            raise UserError(f'The block "{block.prompt}" has no frames of its own. Change its From and To.')
        messages.append(
            wire.generate.Block(
                prompt=block.prompt, seconds=len(frames) / rate, seed=block.seed, abrupt=block.abrupt
            )
        )
    return messages


def blocks_during(armature: bpy.types.Object, first: int, last: int) -> list[wire.generate.Block]:
    """The prompts of these frames of the scene, each with its share of them."""
    rate = scene_frames_a_second(bpy.context.scene)
    messages = []
    for block, frames in _spans(armature):
        shared = range(max(frames.start, first), min(frames.stop, last + 1))
        if shared:
            abrupt = block.abrupt and shared.start == frames.start
            messages.append(
                wire.generate.Block(prompt=block.prompt, seconds=len(shared) / rate, abrupt=abrupt)
            )
    return messages


def _spans(armature: bpy.types.Object) -> list[tuple[Block, range]]:
    """The blocks in order, with their frames. Each goes on until the next begins."""
    blocks = sorted(armature.motionwright_blocks, key=lambda block: block.frame_start)
    spans = []
    for block, following in zip_longest(blocks, blocks[1:]):
        stop = following.frame_start if following else block.frame_end + 1
        spans.append((block, range(block.frame_start, stop)))
    return spans
