"""HumanML3D (Guo et al., CVPR 2022): as a corpus, or as captions for the takes that it was cut from."""

import csv
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np

from motionwright.body.skeleton import FPS
from motionwright.errors import InputError
from motionwright.progress import Progress, silent
from motionwright.repair.fit import fit_skeleton
from motionwright.repair.prior import load_prior

from ..text_files import read_text
from .clip import SHORTEST_FRAMES, Clip, Span
from .conforming import captioned, conformed, skipping

_SPLITS = ("train", "val", "test")


def _captions(path: Path, first: int, frames: int) -> list[Span]:
    """A line is `caption#tagged words#start#end`, in seconds; two zeros mean the whole clip."""
    spans = []
    for line in filter(str.strip, read_text(path).splitlines()):
        text, _, *seconds = line.rsplit("#", 3)
        start, end = (int(np.nan_to_num(float(time)) * FPS) for time in seconds)
        end = min(end or frames, frames)
        if end - start >= SHORTEST_FRAMES:
            spans.append(Span(first + start, first + end, (text.strip(),), "humanml3d"))
    return spans


def read_humanml3d(folder: Path, progress: Progress = silent) -> list[Clip]:
    """From `new_joints`, `texts` and the lists of splits. Its mirrored copies are left out: training mirrors."""
    lists = [path for split in _SPLITS if (path := folder / f"{split}.txt").is_file()]
    if not lists or not (folder / "new_joints").is_dir():
        raise InputError(f"{folder} is not HumanML3D: it needs new_joints, texts and train.txt.")
    entries = [(name, path.stem) for path in lists for name in read_text(path).split() if name[0] != "M"]
    clips = []
    for i, (name, split) in enumerate(entries):
        progress(i / len(entries))
        with skipping(name):
            positions = np.load(folder / "new_joints" / f"{name}.npy")
            spans = _captions(folder / "texts" / f"{name}.txt", 0, len(positions))
            motion = conformed(fit_skeleton(load_prior().moments, positions, FPS))
            clips.append(captioned(f"humanml3d/{name}", motion, spans, split))
    return clips


class _Cut(NamedTuple):
    """The frames of a take that HumanML3D calls `name`. A negative `last` is the take's end."""

    folder: str
    first: int
    last: int
    name: str


def take_name(stem: str) -> str:
    """Without the ending that AMASS gives its files."""
    return stem.removesuffix("_poses")


class SourceCaptions:
    """HumanML3D's captions by the take that they describe, from its `index.csv` and `texts`."""

    def __init__(self, folder: Path) -> None:
        self.texts, index = folder / "texts", folder / "index.csv"
        self.cuts: dict[str, list[_Cut]] = defaultdict(list)
        try:
            for row in csv.DictReader(read_text(index).splitlines()):
                source, name = PurePosixPath(row["source_path"]), Path(row["new_name"]).stem
                cut = _Cut(source.parent.name, int(row["start_frame"]), int(row["end_frame"]), name)
                self.cuts[take_name(source.stem)].append(cut)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{index} is not HumanML3D's index ({error}).") from error

    def of(self, take: Path, frames: int) -> list[Span]:
        """Where takes in several folders share a name, the folder's name must match too."""
        cuts = self.cuts.get(take_name(take.stem), [])
        if len({cut.folder for cut in cuts}) > 1:
            cuts = [cut for cut in cuts if cut.folder == take.parent.name]
        spans = []
        for cut in cuts:
            last = frames if cut.last < 0 else min(cut.last, frames)
            spans += _captions(self.texts / f"{cut.name}.txt", cut.first, last - cut.first)
        return spans
