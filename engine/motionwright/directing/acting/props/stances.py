"""Choosing where to stand for a reach, together with the grip that bends the wrists least from there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ....body import quaternions
from ....body.arrays import dot, unit
from ....body.skeleton import ELBOWS, FORWARD, HEAD, HORIZONTAL, LEFT, LINEAGE, PELVIS, SHOULDERS, UP, WRISTS
from ....finishing.fitting import Body, as_body
from .grips import FINGERS, OUTWARD, PALM, Grips
from .rigid import Rigid
from .sampling import balls_along
from .shape import Points, Vector
from .surfaces import Surfaces

_BEARINGS = 24
"""The number of sides from which a prop may be approached."""
_EASY_REACH_SHARE = 0.72
"""Of an arm's length: how far ahead of the body a wrist is at ease."""
_REACH_SHARES = np.array([0.5, 0.72, 0.95, 1.2, 1.5, 1.8])
"""Those that are tried. The last ones lean over a table."""
_REACH_COST = 2.0
"""For each squared arm's length by which a reach differs from the easy one."""
_WALKING_COST = 0.8
"""For each metre."""
_HURRY_COST = 1.5
"""For each metre more than the time allows at the next pace, less the time after that to set off and stop."""
_WALKING_PACE = 1.2
_ARRIVING_SECONDS = 0.7
_SETTING_OFF_COST = 0.15
"""Of taking any step at all."""
_BLOCKED_COST = 20.0
"""Of standing in a table. Walking through one costs a quarter of it."""
_WAY_SHARES = (0.3, 1.0, 12)
"""The first, the last and the number of the shares of the way to a stance at which it is checked."""
_FEET_AHEAD_METRES = 0.07
_FEET_RADIUS_METRES = 0.22
"""Both feet are within a circle of this radius, whose middle is that far ahead of the hips."""
_KNEE_METRES = 0.3
"""A prop that reaches lower than this is in the way of the legs."""
_ASIDE_SHARE = 0.7
"""How far towards its own shoulder one hand works, from the middle of the body."""
_SHOULDER_OVER_HAND_SHARE = 0.8
"""Of an arm's length. For anything lower than this under the shoulder, the body bends down."""
_ELBOW_DROP = 0.55
"""How much a bent arm's forearm is tilted up from the line from the shoulder to the wrist."""
_PALM_TURN_COST = 0.35
"""For each squared radian that the palm is turned from its easiest, where a bent wrist costs 1."""
_FROM_BELOW_COST = 10.0
"""Of a wrist that would be under the surface that the prop lies on."""
_RELAXED_METRES = 0.02
"""How much lower than in its T-pose a body stands at ease."""
_LEANS = np.radians(np.arange(0, 60, 2))
"""Of the trunk in a stoop."""
_HIP_DROPS = (np.radians([0, 15, 60]), (0.0, 0.03, 0.1))
"""Leans, and the metres by which the hips sink with each."""
_FULL_REACH_SHARE = 1.03
"""Of an arm's length. The collar bone adds a little."""


@dataclass(frozen=True, eq=False)
class Options:
    """The ways in which a prop could be taken or left. Each array has a row for each."""

    grips: Grips
    wrists: list[Rigid]
    """In the world, for each of the hands."""
    displacements: Rigid
    costs: Float[np.ndarray, " options"]


class Start(NamedTuple):
    """Where on the ground the body comes from."""

    place: Vector
    seconds: float
    """The time that it has."""
    heading: float | None
    """If it is to stay where it is."""


@dataclass(frozen=True, eq=False)
class Stance:
    place: Vector
    """On the ground."""
    heading: float
    option: int
    surfaces: Surfaces
    """Those around it."""


def arm_length(body: Body, side: int) -> float:
    return float(np.linalg.norm(body.offsets[[ELBOWS[side], WRISTS[side]]], axis=1).sum())


def body_size(body: Body) -> float:
    """How far the body reaches, where 1 is usual for its legs. A squat character's is well over that."""
    return arm_length(body, 0) / arm_length(as_body(None), 0)


def shoulder_at_rest(body: Body, side: int) -> Vector:
    return LINEAGE[SHOULDERS[side]] @ body.offsets


def stoop_for(body: Body, side: int, wrist: Vector) -> tuple[Vector, Vector] | None:
    """The pelvis and the head in the slightest stoop that gets a wrist to this point. All are from the stance.

    None if it is too low for a stoop. How to get down to it is then left to the model.
    """
    rest = LINEAGE @ body.offsets
    hips = rest[PELVIS, 1] - _RELAXED_METRES - np.interp(_LEANS, *_HIP_DROPS)
    trunk = rest[SHOULDERS[side], 1] - rest[PELVIS, 1]
    ahead = np.linalg.norm(wrist * HORIZONTAL) - trunk * np.sin(_LEANS)
    below = (hips + trunk * np.cos(_LEANS) - wrist[1]).clip(0)
    reaches = np.hypot(ahead, below) < _FULL_REACH_SHARE * arm_length(body, side)
    if not reaches.any():
        return None
    stoop = reaches.argmax()
    along_trunk = UP * np.cos(_LEANS[stoop]) + unit(wrist * HORIZONTAL) * np.sin(_LEANS[stoop])
    return hips[stoop] * UP, hips[stoop] * UP + (rest[HEAD, 1] - rest[PELVIS, 1]) * along_trunk


def _angles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.arccos(dot(unit(first), unit(second))[..., 0].clip(-1, 1))


def _strain(
    wrists: Rigid, side: int, places: Points, turns: Float[np.ndarray, "stances 4"], body: Body
) -> np.ndarray:
    """For each stance and each pose of the wrist, how far that wrist is bent and twisted."""
    shoulders = (places + quaternions.rotate(turns, shoulder_at_rest(body, side)))[:, None]
    way = wrists.position - shoulders
    arm = arm_length(body, side)
    way[..., 1] = way[..., 1].clip(-_SHOULDER_OVER_HAND_SHARE * arm)
    ahead = quaternions.rotate(turns, FORWARD)[:, None]
    inward = -OUTWARD[side] * quaternions.rotate(turns, LEFT)[:, None]
    is_bent = (wrists.position[:, 1:2] - shoulders[..., 1:2] > -_SHOULDER_OVER_HAND_SHARE * arm).astype(float)
    forearm = unit(way) + _ELBOW_DROP * is_bent * (UP + inward / 3)
    bend = _angles(wrists.direction(FINGERS[side]), forearm)
    twist = _angles(wrists.direction(PALM), inward - UP - (1 - is_bent) * ahead)
    return bend**2 + _PALM_TURN_COST * twist**2


def _facing(ways: Points, aside: float) -> Float[np.ndarray, " stances"]:
    """The headings with which a point this far off is ahead, and `aside` metres to the left."""
    distances = np.linalg.norm(ways, axis=1).clip(2 * abs(aside) + 1e-9)
    return np.arctan2(ways[:, 0], ways[:, 2]) - np.arcsin(aside / distances)


def _places_around(centre: Vector, arm: float) -> Points:
    bearings = quaternions.rotate(quaternions.yaw(np.arange(_BEARINGS) * 2 * np.pi / _BEARINGS), FORWARD)
    return centre + (bearings[:, None] * arm * _REACH_SHARES[:, None]).reshape(-1, 3)


def _in_the_way(options: Options, places: Points, aheads: Points) -> Bool[np.ndarray, "stances options"]:
    """Whether the feet would be in the prop itself."""
    centres, radii = balls_along(options.grips.shape.points)
    centres = options.displacements[:, None].point(centres)
    feet = (places + _FEET_AHEAD_METRES * aheads)[:, None, None]
    gaps = np.linalg.norm((centres - feet) * HORIZONTAL, axis=-1) - radii
    is_low = centres[..., 1] - radii < places[0, 1] + _KNEE_METRES
    return ((gaps < _FEET_RADIUS_METRES) & is_low).any(-1)


def _walking_costs(places: Points, start: Start, surfaces: Surfaces) -> Float[np.ndarray, " stances"]:
    metres = np.linalg.norm(places - start.place, axis=1) / surfaces.size
    on_the_way = start.place + np.linspace(*_WAY_SHARES)[:, None, None] * (places - start.place)
    obstacles = surfaces.block(places) + surfaces.block(on_the_way).any(0) / 4
    too_far = (metres - _WALKING_PACE * (start.seconds - _ARRIVING_SECONDS)).clip(0, metres)
    effort = _WALKING_COST * metres + _HURRY_COST * too_far
    return (metres > 0) * (_SETTING_OFF_COST + _BLOCKED_COST * obstacles) + effort


def best_stance(options: Options, start: Start, surfaces: Surfaces, lowest: float) -> Stance:
    """Where to stand, and which of the options to take. `lowest` is the height that the prop lies at."""
    body = options.grips.body
    sides = options.grips.sides
    arm = arm_length(body, sides[0])
    middles = np.mean([wrist.position for wrist in options.wrists], axis=0)
    if start.heading is None:
        centre = middles.mean(0) * HORIZONTAL + start.place * UP
        straight = centre + unit(start.place - centre) * arm * _REACH_SHARES[:, None]
        places = np.vstack([start.place, straight, _places_around(centre, arm)])
        aside = _ASIDE_SHARE * np.mean([shoulder_at_rest(body, side)[0] for side in sides])
        headings = _facing(centre - places, aside)
    else:
        places = start.place[None]
        headings = np.array([start.heading])
    turns = quaternions.yaw(headings)
    aheads = quaternions.rotate(turns, FORWARD)

    strains = [
        _strain(wrists, side, places, turns, body) for wrists, side in zip(options.wrists, sides, strict=True)
    ]
    reaches = dot(middles - places[:, None], aheads[:, None])[..., 0] / arm
    is_from_below = np.any([wrists.position[:, 1] < lowest for wrists in options.wrists], axis=0)
    costs = options.costs + np.mean(strains, axis=0) + _REACH_COST * (reaches - _EASY_REACH_SHARE) ** 2
    costs += _FROM_BELOW_COST * is_from_below + _BLOCKED_COST * _in_the_way(options, places, aheads)
    costs += _walking_costs(places, start, surfaces)[:, None]
    stance, option = np.unravel_index(costs.argmin(), costs.shape)
    return Stance(places[stance], float(headings[stance]), int(option), surfaces)
