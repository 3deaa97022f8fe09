"""Postures that a clip holds, and its ways from one to another. The numbers are metres and m/s."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from motionwright.body.skeleton import BODY_PARTS

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Flags, Geometry, X, Y
from .finding import Description, Finding, mentions, stretches

_LYING = ("on_back", "on_front", "on_side")
_LYING_LEVEL, _FLOOR_LEVEL, _LOW_LEVEL, _STANDING_LEVEL = range(4)
_LEVELS = {
    "standing": _STANDING_LEVEL,
    "seated": _LOW_LEVEL,
    "crouched": _LOW_LEVEL,
    "kneeling": _LOW_LEVEL,
    "all_fours": _FLOOR_LEVEL,
    "on_floor": _FLOOR_LEVEL,
    **dict.fromkeys(_LYING, _LYING_LEVEL),
}
"""How high each posture is. Its name is also that of its words in `phrases.toml`."""
_LIE = r"^(?!.*(danc|flip)).*\b(lie|lay|lying|sleep|gets? up|roll over|die|fall)"
_MENTIONS = {
    "standing": "^(?!.*(impression|like|zombie|danc|drunk))",
    "seated": r"^(?!scramble).*\b(sit|seat|chair|stand up)",
    "crouched": r"^(?!.*(sit|seat|run|fight)).*(crouch|squats)",
    "kneeling": "kneel|crouch$",
    "all_fours": "crawl|all fours|gets? up|lie",
    "on_floor": rf"\bsit|meditate|{_LIE}",
    **dict.fromkeys(_LYING, _LIE),
}
"""What a take must mention, because dancers pass through every posture without meaning any."""
_FALLING_SPEED = 2.6
"""A head that drops faster is falling, not being laid down."""
_LONGEST_CHANGE_METRES = 2.6
"""A change of posture that covers more is a roll or a dive."""
_SHORTEST_STAY_SECONDS = 0.2
"""A body that is in a posture for less only passes through it."""
_SHORTEST_HOLD_SECONDS = 1.5
"""A held posture is played forth and back, which looks mechanical with less."""
_LONGEST_REST_SECONDS = 2.5
"""A longer stay on the way makes two changes of one."""
_LONGEST_CHANGE_SECONDS = 8
"""With its margins, a change must fit in one training clip."""
_SECONDS_BEFORE = 0.8
"""How much of the old posture a change keeps."""
_SECONDS_AFTER = 1.1
"""How much of the new one."""


def postures(body: Geometry) -> np.ndarray:
    """Each frame's posture by name, or an empty string in between them. The first that fits wins."""
    pelvis = body.pelvis[:, Y]
    lower_knee = body.knees[..., Y].min(1)
    head_over_pelvis = body.tilt[:, Y]
    conditions = {
        "": (body.clearance > 0.12) | body.inverted | (body.lying & (pelvis > 0.27)),
        "on_back": body.lying & (body.chest[:, Y] > 0.6),
        "on_front": body.lying & (body.chest[:, Y] < -0.6),
        "on_side": body.lying,
        "on_floor": body.sitting_on_floor,
        "all_fours": (lower_knee < 0.15) & (pelvis > 0.38) & (head_over_pelvis < 0.25),
        "kneeling": body.kneeling,
        "seated": body.seated & (head_over_pelvis > 0.4),
        "crouched": (pelvis < 0.62) & (head_over_pelvis > 0.25) & (body.ankles[..., Y].max(1) < 0.25),
        "standing": (body.head[:, Y] > 1.3) & (pelvis > 0.8),
    }
    return np.select(list(conditions.values()), list(conditions), "")


def change_pattern(before: str, after: str) -> str:
    """The captions for going from one posture to another."""
    if before == "standing":
        return f"$to_{after}"
    if after == "standing":
        return f"$to_standing $from_{before}"
    if before in _LYING and after in _LYING:
        return f"(roll over|turn over|roll) (|onto the {after.removeprefix('on_')})"
    if before in _LYING and after == "on_floor":
        return "sit up (||from lying down|on $ground)|wake up and sit up"
    return f"$to_{after} $from_{before}"


def _neutral(clip: Clip, body: Geometry) -> Flags:
    """The frames in which the body stands in no particular way, so that a gesture can be laid over it."""
    arms_down = (body.hands[..., Y] < -0.43).all(1)
    upright = (body.tilt[:, Y] > 0.54) & (body.pelvis[:, Y] > 0.92)
    between_feet = body.ankles[:, LEFT] - body.ankles[:, RIGHT]
    stance, chest = body.own_axes(np.stack([between_feet, body.chest], 1)).swapaxes(0, 1)
    feet_side_by_side = (abs(stance - (0.25, 0, 0)) < (0.15, 0.02, 0.09)).all(1)
    chest_to_the_front = abs(chest[:, X]) < 0.15
    half_head_turn = clip.rotations[:, BODY_PARTS["neck_and_head"], 1:].sum(1)  # radians, for small turns
    looks_ahead = abs(half_head_turn).max(1) < 0.14
    return arms_down & upright & feet_side_by_side & chest_to_the_front & looks_ahead


def held_postures(clip: Clip, body: Geometry) -> Iterator[Finding]:
    """Stretches at rest in one posture."""
    names = postures(body)
    fastest_joint = np.linalg.norm(np.gradient(body.positions, axis=0), axis=-1).max(1) * body.fps
    for name in _LEVELS:
        calm = (fastest_joint < 0.25) & _neutral(clip, body) if name == "standing" else fastest_joint < 0.45
        for start, end in stretches((names == name) & calm, body.frames_in(_SHORTEST_HOLD_SECONDS)):
            if mentions(clip, start, end, _MENTIONS[name]):
                yield Finding(start, end, name, f"${name}", steady=True)


class _Stay(NamedTuple):
    start: int
    end: int
    posture: str


def _is_one_change(before: _Stay, between: list[_Stay], after: _Stay, clip: Clip) -> bool:
    """Whether this is a change that the take means, through no posture beyond the two and with no long rest."""
    lower, higher = sorted((before.posture, after.posture), key=_LEVELS.__getitem__)
    if lower == higher or after.start - before.end > _LONGEST_CHANGE_SECONDS * clip.fps:
        return False
    for stay in between:
        on_the_way = stay.posture != lower and _LEVELS[lower] <= _LEVELS[stay.posture] < _LEVELS[higher]
        brief = stay.end - stay.start < _LONGEST_REST_SECONDS * clip.fps
        if not (on_the_way and brief):
            return False
    return mentions(clip, before.end, after.start, _MENTIONS[lower])


def _change(crop: Geometry, before: str, after: str) -> Description | None:
    """None but for changes that users ask for: to or from standing, or between lying and the floor."""
    if crop.inverted.any() or crop.path > _LONGEST_CHANGE_METRES:
        return None
    fastest_drop = -np.diff(crop.head[:, Y]).min() * crop.fps
    if before == "standing" and after in _LYING and fastest_drop > _FALLING_SPEED:
        return Description(f"fall {after}", f"$fall_{after}")
    lower, higher = sorted((_LEVELS[before], _LEVELS[after]))
    asked_for = higher == _STANDING_LEVEL or (lower == _LYING_LEVEL and higher <= _FLOOR_LEVEL)
    if crop.airborne.any() or not asked_for:
        return None
    return Description(f"{before} to {after}", change_pattern(before, after))


def posture_changes(clip: Clip, body: Geometry) -> Iterator[Finding]:
    """The ways from one posture to another."""
    names = postures(body)
    shortest = body.frames_in(_SHORTEST_STAY_SECONDS)
    stays = sorted(_Stay(*run, name) for name in _LEVELS for run in stretches(names == name, shortest))
    for (i, before), (j, after) in combinations(enumerate(stays), 2):
        if not _is_one_change(before, stays[i + 1 : j], after, clip):
            continue
        start = max(before.start, before.end - body.frames_in(_SECONDS_BEFORE))
        end = min(after.end, after.start + body.frames_in(_SECONDS_AFTER))
        if described := _change(body[start:end], before.posture, after.posture):
            yield Finding(start, end, *described)
