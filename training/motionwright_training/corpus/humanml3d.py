"""HumanML3D (Guo et al., CVPR 2022): as a corpus, or as captions for the takes that it was cut from."""

import csv
import logging
from collections import defaultdict
from pathlib import Path, PurePosixPath

import numpy as np

from motionwright.body.skeleton import FPS
from motionwright.errors import InputError
from motionwright.progress import Progress, silent
from motionwright.repair.fit import fit_skeleton
from motionwright.repair.prior import load_prior

from .clip import Clip, Span
from .conforming import SHORTEST_FRAMES, captioned, conformed

_SPLITS = ("train", "val", "test")

log = logging.getLogger(__name__)


def _captions(path: Path, first: int, frames: int) -> list[Span]:
    """A line is `caption#tagged words#start#end`, in seconds; two zeros mean the whole clip."""
    spans = []
    for line in filter(str.strip, path.read_text("utf-8-sig").splitlines()):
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
    entries = [
        (name, path.stem) for path in lists for name in path.read_text("utf-8-sig").split() if name[0] != "M"
    ]
    clips = []
    for i, (name, split) in enumerate(entries):
        progress(i / len(entries))
        try:
            positions = np.load(folder / "new_joints" / f"{name}.npy")
            spans = _captions(folder / "texts" / f"{name}.txt", 0, len(positions))
            motion = conformed(fit_skeleton(load_prior().moments, positions, FPS))
            clips.append(captioned(f"humanml3d/{name}", motion, spans, split))
        except (OSError, ValueError, EOFError) as error:
            log.warning("Skipped %s: %s", name, error)
    return clips


class SourceCaptions:
    """HumanML3D's captions by the take that they describe, from its `index.csv` and `texts`."""

    def __init__(self, folder: Path) -> None:
        self.texts, self.cuts = folder / "texts", defaultdict(list)
        try:
            with (folder / "index.csv").open(encoding="utf-8-sig", newline="") as file:
                for row in csv.DictReader(file):
                    source, first, last = (
                        PurePosixPath(row["source_path"]),
                        int(row["start_frame"]),
                        int(row["end_frame"]),
                    )
                    self.cuts[source.stem.removesuffix("_poses")].append(
                        (source.parent.name, first, last, Path(row["new_name"]).stem)
                    )
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{folder / 'index.csv'} is not HumanML3D's index ({error}).") from error

    def of(self, take: Path, frames: int) -> list[Span]:
        """Where takes in several folders share a name, the folder's name must match too."""
        cuts = self.cuts.get(take.stem.removesuffix("_poses"), [])
        unique = len({folder for folder, *_ in cuts}) == 1
        return [
            span
            for folder, first, last, name in cuts
            if unique or folder == take.parent.name
            for span in _captions(
                self.texts / f"{name}.txt", first, (frames if last < 0 else min(last, frames)) - first
            )
        ]
