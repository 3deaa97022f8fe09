"""Prompt blocks: one action each, in order along the timeline."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace

from ..errors import InputError
from ..seeds import check_seed
from ..words.steps import Step, check_seconds
from .prompts import split_prompt, usual_seconds

_ROUNDING_SECONDS = 1e-6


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
        has_letters = re.search(r"[^\W\d_]", self.prompt)
        if has_letters and not re.search("[a-zA-Z]", self.prompt):
            raise InputError(f"The model reads only English, so it cannot follow {self.prompt[:40]!r}.")
        if self.seed is not None:
            check_seed(self.seed)


Prompt = str | Sequence[Block | str]


def _with_lengths(blocks: list[Block], seconds: float | None) -> list[Block]:
    """The blocks, where those without a length share what the others leave of `seconds` by their usual lengths."""
    given = total_seconds(blocks)
    usual = [0 if block.seconds else usual_seconds(block.prompt) for block in blocks]
    scale = 1.0
    if seconds is not None:
        left = seconds - given
        fits = left > 0 if any(usual) else abs(left) <= _ROUNDING_SECONDS
        if not fits:
            raise InputError(
                f"The blocks last {given:g} seconds, which does not fit a length of {seconds:g}."
            )
        scale = left / (sum(usual) or 1)
    return [
        replace(block, seconds=block.seconds or scale * share)
        for block, share in zip(blocks, usual, strict=True)
    ]


def as_blocks(prompt: Prompt) -> list[Block]:
    """The blocks as the caller gave them, before any is split."""
    listed = prompt if isinstance(prompt, Sequence) and not isinstance(prompt, str) else [prompt]
    return [item if isinstance(item, Block) else Block(item) for item in listed or [""]]


def plan_blocks(prompt: Prompt, seconds: float | None) -> list[Block]:
    """One block for each action, each with its length."""
    if seconds is not None:
        check_seconds(seconds)
    blocks = []
    for block in as_blocks(prompt):
        texts = [block.prompt] if block.is_read else split_prompt(block.prompt)
        actions = [
            replace(block, prompt=text, seconds=None, abrupt=block.abrupt and not number)
            for number, text in enumerate(texts)
        ]
        blocks += _with_lengths(actions, block.seconds) if block.seconds else actions
    blocks = _with_lengths(blocks, seconds)
    check_seconds(total_seconds(blocks))
    return blocks


def total_seconds(blocks: Sequence[Block]) -> float:
    """Rounded, so that shares of a length add up to exactly that length."""
    return round(sum(block.seconds or 0 for block in blocks), 9)
