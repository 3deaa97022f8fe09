"""A corpus from a folder of BVH, FBX, glTF, AMASS or SMPL-X files, and their captions.

`name.txt` beside a take holds one caption a line, perhaps after a range of seconds: `1.5-4: wave`.
A take without one is captioned by its name.
"""

import logging
import re
import zlib
from pathlib import Path

from motionwright.body.motion import Motion
from motionwright.body.skeleton import FPS
from motionwright.errors import InputError, MotionwrightError
from motionwright.files.formats import READABLE, read_motions
from motionwright.files.smpl import is_smpl, read_smpl
from motionwright.progress import Progress, silent

from .clip import Clip, Span
from .conforming import captioned, conformed
from .humanml3d import SourceCaptions

_LINE = re.compile(r"(?:(\d+(?:\.\d+)?)\s*[-–]\s*(\d+(?:\.\d+)?)\s*:)?\s*(.*)")
_LONGEST_ACTION, _LARGEST_CAPTION_FILE = 10 * FPS, 1_000_000

log = logging.getLogger(__name__)


def _span(start: int, end: int, text: str) -> Span:
    """What is too long to be seen whole is taken to go on as it is, so that any crop fits."""
    return Span(start, end, (text,), steady=end - start > _LONGEST_ACTION)


def read_captions(path: Path, frames: int) -> list[Span]:
    if path.stat().st_size > _LARGEST_CAPTION_FILE:
        raise InputError(f"{path.name} is too large for a caption file.")
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as that.") from error
    spans = []
    for line in filter(None, (" ".join(line.split()) for line in lines)):
        ((start, end, text), *_) = _LINE.findall(line)
        if not re.search(r"[^\W\d]", text) or not text.isprintable() or re.match(r"\d\S*[-–]\S*:", text):
            raise InputError(f"The line {line[:40]!r} of {path.name} is not like 'wave' or '1.5-4: wave'.")
        first, last = (round(float(start) * FPS), round(float(end) * FPS)) if end else (0, frames)
        spans.append(_span(first, last, text))
    if not spans:
        raise InputError(f"{path.name} is empty.")
    return spans


def _named(name: str, frames: int) -> list[Span]:
    """`SwordAttack_02` says "sword attack"; `01_01` says nothing."""
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.removesuffix("_poses")))
    return [_span(0, frames, " ".join(words).lower())] if words else []


def _motions(path: Path, body_model: Path | None) -> dict[str, Motion]:
    if body_model and path.suffix.lower() == ".npz" and is_smpl(path):
        return {path.stem: read_smpl(path, body_model)}
    return read_motions(path)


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
    published, clips = SourceCaptions(humanml3d) if humanml3d else None, []
    for i, path in enumerate(files):
        progress(i / len(files))
        place = path.relative_to(folder)
        split = "val" if zlib.crc32(place.as_posix().encode()) < held_out * 2**32 else "train"
        try:
            motions = _motions(path, body_model)
        except (MotionwrightError, OSError) as error:
            log.warning("Skipped %s: %s", place, error)
            continue
        for name, motion in motions.items():
            try:
                motion, text = conformed(motion), path.parent / (re.sub(r"[/\\]", "_", name) + ".txt")
                spans = published.of(path, len(motion)) if published else []
                spans += (
                    read_captions(text, len(motion))
                    if text.is_file()
                    else []
                    if spans
                    else _named(name, len(motion))
                )
                clips.append(
                    captioned(f"{'_'.join(place.parent.parts) or 'takes'}/{text.stem}", motion, spans, split)
                )
            except (MotionwrightError, OSError, ValueError) as error:
                log.warning("Skipped %s: %s", place if name == path.stem else f"{name} in {place}", error)
    return clips
