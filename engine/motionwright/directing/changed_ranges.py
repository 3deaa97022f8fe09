"""A plan for part of an existing motion. Its counts and layers hold, and the frames around it decide its way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import PELVIS
from ..sampling.model import TextModel
from ..words.sentences import sentence_of
from .blocks import Block, Prompt, plan_blocks
from .layers import layers_of
from .performing import performed
from .prompts import vocabulary_of
from .repeats import needs_repeating
from .window_sampler import WindowSampler


def _noting_its_way(block: Block) -> Block:
    if not (block.metres or block.speed or block.pace or block.footsteps or block.degrees):
        return block
    note = (
        f'The frames that are kept decide how far "{sentence_of(block)}" goes and turns. '
        "To change that, generate it afresh."
    )
    return replace(block, notes=(*block.notes, note))


def blocks_for_a_range(prompt: Prompt, model: TextModel) -> list[Block]:
    return [_noting_its_way(block) for block in plan_blocks(prompt, None, model)]


def described_blocks(prompt: Prompt, model: TextModel) -> list[Block]:
    """Blocks whose prompts name their gestures too, for filling a gap over which nothing is laid."""
    described = []
    for block in plan_blocks(prompt, None, model):
        fits = vocabulary_of(model).fits(block.description)
        described.append(Block.literal(block.description if fits else block.prompt, block.seconds))
    return described


def performed_in(
    take: Motion,
    hidden: Bool[np.ndarray, "frames joints"],
    frames: range,
    blocks: Sequence[Block],
    sampler: WindowSampler,
    seeds: Sequence[int],
) -> Motion:
    """The take with the blocks' counts and layers on the hidden joints of these frames."""
    if not any(layers_of(block) or needs_repeating(block.prompt, block.count) for block in blocks):
        return take
    model_frames = sampler.model.frames(len(frames) / take.fps)
    if min(model_frames, len(frames)) < 2:
        return take
    clip = sample_at(take, np.linspace(frames[0], frames[-1], model_frames), sampler.model.fps)

    # A frame on each side stands for the motion that is kept, which the layers fade into.
    is_loop = take.stride is not None
    before = int(frames.start > 0 or is_loop)
    after = int(frames.stop < len(take) or is_loop)
    padded = clip[np.arange(-before, model_frames + after).clip(0, model_frames - 1)]
    (clip,) = performed([replace(padded, stride=None)], blocks, before, sampler, seeds, after)

    places = before + (np.arange(len(take)) - frames[0]) * (model_frames - 1) / (len(frames) - 1)
    remade = sample_at(clip, places.clip(before, before + model_frames - 1), take.fps)
    result = take.patched(remade, hidden, hidden[:, PELVIS]).with_notes(*clip.notes)
    if take.contacts is None or remade.contacts is None:
        return result
    return replace(result, contacts=np.where(hidden[:, [PELVIS]], remade.contacts, take.contacts))
