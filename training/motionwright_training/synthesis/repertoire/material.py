"""Drawing recorded motion by the names that `material.toml` gives it."""

import re
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from motionwright.body.mirroring import mirrored
from motionwright.body.motion import Motion

from ...geometry import Geometry
from ..action import Action, Library, Unsuitable
from ..timing import sustained
from .entries import read_table


class _Source(NamedTuple):
    takes: str
    seconds: tuple[float, float] | None = None
    reversed: bool = False
    mirrored: bool = False


@cache
def materials() -> dict[str, list[_Source]]:
    return {name: [_Source(**row) for row in rows] for name, rows in read_table("material.toml").items()}


def draw_material(name: str, library: Library, rng: Random) -> Motion:
    """One of its takes, cut, reversed and mirrored as the table says, starting at the origin and facing ahead."""
    choices = [
        (source, clip)
        for source in materials()[name]
        for clip in library.takes.values()
        if re.fullmatch(source.takes, clip.name)
    ]
    if not choices:
        raise Unsuitable(name)
    source, clip = rng.choice(choices)
    motion = clip.motion(*map(library.frames_in, source.seconds or ()))
    if source.reversed:
        motion = motion[::-1]
    if source.mirrored:
        motion = mirrored(motion)
    return motion.at_origin()


def _turn_onto_an_axis(gait: Motion) -> float:
    """The radians that make it travel exactly ahead, back or sideways, whichever is nearest."""
    left, _up, ahead = gait.root[-1] - gait.root[0]
    bearing = np.arctan2(left, ahead)
    quarter_turn = np.pi / 2
    return float(quarter_turn * np.round(bearing / quarter_turn) - bearing)


def draw_steady(name: str, frames: int, library: Library, rng: Random) -> Motion:
    """So many frames of material that goes on as it is. Only a posture can be made to last beyond its take."""
    motion = draw_material(name, library, rng)
    stays = Geometry.of(motion).stays
    if frames > len(motion):
        if not stays:
            raise Unsuitable(name)
        return sustained(Action(name, "", motion), frames, rng).centred()
    start = rng.randint(0, len(motion) - frames)
    crop = motion[start : start + frames].centred()
    return crop.moved(-crop.headings.mean() if stays else _turn_onto_an_axis(motion))
