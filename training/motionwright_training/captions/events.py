"""Jumps, kicks, punches and reaches: which limb, which way, how high and how many times.

Geometry alone would call a dancer's raised leg a kick, so a take must also mention the action somewhere.
A rule gets the event itself and the frames around it. Its numbers are metres, m/s and degrees.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motionwright.body.skeleton import SIDES, XZ

from ..corpus.clip import Clip
from ..geometry import LEFT, RIGHT, Flags, Geometry, X, Y, Z
from .finding import SHORTEST_FINDING_SECONDS, Description, Finding, mentions, stretches
from .patterns import times
from .travel import direction_of

_SHORTEST_EVENT_SECONDS = 0.1
"""Anything shorter is noise in the capture."""
_RUN_UP_SECONDS = 0.45
"""The pace over the first part of a crop tells a running jump from a standing one."""
_LONGEST_SERIES_SECONDS = 9
"""A counted series must fit in one training clip."""
_MOST_COUNTED = 5
"""Users seldom ask for more."""
_UNCOUNTED = ("pick up", "running jump")
"""Kinds that nobody asks for by number."""


def _hopping_side(around: Geometry) -> str | None:
    """The side of the one leg that the body mostly stands on."""
    for side in (LEFT, RIGHT):
        other_is_raised = around.ankles[:, 1 - side, Y] > around.ankles[:, side, Y] + 0.08
        if other_is_raised.mean() > 0.7:
            return SIDES[side]
    return None


def _jump_on_the_spot(height: float) -> Description:
    if height < 0.17:
        return Description("small jump", "(hop|bounce|do a small jump|do a little hop|jump lightly) $upward")
    if height > 0.3:
        return Description("jump up", "$jump (high|up high|$upward|$upward)")
    return Description("jump up", "$jump $upward")


def _jump(event: Geometry, around: Geometry) -> Description | None:
    height = event.clearance.max()
    rises = height >= 0.11 and np.ptp(event.pelvis[:, Y]) >= 0.04
    from_and_to_the_floor = around.clearance[[0, -1]].max() <= 0.1
    if not (rises and from_and_to_the_floor) or around.inverted.any():
        return None
    if around.first(_RUN_UP_SECONDS).pace > 1.3:
        return Description("running jump", "$running_jump") if height > 0.2 else None
    turn = abs(around.turn)
    if turn > 130:
        return Description("jump turn", f"$jump and {'$spin' if turn > 280 else '$turn_around'}")
    if turn > 45:
        return None
    if side := _hopping_side(around):
        return Description("hop", f"(hop|hop|jump|bounce) on (the {side}|the {side}|one) (foot|leg)")
    flight = event.own_travel
    if np.linalg.norm(flight[XZ]) < 0.15:
        return _jump_on_the_spot(height)
    direction = direction_of(flight)
    if not direction or height <= 0.14:
        return None
    words = "(forward|forward|forwards|ahead|over something)" if direction == "forward" else f"${direction}"
    return Description(f"jump {direction}", f"$jump {words}")


def _kick_level(height: float) -> str:
    """`high` above the waist, `low` below the hips, and nothing in between."""
    if height > 1.15:
        return "high"
    return "low" if height < 0.75 else ""


def _kick(event: Geometry, around: Geometry) -> Description | None:
    heights = event.ankles[..., Y]
    _frame, side = np.unravel_index(heights.argmax(), heights.shape)
    speed = np.linalg.norm(np.diff(around.ankles[:, side], axis=0), axis=-1).max() * around.fps
    reach = np.linalg.norm(event.ankles[:, side] - event.pelvis, axis=-1).max()
    if speed < 3.5 or reach < 0.8 or around.inverted.any() or around.pace > 1:
        return None
    level = _kick_level(heights.max())
    name = SIDES[side]
    limb = f"(|with the {name} leg|with the {name} leg|with the {name} foot)"
    aim = " (||at the head|at face level)" if level == "high" else ""
    return Description(f"{level} kick".strip(), f"($kick|$kick|do a {level} kick|kick {level}{aim}) {limb}")


def _punch(event: Geometry, around: Geometry) -> Description | None:
    reach = np.linalg.norm(event.hands[..., XZ], axis=-1).max(0)
    side = int(reach.argmax())
    lifts_a_foot = around.ankles[..., Y].max() > 0.35
    if around.hand_speed[:, side].max() < 2 or lifts_a_foot:
        return None
    name = SIDES[side]
    limb = f"(|with the {name} (hand|fist|arm)|with the {name} hand)"
    return Description("punch", f"($punch {limb}|(throw|do) a {name}(|-handed) punch)")


def _pick_up(event: Geometry, around: Geometry) -> Description | None:
    if not around.standing[[0, -1]].all() or around.path > 1.8 or around.lying.any():
        return None
    lowest = event.wrists[..., Y].min(0)
    both_hands = np.ptp(lowest) < 0.08
    limb = "$with_hands" if both_hands else f"with the {SIDES[lowest.argmin()]} hand"
    return Description("pick up", f"$pick_up (|{limb})")


def _raised_hand(event: Geometry, around: Geometry) -> Description | None:
    stands_in_place = around.standing.all() and around.path <= 0.6 and abs(around.turn) <= 30
    held = len(event) >= event.frames_in(0.5)
    if not (stands_in_place and held):
        return None
    both_up = (event.hands[..., Y] > 0.3).all(1)
    if both_up.mean() > 0.5:
        return Description("raise both", "$raise $arms $overhead")
    highest = around.hands[..., Y].max(0)
    other_stays_down = highest.min() < -0.2
    if not other_stays_down:
        return None
    return Description("raise one", f"$raise the {SIDES[highest.argmax()]} (arm|hand) $overhead")


def _arm_extended(body: Geometry) -> Flags:
    reach = np.hypot(body.hands[..., X], body.hands[..., Z])
    return ((reach > 0.44) & (body.hands[..., Y] > -0.2)).any(1)


class _Rule(NamedTuple):
    mention: str
    """What a take must mention."""
    under_way: Callable[[Geometry], Flags]
    margin_seconds: float
    """The time before and after the event that belongs to it."""
    describe: Callable[[Geometry, Geometry], Description | None]


_JUMPS = r"^(?!.*(kick|heel|jack|ballet|skate|catch)).*(jump|\bhop|leap)"
_RULES = (
    _Rule(_JUMPS, lambda body: body.off_the_floor, 1.0, _jump),
    _Rule("^(?!.*(flip|jump|hand)).*kick", lambda body: body.ankles[..., Y].max(1) > 0.5, 0.9, _kick),
    _Rule(r"punch|\bjab|(left|right) (body )?cross|boxing", _arm_extended, 0.7, _punch),
    _Rule("pick|lift", lambda body: body.wrists[..., Y].min(1) < 0.38, 1.5, _pick_up),
    _Rule("raise|lift|reach", lambda body: body.hands[..., Y].max(1) > 0.35, 1.0, _raised_hand),
)


def _occurrences(rule: _Rule, clip: Clip, body: Geometry) -> Iterator[tuple[int, int, Description | None]]:
    """Each event's start and end with its margins, which stop halfway to its neighbours, and what it is."""
    found = stretches(rule.under_way(body), body.frames_in(_SHORTEST_EVENT_SECONDS))
    halfway = [(ends + begins) // 2 for (_, ends), (begins, _) in pairwise(found)]
    borders = [0, *halfway, len(clip)]
    margin = body.frames_in(rule.margin_seconds)
    for number, (first, last) in enumerate(found):
        start = max(first - margin, borders[number])
        end = min(last + margin, borders[number + 1])
        mentioned = mentions(clip, first, last, rule.mention)
        yield start, end, rule.describe(body[first:last], body[start:end]) if mentioned else None


def _series(rule: _Rule, clip: Clip, body: Geometry) -> Iterator[Finding]:
    """Each event, and each run of events of one kind that ends with it."""
    starts: list[int] = []
    previous_kind = None
    for start, end, described in _occurrences(rule, clip, body):
        if not described:
            previous_kind = None
            continue
        if described.kind != previous_kind or described.kind in _UNCOUNTED:
            starts = []
        previous_kind = described.kind
        starts = [earlier for earlier in starts if end - earlier < _LONGEST_SERIES_SECONDS * body.fps]
        starts.append(start)
        for count, first in enumerate(reversed(starts[-_MOST_COUNTED:]), 1):
            if end - first >= body.frames_in(SHORTEST_FINDING_SECONDS):
                kind = f"{described.kind} repeated" if count > 1 else described.kind
                yield Finding(first, end, kind, f"({described.pattern}) {times(count)}")


def events(clip: Clip, body: Geometry) -> Iterator[Finding]:
    """Each event alone, and each series of a kind with its count."""
    for rule in _RULES:
        if mentions(clip, 0, len(clip), rule.mention):
            yield from _series(rule, clip, body)
