"""Postures that a clip holds, and its ways from one to another."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from motionwright.body.skeleton import FPS

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Body, X, Y
from .finding import Finding, mentions, stretches

LYING = ("on_back", "on_front", "on_side")
_LEVELS = {
    "standing": 3,
    "seated": 2,
    "crouched": 2,
    "kneeling": 2,
    "all_fours": 1,
    "on_floor": 1,
} | dict.fromkeys(LYING, 0)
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
_LONGEST_CHANGE = 8 * FPS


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


def holds(clip: Clip, body: Body) -> Iterator[Finding]:
    """Stretches of 1.5 seconds or more at rest. A standing body is square, looks ahead and has its arms down."""
    names = postures(body)
    speed = np.linalg.norm(np.gradient(body.positions, axis=0), axis=-1).max(1) * FPS
    relaxed = (body.hands[..., Y] < -0.43).all(1) & (body.tilt[:, Y] > 0.54) & (body.pelvis[:, Y] > 0.92)
    stance, gaze = body.own_axes(
        np.stack([body.ankles[:, LEFT] - body.ankles[:, RIGHT], body.chest], 1)
    ).swapaxes(0, 1)
    relaxed &= (abs(stance - (0.25, 0, 0)) < (0.15, 0.02, 0.09)).all(1) & (abs(gaze[:, X]) < 0.15)
    relaxed &= abs(clip.rotations[:, [12, 15], 1:].sum(1)).max(1) < 0.14
    for name in _LEVELS:
        calm = (speed < 0.25) & relaxed if name == "standing" else speed < 0.45
        for start, end in stretches((names == name) & calm, 30):
            if mentions(clip, start, end, _MENTIONS[name]):
                yield Finding(clip, start, end, name, f"${name}", steady=True)


def changes(clip: Clip, body: Body) -> Iterator[Finding]:
    """From one posture to another, through none that lies beyond them."""
    names = postures(body)
    stays = sorted((*run, name) for name in _LEVELS for run in stretches(names == name, 4))
    for (i, (first, leaves, before)), (j, (arrives, last, after)) in combinations(enumerate(stays), 2):
        low, high = sorted((_LEVELS[before], _LEVELS[after]))
        if before == after or arrives - leaves > _LONGEST_CHANGE:
            continue
        lower = min(before, after, key=_LEVELS.__getitem__)
        if not mentions(clip, leaves, arrives, _MENTIONS[lower]):
            continue
        if not all(
            low <= _LEVELS[name] < high and name != lower and end - start < 50
            for start, end, name in stays[i + 1 : j]
        ):
            continue
        start, end = max(first, leaves - 16), min(last, arrives + 22)
        part = body[start:end]
        if part.inverted.any() or part.path > 2.6:
            continue
        if before == "standing" and after in LYING and -np.diff(part.head[:, Y]).min() * FPS > _FALLING_SPEED:
            yield Finding(clip, start, end, f"fall {after}", f"$fall_{after}")
        elif not part.airborne.any() and (high == 3 or {low, high} == {0, 1} or high == 0):
            yield Finding(clip, start, end, f"{before} to {after}", change_pattern(before, after))
