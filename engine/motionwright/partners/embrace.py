"""A hug: chest to chest and cheek by cheek, with each hand as far round the other's back as it reaches."""

from dataclasses import dataclass

import numpy as np

from ..body.arrays import cross, unit
from ..body.skeleton import FORWARD, HUMAN, SIDES, UP
from ..body.volumes import TRUNK
from ..directing.directions import Direction
from ..hands.hand_shape import BOTH, HandShape
from ..pins.pin import Pin
from ..solve.conditions.touching import BodyPoint, Link
from .beat import ROLES, Beat, Contact, Spacing
from .holds import Hold, find_hold
from .partner import RIGHT, Pair, Partner, on_side

_CHEST = HUMAN.index("spine3")

_HIP_ROOM_METRES = 0.05
"""Each keeps its hips back by this much and leans in, which leaves room for the feet."""
_SWAY_METRES = {"head": 0.05, "left_thigh": 0.08}
"""How much further forward than at rest a leaning head and a bent knee are."""
_CHEEK_SHARE = 0.8
"""Of the two heads' half widths, how far aside the bodies stand. The necks bend for the rest."""
_WIDEST_SHARE = 0.7
"""Of the narrower chest's half width, how far aside each may stand and still be in the other's arms."""
_OUTSTRETCHED_SHARE = 0.9
"""Of its length, how far an arm that cannot reach is held out."""
_OPEN_SECONDS = 0.55
"""How long before and after the contact the arms are open."""
_OPEN_METRES = 0.14
"""How far outside the other's shoulders open hands pass."""
_STEADYING_SECONDS = 0.4
"""The hips and the chest are put in place this often. Left alone, a body leans after its hands."""
_LOOKING_SECONDS = 0.8
"""This near to the contact, the faces are too close to look at each other."""
_TOO_SHORT = "An arm is too short to reach the partner in the hug, and is held out instead."


def _shares_levels(first: Partner, first_part: str, second: Partner, second_part: str) -> bool:
    apart = abs(first.level_of(first.centre_of(first_part)) - second.level_of(second.centre_of(second_part)))
    first_half = first.scale * first.volumes.hulls[first_part].half_size[1]
    return apart < first_half + second.scale * second.volumes.hulls[second_part].half_size[1]


def _room_before(partner: Partner, part: str) -> float:
    return partner.front_of(part) + partner.scale * _SWAY_METRES.get(part, 0.0)


def _held_out(beat: Beat, role: int, side: int, hold: Hold) -> list[Pin]:
    """The pins of an arm that is too short for its hold, and only reaches towards it."""
    own = beat.partners[role]
    past_own_chest = on_side((-own.bulge(side) / own.scale, 0, 0), side)
    way = unit(beat.seen_by(role, hold.place) + past_own_chest - own.shoulder(side))
    place = own.shoulder(side) + way * _OUTSTRETCHED_SHARE * own.arm_length(side) / own.scale
    frames = beat.through_contact(_STEADYING_SECONDS)
    return [beat.pin(role, HUMAN.wrists[side], frame, place, own.palm(side)) for frame in frames]


def _holding(beat: Beat, role: int, side: int, hold: Hold) -> list[Pin]:
    """The pins of an arm that opens wide, lays its palm on the hold, and opens again."""
    own = beat.partners[role]
    other = beat.partners[1 - role]
    wrist = HUMAN.wrists[side]
    place = beat.seen_by(role, hold.place)
    # The stances face each other, so the other's x and z are this one's turned round.
    inward = -hold.outward * [-1, 1, -1]
    fingers = cross(inward, UP) * (1 if side == RIGHT else -1)

    room = other.volumes.half_width * other.scale / own.scale + _OPEN_METRES
    beside = beat.seen_by(role, other.centre_of(hold.part)) + on_side((-room, 0, 0), side)
    open_hand = np.array([beside[0], place[1], own.front / own.scale])
    opening = beat.frame_at(beat.contact.start, -_OPEN_SECONDS)
    letting_go = beat.frame_at(beat.contact[-1], _OPEN_SECONDS)
    return [
        beat.pin(role, wrist, opening, open_hand, own.palm(side)),
        beat.pin(role, wrist, beat.contact.start, np.tile(place, (len(beat.contact), 1)), own.palm(side)),
        beat.hand_pin(role, side, beat.contact, fingers, inward),
        beat.pin(role, wrist, letting_go, open_hand, own.palm(side)),
    ]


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

    def directions(self, beat: Beat, role: int) -> list[Direction]:
        leaning = beat.partners[role].joints[_CHEST] + _HIP_ROOM_METRES * FORWARD
        directions: list[Direction] = [HandShape(BOTH, "flat", beat.contact.start, beat.contact[-1])]
        for frame in self.frames_in_place(beat, role):
            directions.append(beat.pin(role, _CHEST, frame, leaning, axes="xz"))
        for side in range(len(SIDES)):
            hold = find_hold(beat, role, side)
            directions += (
                _holding(beat, role, side, hold) if hold.is_reached else _held_out(beat, role, side, hold)
            )
        return directions

    def links(self, beat: Beat, frame_count: int) -> list[Link]:
        links = []
        for role in ROLES:
            other = beat.partners[1 - role]
            for side, wrist in enumerate(HUMAN.wrists):
                hold = find_hold(beat, role, side)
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
        reached = [find_hold(beat, role, side).is_reached for role in ROLES for side in range(len(SIDES))]
        return [] if all(reached) else [_TOO_SHORT]

    def frames_in_place(self, beat: Beat, role: int) -> list[int]:
        return beat.through_contact(_STEADYING_SECONDS)

    def frames_of_looking(self, beat: Beat, role: int) -> list[range]:
        return [
            range(beat.frames.start, beat.frame_at(beat.contact.start, -_LOOKING_SECONDS)),
            range(beat.frame_at(beat.contact[-1], _LOOKING_SECONDS), beat.frames.stop),
        ]
