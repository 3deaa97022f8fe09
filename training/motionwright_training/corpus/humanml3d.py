"""HumanML3D (Guo et al., CVPR 2022): as a corpus, or as captions for the takes that it was cut from."""

import csv
import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from motionwright.errors import InputError
from motionwright.progress import Progress, silent
from motionwright.repair.fit import fit_skeleton
from motionwright.repair.prior import load_prior

from ..text_files import read_text
from .clip import SHORTEST_SECONDS, Clip, Span
from .conforming import captioned, conformed, skipping

_FPS = 20
"""The rate at which HumanML3D says that its frames are."""
_SPLITS = ("train", "val", "test")
_MIRRORED_PREFIX = "M"
_DROPPED_FRAMES = {
    "Eyes_Japan_Dataset": 60,
    "MPI_HDM05": 60,
    "TotalCapture": 20,
    "MPI_Limits": 20,
    "Transitions_mocap": 10,
}
"""HumanML3D drops the start of every take from these parts of AMASS, and its index counts from what is left."""
_AMASS_ENDING = re.compile(r"_(poses|stageii)$")
"""That of AMASS's SMPL-H files, and that of its SMPL-X files."""


def _captions(path: Path, frames: int) -> list[Span]:
    """The spans of a HumanML3D clip of so many frames.

    A line is `caption#tagged words#start#end`, in seconds; two zeros mean the whole clip.
    """
    spans = []
    for line in filter(str.strip, read_text(path).splitlines()):
        text, _tagged, *seconds = line.rsplit("#", 3)
        start, end = (int(np.nan_to_num(float(time)) * _FPS) for time in seconds)
        spans.append(Span(start, min(end or frames, frames), (text.strip(),), "humanml3d"))
    return spans


def _placed(spans: list[Span], first: int, rate: float, frames: int, fps: float) -> list[Span]:
    """The spans on a take of so many `frames` at `fps`, less those that are too short there.

    They count from frame `first` of the take, at `rate` frames a second.
    """
    placed = []
    for span in spans:
        start = round((first + span.start) * fps / rate)
        end = min(round((first + span.end) * fps / rate), frames)
        if end - start >= SHORTEST_SECONDS * fps:
            placed.append(replace(span, start=start, end=end))
    return placed


def _listed_clips(folder: Path) -> list[tuple[str, str]]:
    """Each clip's name and split. The mirrored copies are left out, because training mirrors."""
    lists = [path for split in _SPLITS if (path := folder / f"{split}.txt").is_file()]
    if not lists or not (folder / "new_joints").is_dir():
        raise InputError(f"{folder} is not HumanML3D: it needs new_joints, texts and train.txt.")
    return [
        (name, path.stem)
        for path in lists
        for name in read_text(path).split()
        if not name.startswith(_MIRRORED_PREFIX)
    ]


def read_humanml3d(folder: Path, progress: Progress = silent) -> list[Clip]:
    """The clips of `new_joints` with the captions of `texts`, with rotations fitted to their positions."""
    listed = _listed_clips(folder)
    clips = []
    for number, (name, split) in enumerate(listed):
        progress(number / len(listed))
        with skipping(name):
            positions = np.load(folder / "new_joints" / f"{name}.npy")
            spans = _captions(folder / "texts" / f"{name}.txt", len(positions))
            motion = conformed(fit_skeleton(load_prior().moments, positions, _FPS), _FPS)
            spans = _placed(spans, 0, _FPS, len(motion), _FPS)
            clips.append(captioned(f"humanml3d/{name}", motion, spans, split))
    return clips


def take_name(stem: str) -> str:
    """A file's name without the ending that AMASS gives it."""
    return _AMASS_ENDING.sub("", stem)


def _spelling(name: str) -> str:
    """A name that is the same in both of AMASS's releases: the SMPL-X one has `_` or `-` for a space."""
    return re.sub(r"[ _-]", "_", name)


def _true_rate(take: Path, recorded_fps: float) -> float:
    """How many of HumanML3D's frames a second of this take became.

    It kept every n-th frame of AMASS's file, so a take at 250 fps came to 20.8 and not 20. Another conversion
    of the take does not tell AMASS's rate; those that exist, CMU's and ACCAD's, divide evenly.
    """
    if take.suffix.lower() != ".npz" or recorded_fps < _FPS:
        return _FPS
    return recorded_fps / int(recorded_fps / _FPS)


class _Cut(NamedTuple):
    """The frames of a take that HumanML3D calls `name`, counted from the take's start."""

    name: str
    folder: str
    first: int
    last: int | None
    """None for the take's end."""


def _cut(row: dict[str, str]) -> _Cut:
    """A row of `index.csv`."""
    source = PurePosixPath(row["source_path"])
    dropped = sum(_DROPPED_FRAMES.get(part, 0) for part in set(source.parts))
    first = dropped + int(row["start_frame"])
    end_frame = int(row["end_frame"])
    last = dropped + end_frame if end_frame >= 0 else None
    return _Cut(Path(row["new_name"]).stem, _spelling(source.parent.name), first, last)


class SourceCaptions:
    """HumanML3D's captions by the take that they describe, from its `index.csv` and `texts`."""

    def __init__(self, folder: Path) -> None:
        self.texts = folder / "texts"
        self.cuts: dict[str, list[_Cut]] = defaultdict(list)
        index = folder / "index.csv"
        try:
            for row in csv.DictReader(read_text(index).splitlines()):
                name = take_name(PurePosixPath(row["source_path"]).stem)
                self.cuts[_spelling(name)].append(_cut(row))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{index} is not HumanML3D's index ({error}).") from error
        self.folders = {cut.folder for cuts in self.cuts.values() for cut in cuts}

    def _cuts_of(self, take: Path) -> list[_Cut]:
        """AMASS uses one name for the takes of many actors, each in a folder, so that may have to match too."""
        cuts = self.cuts.get(_spelling(take_name(take.stem)), [])
        folder = _spelling(take.parent.name)
        ambiguous = len({cut.folder for cut in cuts}) > 1
        in_an_amass_folder = _AMASS_ENDING.search(take.stem) and folder in self.folders
        if ambiguous or in_an_amass_folder:
            return [cut for cut in cuts if cut.folder == folder]
        return cuts

    def of(self, take: Path, recorded_fps: float, frames: int, fps: float) -> list[Span]:
        """The spans for a file that was at `recorded_fps`, and now has so many `frames` at `fps`."""
        rate = _true_rate(take, recorded_fps)
        take_end = round(frames * rate / fps)
        spans = []
        for cut in self._cuts_of(take):
            last = take_end if cut.last is None else cut.last
            captions = _captions(self.texts / f"{cut.name}.txt", last - cut.first)
            spans += _placed(captions, cut.first, rate, frames, fps)
        return spans
