"""What a plan asks of a take that neither its prompts nor its pins can give: counts, layers, aim and trimming."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, pairwise

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import ANKLES, WRISTS
from ..body.splicing import chained
from ..catalogue.lengths import is_one_off
from ..sampling.model import TextModel
from ..words.clauses import first_clause
from ..words.directions import names_a_direction
from ..words.steps import Layer
from ..words.verbs import Kind
from .blocks import Block, total_seconds
from .course import steers
from .dead_air import active_frames, last_movement, with_short_pauses
from .facing import turn_to_its_aim, with_turn_in_the_air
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
_STRIKING_JOINTS = {"kick": ANKLES, "punch": WRISTS}
"""The eyes follow these blows only loosely."""
_AIMED_WORDS = {"combat", "fighting", "boxer", "guard", "stance", "archer", "pitch"}
_TAKEN_SHARE = 0.35
"""Of a block that picks a thing up, the last part, by which it has been."""
_RELEASE_SECONDS = 0.45
"""A carried thing stays in its pose to the end of its block, and the arm leaves that over this much of the next."""


def as_prompted(blocks: Sequence[Block], model: TextModel) -> list[Block]:
    """The blocks with their counts in their prompts, where the model then makes more repeats to choose from."""
    return [replace(block, prompt=counted_prompt(model, block.prompt, block.count)) for block in blocks]


def _frames_of(blocks: Sequence[Block], lead: int, frames: int) -> list[slice]:
    shares = np.cumsum([0, *(block.seconds or 0 for block in blocks)]) / total_seconds(blocks)
    edges = lead + (shares * (frames - lead)).round().astype(int)
    return [slice(start, stop) for start, stop in pairwise(edges.tolist())]


def _turns_in_the_air(block: Block) -> bool:
    return bool(block.degrees) and first_clause(block.prompt).kind is Kind.BODY


def _with_counts(take: Motion, blocks: Sequence[Block], spans: Sequence[slice], model: TextModel) -> Motion:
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
    spans = _frames_of(blocks, lead, len(takes[0]) - trail)
    takes = [_with_counts(take, blocks, spans, sampler.model) for take in takes]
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


def _is_aimed(block: Block) -> bool:
    """Whether it is done at something, and does not say in which direction."""
    clause = first_clause(block.prompt)
    is_aimed = clause.family in _AIMED_FAMILIES or bool(_AIMED_WORDS.intersection(clause.words))
    return is_aimed and clause.kind not in (Kind.GAIT, Kind.HEAD) and not names_a_direction(clause.words)


def _has_dead_air(block: Block) -> bool:
    return not block.seconds and not steers(block) and bool(block.count or is_one_off(block.prompt))


def _without_dead_air(
    motion: Motion, plan: Sequence[Block], timed: Sequence[Block], is_continued: bool
) -> Motion:
    """The motion less the stillness around its one-off actions, where the user left their lengths open."""
    has_dead_air = [_has_dead_air(block) for block in plan]
    if not any(has_dead_air):
        return motion
    active = active_frames(motion)
    spans = _frames_of(timed, 0, len(motion))
    start = min(active.start, spans[0].stop - 1) if has_dead_air[0] and not is_continued else 0
    stop = max(active.stop, spans[-1].start + 1) if has_dead_air[-1] else len(motion)

    # A pause within an action, such as the hold at the bottom of a bow, is part of it.
    is_after_an_action = np.zeros(len(motion), bool)
    for span in compress(spans[:-1], has_dead_air):
        if span.stop > span.start:
            is_after_an_action[span.start + last_movement(motion[span]) : span.stop] = True
    kept = slice(max(start, 0), stop)
    shortened = with_short_pauses(motion[kept], is_after_an_action[kept])
    return shortened.centred() if start else shortened


def tidied(motion: Motion, plan: Sequence[Block], timed: Sequence[Block], is_continued: bool) -> Motion:
    """A shot with no pins, less its dead air and aimed ahead. `timed` is the plan with all its lengths."""
    motion = _without_dead_air(motion, plan, timed, is_continued)
    is_free_to_turn = not is_continued and not any(map(steers, plan))
    if not (is_free_to_turn and _is_aimed(plan[0])):
        return motion
    # In a sequence, what comes after the first action says nothing about its aim.
    first = motion[: round((timed[0].seconds or 0) * motion.fps) + 1]
    striking = _STRIKING_JOINTS.get(first_clause(plan[0].prompt).family or "", ())
    return motion.moved(turn_to_its_aim(first, striking=striking))
