"""Prompt blocks: one action each, in order along the timeline."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from ..errors import InputError
from ..seeds import check_seed
from ..words.holding import with_things_in_hand
from ..words.negation import STANDING_STILL
from ..words.postures import with_postures_kept
from ..words.steps import MAX_SECONDS, Step, check_seconds
from .rests import rests_of, travel_seconds

if TYPE_CHECKING:
    from ..sampling.model import TextModel

_ROUNDING_SECONDS = 1e-6
_NOTED_SHARE = 0.03
"""A typed length that is changed by less than this has only been rounded to frames."""
_SHORTEST_WAIT_SECONDS = 0.3
"""Less time than this to spare goes into a slightly lower speed."""
_ARRIVAL_SECONDS = 0.05
"""A route ends about this long before its block does."""
_SMALLEST_STATURE = 0.2
"""A rig below this size, or above the next, was hardly meant to be so: it is in other units."""
_LARGEST_STATURE = 5
_QUANTITIES = ("metres", "speed", "pace", "footsteps", "bearing", "degrees", "count")
_KEPT_WITH_NEW_WORDS = ("metres", "speed", "count")
"""A turn or a bearing would contradict the new words, if they name another side."""


@dataclass(frozen=True)
class Block(Step):
    """A step of a plan, with the settings that no words give."""

    seed: int | None = None
    """Left out, it follows from the shot's."""
    _: KW_ONLY
    abrupt: bool = False
    """Whether the action begins at full speed on its first frame, as a reaction to a hit does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seed is not None:
            check_seed(self.seed)


Prompt = str | Sequence[Block | str]


def as_blocks(prompt: Prompt) -> list[Block]:
    """The blocks as the caller gave them, before any is read."""
    listed = prompt if isinstance(prompt, Sequence) and not isinstance(prompt, str) else [prompt]
    return [item if isinstance(item, Block) else Block(item) for item in listed or [""]]


def total_seconds(blocks: Sequence[Block]) -> float:
    """Rounded, so that shares of a length add up to exactly that length."""
    return round(sum(block.seconds or 0 for block in blocks), 9)


def frames_of(blocks: Sequence[Block], start: int, stop: int) -> list[slice]:
    """Each block's part of these frames, by its share of the blocks' length."""
    total = total_seconds(blocks)
    ends = accumulate((block.seconds or 0 for block in blocks), initial=0.0)
    edges = [start + round(seconds / total * (stop - start)) for seconds in ends]
    return [slice(first, past) for first, past in pairwise(edges)]


def check_total(seconds: float) -> None:
    if seconds > MAX_SECONDS + _ROUNDING_SECONDS:
        raise InputError(
            f"The actions would take {seconds:,.0f} seconds, and a shot may last at most {MAX_SECONDS} seconds."
        )


def own_lengths(blocks: Sequence[Block], model: "TextModel | None", loop: bool = False) -> list[float]:
    """The seconds that each block has, or would take if left to itself."""
    from .step_seconds import own_seconds  # It loads torch, which `Block` alone must not.

    rests = rests_of(blocks, loop)
    return [own_seconds(block, model, sum(ends)) for block, ends in zip(blocks, rests, strict=True)]


def with_length(block: Block, seconds: float, reason: str) -> Block:
    """The block at this length, with a note if it had another."""
    if block.seconds and abs(seconds / block.seconds - 1) > _NOTED_SHARE:
        note = f'"{block.prompt}" lasts {seconds:.3g} seconds and not {block.seconds:g}, {reason}.'
        block = replace(block, notes=(*block.notes, note))
    return replace(block, seconds=seconds)


def _fitted(blocks: list[Block], seconds: float, model: "TextModel | None") -> list[Block]:
    """The blocks in this time. Those whose words set their length keep it, if that leaves time for the others."""
    if len(blocks) == 1:
        return [with_length(blocks[0], seconds, "which is the length that was set")]
    own = own_lengths(blocks, model)
    is_set = [bool(block.seconds or (block.metres and block.speed)) for block in blocks]
    set_seconds = sum(length for length, flag in zip(own, is_set, strict=True) if flag)
    if all(is_set) or set_seconds >= seconds:
        is_set = [False] * len(blocks)
        set_seconds = 0
    scale = (seconds - set_seconds) / (sum(own) - set_seconds)
    return [
        with_length(block, length if flag else scale * length, "to fit the length that was set")
        for block, length, flag in zip(blocks, own, is_set, strict=True)
    ]


def _with_own_fields(read: Block, given: Block) -> Block:
    """The first action of a block's words, with the quantities that the block has as fields."""
    if given.reading is None:
        names = [name for name in _QUANTITIES if getattr(given, name) is not None]
    else:  # The words of a plan were changed, and are newer than its fields.
        names = [name for name in _KEPT_WITH_NEW_WORDS if getattr(read, name) is None]
    quantities = {name: getattr(given, name) for name in names}
    return replace(read, layers=read.layers or given.layers, **quantities)


def _for_stature(block: Block, stature: float) -> Block:
    """The block with its distance and speed in a character's own metres, in which its legs are of human length."""
    if not (block.metres or block.speed) or stature == block.stature:
        return block
    if not _SMALLEST_STATURE <= stature <= _LARGEST_STATURE:
        note = f"The character is {stature:.3g} times a person's size, so its metres are that many of the scene's."
        return replace(block, notes=(*block.notes, note))
    ratio = block.stature / stature
    metres, speed = (value and value * ratio for value in (block.metres, block.speed))
    return replace(block, metres=metres, speed=speed, stature=stature)


def _read(given: Block, model: "TextModel | None", stature: float) -> list[Block]:
    """A block for each action in the given one's words."""
    from .prompts import steps_of

    if given.is_read:
        return [_for_stature(given, stature)]
    blocks = [
        replace(
            given, abrupt=given.abrupt and not number, **{f.name: getattr(step, f.name) for f in fields(Step)}
        )
        for number, step in enumerate(steps_of(given.prompt, model))
    ]
    blocks[0] = _with_own_fields(blocks[0], given)
    has_newer_length = given.reading is not None and any(block.seconds for block in blocks)
    blocks = [_for_stature(block, stature) for block in blocks]
    return _fitted(blocks, given.seconds, model) if given.seconds and not has_newer_length else blocks


def _within(
    groups: list[list[Block]], given: list[Block], seconds: float, model: "TextModel | None"
) -> list[Block]:
    """All the blocks. Those of a given block that has no length share what the others leave of `seconds`."""
    has_length = [bool(block.seconds) and block.reading is None for block in given]
    taken = total_seconds([block for block, flag in zip(given, has_length, strict=True) if flag])
    left = seconds - taken
    fits = abs(left) <= _ROUNDING_SECONDS if all(has_length) else left > 0
    if not fits:
        raise InputError(f"The blocks last {taken:g} seconds, which does not fit a length of {seconds:g}.")
    others = [block for group, flag in zip(groups, has_length, strict=True) if not flag for block in group]
    fitted = iter(_fitted(others, left, model) if others else [])
    return [
        block if flag else next(fitted)
        for group, flag in zip(groups, has_length, strict=True)
        for block in group
    ]


def _waiting_out_spare_time(blocks: list[Block]) -> list[Block]:
    """The blocks, where one with more time than its distance takes at its speed stands still for the rest."""
    result = []
    for block, rests in zip(blocks, rests_of(blocks), strict=True):
        spare = 0.0
        if block.seconds and block.metres and block.speed:
            needed = travel_seconds(block.metres, block.speed, eased_ends=rests.at_start + 1)
            spare = block.seconds - needed - _ARRIVAL_SECONDS
        if spare > _SHORTEST_WAIT_SECONDS:
            result += [
                replace(block, seconds=(block.seconds or 0) - spare),
                Block.literal(STANDING_STILL, spare),
            ]
        else:
            result.append(block)
    return result


def read_blocks(
    prompt: Prompt, seconds: float | None, model: "TextModel | None", stature: float = 1.0
) -> list[Block]:
    """One block for each action. It has a length if its words, its given block or `seconds` set one."""
    from .prompts import vocabulary_of

    given = as_blocks(prompt)
    groups = [_read(block, model, stature) for block in given]
    if seconds is None:
        blocks = [block for group in groups for block in group]
    else:
        check_seconds(seconds)
        blocks = _within(groups, given, seconds, model)
    vocabulary = vocabulary_of(model)
    blocks = with_postures_kept(with_things_in_hand(blocks, vocabulary), vocabulary)
    return _waiting_out_spare_time(blocks)


def plan_blocks(prompt: Prompt, seconds: float | None, model: "TextModel | None" = None) -> list[Block]:
    """One block for each action, each with its length."""
    blocks = read_blocks(prompt, seconds, model)
    lengths = own_lengths(blocks, model)
    check_total(sum(lengths))
    return [replace(block, seconds=length) for block, length in zip(blocks, lengths, strict=True)]
