"""A corpus on disk: `clips.jsonl` with a line for each clip, and `motions.npz` with all frames end to end.

A frame is the root and 22 rotation vectors in fixed point. Their second differences in time are zigzag-coded
and stored as byte planes, which deflate to about 37 bytes a frame.
"""

import json
import logging
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Bool, Int32, UInt8

from motionwright.body import quaternions
from motionwright.errors import InputError
from motionwright.saving import whole_file

from ..text_files import read_text
from .clip import Clip, Span

FORMAT = 1
_CLIPS, _MOTIONS = "clips.jsonl", "motions.npz"
_UNITS = np.array([2000] * 3 + [1024] * 66, np.float32)
"""Steps in a metre and in a radian."""

log = logging.getLogger(__name__)


def _planes(values: Int32[np.ndarray, "frames 69"]) -> UInt8[np.ndarray, "4 69 frames"]:
    change = np.diff(values.T, 2, prepend=np.zeros((len(_UNITS), 2), np.int32))
    code = (change << 1) ^ (change >> 31)
    return np.stack([(code >> shift).astype(np.uint8) for shift in (0, 8, 16, 24)])


def _values(planes: UInt8[np.ndarray, "bytes 69 frames"]) -> Int32[np.ndarray, "frames 69"]:
    """Undoes `_planes`, a channel at a time to spare memory."""
    values = np.empty(planes.shape[1:], np.int32)
    shifts = 8 * np.arange(len(planes), dtype=np.int32)[:, None]
    for channel, row in enumerate(values):
        code = (planes[:, channel] << shifts).sum(0, np.int32)
        ((code >> 1) ^ -(code & 1)).cumsum(dtype=np.int32).cumsum(out=row)
    return values.T


def _read_frames(path: Path) -> tuple[Int32[np.ndarray, "frames 69"], Bool[np.ndarray, "frames 4"]]:
    try:
        with np.load(path) as stored:
            if stored.get("format", FORMAT) > FORMAT:
                raise InputError("it was made by a newer Motionwright")
            return _values(stored["planes"]), stored["contacts"].T
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"The corpus file {path} cannot be read: {error}") from error


def _span(record: dict[str, Any], frames: int) -> Span:
    span = replace(Span(**record), texts=tuple(record["texts"]))
    if not 0 <= span.start < span.end <= frames:
        raise ValueError(f"frames {span.start} to {span.end} lie outside the clip")
    if isinstance(record["texts"], str) or not span.texts or not all(isinstance(t, str) for t in span.texts):
        raise ValueError("texts must be a list of captions")
    return span


def read_corpus(folder: Path, split: str | None = None) -> list[Clip]:
    """The clips of one split, or all. A clip with bad captions is named in the log and skipped."""
    values, contacts = _read_frames(folder / _MOTIONS)
    try:
        lines = read_text(folder / _CLIPS).splitlines()
        records = [json.loads(line) for line in lines if line.strip()]
        ends = np.cumsum([record["frames"] for record in records], dtype=int)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"The clip list in {folder} cannot be read: {error}") from error
    if not records or ends[-1] != len(values):
        raise InputError(f"The clip list in {folder} does not match the {len(values)} frames stored there.")
    clips = []
    for record, end in zip(records, ends, strict=True):
        if split not in (None, record.get("split")):
            continue
        frames = slice(end - record["frames"], end)
        numbers = values[frames].astype(np.float32, order="C") / _UNITS
        root, rotations = numbers[:, :3].copy(), quaternions.exp(numbers[:, 3:].reshape(-1, 22, 3))
        try:
            spans = tuple(_span(span, len(root)) for span in record["spans"])
            clips.append(Clip(record["name"], root, rotations, contacts[frames], spans, record["split"]))
        except (KeyError, TypeError, ValueError) as error:
            log.warning("Skipped the clip %s: %s", record.get("name"), error)
    return clips


def _fixed_point(clip: Clip) -> Int32[np.ndarray, "frames 69"]:
    rotvecs = quaternions.log(clip.rotations).reshape(len(clip), -1)
    return np.rint(np.hstack([clip.root, rotvecs]) * _UNITS).astype(np.int32)


def check_empty(folder: Path) -> None:
    """Hidden files, such as the scratch of a write that was killed, do not count."""
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise InputError(f"The folder {folder} is not empty. Choose a new one.")


def write_corpus(folder: Path, clips: Sequence[Clip]) -> None:
    """The folder must be new or empty. Its two files appear once both are whole."""
    check_empty(folder)
    if not clips:
        raise InputError("No clip could be used, so there is no corpus to write.")
    planes = _planes(np.concatenate([_fixed_point(clip) for clip in clips]))
    contacts = np.concatenate([clip.contacts for clip in clips]).T
    records = (
        {"name": clip.name, "split": clip.split, "frames": len(clip), "spans": list(map(asdict, clip.spans))}
        for clip in clips
    )
    with whole_file(folder / _CLIPS) as clips_file, whole_file(folder / _MOTIONS) as motions_file:
        np.savez_compressed(motions_file, format=FORMAT, planes=planes, contacts=contacts)
        clips_file.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
