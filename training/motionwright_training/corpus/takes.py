"""A corpus from a folder of motion files and their captions."""

import logging
import re
import zlib
from pathlib import Path

from motionwright.body.motion import DEFAULT_FPS, Motion
from motionwright.errors import InputError
from motionwright.files.formats import READABLE, read_motions
from motionwright.progress import Progress, silent
from motionwright.rigs.reading import Reading

from .caption_files import captions_from_name, read_captions
from .clip import Clip
from .conforming import captioned, conformed, skipping
from .humanml3d import SourceCaptions

log = logging.getLogger(__name__)


def _motion_files(folder: Path, humanml3d: Path | None) -> list[Path]:
    """Those in subfolders too, but not hidden ones, nor HumanML3D's own arrays."""
    files = [path for path in folder.rglob("[!.]*") if path.suffix.lower() in READABLE and path.is_file()]
    if humanml3d:
        arrays = [path for path in files if path.suffix == ".npy"]
        its_own = {path for path in arrays if path.resolve().is_relative_to(humanml3d.resolve())}
        files = [path for path in files if path not in its_own]
    if not files:
        raise InputError(f"{folder} holds no motion files ({', '.join(READABLE)}).")
    return sorted(files)


def _split_of(relative_path: Path, held_out: float) -> str:
    """`val` or `train`, by a hash of the path, so that adding files moves none of the others."""
    hashed = zlib.crc32(relative_path.as_posix().encode()) / 2**32
    return "val" if hashed < held_out else "train"


def _clip(
    take: Path,
    name: str,
    recorded: Motion,
    fps: float,
    source: str,
    split: str,
    published: SourceCaptions | None,
) -> Clip:
    """The clip for the animation `name` of a file. Its name is its caption only if it has no other."""
    motion = conformed(recorded, fps)
    spans = published.of(take, recorded.fps, len(motion), fps) if published else []
    caption_file = take.with_name(f"{name}.txt")
    if caption_file.is_file():
        spans += read_captions(caption_file, len(motion), fps)
    if not spans:
        spans = captions_from_name(name, len(motion), fps)
    return captioned(f"{source}/{name}", motion, spans, split)


def read_takes(
    folder: Path,
    held_out: float = 0.0,
    body_model: Path | None = None,
    humanml3d: Path | None = None,
    fps: float = DEFAULT_FPS,
    progress: Progress = silent,
) -> list[Clip]:
    """A clip for each animation, with about `held_out` of the files in `val`.

    What cannot be used, and what had to be guessed, is named in the log.
    """
    files = _motion_files(folder, humanml3d)
    published = SourceCaptions(humanml3d) if humanml3d else None
    clips = []
    for number, path in enumerate(files):
        progress(number / len(files))
        relative_path = path.relative_to(folder)
        source = "_".join(relative_path.parent.parts) or "takes"
        split = _split_of(relative_path, held_out)
        motions: dict[str, Motion] = {}
        with skipping(str(relative_path)):
            motions = read_motions(path, Reading(body_model=body_model))
        for title, motion in motions.items():
            for note in motion.notes:
                log.warning("%s: %s", relative_path, note)
            name = re.sub(r"[/\\]", "_", title)
            with skipping(str(relative_path) if title == path.stem else f"{title} in {relative_path}"):
                clips.append(_clip(path, name, motion, fps, source, split, published))
    return clips
