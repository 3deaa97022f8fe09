"""Lists of prompts: one on each line, "(loop)" at the end of a cycle, and "#" before a comment."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError

MAX_BYTES = 1 << 20
"""Room for some thirty thousand prompts, which take hours to make."""

_COMMENT = re.compile(r"^#|\s#(?!\d)")
"""Within a line a "#" before a digit is part of the prompt, as in "attack #2"."""

_LOOP = re.compile(r"[(\[] ?loop ?[)\]]", re.IGNORECASE)
_CLOSING_PUNCTUATION = " .,;!"


class Line(NamedTuple):
    prompt: str
    loop: bool


def prompt_lines(text: str) -> list[Line]:
    lines = []
    for typed in text.splitlines():
        line = " ".join(typed.split())
        line = _COMMENT.split(line, maxsplit=1)[0]
        unmarked, loop_marks = _LOOP.subn("", line)
        prompt = " ".join(unmarked.split()).strip(_CLOSING_PUNCTUATION) if loop_marks else line
        if prompt:
            lines.append(Line(prompt, loop=loop_marks > 0))
    return lines


def read_prompt_list(path: Path) -> list[Line]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MB for a list of prompts.")
    data = path.read_bytes()
    lines = prompt_lines(data.decode(json.detect_encoding(data), "replace"))
    if not lines:
        raise InputError(f"{path.name} holds no prompts. Write one on each line.")
    return lines
