"""Where a hand goes on the other's body in a hug."""

from typing import NamedTuple

import numpy as np

from ..body.skeleton import SIDES, UP
from ..body.volumes import TRUNK
from .beat import Beat
from .partner import RIGHT, Partner, Point, on_side

_UNDER = -0.5
"""How far over its own shoulder a hand is, in arm lengths, when its arm goes under the other's."""
_OVER = 0.0
"""The same, when it goes over."""
_TALLER_SHARE = 0.08
"""Of an arm's length. Shoulders that are this much higher take both arms over. Equals take the right one over."""
_AROUND_A_HOLD = (*TRUNK, "left_thigh", "right_thigh")
"""These parts overlap, so a place on one may be inside another."""
_ROUND_THE_BACK = np.radians(np.arange(135, 10, -10))
"""The places that a hand tries, from the other's front. The first that it reaches is taken."""
_EASY_RISE_SHARE = 0.62
"""Of the arm's length, how far above or below its shoulder a hand still gets round a trunk."""
_REACH_SHARE = 0.98
"""Of the arm's length. The elbow must stay bent to go round."""
_DETOUR_SHARE = 0.45
"""What going round adds to the straight way, for each radian behind the other's side, in half widths of the trunk."""


class Hold(NamedTuple):
    """A place on the other's body, in that one's stance."""

    part: str
    place: Point
    outward: Point
    is_reached: bool


def _height_on(partner: Partner, part: str, level: float) -> float:
    """The height that is well on a part and nearest to a level in the scene."""
    middle = partner.centre_of(part)[1]
    half_range = partner.volumes.hulls[part].half_size[1] / 2
    return float(np.clip(partner.height_of(level), middle - half_range, middle + half_range))


def _part_to_hold(own: Partner, other: Partner, side: int) -> tuple[str, float]:
    """A part of the trunk and a height on it. A much shorter partner is held by the head, and a taller by the leg."""
    arm = own.arm_length(side)
    shoulder = own.level_of(own.shoulder(side))
    taller_by = shoulder - other.level_of(other.shoulder(1 - side))
    goes_over = taller_by > 0 if abs(taller_by) > _TALLER_SHARE * arm else side == RIGHT
    wanted = shoulder + (_OVER if goes_over else _UNDER) * arm
    heights = {part: _height_on(other, part, wanted) for part in (*TRUNK, "head", f"{SIDES[1 - side]}_thigh")}
    levels = {part: other.level_of(UP * height) for part, height in heights.items()}
    in_range = [part for part in TRUNK if abs(levels[part] - shoulder) < _EASY_RISE_SHARE * arm]
    part = min(in_range or levels, key=lambda name: abs(levels[name] - wanted))
    return part, heights[part]


def find_hold(beat: Beat, role: int, side: int) -> Hold:
    """The place furthest round the other that this hand reaches, or else the nearest to it."""
    own = beat.partners[role]
    other = beat.partners[1 - role]
    part, height = _part_to_hold(own, other, side)
    hull = other.volumes.hulls[part]

    # A right hand goes round the other's left.
    around = np.column_stack([np.sin(_ROUND_THE_BACK), 0 * _ROUND_THE_BACK, np.cos(_ROUND_THE_BACK)])
    directions = on_side(around * hull.half_size + UP * (height - other.centre_of(part)[1]), side)
    on_hull = hull.surface_towards(directions)
    outward = hull.outward(on_hull)
    places = other.joints[hull.joint] + on_hull
    around_it = [other.volumes.hulls[name] for name in _AROUND_A_HOLD]
    buried = -np.min([each.distances(places - other.joints[each.joint]) for each in around_it], axis=0)
    places += buried.clip(0)[:, None] * outward
    straight = own.scale * np.linalg.norm(beat.seen_by(role, places) - own.shoulder(side), axis=1)
    detours = _DETOUR_SHARE * other.scale * hull.half_size[0] * (_ROUND_THE_BACK - np.pi / 2).clip(0)
    excess = (straight + detours + own.bulge(side) - _REACH_SHARE * own.arm_length(side)).clip(0)
    best = excess.argmin()
    return Hold(part, places[best], outward[best], is_reached=not excess[best])
