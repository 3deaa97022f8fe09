"""A hug: chest to chest and cheek by cheek, with each hand as far round the other's back as it reaches."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..body.arrays import cross, unit
from ..body.skeleton import FORWARD, HUMAN, SIDES, UP
from ..body.volumes import TRUNK
from ..directing.directions import Direction
from ..hands.hand_shape import BOTH, HandShape
from ..solve.conditions.touching import BodyPoint, Link
from .beat import ROLES, Beat, Contact, Spacing
from .partner import RIGHT, Pair, Partner, Point, on_side

_CHEST = HUMAN.index("spine3")
_HEAD = HUMAN.index("head")

_HIP_ROOM_METRES = 0.05
"""Each keeps its hips back by this much and leans in, which leaves room for the feet."""
_SWAY_METRES = {"head": 0.05, "left_thigh": 0.08}
"""How much further forward than at rest a leaning head and a bent knee are."""
_CHEEK_SHARE = 0.8
"""Of the two heads' half widths, how far aside the bodies stand. The necks bend for the rest."""
_WIDEST_SHARE = 0.7
"""Of the narrower chest's half width, how far aside each may stand and still be in the other's arms."""
_HAND_RISES = (-0.45, 0.0)
"""Of the left hand and the right over their shoulders, in arm lengths. So one arm goes under, and one over."""
_ROUND_THE_BACK = np.radians(np.arange(150, 10, -10))
"""The places that a hand tries, from the other's front. The first that it reaches is taken."""
_EASY_RISE_SHARE = 0.62
"""Of the arm's length, how far above or below its shoulder a hand still gets round a trunk."""
_REACH_SHARE = 0.98
"""Of the arm's length. The elbow must stay bent to go round."""
_OUTSTRETCHED_SHARE = 0.9
"""Of its length, how far an arm that cannot reach is held out."""
_DETOUR_SHARE = 0.45
"""What going round adds to the straight way, for each radian behind the other's side, in half widths of the trunk."""
_OPEN_SECONDS = 0.55
"""How long before and after the contact the arms are open."""
_OPEN_METRES = 0.14
"""How far outside the other's shoulders open hands pass."""
_STEADYING_SECONDS = 0.4
"""The hips and the chest are put in place this often. Left alone, a body leans after its hands."""
_LOOKING_SECONDS = 0.8
"""This near to the contact, the faces are too close to look at each other."""


class _Hold(NamedTuple):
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
    wanted = shoulder + _HAND_RISES[side] * arm
    heights = {part: _height_on(other, part, wanted) for part in (*TRUNK, "head", f"{SIDES[1 - side]}_thigh")}
    levels = {part: other.level_of(UP * height) for part, height in heights.items()}
    in_range = [part for part in TRUNK if abs(levels[part] - shoulder) < _EASY_RISE_SHARE * arm]
    part = min(in_range or levels, key=lambda name: abs(levels[name] - wanted))
    return part, heights[part]


def _hold(beat: Beat, role: int, side: int) -> _Hold:
    own = beat.partners[role]
    other = beat.partners[1 - role]
    part, height = _part_to_hold(own, other, side)
    hull = other.volumes.hulls[part]

    # A right hand goes round the other's left.
    around = np.column_stack([np.sin(_ROUND_THE_BACK), 0 * _ROUND_THE_BACK, np.cos(_ROUND_THE_BACK)])
    directions = on_side(around * hull.half_size + UP * (height - other.centre_of(part)[1]), side)
    on_hull = hull.surface_towards(directions)
    places = other.joints[hull.joint] + on_hull
    straight = own.scale * np.linalg.norm(beat.seen_by(role, places) - own.shoulder(side), axis=1)
    detours = _DETOUR_SHARE * other.scale * hull.half_size[0] * (_ROUND_THE_BACK - np.pi / 2).clip(0)
    excess = (straight + detours + own.bulge(side) - _REACH_SHARE * own.arm_length(side)).clip(0)
    best = excess.argmin()
    return _Hold(part, places[best], hull.outward(on_hull[best]), is_reached=not excess[best])


def _shares_levels(first: Partner, first_part: str, second: Partner, second_part: str) -> bool:
    apart = abs(first.level_of(first.centre_of(first_part)) - second.level_of(second.centre_of(second_part)))
    first_half = first.scale * first.volumes.hulls[first_part].half_size[1]
    return apart < first_half + second.scale * second.volumes.hulls[second_part].half_size[1]


def _room_before(partner: Partner, part: str) -> float:
    return partner.front_of(part) + partner.scale * _SWAY_METRES.get(part, 0.0)


@dataclass(frozen=True)
class Embrace(Contact):
    def spacing(self, partners: Pair, side: int) -> Spacing:
        first, second = partners
        half_widths = {
            part: np.array([each.scale * each.volumes.hulls[part].half_size[0] for each in partners])
            for part in ("head", "chest")
        }
        needed = _CHEEK_SHARE * half_widths["head"].sum()
        heads_pass = needed <= 2 * _WIDEST_SHARE * half_widths["chest"].min()
        aside = needed if heads_pass else _WIDEST_SHARE * half_widths["chest"].min()
        parts = TRUNK if heads_pass and _shares_levels(first, "head", second, "head") else (*TRUNK, "head")
        meeting = [(one, other) for one in parts for other in parts]
        # The knees of a much taller partner come before its trunk does.
        meeting += [("left_thigh", part) for part in ("chest", "head")]
        meeting += [(part, "left_thigh") for part in ("chest", "head")]
        closest = max(
            (
                _room_before(first, one) + _room_before(second, other)
                for one, other in meeting
                if _shares_levels(first, one, second, other)
            ),
            default=first.front + second.front,
        )
        return Spacing(closest + _HIP_ROOM_METRES * (first.scale + second.scale), aside)

    def _arm(self, beat: Beat, role: int, side: int) -> list[Direction]:
        own = beat.partners[role]
        other = beat.partners[1 - role]
        hold = _hold(beat, role, side)
        wrist = HUMAN.wrists[side]
        place = beat.seen_by(role, hold.place)
        # The stances face each other, so the other's outward is this one's with x and z turned round.
        palm = hold.outward * [1, -1, 1]
        fingers = cross(palm, UP) * (1 if side == RIGHT else -1)

        half_width = other.volumes.half_width * other.scale / own.scale
        beside = beat.seen_by(role, other.centre_of(hold.part))
        wide = beside + on_side((-half_width - _OPEN_METRES, 0, 0), side)
        open_hand = np.array([wide[0], place[1], own.front / own.scale])
        open_frames = (
            beat.frame_at(beat.contact.start, -_OPEN_SECONDS),
            beat.frame_at(beat.contact[-1], _OPEN_SECONDS),
        )
        opening = [beat.pin(role, wrist, frame, open_hand, own.palm(side)) for frame in open_frames]
        if not hold.is_reached:
            way = place - own.shoulder(side) + on_side((-own.bulge(side) / own.scale, 0, 0), side)
            outstretched = (
                own.shoulder(side) + unit(way) * _OUTSTRETCHED_SHARE * own.arm_length(side) / own.scale
            )
            frames = beat.through_contact(_STEADYING_SECONDS)
            return [beat.pin(role, wrist, frame, outstretched, own.palm(side)) for frame in frames]
        return [
            beat.pin(role, wrist, beat.contact.start, np.tile(place, (len(beat.contact), 1)), own.palm(side)),
            beat.hand_pin(role, side, beat.contact, fingers, palm),
            *opening,
        ]

    def directions(self, beat: Beat, role: int) -> list[Direction]:
        leaning = beat.partners[role].joints[_CHEST] + _HIP_ROOM_METRES * FORWARD
        ends = (beat.contact.start, beat.contact[-1])
        return [
            *(
                beat.pin(role, _CHEST, frame, leaning, axes="xz")
                for frame in self.frames_in_place(beat, role)
            ),
            *(direction for side in range(len(SIDES)) for direction in self._arm(beat, role, side)),
            HandShape(BOTH, "open", *ends),
        ]

    def links(self, beat: Beat, frame_count: int) -> list[Link]:
        links = []
        for role in ROLES:
            other = beat.partners[1 - role]
            for side, wrist in enumerate(HUMAN.wrists):
                hold = _hold(beat, role, side)
                if not hold.is_reached:
                    continue
                joint = other.volumes.hulls[hold.part].joint
                palm = BodyPoint(beat.actors[role], wrist, tuple(beat.partners[role].palm(side)))
                back = BodyPoint(beat.actors[1 - role], joint, tuple(hold.place - other.joints[joint]))
                links.append(
                    Link(palm, back, beat.touching(frame_count), f"{beat.label}, {SIDES[side]} hand")
                )
        return links

    def notes(self, beat: Beat) -> list[str]:
        reached = [_hold(beat, role, side).is_reached for role in ROLES for side in range(len(SIDES))]
        return (
            []
            if all(reached)
            else ["An arm is too short to reach the partner in the hug, and is held out instead."]
        )

    def frames_in_place(self, beat: Beat, role: int) -> list[int]:
        return beat.through_contact(_STEADYING_SECONDS)

    def frames_of_looking(self, beat: Beat, role: int) -> list[range]:
        return [
            range(beat.frames.start, beat.frame_at(beat.contact.start, -_LOOKING_SECONDS)),
            range(beat.frame_at(beat.contact[-1], _LOOKING_SECONDS), beat.frames.stop),
        ]
