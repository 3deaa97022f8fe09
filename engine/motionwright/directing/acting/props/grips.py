"""From a prop's mesh and marked handles to the poses in which wrists can hold it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Float

from ....body import quaternions
from ....body.skeleton import FORWARD, HORIZONTAL, LEFT, SIDES, UP, WRISTS
from ....body.volume_fitting import usual_volumes
from ....body.volumes import Volumes
from ....finishing.fitting import Body
from ....pins.prop import Handle, Prop
from .compact_things import BODY_BY_THE_PALM, between_the_palms, compact_shape, is_vessel
from .long_things import is_long, long_shape
from .rigid import Rigid
from .sampling import principal_axes, surface_points
from .shape import LONG_KINDS, Place, Shape, Vector, Way
from .swivels import across, facing_the_body, from_all_round

OUTWARD = (1, -1)
"""For each side, the sign of its way along X."""
FINGERS = (LEFT, -LEFT)
"""For each side, the way from the wrist to the knuckles in the T-pose. The thumb is forward, and the palm down."""
THUMB = FORWARD
PALM = -UP

_USUAL_HAND_METRES = 0.18
"""From the wrist to the fingertips."""
_TO_THE_FIST_METRES = 0.085
_PALM_METRES = 0.0125
"""From the bones of the hand to the skin of its palm."""
_PALM_TO_WRIST = 0.75
"""A mitten is thicker than that, by this share of its wrist's thickness."""
_OWN_WAY_DISTANCE = 1.5
"""In hand lengths plus radians. A given grip that is this unlike every way found, as a shield's is, is its own."""
_ON_THE_AXIS_METRES = 0.02
"""A prop whose middle is this near to the line of its handle is the same from all sides."""
_BODY_AHEAD = (-15, 0, 15)
"""Degrees from the fingers towards the palm at which a gun or an axe lies from its handle."""
_GUN_GRIP_COSINE = 0.6
"""A long thing whose marked handle lies across it, with less than this along it, is held like a gun."""
_BASE_SHARE = 0.1
"""This much of a standing thing's surface, the lowest, is its base."""
HANGING = 0.7
"""The fingers of a hand that carries a case point at least this steeply down, as a sine."""


def for_side(of_the_left: Vector, side: int) -> Vector:
    """A vector that is given for the left hand, mirrored for the right."""
    return of_the_left * (OUTWARD[side], 1, 1)


def volumes_of(body: Body) -> Volumes:
    return body.volumes or usual_volumes(body.offsets)


def hand_size(body: Body, side: int) -> float:
    """The length of the body's hand, where 1 is usual for its legs."""
    if body.volumes is None:
        return 1.0
    box = body.volumes.hulls[f"{SIDES[side]}_hand"].box
    return float((OUTWARD[side] * box[:, 0]).max() / _USUAL_HAND_METRES)


def hand_rotation(fingers: np.ndarray, thumb: np.ndarray, side: int) -> Float[np.ndarray, "*b 4"]:
    """The wrist's world rotation that points the fingers and the thumb in these square directions."""
    x = OUTWARD[side] * fingers
    return quaternions.from_matrix(np.stack([x, np.cross(thumb, x), thumb], -1))


def _wrists_at(places: list[Place], side: int, body: Body) -> Rigid:
    size = hand_size(body, side)
    points, thumbs, fingers, radii = (
        np.array([getattr(place, name) for place in places])
        for name in ("point", "thumb", "fingers", "radius")
    )
    is_in_fist = np.array([place.hand_shape in ("grip", "trigger") for place in places])
    against_palm = max(_PALM_METRES * size, _PALM_TO_WRIST * volumes_of(body).thickness[WRISTS[side]])
    palm = np.where(is_in_fist, _PALM_METRES * size, against_palm)
    in_hand = FINGERS[side] * _TO_THE_FIST_METRES * size + PALM * (palm + radii)[:, None]
    return Rigid.taking(in_hand, points, hand_rotation(fingers, thumbs, side))


def _marked(handle: Handle, shape: Shape, side: int) -> list[Way]:
    point = np.asarray(handle.point)
    thumb = np.asarray(handle.axis)
    middle = shape.points.mean(0)
    if np.linalg.norm(across(middle - point, thumb)) < _ON_THE_AXIS_METRES:
        return from_all_round(point, thumb)
    if shape.kind == "small":
        return facing_the_body(point, thumb, middle, side, BODY_BY_THE_PALM)
    ways = facing_the_body(point, thumb, middle, side, _BODY_AHEAD)
    hand_shape = "trigger" if shape.kind == "rifle" else "grip"
    return [replace(way, first=replace(way.first, hand_shape=hand_shape)) for way in ways]


def _second_place(handle: Handle, first: Place, found: Place | None) -> Place:
    """The marked second hand, with its fingers as near as they can be to those found, or to the first hand's."""
    options = [way.first for way in from_all_round(np.asarray(handle.point), np.asarray(handle.axis))]
    like = found or first
    return max(options, key=lambda place: place.fingers @ like.fingers)


def _shape_of(prop: Prop, size: float) -> Shape:
    """The prop's kind and the ways to hold it, with what the user marked in place of what is found.

    All is measured against a hand of this `size`: a giant's mug is a mug.
    """
    points = surface_points(np.asarray(prop.triangles)) / size
    handle, second_handle = (
        marked and Handle(np.asarray(marked.point) / size, marked.axis)
        for marked in (prop.handle, prop.second_handle)
    )
    side = prop.side
    shape = (
        long_shape(points, side) if is_long(points) and not is_vessel(points) else compact_shape(points, side)
    )
    found_second = shape.ways[0].second
    if prop.two_handed and found_second is None and prop.second_handle is None:
        shape = Shape("box", points, between_the_palms(points, side))
    ways = shape.ways
    if handle is not None:
        ways = [replace(way, second=found_second) for way in _marked(handle, shape, side)]
        if shape.kind == "box" and not (prop.two_handed or prop.second_handle):
            hangs = ways[0].first.fingers @ UP < -HANGING
            shape = replace(shape, kind="case" if hangs else "small")
        if (
            shape.kind == "long"
            and abs(principal_axes(points)[0] @ np.asarray(handle.axis)) < _GUN_GRIP_COSINE
        ):
            shape = replace(shape, kind="rifle")
    if second_handle is not None:
        ways = [replace(way, second=_second_place(second_handle, way.first, way.second)) for way in ways]
    return replace(shape, ways=ways).scaled(size)


@dataclass(frozen=True, eq=False)
class Grips:
    """All the ways in which one body can hold one prop, as it lies. Each array has a row for each way."""

    prop: Prop
    body: Body

    @cached_property
    def shape(self) -> Shape:
        return _shape_of(self.prop, hand_size(self.body, self.prop.side))

    @property
    def is_two_handed(self) -> bool:
        if self.prop.two_handed is not None:
            return self.prop.two_handed
        needs_both = self.shape.kind == "rifle" or (self.shape.kind == "box" and not self._has_own_grip)
        return needs_both or self.prop.second_handle is not None

    @property
    def is_gun(self) -> bool:
        return self.shape.kind == "rifle" and self.is_two_handed

    @property
    def is_upright(self) -> bool:
        if self.prop.upright is not None:
            return self.prop.upright
        return self.shape.kind not in LONG_KINDS and not self._has_own_grip

    @property
    def sides(self) -> list[int]:
        """Of the hands that hold it, the first one first."""
        return [self.prop.side, 1 - self.prop.side][: 1 + self.is_two_handed]

    @cached_property
    def places(self) -> list[list[Place]]:
        """For each of those hands."""
        ways = self.shape.ways
        seconds = [way.second for way in ways if way.second is not None]
        return [[way.first for way in ways], seconds][: len(self.sides)]

    @cached_property
    def wrists(self) -> list[Rigid]:
        """For each of those hands."""
        return [
            _wrists_at(places, side, self.body) for places, side in zip(self.places, self.sides, strict=True)
        ]

    @cached_property
    def costs(self) -> Float[np.ndarray, " ways"]:
        return np.array([way.cost for way in self.shape.ways])

    @cached_property
    def base(self) -> Vector:
        """The middle of its underside."""
        points = self.shape.points
        if self.shape.kind not in LONG_KINDS:
            points = points[points[:, 1] <= np.quantile(points[:, 1], _BASE_SHARE)]
        middle = (points.min(0) + points.max(0)) / 2
        return middle * HORIZONTAL + UP * np.asarray(self.prop.triangles)[..., 1].min()

    @property
    def given_wrist(self) -> Rigid | None:
        grip = self.prop.grip
        return None if grip is None else Rigid(np.asarray(grip.position), np.asarray(grip.rotation))

    def _unlikeness(self, wrist: Rigid) -> Float[np.ndarray, " ways"]:
        side = self.prop.side
        found = _wrists_at([way.first for way in self.shape.ways], side, self.body)
        turns = np.linalg.norm(quaternions.difference(found.rotation, wrist.rotation), axis=1)
        hand_length = _USUAL_HAND_METRES * hand_size(self.body, side)
        return np.linalg.norm(found.position - wrist.position, axis=1) / hand_length + turns

    @cached_property
    def _has_own_grip(self) -> bool:
        wrist = self.given_wrist
        return wrist is not None and bool(self._unlikeness(wrist).min() > _OWN_WAY_DISTANCE)

    def nearest_way(self, wrist: Rigid) -> int:
        """The way that is most like having the first wrist in this pose."""
        return int(self._unlikeness(wrist).argmin())

    @property
    def wrist_in_hand(self) -> Rigid:
        """The first wrist's pose, as the prop lies, if the prop is in the hand from the start."""
        return self.given_wrist or self.wrists[0][0]
