"""Postures that a clip holds, and its ways from one to another."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from motionwright.body.skeleton import BODY_PARTS, FPS

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Body, Flags, X, Y
from .finding import Description, Finding, mentions, stretches

LYING = ("on_back", "on_front", "on_side")
_STANDING_LEVEL = 3
_LEVELS = {
    "standing": _STANDING_LEVEL,
    "seated": 2,
    "crouched": 2,
    "kneeling": 2,
    "all_fours": 1,
    "on_floor": 1,
}
_LEVELS |= dict.fromkeys(LYING, 0)
_LIE = r"^(?!.*(danc|flip)).*\b(lie|lay|lying|sleep|gets? up|roll over|die|fall)"
_MENTIONS = dict.fromkeys(LYING, _LIE) | {
    "standing": "^(?!.*(impression|like|zombie|danc|drunk))",
    "seated": r"^(?!scramble).*\b(sit|seat|chair|stand up)",
    "crouched": r"^(?!.*(sit|seat|run|fight)).*(crouch|squats)",
    "kneeling": "kneel|crouch$",
    "all_fours": "crawl|all fours|gets? up|lie",
    "on_floor": rf"\bsit|meditate|{_LIE}",
}
"""What a take must mention, because dancers pass through every posture without meaning any."""
_FALLING_SPEED = 2.6
_SHORTEST_STAY, _SHORTEST_HOLD, _LONGEST_REST, _LONGEST_CHANGE = 4, 30, 50, 8 * FPS
_FRAMES_BEFORE, _FRAMES_AFTER = 16, 22
"""Of the two postures, that a change keeps."""


def postures(body: Body) -> np.ndarray:
    """Each frame's posture by name, or an empty string in between them."""
    pelvis, knees, upright = body.pelvis[:, Y], body.knees[..., Y].min(1), body.tilt[:, Y]
    conditions = {
        "": (body.clearance > 0.12) | body.inverted | (body.lying & (pelvis > 0.27)),
        "on_back": body.lying & (body.chest[:, Y] > 0.6),
        "on_front": body.lying & (body.chest[:, Y] < -0.6),
        "on_side": body.lying,
        "on_floor": body.on_floor,
        "all_fours": (knees < 0.15) & (pelvis > 0.38) & (upright < 0.25),
        "kneeling": body.kneeling,
        "seated": body.seated & (upright > 0.4),
        "crouched": (pelvis < 0.62) & (upright > 0.25) & (body.ankles[..., Y].max(1) < 0.25),
        "standing": (body.head[:, Y] > 1.3) & (pelvis > 0.8),
    }
    return np.select(list(conditions.values()), list(conditions), "")


def change_pattern(before: str, after: str) -> str:
    if before == "standing":
        return f"$to_{after}"
    if after == "standing":
        return f"$to_standing $from_{before}"
    if before in LYING and after in LYING:
        return f"(roll over|turn over|roll) (|onto the {after.removeprefix('on_')})"
    if before in LYING and after == "on_floor":
        return "sit up (||from lying down|on $ground)|wake up and sit up"
    return f"$to_{after} $from_{before}"


def _neutral(clip: Clip, body: Body) -> Flags:
    """Upright with the arms down, the feet side by side, and the chest and head to the front."""
    upright = (body.hands[..., Y] < -0.43).all(1) & (body.tilt[:, Y] > 0.54) & (body.pelvis[:, Y] > 0.92)
    between_feet = body.ankles[:, LEFT] - body.ankles[:, RIGHT]
    stance, chest = body.own_axes(np.stack([between_feet, body.chest], 1)).swapaxes(0, 1)
    square = (abs(stance - (0.25, 0, 0)) < (0.15, 0.02, 0.09)).all(1) & (abs(chest[:, X]) < 0.15)
    looks_ahead = abs(clip.rotations[:, BODY_PARTS["neck_and_head"], 1:].sum(1)).max(1) < 0.14
    return upright & square & looks_ahead


def holds(clip: Clip, body: Body) -> Iterator[Finding]:
    """Stretches at rest in one posture."""
    names = postures(body)
    speed = np.linalg.norm(np.gradient(body.positions, axis=0), axis=-1).max(1) * FPS
    for name in _LEVELS:
        calm = (speed < 0.25) & _neutral(clip, body) if name == "standing" else speed < 0.45
        for start, end in stretches((names == name) & calm, _SHORTEST_HOLD):
            if mentions(clip, start, end, _MENTIONS[name]):
                yield Finding(clip, start, end, name, f"${name}", steady=True)


class _Stay(NamedTuple):
    start: int
    end: int
    posture: str


def _is_direct(before: _Stay, between: list[_Stay], after: _Stay, clip: Clip) -> bool:
    """Whether this is a change that the take means, through no posture beyond the two and with no long rest."""
    lower, higher = sorted((before.posture, after.posture), key=_LEVELS.__getitem__)
    if lower == higher or after.start - before.end > _LONGEST_CHANGE:
        return False
    return mentions(clip, before.end, after.start, _MENTIONS[lower]) and all(
        _LEVELS[lower] <= _LEVELS[stay.posture] < _LEVELS[higher]
        and stay.posture != lower
        and stay.end - stay.start < _LONGEST_REST
        for stay in between
    )


def _change(part: Body, before: str, after: str) -> Description | None:
    """Changes that users ask for: to or from standing, or to or from lying on the floor."""
    if part.inverted.any() or part.path > 2.6:
        return None
    if before == "standing" and after in LYING and -np.diff(part.head[:, Y]).min() * FPS > _FALLING_SPEED:
        return f"fall {after}", f"$fall_{after}"
    levels = {_LEVELS[before], _LEVELS[after]}
    if part.airborne.any() or not (_STANDING_LEVEL in levels or levels in ({0}, {0, 1})):
        return None
    return f"{before} to {after}", change_pattern(before, after)


def changes(clip: Clip, body: Body) -> Iterator[Finding]:
    """From one posture to another."""
    names = postures(body)
    stays = sorted(_Stay(*run, name) for name in _LEVELS for run in stretches(names == name, _SHORTEST_STAY))
    for (i, before), (j, after) in combinations(enumerate(stays), 2):
        if _is_direct(before, stays[i + 1 : j], after, clip):
            start = max(before.start, before.end - _FRAMES_BEFORE)
            end = min(after.end, after.start + _FRAMES_AFTER)
            if described := _change(body[start:end], before.posture, after.posture):
                yield Finding(clip, start, end, *described)
