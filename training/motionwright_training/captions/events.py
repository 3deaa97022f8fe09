"""Jumps, kicks, punches and reaches: which limb, which way, how high and how many times.

Geometry alone would call a dancer's raised leg a kick, so a take must also mention the action somewhere.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motionwright.body.skeleton import FPS

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Body, Flags, X, Y, Z
from .finding import SHORTEST_FINDING, Description, Finding, mentions, stretches
from .patterns import times
from .travel import direction_of

_SIDES = ("left", "right")
_LONGEST_SERIES, _MOST_COUNTED = 9 * FPS, 5
_UNCOUNTED = ("pick up", "running jump")

Describe = Callable[[Body, Body], Description | None]
"""From the event itself and its surroundings. The numbers in the rules are metres, m/s and degrees."""


def _jump(event: Body, around: Body) -> Description | None:
    height, grounded = event.clearance.max(), around.clearance[[0, -1]].max() <= 0.1
    if height < 0.11 or np.ptp(event.pelvis[:, Y]) < 0.04 or not grounded or around.inverted.any():
        return None
    flight = event.own_travel
    if around[:9].pace > 1.3:
        return ("running jump", "$running_jump") if height > 0.2 else None
    if abs(around.turn) > 130:
        return "jump turn", f"$jump and {'$spin' if abs(around.turn) > 280 else '$turn_around'}"
    if abs(around.turn) > 45:
        return None
    for side in (LEFT, RIGHT):
        if (around.ankles[:, 1 - side, Y] > around.ankles[:, side, Y] + 0.08).mean() > 0.7:
            return "hop", f"(hop|hop|jump|bounce) on (the {_SIDES[side]}|the {_SIDES[side]}|one) (foot|leg)"
    if np.linalg.norm(flight[::2]) < 0.15:
        if height < 0.17:
            return "small jump", "(hop|bounce|do a small jump|do a little hop|jump lightly) $upward"
        return "jump up", "$jump (high|up high|$upward|$upward)" if height > 0.3 else "$jump $upward"
    direction = direction_of(flight)
    words = "(forward|forward|forwards|ahead|over something)" if direction == "forward" else f"${direction}"
    return (f"jump {direction}", f"$jump {words}") if direction and height > 0.14 else None


def _kick(event: Body, around: Body) -> Description | None:
    frame, side = np.unravel_index(event.ankles[..., Y].argmax(), (len(event.ankles), 2))
    speed = np.linalg.norm(np.diff(around.ankles[:, side], axis=0), axis=-1).max() * FPS
    reach = np.linalg.norm(event.ankles[:, side] - event.pelvis, axis=-1).max()
    if speed < 3.5 or reach < 0.8 or around.inverted.any() or around.pace > 1:
        return None
    height = event.ankles[frame, side, Y]
    level = "high" if height > 1.15 else "low" if height < 0.75 else ""
    limb = f"(|with the {_SIDES[side]} leg|with the {_SIDES[side]} leg|with the {_SIDES[side]} foot)"
    aim = " (||at the head|at face level)" if level == "high" else ""
    return f"{level} kick".strip(), f"($kick|$kick|do a {level} kick|kick {level}{aim}) {limb}"


def _punch(event: Body, around: Body) -> Description | None:
    side = int(np.linalg.norm(event.hands[..., ::2], axis=-1).max(0).argmax())
    if around.hand_speed[:, side].max() < 2 or around.ankles[..., Y].max() > 0.35:
        return None
    name = _SIDES[side]
    limb = f"(|with the {name} (hand|fist|arm)|with the {name} hand)"
    return "punch", f"($punch {limb}|(throw|land|do) a {name}(|-handed) punch)"


def _pick_up(event: Body, around: Body) -> Description | None:
    if not (around.standing[0] and around.standing[-1]) or around.path > 1.8 or around.lying.any():
        return None
    left, right = event.wrists[..., Y].min(0)
    limb = "$with_hands" if abs(left - right) < 0.08 else f"with the {_SIDES[int(right < left)]} hand"
    return "pick up", f"$pick_up (|{limb})"


def _hand_up(event: Body, around: Body) -> Description | None:
    highest = around.hands[..., Y].max(0)
    if not around.standing.all() or around.path > 0.6 or len(event) < 10 or abs(around.turn) > 30:
        return None
    if (event.hands[..., Y] > 0.3).all(1).mean() > 0.5:
        return "raise both", "$raise $arms $overhead"
    side = _SIDES[int(highest.argmax())]
    return ("raise one", f"$raise the {side} (arm|hand) $overhead") if highest.min() < -0.2 else None


def _extended(body: Body) -> Flags:
    return ((np.hypot(body.hands[..., X], body.hands[..., Z]) > 0.44) & (body.hands[..., Y] > -0.2)).any(1)


class _Rule(NamedTuple):
    mention: str
    """What a take must mention."""
    under_way: Callable[[Body], Flags]
    margin: int
    """The frames around the event that belong to it."""
    describe: Describe


_JUMPS = r"^(?!.*(kick|heel|jack|ballet|skate|catch)).*(jump|\bhop|leap)"
_RULES = (
    _Rule(_JUMPS, lambda body: body.off_the_floor, 20, _jump),
    _Rule("^(?!.*(flip|jump|hand)).*kick", lambda body: body.ankles[..., Y].max(1) > 0.5, 18, _kick),
    _Rule(r"punch|\bjab|(left|right) (body )?cross|boxing", _extended, 14, _punch),
    _Rule("pick|lift", lambda body: body.wrists[..., Y].min(1) < 0.38, 30, _pick_up),
    _Rule("raise|lift|reach", lambda body: body.hands[..., Y].max(1) > 0.35, 20, _hand_up),
)


def _occurrences(rule: _Rule, clip: Clip, body: Body) -> Iterator[tuple[int, int, Description | None]]:
    """Each with its margins, which end halfway to its neighbours."""
    found = stretches(rule.under_way(body), 2)
    borders = [0, *((ends + begins) // 2 for (_, ends), (begins, _) in pairwise(found)), len(clip)]
    for i, (first, last) in enumerate(found):
        start, end = max(first - rule.margin, borders[i]), min(last + rule.margin, borders[i + 1])
        mentioned = mentions(clip, first, last, rule.mention)
        yield start, end, rule.describe(body[first:last], body[start:end]) if mentioned else None


def _series(rule: _Rule, clip: Clip, body: Body) -> Iterator[Finding]:
    starts: list[int] = []
    previous = None
    for start, end, described in _occurrences(rule, clip, body):
        if not described:
            previous = None
            continue
        kind, pattern = described
        goes_on = kind == previous and kind not in _UNCOUNTED
        starts, previous = [*(at for at in starts if goes_on and end - at < _LONGEST_SERIES), start], kind
        for count, at in enumerate(reversed(starts[-_MOST_COUNTED:]), 1):
            if end - at >= SHORTEST_FINDING:
                yield Finding(clip, at, end, kind + " repeated" * (count > 1), f"({pattern}) {times(count)}")


def events(clip: Clip, body: Body) -> Iterator[Finding]:
    """Each event alone, and each series of a kind with its count."""
    for rule in _RULES:
        if mentions(clip, 0, len(clip), rule.mention):
            yield from _series(rule, clip, body)
