"""Prompt blocks: one action each, in order along the timeline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

from ..errors import InputError
from ..seeds import check_seed
from .prompts import split_prompt, usual_seconds

MAX_SECONDS = 3600
MAX_PROMPT_CHARACTERS = 100_000
_ROUNDING_SECONDS = 1e-6


def check_seconds(seconds: object) -> None:
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= MAX_SECONDS:
        raise InputError(f"The length must be more than 0 and at most {MAX_SECONDS} seconds, not {seconds}.")


@dataclass(frozen=True)
class Block:
    prompt: str
    seconds: float | None = None
    """Left out, it is a share of the shot's length, or else what the action usually takes."""
    seed: int | None = None
    """Left out, it follows from the shot's."""

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str) or len(self.prompt) > MAX_PROMPT_CHARACTERS:
            raise InputError(f"A prompt must be text of at most {MAX_PROMPT_CHARACTERS} characters.")
        has_letters = re.search(r"[^\W\d_]", self.prompt)
        if has_letters and not re.search("[a-zA-Z]", self.prompt):
            raise InputError(f"The model reads only English, so it cannot follow {self.prompt[:40]!r}.")
        if self.seconds is not None:
            check_seconds(self.seconds)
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
        actions = [Block(text, None, block.seed) for text in split_prompt(block.prompt)]
        blocks += _with_lengths(actions, block.seconds) if block.seconds else actions
    blocks = _with_lengths(blocks, seconds)
    check_seconds(total_seconds(blocks))
    return blocks


def total_seconds(blocks: Sequence[Block]) -> float:
    """Rounded, so that shares of a length add up to exactly that length."""
    return round(sum(block.seconds or 0 for block in blocks), 9)
