"""Finding the handles of things that stand on a base: mugs, bottles, cases and boxes."""

import numpy as np

from ....body.arrays import unit
from ....body.skeleton import HORIZONTAL, UP, XZ
from .sampling import principal_axes
from .shape import Place, Points, Shape, Vector, Way
from .swivels import facing_the_body, from_all_round

BODY_BY_THE_PALM = (15, 60, 90)
"""Degrees from the fingers towards the palm at which a mug lies from its handle: the least, the best, the most."""

_WIDEST_IN_A_HAND_METRES = 0.13
"""Fingers do not close round more. A jug with a handle may be twice as wide."""
_BODY_SHARE = 0.7
"""At least this share of a mug's surface is its round body."""
_STRAY_SHARE = 0.02
_FITTING_ROUNDS = 4
"""The body's middle and its radius each depend on the other."""
_HANDLE_TO_SPOUT = 0.55
"""More than this share of all that sticks out is the handle. The corners of a box have a quarter each."""
_LOOP_REACH = 1.25
"""A side handle reaches at least this many of the body's radii from its middle."""
_LOOP_HEIGHT_METRES = 0.03
"""And it is at least this tall."""
_LOOP_FOCUS = 0.85
"""The least cosine between the directions in which two points of one handle stick out."""
_FEWEST_HANDLE_POINTS = 8
_BAR_METRES = 0.012
"""How far inside its outermost point the middle of a handle's bar lies."""
_AROUND_THE_BODY_COST = 1.2
"""A mug is taken round its body only if its handle is turned too far away for a wrist."""
_WALL_SHARE = 0.9
"""Of its radius. A bottle is taken by the part that is at least this wide, and not by its neck."""
_TOP_METRES = 0.03
"""The slice at the top in which a carrying handle is looked for."""
_TOP_HANDLE_METRES = (0.05, 0.06)
"""Such a handle is narrower than the first and longer than the second."""
_CASE_TO_HANDLE = 1.8
"""The case is at least this many times as wide as its handle."""
_LOWEST_FIST_METRES = 0.045
"""Half a hand's breadth: how near the middle of a fist comes to the table."""
_LOWEST_FROM_THE_SIDE_METRES = 0.07
"""A lower thing is taken from above."""
_TALLEST_FROM_ABOVE_METRES = 0.2
_CROSSWISE_COST = 0.3
"""Of closing the fingers over a low thing's length, and not over its width."""
_PALMS_HEIGHT_SHARE = 0.45
"""Of a box's height: where the palms go, unless that is higher than the next."""
_HIGHEST_PALMS_METRES = 0.9
_EASY_SPAN_METRES = 0.45
"""Between two palms."""
_SPAN_COST = 4
"""For each metre more."""
_STANDING = 0.95
"""The least cosine between a vessel's length and the vertical."""
_TALLEST_VESSEL_METRES = 0.42
_SLIMMEST_VESSEL_METRES = 0.045
"""Anything taller or slimmer that stands on end is a tool."""


def _level_axes(points: Points) -> tuple[Vector, Vector]:
    """The horizontal directions of the smallest rectangle round the points, its long side first."""
    angles = np.radians(np.arange(0, 180, 2))
    directions = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    widths = np.ptp(points @ directions.T, axis=0)
    square_on = np.roll(widths, len(widths) // 2)
    best = np.where(widths >= square_on, widths * square_on, np.inf).argmin()
    return directions[best], np.cross(UP, directions[best])


def _middle(points: Points, *axes: Vector) -> Vector:
    """The middle of the points' extent along these axes, which are square to each other."""
    return np.sum([axis * ((points @ axis).min() + (points @ axis).max()) / 2 for axis in axes], axis=0)


def _round_body(points: Points) -> tuple[Vector, float]:
    """The middle and the radius of an upright round body, whatever sticks out of it."""
    centre = np.median(points, axis=0)
    for _ in range(_FITTING_ROUNDS):
        radii = np.linalg.norm((points - centre)[:, XZ], axis=1)
        radius = float(np.quantile(radii, _BODY_SHARE))
        body = points[radii < _LOOP_REACH * radius]
        low, high = np.quantile(body, [_STRAY_SHARE, 1 - _STRAY_SHARE], axis=0)
        centre = (low + high) / 2
    return centre, radius


def _side_handle(points: Points, centre: Vector, radius: float) -> Vector | None:
    """The middle of the bar of a handle like a mug's, if there is one."""
    outward = (points - centre) * HORIZONTAL
    reaches = np.linalg.norm(outward, axis=1)
    sticks_out = reaches > _LOOP_REACH * radius + _BAR_METRES
    if sticks_out.sum() < _FEWEST_HANDLE_POINTS:
        return None

    # A jug's spout sticks out too, but over less of its height and with less surface.
    directions = unit(outward[sticks_out])
    fullest = directions[(directions @ directions.T > _LOOP_FOCUS).sum(1).argmax()]
    is_handle = directions @ fullest > _LOOP_FOCUS
    heights = points[sticks_out][is_handle, 1]
    if is_handle.mean() <= _HANDLE_TO_SPOUT or np.ptp(heights) < _LOOP_HEIGHT_METRES:
        return None
    reach = reaches[sticks_out][is_handle].max() - _BAR_METRES / 2
    bar = centre * HORIZONTAL + reach * unit(directions[is_handle].mean(0))
    return bar + UP * (heights.min() + heights.max()) / 2


def _top_handle(points: Points) -> list[Way]:
    """The ways to take a bar across the top, as a case or a bucket has. There are none if it has no such bar."""
    top = points[points[:, 1] > points[:, 1].max() - _TOP_METRES]
    if len(top) < _FEWEST_HANDLE_POINTS:
        return []
    along, sideways = _level_axes(top)
    narrowest, shortest = _TOP_HANDLE_METRES
    width = np.ptp(top @ sideways)
    is_bar = width < narrowest and np.ptp(top @ along) > shortest
    if not is_bar or np.ptp(points @ sideways) < _CASE_TO_HANDLE * width:
        return []
    point = _middle(top, along, sideways) + UP * (top[:, 1].max() - _BAR_METRES)
    return [Way(Place(point, thumb, -UP)) for thumb in (along, -along)]


def between_the_palms(points: Points, side: int) -> list[Way]:
    """The ways to take a thing by two opposite sides, from each of its four."""
    along, sideways = _level_axes(points)
    height = points[:, 1].min() + min(_PALMS_HEIGHT_SHARE * np.ptp(points[:, 1]), _HIGHEST_PALMS_METRES)
    middle = _middle(points, along, sideways) + UP * height
    ways = []
    for ahead in (sideways, -sideways, along, -along):
        left = np.cross(UP, ahead)
        span = np.ptp(points @ left)
        palms = [Place(middle + sign * span / 2 * left, UP, ahead, 0.0, "flat") for sign in (1, -1)]
        cost = max(span - _EASY_SPAN_METRES, 0) * _SPAN_COST + np.ptp(points @ ahead)
        ways.append(Way(palms[side], palms[1 - side], float(cost)))
    return sorted(ways, key=lambda way: way.cost)


def _from_above(points: Points) -> list[Way]:
    """The ways to take a low thing, such as a phone or an apple, with the palm over it."""
    along, sideways = _level_axes(points)
    radius = float(np.ptp(points[:, 1]) / 2)
    middle = _middle(points, along, sideways, UP)
    thumbs = [along, -along, sideways, -sideways]
    places = [
        Place(middle, thumb, sign * np.cross(UP, thumb), radius, "hold")
        for thumb in thumbs
        for sign in (1, -1)
    ]
    return [Way(place, cost=_CROSSWISE_COST * float(abs(place.thumb @ sideways))) for place in places]


def is_vessel(points: Points) -> bool:
    """Whether it stands like a bottle or a tall glass, which is long and yet no tool."""
    height = np.ptp(points[:, 1])
    narrowest = np.ptp(points @ _level_axes(points)[1])
    return bool(
        abs(principal_axes(points)[0] @ UP) > _STANDING
        and height < _TALLEST_VESSEL_METRES
        and narrowest > _SLIMMEST_VESSEL_METRES
    )


def compact_shape(points: Points, side: int) -> Shape:
    if ways := _top_handle(points):
        return Shape("case", points, ways)
    centre, radius = _round_body(points)
    ways = []
    bar = _side_handle(points, centre, radius)
    if bar is not None and radius < _WIDEST_IN_A_HAND_METRES:
        ways = facing_the_body(bar, UP, centre, side, BODY_BY_THE_PALM)
    cost = _AROUND_THE_BODY_COST if ways else 0.0
    if 2 * radius <= _WIDEST_IN_A_HAND_METRES and np.ptp(points[:, 1]) >= _LOWEST_FROM_THE_SIDE_METRES:
        lowest_fist = points[:, 1].min() + _LOWEST_FIST_METRES
        wall = points[np.linalg.norm((points - centre)[:, XZ], axis=1) >= _WALL_SHARE * radius]
        point = centre * HORIZONTAL + UP * max(float(np.median(wall[:, 1])), lowest_fist)
        ways += from_all_round(point, UP, radius, "hold", cost)
    if ways:
        return Shape("small", points, ways)
    if (
        np.ptp(points @ _level_axes(points)[1]) <= _WIDEST_IN_A_HAND_METRES
        and np.ptp(points[:, 1]) < _TALLEST_FROM_ABOVE_METRES
    ):
        return Shape("small", points, _from_above(points))
    return Shape("box", points, between_the_palms(points, side))
