"""A corpus on disk: `clips.jsonl` with a line for each clip, and `motions.npz` with all frames end to end.

A frame is the root and each joint's rotation vector, in fixed point. Their second differences in time are
zigzag-coded and stored as byte planes, which deflate to about 37 bytes a frame.
"""

import json
import logging
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from jaxtyping import Bool, Int32, UInt8

from motionwright.body import quaternions
from motionwright.body.motion import check_fps
from motionwright.body.skeleton import JOINT_COUNT
from motionwright.errors import InputError
from motionwright.saving import whole_file

from ..text_files import read_text
from .clip import Clip, LeadingLimb, Span, fps_of

FORMAT = 2
_FORMAT_1_FPS = 20
"""Format 1 does not record its frame rate."""
_CLIPS = "clips.jsonl"
_MOTIONS = "motions.npz"
_STEPS_A_METRE = 2000
_STEPS_A_RADIAN = 1024
"""With these, rounding moves no joint by over 2 mm."""
_UNITS = np.repeat(np.array([_STEPS_A_METRE, _STEPS_A_RADIAN], np.float32), [3, 3 * JOINT_COUNT])

FixedPoint = Int32[np.ndarray, "frames channels"]
BytePlanes = UInt8[np.ndarray, "bytes channels frames"]

log = logging.getLogger(__name__)


class _StoredFrames(NamedTuple):
    values: FixedPoint
    contacts: Bool[np.ndarray, "frames 4"]
    fps: float


def _encoded(values: FixedPoint) -> BytePlanes:
    """The bytes of the second differences, least significant plane first."""
    at_rest = np.zeros((len(_UNITS), 2), np.int32)
    change = np.diff(values.T, 2, prepend=at_rest)
    zigzag = (change << 1) ^ (change >> 31)
    return np.stack([(zigzag >> shift).astype(np.uint8) for shift in (0, 8, 16, 24)])


def _decoded(planes: BytePlanes) -> FixedPoint:
    """The inverse of `_encoded`, worked a channel at a time to spare memory."""
    values = np.empty(planes.shape[1:], np.int32)
    shifts = 8 * np.arange(len(planes), dtype=np.int32)[:, None]
    for channel, row in enumerate(values):
        zigzag = (planes[:, channel] << shifts).sum(0, np.int32)
        change = (zigzag >> 1) ^ -(zigzag & 1)
        change.cumsum(dtype=np.int32).cumsum(out=row)
    return values.T


def _read_frames(path: Path) -> _StoredFrames:
    try:
        with np.load(path) as stored:
            if stored.get("format", 1) > FORMAT:
                raise InputError("it was made by a newer Motionwright")
            fps = float(stored.get("fps", _FORMAT_1_FPS))
            check_fps(fps)
            return _StoredFrames(_decoded(stored["planes"]), stored["contacts"].T, fps)
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The corpus file {path} cannot be read: {error}") from error


def _span(record: dict[str, Any], frames: int) -> Span:
    texts = record["texts"]
    if not (isinstance(texts, list) and texts and all(isinstance(text, str) for text in texts)):
        raise ValueError("texts must be a list of captions")
    span = replace(Span(**record), texts=tuple(texts))
    if not 0 <= span.start < span.end <= frames:
        raise ValueError(f"frames {span.start} to {span.end} lie outside the clip")
    if span.leading_limb not in get_args(LeadingLimb):
        raise ValueError(f"leading_limb must be one of {get_args(LeadingLimb)}")
    return span


def _clip(record: dict[str, Any], stored: _StoredFrames, frames: slice) -> Clip:
    numbers = stored.values[frames].astype(np.float32, order="C") / _UNITS
    root = numbers[:, :3].copy()
    rotations = quaternions.exp(numbers[:, 3:].reshape(-1, JOINT_COUNT, 3))
    spans = tuple(_span(span, len(root)) for span in record["spans"])
    return Clip(record["name"], root, rotations, stored.contacts[frames], spans, record["split"], stored.fps)


def read_corpus(folder: Path, split: str | None = None) -> list[Clip]:
    """The clips of one split, or all. A clip with bad captions is named in the log and skipped."""
    stored = _read_frames(folder / _MOTIONS)
    try:
        lines = read_text(folder / _CLIPS).splitlines()
        records = [json.loads(line) for line in lines if line.strip()]
        ends = np.cumsum([record["frames"] for record in records], dtype=int)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The clip list in {folder} cannot be read: {error}") from error
    frame_count = len(stored.values)
    if not records or ends[-1] != frame_count:
        raise InputError(f"The clip list in {folder} does not match the {frame_count} frames stored there.")
    clips = []
    for record, end in zip(records, ends, strict=True):
        if split not in (None, record.get("split")):
            continue
        try:
            clips.append(_clip(record, stored, slice(end - record["frames"], end)))
        except (KeyError, TypeError, ValueError) as error:
            log.warning("Skipped the clip %s: %s", record.get("name"), error)
    return clips


def _fixed_point(clip: Clip) -> FixedPoint:
    rotation_vectors = quaternions.log(clip.rotations).reshape(len(clip), -1)
    return np.rint(np.hstack([clip.root, rotation_vectors]) * _UNITS).astype(np.int32)


def _record(clip: Clip) -> dict[str, Any]:
    spans = [asdict(span) for span in clip.spans]
    return {"name": clip.name, "split": clip.split, "frames": len(clip), "spans": spans}


def check_empty(folder: Path) -> None:
    """Hidden files, such as the scratch of a write that was killed, do not count."""
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"The folder {folder} is not empty. Choose a new one.")


def write_corpus(folder: Path, clips: Sequence[Clip]) -> None:
    """The folder must be new or empty. Its two files appear once both are whole."""
    check_empty(folder)
    if not clips:
        raise InputError("No clip could be used, so there is no corpus to write.")
    fps = fps_of(clips)
    planes = _encoded(np.concatenate([_fixed_point(clip) for clip in clips]))
    contacts = np.concatenate([clip.contacts for clip in clips]).T
    lines = "".join(json.dumps(_record(clip)) + "\n" for clip in clips)
    with whole_file(folder / _CLIPS) as clips_file, whole_file(folder / _MOTIONS) as motions_file:
        np.savez_compressed(motions_file, format=FORMAT, fps=fps, planes=planes, contacts=contacts)
        clips_file.write_text(lines, "utf-8")
