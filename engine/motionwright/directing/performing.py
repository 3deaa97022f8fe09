"""What a plan asks of a take that neither its prompts nor its pins can give: counts, layers, aim and trimming."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..body.motion import Motion
from ..body.splicing import chained
from ..catalogue.lengths import is_one_off
from ..sampling.model import TextModel
from ..words.clauses import first_clause
from ..words.directions import names_a_direction
from ..words.steps import Layer
from ..words.verbs import Kind
from .blocks import Block, total_seconds
from .course import steers
from .dead_air import active_frames
from .facing import facing_its_aim
from .layers import layers_of, with_layer
from .repeats import counted_prompt, needs_repeating, repeated
from .window_sampler import WindowSampler

_AIMED_FAMILIES = {
    "aim",
    "shoot",
    "throw",
    "punch",
    "kick",
    "slash",
    "cast",
    "block",
    "attack",
    "swing",
    "thrust",
}
_AIMED_WORDS = {"combat", "fighting", "boxer", "guard", "stance", "archer", "pitch"}
_RELEASE_SECONDS = 0.45
"""A carried thing stays in its pose to the end of its block, and the arm leaves that over this much of the next."""


def as_prompted(blocks: Sequence[Block], model: TextModel | None = None) -> list[Block]:
    """The blocks with their counts in their prompts, where the model then makes more repeats to choose from."""
    if model is None:
        return list(blocks)
    return [replace(block, prompt=counted_prompt(model, block.prompt, block.count)) for block in blocks]


def _frames_of(blocks: Sequence[Block], lead: int, frames: int) -> list[slice]:
    shares = np.cumsum([0, *(block.seconds or 0 for block in blocks)]) / total_seconds(blocks)
    edges = lead + (shares * (frames - lead)).round().astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


def _with_counts(take: Motion, blocks: Sequence[Block], spans: Sequence[slice], model: TextModel) -> Motion:
    if not any(needs_repeating(block.prompt, block.count) for block in blocks):
        return take
    is_loop = take.stride is not None
    pieces = [take[: spans[0].start]] if spans[0].start else []
    for block, span in zip(blocks, spans, strict=True):
        joins = (is_loop or span.start > 0, is_loop or span.stop < len(take) or steers(block))
        if span.stop > span.start:
            pieces.append(repeated(take[span], block.prompt, block.count, model, joins))
    whole = chained(pieces)
    return replace(
        take, root=whole.root, rotations=whole.rotations, contacts=whole.contacts, notes=whole.notes
    )


def _laid_spans(blocks: Sequence[Block], spans: Sequence[slice], release: int) -> list[tuple[Layer, slice]]:
    """Each layer with its frames. A pose that neighbouring blocks hold is laid over them all at once."""
    laid: list[tuple[Layer, slice]] = []
    held_so_far: dict[Layer, int] = {}
    for block, span in zip(blocks, spans, strict=True):
        held_now = {}
        for layer in layers_of(block):
            if layer in held_so_far:
                index = held_so_far[layer]
                laid[index] = (layer, slice(laid[index][1].start, span.stop))
            else:
                index = len(laid)
                laid.append((layer, span))
            if layer.parts:
                held_now[layer] = index
        held_so_far = held_now
    gestures = [(layer, span) for layer, span in laid if not layer.parts]
    poses = [
        (layer, slice(span.start, min(span.stop + release, spans[-1].stop)))
        for layer, span in laid
        if layer.parts
    ]
    return [(layer, span) for layer, span in gestures + poses if span.stop - span.start > 1]


def performed(
    takes: list[Motion], blocks: Sequence[Block], lead: int, sampler: WindowSampler, seeds: Sequence[int]
) -> list[Motion]:
    """The sampled takes with the blocks' counts and layers. `lead` frames come before the first block."""
    spans = _frames_of(blocks, lead, len(takes[0]))
    takes = [_with_counts(take, blocks, spans, sampler.model) for take in takes]
    for layer, span in _laid_spans(blocks, spans, sampler.model.frames(_RELEASE_SECONDS)):
        takes = with_layer(takes, layer, span, sampler, seeds)
    return takes


def _is_aimed(block: Block) -> bool:
    """Whether it is done at something, and does not say in which direction."""
    clause = first_clause(block.prompt)
    is_aimed = clause.family in _AIMED_FAMILIES or bool(_AIMED_WORDS.intersection(clause.words))
    return is_aimed and clause.kind not in (Kind.GAIT, Kind.HEAD) and not names_a_direction(clause.words)


def _has_dead_air(block: Block) -> bool:
    return not block.seconds and not steers(block) and bool(block.count or is_one_off(block.prompt))


def tidied(motion: Motion, blocks: Sequence[Block], is_continued: bool) -> Motion:
    """A shot with no pins, less the dead air at its ends, and aimed ahead. Open blocks have no lengths yet."""
    trims_start = _has_dead_air(blocks[0]) and not is_continued
    trims_end = _has_dead_air(blocks[-1])
    if trims_start or trims_end:
        active = active_frames(motion)
        motion = motion[active.start if trims_start else 0 : active.stop if trims_end else len(motion)]
    if is_continued:
        return motion
    if trims_start:
        motion = motion.centred()
    return facing_its_aim(motion) if _is_aimed(blocks[0]) and not any(map(steers, blocks)) else motion
