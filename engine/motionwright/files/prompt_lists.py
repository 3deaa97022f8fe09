"""Lists of prompts: one on each line, "(loop)" at the end of a cycle, and "#" before a comment."""

from typing import NamedTuple

_LOOP = "(loop)"


class Line(NamedTuple):
    prompt: str
    loop: bool


def prompt_lines(text: str) -> list[Line]:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    return [Line(line.removesuffix(_LOOP).strip(), line.endswith(_LOOP)) for line in lines]
