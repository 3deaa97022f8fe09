"""The takes that `chosen_takes.toml` names for synthesis, where a corpus has them: lively idles, and holds."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from ..corpus.clip import Clip
from .action import Action, Library

_IDLE_SECONDS = 6
"""An idle is cut into pieces this long, which overlap by half."""
_STILL_STANDING_SHARE = 0.5
"""For each lively idle, so many of the still ones that rules found are kept, for their variety of stance."""


@cache
def _chosen() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("chosen_takes.toml").read_text("utf-8"))


def hold_patterns() -> dict[str, str]:
    """The words for each take that holds something, by its name."""
    return _chosen()["holds"]


def _lively_idles(clips: Sequence[Clip]) -> Iterator[Action]:
    for clip in clips:
        if not re.match(_chosen()["idles"], clip.name):
            continue
        frames = round(_IDLE_SECONDS * clip.fps)
        hop = frames // 2
        for start in range(0, max(len(clip) - hop, 1), hop):
            yield Action("standing", "$standing", clip.motion(start, start + frames), steady=True)


def _holds(clips: Sequence[Clip]) -> Iterator[Action]:
    """The middle half of each, which is clear of taking the pose and leaving it."""
    by_name = {clip.name: clip for clip in clips}
    for name, pattern in hold_patterns().items():
        if clip := by_name.get(name):
            middle = clip.motion(len(clip) // 4, 3 * len(clip) // 4)
            yield Action("hold", pattern, middle, steady=True)


def add_chosen_takes(library: Library, clips: Sequence[Clip], rng: Random) -> None:
    """Adds the holds among these clips, and puts their lively idles in place of most still standing."""
    if lively := list(_lively_idles(clips)):
        still = library.kinds["standing"]
        kept = min(int(_STILL_STANDING_SHARE * len(lively)), len(still))
        library.kinds["standing"] = lively + rng.sample(still, kept)
    for hold in _holds(clips):
        library.kinds[hold.kind].append(hold)
