"""Raising a gaze that has sunk to the floor for no reason. Many recorded performers watched their feet."""

import re

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ...body.arrays import dot, unit
from ...body.easing import smoothstep
from ...body.motion import Motion
from ...body.skeleton import HORIZONTAL, NECK, PELVIS, WRISTS, XZ
from .head_turns import bearings_of, eyes_of, gaze_of, with_face_turned
from .script import Script

_DIRECTS_THE_EYES = re.compile(
    r"""\b(?:
        look|gaz|star(?:e|ing)|glanc|peer|peek|watch|search|inspect|examin|check|eyes|head|chin|neck  # Says so.
        |read|writ|text|typ(?:e|ing)|phone|book|map|draw|paint|sew|knit|cook|chop|stir|wash|pour|reload  # Work.
        |floor|ground|feet|shoe|sweep|mop|dig|rake|shovel|golf|putt|dribbl|pick|balanc|tightrope  # Low work.
        |sad|depress|deject|asham|shame|shy|guilt|mourn|griev|cry|cries|sob|weep|sulk|despair|defeat  # Mood.
        |tired|exhaust|weary|sleep|doz|drunk|zombie|sick|dizzy|injur|hurt|pain|wound|hunch|slouch|slump|old\b
        |bow|curts|pray|cough|sneez|vomit|hit\b|punched|shot\b|stagger|flinch|cower|duck  # The head is thrown down.
        |fall|fell|die|dying|collaps|faint|roll|flip|stretch
    )""",
    re.IGNORECASE | re.VERBOSE,
)
"""The beginnings of words after which a lowered head is what was asked for."""

_EASY_SINK = np.radians(6)
"""How far below level a face rests."""
_SINK_BY_LEAN = 0.35
"""How much further it may sink for each radian that the trunk leans."""
_KEPT_SHARE = 0.15
"""Of any further sinking, so that takes still differ."""
_BENT_OVER = np.radians([22, 38])
"""As a trunk that stays in one place leans from the first to the second, it is bending to something."""
_BENT_OVER_ON_THE_MOVE = np.radians([58, 70])
"""One that travels, as in a sneak, still looks where it is going up to here."""
_TRAVELLING_PACES = (0.25, 0.45)
"""Metres a second."""
_ON_THE_WORK = np.radians([32, 20])
"""As a hand comes from the first to the second of these angles from the gaze, it is being watched."""
_WORK_AHEAD_METRES = (0.18, 0.28)
"""A hand is at work only if it is this far ahead of the hips."""
_STEADY_SECONDS = 0.3
"""The lift changes no faster than this, so nods and glances stay."""
_LEAST_LIFT = np.radians(0.5)


def _share(values: np.ndarray, ends: np.ndarray | tuple[float, float]) -> np.ndarray:
    return smoothstep((values - ends[0]) / (ends[1] - ends[0]))


def _steady(values: Float[np.ndarray, " frames"], motion: Motion) -> Float[np.ndarray, " frames"]:
    ends = "nearest" if motion.stride is None else "wrap"
    return ndimage.gaussian_filter1d(values, _STEADY_SECONDS * motion.fps, mode=ends)


def _watches_a_hand(motion: Motion, gaze: Float[np.ndarray, "frames 3"]) -> Float[np.ndarray, " frames"]:
    """From 0 to 1."""
    wrists = motion.positions[:, WRISTS]
    angles = np.arccos(dot(unit(wrists - eyes_of(motion)[:, None]), gaze[:, None]).clip(-1, 1))
    ahead = dot(wrists - motion.root[:, None], unit(gaze * HORIZONTAL)[:, None])
    return (_share(angles, _ON_THE_WORK) * _share(ahead, _WORK_AHEAD_METRES)).max((1, 2))


def _is_bent_over(motion: Motion, lean: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " frames"]:
    """From 0 to 1."""
    steps = np.diff(motion.root[:, XZ], axis=0, append=motion.root[-1:, XZ]) * motion.fps
    pace = np.hypot(_steady(steps[:, 0], motion), _steady(steps[:, 1], motion))
    travels = _share(pace, _TRAVELLING_PACES)
    return travels * _share(lean, _BENT_OVER_ON_THE_MOVE) + (1 - travels) * _share(lean, _BENT_OVER)


def with_level_eyes(motion: Motion, script: Script) -> Motion:
    """The motion with its face lifted wherever neither the prompt, the trunk nor the hands explain a low gaze."""
    is_free = np.zeros(len(motion))
    for frames, block in script.spans:
        is_free[frames.start : frames.stop] = not _DIRECTS_THE_EYES.search(block.description)
    if not is_free.any():
        return motion
    gaze = gaze_of(motion)
    trunk = unit(motion.positions[:, NECK] - motion.positions[:, PELVIS])
    lean = np.arccos(trunk[:, 1].clip(-1, 1))
    sink = _steady(-np.arcsin(gaze[:, 1].clip(-1, 1)) - _EASY_SINK - _SINK_BY_LEAN * lean, motion).clip(0)
    if sink.max() < _LEAST_LIFT:
        return motion

    has_reason = np.maximum.reduce([1 - is_free, _is_bent_over(motion, lean), _watches_a_hand(motion, gaze)])
    ends = "nearest" if motion.stride is None else "wrap"
    near_a_reason = ndimage.maximum_filter1d(
        has_reason, round(2 * _STEADY_SECONDS * motion.fps) + 1, mode=ends
    )
    lift = (1 - _KEPT_SHARE) * _steady(sink * (1 - near_a_reason), motion)
    if lift.max() < _LEAST_LIFT:
        return motion
    return with_face_turned(motion, bearings_of(motion, gaze) + lift[:, None] * (0, 1))
