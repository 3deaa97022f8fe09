"""`Plan`: what a prompt was understood to ask for, to look at and correct before anything is made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, overload

from ..words.sentences import sentence_of
from .blocks import Block, Prompt, own_lengths, read_blocks

if TYPE_CHECKING:
    from ..sampling.model import TextModel


@dataclass(frozen=True)
class Plan(Sequence[Block]):
    """The blocks in order. It can be passed as a prompt, and so can any list of its blocks."""

    blocks: tuple[Block, ...]
    seconds: tuple[float, ...]
    """About how long each block takes. A block's own `seconds` is None unless something set it."""

    @overload
    def __getitem__(self, index: int) -> Block: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[Block, ...]: ...

    def __getitem__(self, index: int | slice) -> Block | tuple[Block, ...]:
        return self.blocks[index]

    def __len__(self) -> int:
        return len(self.blocks)

    def __str__(self) -> str:
        lines = [
            f"{number}. {sentence_of(block)} ({'' if block.seconds else 'about '}{seconds:.1f} s)"
            for number, (block, seconds) in enumerate(zip(self.blocks, self.seconds, strict=True), 1)
        ]
        return "\n".join([*lines, *self.notes])

    @property
    def notes(self) -> tuple[str, ...]:
        """The words that were changed or not used, and the actions that are not known."""
        return notes_of(self.blocks)

    def corrected(self, index: int, **changes: Any) -> list[Block]:
        """The blocks, with these fields of one of them changed."""
        blocks = list(self.blocks)
        blocks[index] = replace(blocks[index], **changes)
        return blocks


def notes_of(blocks: Sequence[Block]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note for block in blocks for note in block.notes))


def make_plan(prompt: Prompt, seconds: float | None, model: "TextModel") -> Plan:
    blocks = read_blocks(prompt, seconds, model)
    return Plan(tuple(blocks), tuple(own_lengths(blocks, model)))
