"""A corpus from a folder of BVH, FBX, glTF, AMASS or SMPL-X files, and their captions.

`name.txt` beside a take holds one caption a line, perhaps after a range of seconds: `1.5-4: wave`.
A take without one is captioned by its name.
"""

import re
import zlib
from pathlib import Path

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS
from motionwright.errors import InputError
from motionwright.files.formats import READABLE, read_motions
from motionwright.files.smpl import is_smpl, read_smpl
from motionwright.progress import Progress, silent

from ..text_files import read_text
from .clip import Clip, Span
from .conforming import captioned, conformed, skipping
from .humanml3d import SourceCaptions, take_name

_LINE = re.compile(r"(?:(\d+(?:\.\d+)?)\s*[-–]\s*(\d+(?:\.\d+)?)\s*:)?\s*(.*)")
_LETTER, _OTHER_RANGE = re.compile(r"[^\W\d]"), re.compile(r"\d\S*[-–]\S*:")
_LONGEST_ACTION, _LARGEST_CAPTION_FILE = 10 * FPS, 1_000_000


def _span(start: int, end: int, text: str) -> Span:
    """What is too long to be seen whole is taken to go on as it is, so that any crop fits."""
    return Span(start, end, (text,), steady=end - start > _LONGEST_ACTION)


def _caption(line: str, path: Path, frames: int) -> Span:
    start, end, text = _LINE.findall(line)[0]
    if not _LETTER.search(text) or not text.isprintable() or _OTHER_RANGE.match(text):
        raise InputError(f"The line {line[:40]!r} of {path.name} is not like 'wave' or '1.5-4: wave'.")
    if not end:
        return _span(0, frames, text)
    return _span(round(float(start) * FPS), min(round(float(end) * FPS), frames), text)


def _read_captions(path: Path, frames: int) -> list[Span]:
    if path.stat().st_size > _LARGEST_CAPTION_FILE:
        raise InputError(f"{path.name} is too large for a caption file.")
    lines = [" ".join(line.split()) for line in read_text(path).splitlines() if line.strip()]
    if not lines:
        raise InputError(f"{path.name} is empty.")
    return [_caption(line, path, frames) for line in lines]


def _named(name: str, frames: int) -> list[Span]:
    """`SwordAttack_02` says "sword attack"; `01_01` says nothing."""
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", take_name(name)))
    return [_span(0, frames, " ".join(words).lower())] if words else []


def _motions(path: Path, body_model: Path | None) -> dict[str, Motion]:
    if body_model and path.suffix.lower() == ".npz" and is_smpl(path):
        return {path.stem: read_smpl(path, body_model)}
    return read_motions(path)


def _spans(take: Path, name: str, frames: int, published: SourceCaptions | None) -> list[Span]:
    """Of the animation `name` in a file. It is captioned by its name only if nothing else speaks of it."""
    spans = published.of(take, frames) if published else []
    caption_file = take.with_name(f"{name}.txt")
    if caption_file.is_file():
        return spans + _read_captions(caption_file, frames)
    return spans or _named(name, frames)


def read_takes(
    folder: Path,
    held_out: float = 0.0,
    body_model: Path | None = None,
    humanml3d: Path | None = None,
    progress: Progress = silent,
) -> list[Clip]:
    """Subfolders too. About `held_out` of the files go to `val`. What cannot be used is named in the log."""
    files = sorted(p for p in folder.rglob("[!.]*") if p.suffix.lower() in READABLE and p.is_file())
    if not files:
        raise InputError(f"{folder} holds no motion files ({', '.join(READABLE)}).")
    published = SourceCaptions(humanml3d) if humanml3d else None
    clips = []
    for i, path in enumerate(files):
        progress(i / len(files))
        place = path.relative_to(folder)
        source = "_".join(place.parent.parts) or "takes"
        split = "val" if zlib.crc32(place.as_posix().encode()) < held_out * 2**32 else "train"
        motions: dict[str, Motion] = {}
        with skipping(str(place)):
            motions = _motions(path, body_model)
        for title, motion in motions.items():
            with skipping(str(place) if title == path.stem else f"{title} in {place}"):
                name, motion = re.sub(r"[/\\]", "_", title), conformed(motion)
                spans = _spans(path, name, len(motion), published)
                clips.append(captioned(f"{source}/{name}", motion, spans, split))
    return clips
