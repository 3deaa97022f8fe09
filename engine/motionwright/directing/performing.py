"""What a plan asks of a take that neither its prompts nor its pins can give: counts, turns in the air and layers."""

from collections.abc import Sequence
from dataclasses import replace

from ..body.motion import Motion
from ..body.splicing import chained
from ..sampling.model import TextModel
from ..words.clauses import first_clause
from ..words.steps import Layer
from ..words.verbs import Kind
from .blocks import Block, frames_of
from .course import steers
from .facing import with_turn_in_the_air
from .layers import layers_of, with_layer
from .repeats import counted_prompt, needs_repeating, repeated
from .window_sampler import WindowSampler

_TAKEN_SHARE = 0.35
"""Of a block that picks a thing up, the last part, by which it has been."""
_RELEASE_SECONDS = 0.45
"""A carried thing stays in its pose to the end of its block, and the arm leaves that over this much of the next."""


def as_prompted(blocks: Sequence[Block], model: TextModel) -> list[Block]:
    """The blocks with their counts in their prompts, where the model then makes more repeats to choose from."""
    return [replace(block, prompt=counted_prompt(model, block.prompt, block.count)) for block in blocks]


def _turns_in_the_air(block: Block) -> bool:
    return bool(block.degrees) and first_clause(block.prompt).kind is Kind.BODY


def _with_counts_and_turns(
    take: Motion, blocks: Sequence[Block], spans: Sequence[slice], model: TextModel
) -> Motion:
    if not any(needs_repeating(block.prompt, block.count) or _turns_in_the_air(block) for block in blocks):
        return take
    is_loop = take.stride is not None
    pieces = [take[: spans[0].start]] if spans[0].start else []
    for block, span in zip(blocks, spans, strict=True):
        joins = (is_loop or span.start > 0, is_loop or span.stop < len(take) or steers(block))
        if span.stop > span.start:
            clip = repeated(take[span], block.prompt, block.count, model, joins)
            pieces.append(
                with_turn_in_the_air(clip, block.degrees or 0) if _turns_in_the_air(block) else clip
            )
    if spans[-1].stop < len(take):
        pieces.append(take[spans[-1].stop :])
    whole = chained(pieces)
    return replace(
        take, root=whole.root, rotations=whole.rotations, contacts=whole.contacts, notes=whole.notes
    )


def _pose_spans(blocks: Sequence[Block], spans: Sequence[slice], release: int) -> list[tuple[Layer, slice]]:
    """Each held pose with its frames. One that neighbouring blocks share is laid over them all at once."""
    poses = [[layer for layer in layers_of(block) if layer.parts] for block in blocks]
    started: dict[Layer, int] = {}
    laid = []
    for number, span in enumerate(spans):
        for layer in poses[number]:
            started.setdefault(layer, _start_of_a_pose(blocks, spans, number))
            if number + 1 == len(spans) or layer not in poses[number + 1]:
                laid.append((layer, slice(started.pop(layer), min(span.stop + release, spans[-1].stop))))
    return laid


def _start_of_a_pose(blocks: Sequence[Block], spans: Sequence[slice], number: int) -> int:
    """A thing that has just been picked up is carried from then on. The model would let the arm drop."""
    if number and any(held.taken for held in blocks[number - 1].held):
        taking = spans[number - 1]
        return taking.stop - round(_TAKEN_SHARE * (taking.stop - taking.start))
    return spans[number].start


def performed(
    takes: list[Motion],
    blocks: Sequence[Block],
    lead: int,
    sampler: WindowSampler,
    seeds: Sequence[int],
    trail: int = 0,
) -> list[Motion]:
    """The sampled takes with the blocks' counts and layers. `lead` and `trail` frames lie outside the blocks."""
    spans = frames_of(blocks, lead, len(takes[0]) - trail)
    takes = [_with_counts_and_turns(take, blocks, spans, sampler.model) for take in takes]
    gestures = [
        (layer, span)
        for block, span in zip(blocks, spans, strict=True)
        for layer in block.layers
        if not layer.parts
    ]
    for layer, span in gestures + _pose_spans(blocks, spans, sampler.model.frames(_RELEASE_SECONDS)):
        if span.stop - span.start > 1:
            takes = with_layer(takes, layer, span, sampler, seeds)
    return takes
