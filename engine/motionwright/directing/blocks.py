"""Prompt blocks: one action each, in order along the timeline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from numbers import Real

from ..errors import InputError
from ..seeds import check_seed

MAX_SECONDS, MAX_PROMPT_CHARACTERS = 3600, 100_000
DEFAULT_SECONDS = 4.0

_BREAK = re.compile(
    r"[,;.!\s]*\b(?:and\s+)?(?:then|after\s+that|afterwards?)\b[,\s]*|\s*;\s*|(?<=[a-z]{2})[.!]\s+|\s*\n\s*",
    re.IGNORECASE,
)
_IDIOMS = re.compile(r"\b(now and) (then)\b", re.IGNORECASE)
_SUBJECT = re.compile(r"(?:(?:a|an|the) \w+|he|she|they|someone)( first)?|first", re.IGNORECASE)
_SECONDS_BY_ACTION = (
    (r"circle|figure.?(of.)?eight|danc|wander|pac(e|ing) ", 7.0),
    (r"\b(l(ie|ies|ying|ay|ays)|gets? up|getting up|crawl\w*|climb\w*)\b", 5.0),
    (r"\b(walk|sneak|march|limp|idle|pick|lift|cartwheel)", 4.0),
    (r"\b(sit|stands? up|run|jog|sprint|wave|waving|clap|crouch|squat|kneel|bow|throw|fall|die)", 3.0),
    (r"\b(jump|hop|leap|kick|punch|turn|spin|nod|point|duck|dodge|attack|swing|stop)", 2.5),
)
_REPEATS = {"twice": 2, "two times": 2, "three times": 3, "four times": 4, "five times": 5, "repeatedly": 3}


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
        if re.search(r"[^\W\d_]", self.prompt) and not re.search("[a-zA-Z]", self.prompt):
            raise InputError(f"The model reads only English, so it cannot follow {self.prompt[:40]!r}.")
        if self.seconds is not None:
            check_seconds(self.seconds)
        if self.seed is not None:
            check_seed(self.seed)


def split_prompt(prompt: str) -> list[str]:
    """'Walk to the door, then sit down' is two actions."""
    guarded = _IDIOMS.sub(r"\1_\2", " ".join(filter(None, prompt.replace("\r", "\n").split(" "))))
    parts = (part.replace("and_then", "and then").strip(" \t,") for part in _BREAK.split(guarded))
    actions = [part for part in parts if re.search(r"\w", part) and not _SUBJECT.fullmatch(part)]
    return actions or [prompt.strip()]


def usual_seconds(prompt: str) -> float:
    text = prompt.lower()
    seconds = next((s for pattern, s in _SECONDS_BY_ACTION if re.search(pattern, text)), DEFAULT_SECONDS)
    repeats = next((count for words, count in _REPEATS.items() if words in text), 1)
    return min(seconds + repeats - 1, 10.0)


def _shared(blocks: list[Block], seconds: float | None) -> list[Block]:
    """Blocks without a length share what the others leave of `seconds`, by their usual lengths."""
    usual = [0 if block.seconds else usual_seconds(block.prompt) for block in blocks]
    given, scale = sum(block.seconds or 0 for block in blocks), 1.0
    if seconds is not None:
        if seconds <= given if any(usual) else abs(seconds - given) > 1e-6:
            raise InputError(
                f"The blocks last {given:g} seconds, which does not fit a length of {seconds:g}."
            )
        scale = (seconds - given) / (sum(usual) or 1)
    return [replace(b, seconds=b.seconds or scale * share) for b, share in zip(blocks, usual, strict=True)]


def plan_blocks(prompt: str | Sequence[Block | str], seconds: float | None) -> list[Block]:
    """One block for each action, each with its length."""
    if seconds is not None:
        check_seconds(seconds)
    listed = prompt if isinstance(prompt, Sequence) and not isinstance(prompt, str) else [prompt]
    given = [item if isinstance(item, Block) else Block(item) for item in listed or [""]]
    blocks = []
    for block in given:
        actions = [Block(text, None, block.seed) for text in split_prompt(block.prompt)]
        blocks += _shared(actions, block.seconds) if block.seconds else actions
    blocks = _shared(blocks, seconds)
    check_seconds(total_seconds(blocks))
    return blocks


def total_seconds(blocks: Sequence[Block]) -> float:
    return round(sum(block.seconds or 0 for block in blocks), 9)
