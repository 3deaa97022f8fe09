"""Two hands that meet: palm to palm, or round a thing that both hold."""

from dataclasses import dataclass

import numpy as np

from ..body.skeleton import FORWARD, HUMAN, SIDES, UP
from ..body.volumes import TRUNK
from ..directing.directions import Direction
from ..hands.hand_shape import HandShape
from ..solve.conditions.touching import BodyPoint, Link
from .beat import FOLLOWER, LEAD, ROLES, Beat, Contact, Spacing
from .partner import Pair, Point, on_side

Vector = tuple[float, float, float]

_FURTHEST_SHARE = 0.78
"""Of an arm's length, how far above or below its shoulder a hand meets another without the body's help."""
_LEAST_FORWARD_SHARE = 0.58
"""Of an arm's length, how far forward a hand is held even when it is very high or low."""
_BULGE_SHARE = 1.4
"""A bulky character holds its hand out to the side by this many times its bulge, so that its arm clears its chest."""
_HAND_ROOM_METRES = 0.18
"""The least room between a body and the place where the hands meet."""
_PUMPS_A_SECOND = 2.4
"""A handshake of the usual length then has three."""


@dataclass(frozen=True)
class Grasp(Contact):
    """Vectors are for a right hand, in its owner's axes. Lengths are shares of the arm's, unless they are metres."""

    rise: float
    """Of the hand over its shoulder, between partners of one size."""
    reach: float
    """From the shoulder to the hand."""
    fingers: Vector
    palm: Vector
    shape: str
    thing_metres: float = 0.0
    """How thick a thing the two hold between their palms. The lead has it before, and the follower after."""
    pump: float = 0.0
    """How far the hands go up and down."""
    way_in: tuple[tuple[float, Vector], ...] = ()
    """Seconds before the contact, each with where the hand then is from the place of the contact."""
    way_out: tuple[tuple[float, Vector], ...] = ()
    """The same, after it."""

    def _level(self, partners: Pair, side: int) -> float:
        """How high the hands meet. The longer arm gives more, and the taller stoops if even that is too little."""
        arms = np.array([partner.arm_length(side) for partner in partners])
        shoulders = np.array([partner.level_of(partner.shoulder(side)) for partner in partners])
        fair = np.average(shoulders + self.rise * arms, weights=1 / arms)
        lowest = (shoulders - _FURTHEST_SHARE * arms).max()
        highest = (shoulders + _FURTHEST_SHARE * arms).min()
        return float(min(max(fair, lowest), highest))

    def _easy_place(self, partners: Pair, side: int, role: int) -> Point:
        """Where a role would hold its hand, in its stance."""
        partner = partners[role]
        arm = partner.arm_length(side) / partner.scale
        shoulder = partner.shoulder(side)
        outward = _BULGE_SHARE * partner.bulge(side) / partner.scale
        place = on_side((-outward, partner.height_of(self._level(partners, side)), shoulder[2]), side)
        forward_squared = (self.reach * arm) ** 2 - ((place - shoulder) ** 2).sum()
        forward = np.sqrt(max(forward_squared, (_LEAST_FORWARD_SHARE * arm) ** 2))
        least_forward = partner.front_of(*TRUNK) / partner.scale + _HAND_ROOM_METRES - shoulder[2]
        return place + max(forward, least_forward) * FORWARD

    def _place(self, partners: Pair, side: int, role: int) -> Point:
        """Where the hands meet, in a role's stance. If the heads would be too close, the longer arm gives more."""
        places = [self._easy_place(partners, side, each) for each in ROLES]
        room = [
            partner.scale * place[2] - partner.front for partner, place in zip(partners, places, strict=True)
        ]
        lacking = max(_HAND_ROOM_METRES * min(partner.scale for partner in partners) - sum(room), 0)
        arms = [partner.arm_length(side) for partner in partners]
        return places[role] + lacking * arms[role] / sum(arms) / partners[role].scale * FORWARD

    def spacing(self, partners: Pair, side: int) -> Spacing:
        places = [self._place(partners, side, role) * partners[role].scale for role in ROLES]
        to_left, _up, ahead = np.sum(places, axis=0)
        return Spacing(ahead, -to_left)

    def _grip(self, beat: Beat, role: int) -> Point:
        """From the wrist to the point that meets the other's."""
        partner = beat.partners[role]
        thing = self.thing_metres * min(each.scale for each in beat.partners) / partner.scale
        return partner.palm(beat.side) - UP * thing / 2

    def _track(self, beat: Beat, role: int) -> np.ndarray:
        """The place on each frame of the contact. Pumps swell and fade, so that they start and end at rest."""
        seconds = np.arange(len(beat.contact)) / beat.fps
        swell = np.sin(np.pi * np.linspace(0, 1, len(seconds)))
        pump = self.pump * min(partner.arm_length(beat.side) for partner in beat.partners)
        rises = -pump * swell * np.sin(2 * np.pi * _PUMPS_A_SECOND * seconds) / beat.partners[role].scale
        return self._place(beat.partners, beat.side, role) + rises[:, None] * UP

    def _shape(self, beat: Beat, role: int) -> HandShape:
        holds_before = self.thing_metres and role == LEAD
        holds_after = self.thing_metres and role == FOLLOWER
        first = beat.frames.start if holds_before else beat.contact.start
        last = beat.frames[-1] if holds_after else beat.contact[-1]
        return HandShape(SIDES[beat.side], self.shape, first, last)

    def directions(self, beat: Beat, role: int) -> list[Direction]:
        side = beat.side
        partner = beat.partners[role]
        wrist = HUMAN.wrists[side]
        grip = self._grip(beat, role)
        track = self._track(beat, role)
        arm_metres = partner.arm_length(side) / partner.scale
        ways = {beat.frame_at(beat.contact.start, -seconds): shift for seconds, shift in self.way_in}
        ways |= {beat.frame_at(beat.contact[-1], seconds): shift for seconds, shift in self.way_out}
        return [
            beat.pin(role, wrist, beat.contact.start, track, grip),
            beat.hand_pin(role, side, beat.contact, on_side(self.fingers, side), on_side(self.palm, side)),
            self._shape(beat, role),
            *(
                beat.pin(role, wrist, frame, track[0] + arm_metres * on_side(shift, side), grip)
                for frame, shift in ways.items()
                if frame not in beat.contact
            ),
        ]

    def links(self, beat: Beat, frame_count: int) -> list[Link]:
        wrist = HUMAN.wrists[beat.side]
        first, second = (BodyPoint(beat.actors[role], wrist, tuple(self._grip(beat, role))) for role in ROLES)
        return [Link(first, second, beat.touching(frame_count), beat.label)]
