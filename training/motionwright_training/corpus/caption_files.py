"""A take's own captions: those of the text file beside it, or else its name.

The file holds one caption a line, perhaps after a range of seconds: `1.5-4: wave`.
"""

import re
from pathlib import Path

from motionwright.errors import InputError

from ..text_files import read_text
from .clip import Span
from .humanml3d import take_name

_LINE = re.compile(r"(?:(\d+(?:\.\d+)?)\s*[-–]\s*(\d+(?:\.\d+)?)\s*:)?\s*(.*)")
"""The start, the end and the caption."""
_LETTER = re.compile(r"[^\W\d]")
_OTHER_RANGE = re.compile(r"\d\S*[-–]\S*:")
"""A range in another notation, such as `0:01-0:02:`, which must not pass for a part of the caption."""
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_ACTION_SECONDS = 10
"""Training never sees more at once, so a longer span is taken to go on as it is, and any crop to fit."""
_LARGEST_FILE_BYTES = 1_000_000
"""Ten thousand captions; a larger file is something else."""


def _span(start: int, end: int, text: str, fps: float) -> Span:
    return Span(start, end, (text,), steady=end - start > _LONGEST_ACTION_SECONDS * fps)


def _caption(line: str, path: Path, frames: int, fps: float) -> Span:
    start, end, text = _LINE.findall(line)[0]
    if not _LETTER.search(text) or not text.isprintable() or _OTHER_RANGE.match(text):
        raise InputError(f"The line {line[:40]!r} of {path.name} is not like 'wave' or '1.5-4: wave'.")
    if not end:
        return _span(0, frames, text, fps)
    first = round(float(start) * fps)
    last = min(round(float(end) * fps), frames)
    return _span(first, last, text, fps)


def read_captions(path: Path, frames: int, fps: float) -> list[Span]:
    """A span for each line of the file, on a take of so many frames."""
    if path.stat().st_size > _LARGEST_FILE_BYTES:
        raise InputError(f"{path.name} is too large for a caption file.")
    lines = [" ".join(line.split()) for line in read_text(path).splitlines() if line.strip()]
    if not lines:
        raise InputError(f"{path.name} is empty.")
    return [_caption(line, path, frames, fps) for line in lines]


def captions_from_name(name: str, frames: int, fps: float) -> list[Span]:
    """One span or none: `SwordAttack_02` says "sword attack", and `01_01` says nothing."""
    words = _WORD.findall(_CAMEL_CASE_BREAK.sub(" ", take_name(name)))
    if not words:
        return []
    return [_span(0, frames, " ".join(words).lower(), fps)]
