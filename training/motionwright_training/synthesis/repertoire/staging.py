"""The recipe that makes one performance of an action of the repertoire."""

from dataclasses import replace
from functools import reduce
from random import Random

import numpy as np

from motionwright.body import splicing
from motionwright.body.contacts import detect_contacts
from motionwright.body.layering import with_upper_body
from motionwright.body.motion import Motion
from motionwright.body.skeleton import HORIZONTAL

from ...geometry import Y
from ..action import Action, Library
from ..gestures import time_gesture
from ..joining import cross_faded
from ..keyframing import perform
from ..timing import asked_frames, cut_to_longest, retimed_at_rest
from .entries import Entry
from .material import draw_material, draw_steady

_LINK_SECONDS = 0.25
"""Parts that are played in order fade into each other over this time, which keeps a combo's pace."""
_SPEEDS = (0.85, 1.1)
"""The range of playback speeds for those parts."""
_TIGHT_ODDS = 0.55
"""How often an action that is done once fills its clip. In the others it is followed by a wait."""
_LEAD_SECONDS = 0.2
"""The longest wait before recorded parts."""
_TAIL_SECONDS = 0.3
"""The shortest wait after them."""
_SPARE_SECONDS = 2.5
"""An action that goes on is made this much longer than its clip, which is then cut from it."""
_LONGEST_CLIMB_SECONDS = 6
"""A longer climb goes so far above all other motion that its errors would drown theirs."""


def _linked(earlier: Motion, later: Motion) -> Motion:
    """One after the other. Neither is turned, so blows that swing the hips all go the same way."""
    overlap = round(_LINK_SECONDS * earlier.fps)
    blend = cross_faded(earlier[-overlap:], later[:overlap])
    later = later.moved(shift=(blend.root[-1] - later.root[overlap - 1]) * HORIZONTAL)
    return splicing.chained([earlier[:-overlap], blend, later[overlap:]])


def _played(entry: Entry, frames: int, library: Library, rng: Random) -> Motion:
    motion = reduce(_linked, [draw_material(name, library, rng) for name in entry.play])
    speed = rng.uniform(*_SPEEDS)
    lead = rng.randint(0, library.frames_in(_LEAD_SECONDS))
    tail = max(frames - int(len(motion) / speed), library.frames_in(_TAIL_SECONDS))
    return retimed_at_rest(motion, speed, lead, tail)


def _keyed(entry: Entry, seconds: float, library: Library, rng: Random) -> tuple[Motion, str]:
    timeline = time_gesture(entry.gesture, rng, seconds)
    base = draw_steady(entry.over, timeline.frames(library.fps), library, rng)
    return perform(timeline, base, rng), timeline.pattern


def _under_way(entry: Entry, frames: int, library: Library, rng: Random) -> tuple[Motion, str]:
    """So many frames of an action that goes on. A climb starts from its foot, and any other anywhere in its cycle."""
    motion, pattern = _keyed(entry, frames / library.fps + _SPARE_SECONDS, library, rng)
    if entry.gesture.advance[Y]:
        return motion[: min(frames, library.frames_in(_LONGEST_CLIMB_SECONDS))], pattern
    start = rng.randint(0, max(len(motion) - frames, 0))
    return motion[start : start + frames], pattern


def _performance(entry: Entry, library: Library, rng: Random) -> tuple[Motion, str]:
    """The motion, and the pattern for it with any words for its tempo and count."""
    gesture = entry.gesture
    frames = asked_frames(library.fps, rng)
    if not (entry.play or gesture.keys):
        return draw_steady(entry.over, frames, library, rng), gesture.say
    goes_on = gesture.hold or gesture.cycle is not None
    if not goes_on and rng.random() < _TIGHT_ODDS:
        frames = 0
    if entry.play:
        return _played(entry, frames, library, rng), gesture.say
    if goes_on and gesture.begins:
        return _under_way(entry, frames, library, rng)
    return _keyed(entry, frames / library.fps, library, rng)


def staged(entry: Entry, library: Library, rng: Random) -> Action:
    motion, pattern = _performance(entry, library, rng)
    motion = cut_to_longest(motion)
    if entry.backwards:
        motion = motion[::-1]
    if entry.legs:
        motion = with_upper_body(draw_steady(entry.legs, len(motion), library, rng), motion)
    seconds = np.arange(len(motion))[:, None] / library.fps
    motion = motion.moved(shift=seconds * entry.velocity)
    return Action("staged", pattern, replace(motion, contacts=detect_contacts(motion)), name=entry.name)
