"""Finding the handles of long things, from how their thickness changes along them: blades, tools, poles and guns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Float

from ....body.arrays import unit
from ....body.skeleton import UP
from .sampling import principal_axes
from .shape import USUAL_RADIUS, Place, Points, Shape, Vector, Way
from .swivels import across, from_all_round

_LENGTH_TO_WIDTH = 2.2
"""A thing is long if it is this many times as long as it is wide."""
_THICKEST_METRES = 0.16
"""Anything thicker all along, such as a log or a plank, is no handle."""
_HANDLE_SHARE = 0.15
"""Of its length. At least this much of a long thing is thinner than that."""
_SLICES = 40
"""Enough to see a sword's guard."""
_BUTT_SHARE = 0.1
"""Of the length, as are the shares below: the end of a tool behind the fist, or either end of a gun."""
_SHAFT_SHARES = (0.05, 0.55)
"""From its thin end, the part of a tool that is surely shaft."""
_MIDDLE_SHARES = (0.35, 0.62)
_BARREL_SHARE = 0.25
_TIP_SHARE = 0.04
"""Each end of a bow."""
_HANDS_APART_SHARE = 0.28
_POLE_SHARE = 0.65
"""A short pole that stands is taken this far up."""
_STANDING = 0.8
"""The least cosine between such a pole and the vertical."""
_FIST_METRES = 0.1
"""A fist's breadth."""
_GUARD_SHARES = (0.08, 0.42)
"""Of a blade's length from its nearer end, where a guard may be."""
_GUARD_TO_HANDLE = 1.8
_GUARD_BALANCE = 0.45
"""A guard's shorter arm is at least this share of its longer. A gun's grip sticks out on one side only."""
_END_SHARE = 0.3
"""How much of each end is compared, to tell a tool's head from its handle."""
_HEAD_TO_HANDLE = 1.3
"""A thing whose ends are more alike than this is a pole."""
_POLE_HEIGHT_METRES = 1.1
"""Where a pole that stands is taken."""
_HANDS_APART_METRES = 0.3
"""On a pole, a tool or a gun."""
_SHORTEST_RIFLE_METRES = 0.5
_STOCK_METRES = 0.06
"""The least height of a gun's butt."""
_BODY_TO_MUZZLE = 2.2
_TRIGGER_SHARES = (0.15, 0.45)
"""Of a gun's length from its butt, where its grip may be."""
_GRIP_RAKE = 0.3
"""How far forward the top of a gun's grip leans, for each unit of its height."""
_SUPPORT_SLANT = 0.8
"""How far along the barrel the supporting fingers point, for each unit across it."""
_BOW_ARCH = 0.07
"""A bow's middle stands at least this share of its length off the line between its tips, on one side only."""
_THICKEST_BOW_METRES = 0.06
_OFF_EDGE_COST = 0.6
"""Of holding one with its flat side, and not its edge, ahead of the knuckles."""


@dataclass(frozen=True, eq=False)
class _Profile:
    """A long thing in slices, from one end to the other. Sideways measures are along `wide` and `thin`."""

    along: Vector
    wide: Vector
    thin: Vector
    levels: Float[np.ndarray, " slices"]
    low: Float[np.ndarray, "slices 2"]
    high: Float[np.ndarray, "slices 2"]

    @classmethod
    def of(cls, points: Points, along: Vector, wide: Vector) -> Self:
        thin = np.cross(along, wide)
        heights = points @ along
        edges = np.linspace(heights.min(), heights.max(), _SLICES + 1)
        slices = np.searchsorted(edges[1:-1], heights)
        sideways = np.column_stack([points @ wide, points @ thin])
        low = np.full((_SLICES, 2), np.inf)
        high = np.full((_SLICES, 2), -np.inf)
        np.minimum.at(low, slices, sideways)
        np.maximum.at(high, slices, sideways)
        is_filled = np.isfinite(low[:, 0])
        return cls(
            along, wide, thin, ((edges[:-1] + edges[1:]) / 2)[is_filled], low[is_filled], high[is_filled]
        )

    @property
    def length(self) -> float:
        return float(np.ptp(self.levels)) * _SLICES / (_SLICES - 1)

    @property
    def widths(self) -> Float[np.ndarray, " slices"]:
        return (self.high - self.low)[:, 0]

    @property
    def girths(self) -> Float[np.ndarray, " slices"]:
        return (self.high - self.low).max(1)

    @property
    def centres(self) -> Points:
        middle = (self.low + self.high) / 2
        return self.levels[:, None] * self.along + middle @ np.stack([self.wide, self.thin])

    def between(self, first_share: float, last_share: float) -> np.ndarray:
        """The numbers of the slices between these shares of the length. There is at least one."""
        shares = (self.levels - self.levels[0]) / np.ptp(self.levels)
        within = np.flatnonzero((shares >= first_share) & (shares <= last_share))
        return within if len(within) else abs(shares - first_share).argmin()[None]

    def centre_at(self, level: float) -> Vector:
        return np.array([np.interp(level, self.levels, values) for values in self.centres.T])

    def direction_over(self, slices: np.ndarray) -> Vector:
        """That of the shaft itself. A head on one side tilts the axis of the whole."""
        if len(slices) < 3:
            return self.along
        direction = principal_axes(self.centres[slices])[0]
        return direction * np.sign(direction @ self.along)


def is_long(points: Points) -> bool:
    along, wide, _thin = principal_axes(points)
    if np.ptp(points @ along) < _LENGTH_TO_WIDTH * np.ptp(points @ wide):
        return False
    return bool(np.quantile(_Profile.of(points, along, wide).girths, _HANDLE_SHARE) < _THICKEST_METRES)


def _guard(profile: _Profile) -> int | None:
    """The slice of a cross guard near the start, if there is one."""
    near_start = profile.between(*_GUARD_SHARES)
    guard = int(near_start[profile.widths[near_start].argmax()])
    if guard == 0:
        return None
    hilt = slice(0, guard)
    hilt_middle = np.median((profile.low + profile.high)[hilt, 0]) / 2
    arms = sorted([profile.high[guard, 0] - hilt_middle, hilt_middle - profile.low[guard, 0]])
    is_wide = profile.widths[guard] > _GUARD_TO_HANDLE * np.median(profile.widths[hilt])
    is_widest = profile.widths[guard] >= profile.widths.max()
    return guard if is_wide and is_widest and arms[0] > _GUARD_BALANCE * arms[1] else None


def _round_a_shaft(point: Vector, thumb: Vector, edge: Vector | None, to_second: float) -> list[Way]:
    """The ways to take a shaft, best with the `edge` ahead of the knuckles. The second hand is further along it."""
    if edge is None:
        ways = from_all_round(point, thumb)
    else:
        edge = unit(across(edge, thumb))
        ways = [Way(Place(point, thumb, edge)), Way(Place(point, thumb, -edge), cost=_OFF_EDGE_COST / 4)]
        ways += from_all_round(point, thumb, cost=_OFF_EDGE_COST)
    return [replace(way, second=replace(way.first, point=point + to_second * thumb)) for way in ways]


def _blade(profile: _Profile, guard: int) -> list[Way]:
    """The fist is just under the guard, and a second one under that."""
    is_hilt = profile.widths[:guard] < profile.widths[guard] / _GUARD_TO_HANDLE
    top = profile.levels[np.flatnonzero(is_hilt)[-1]]
    level = max(top - _FIST_METRES / 2, (profile.levels[0] + top) / 2)
    return _round_a_shaft(profile.centre_at(level), profile.along, profile.wide, -_FIST_METRES)


def _tool(profile: _Profile) -> list[Way]:
    """The fist is near the start, which is the thin end."""
    shaft = profile.between(*_SHAFT_SHARES)
    point = profile.centre_at(profile.levels[0] + max(_FIST_METRES / 2, _BUTT_SHARE * profile.length))
    thumb = profile.direction_over(shaft)
    head = int(profile.widths.argmax())
    is_flat = profile.widths[head] > _HEAD_TO_HANDLE * (profile.high - profile.low)[head, 1]
    sticks_out = across(profile.centres[head] - point, thumb) @ profile.wide
    edge = profile.wide * (1 if sticks_out >= 0 else -1) if is_flat else None
    return _round_a_shaft(
        point, thumb, edge, np.clip(_HANDS_APART_SHARE * profile.length, _FIST_METRES, _HANDS_APART_METRES)
    )


def _pole(profile: _Profile) -> list[Way]:
    """The fist is in the middle, or at a handy height if the pole stands. It may be taken either way round."""
    thumb = profile.along if profile.along @ UP >= 0 else -profile.along
    point = profile.centre_at(profile.levels.mean())
    if thumb @ UP > _STANDING:
        foot = point - thumb * profile.length / 2
        point = foot + thumb * min(_POLE_HEIGHT_METRES, _POLE_SHARE * profile.length)
    apart = min(_HANDS_APART_METRES, _HANDS_APART_SHARE * profile.length)
    return _round_a_shaft(point, thumb, None, apart) + _round_a_shaft(point, -thumb, None, apart)


def _is_gun(profile: _Profile) -> bool:
    """Whether the start is a butt, the end a thin muzzle, and the middle a tall, flat body."""
    butt = profile.between(0, _BUTT_SHARE)
    sizes = (profile.high - profile.low)[butt].max(0)
    muzzle = np.median(profile.widths[profile.between(1 - _BUTT_SHARE, 1)])
    is_stock = sizes[0] > _STOCK_METRES and sizes[0] > _HEAD_TO_HANDLE * sizes[1]
    has_body = profile.widths[profile.between(*_MIDDLE_SHARES)].max() > _BODY_TO_MUZZLE * muzzle
    return bool(profile.length > _SHORTEST_RIFLE_METRES and is_stock and has_body)


def _gun(profile: _Profile, side: int) -> list[Way]:
    """One fist is on the first thing that hangs down ahead of the stock, and the other is under the barrel."""
    barrel = profile.between(1 - _BARREL_SHARE, 1)
    ahead = profile.direction_over(
        barrel[profile.widths[barrel] <= _HEAD_TO_HANDLE * profile.widths[barrel].min()]
    )
    muzzle = profile.centres[-1]
    up = unit(across(profile.wide, ahead))
    up *= np.sign((muzzle - profile.centres).mean(0) @ up) or 1
    undersides = profile.centres - up * profile.widths[:, None] / 2
    depths = (muzzle - undersides) @ up

    near = profile.between(*_TRIGGER_SHARES)
    neck = near[depths[near[: len(near) // 2 + 1]].argmin()]
    hangs = near[depths[near] > np.minimum.accumulate(depths[near]) + _FIST_METRES / 3]
    if len(hangs):
        grip = min(hangs[0] + 1, len(depths) - 1)
        point = undersides[grip] + up * _FIST_METRES / 2
    else:
        point = profile.centres[neck]
    thumb = unit(up + _GRIP_RAKE * ahead)
    first = Place(point, thumb, unit(across(ahead, thumb)), hand_shape="trigger")

    level = min(point @ profile.along + _HANDS_APART_METRES, profile.levels[barrel[0]])
    forestock = int(abs(profile.levels - level).argmin())
    on_barrel = muzzle + ahead * ((profile.centres[forestock] - muzzle) @ ahead)
    under = on_barrel - up * (min(depths[forestock], _FIST_METRES / 2) - USUAL_RADIUS)
    to_first_hand = np.cross(up, ahead) * (1 if side == 0 else -1)
    fingers = unit(to_first_hand + _SUPPORT_SLANT * ahead)
    return [Way(first, Place(under, unit(across(ahead, fingers)), fingers, hand_shape="hold"))]


def _bow(profile: _Profile) -> list[Way]:
    """The ways to take it by the middle of its arch, knuckles away from the string. There are none if it is no bow."""
    tips = profile.centres[[0, -1]].mean(0) @ profile.wide
    middle = profile.between(*_MIDDLE_SHARES)
    edges = np.array([np.median(profile.low[middle, 0]), np.median(profile.high[middle, 0])]) - tips
    arch = edges[abs(edges).argmax()]
    ends = np.r_[profile.between(0, _TIP_SHARE), profile.between(1 - _TIP_SHARE, 1)]
    is_arched = abs(arch) > _BOW_ARCH * profile.length and edges.prod() > -(arch**2) / 4
    is_slim = np.median((profile.high - profile.low)[:, 1]) < _THICKEST_BOW_METRES
    if not (is_arched and is_slim and profile.widths[ends].max() < abs(arch) / 2):
        return []
    ahead = profile.wide * np.sign(arch)
    point = profile.centre_at(profile.levels.mean())
    point += profile.wide * (tips + arch - point @ profile.wide) - USUAL_RADIUS * ahead
    up = profile.along if profile.along @ UP >= 0 else -profile.along
    return [Way(Place(point, thumb, ahead)) for thumb in (up, -up)]


def long_shape(points: Points, side: int) -> Shape:
    along, wide, _thin = principal_axes(points)
    profiles = [_Profile.of(points, along, wide), _Profile.of(points, -along, wide)]
    if profiles[0].length > _SHORTEST_RIFLE_METRES and (ways := _bow(profiles[0])):
        return Shape("bow", points, ways)
    for profile in profiles:
        if (guard := _guard(profile)) is not None:
            return Shape("long", points, _blade(profile, guard))
    for profile in profiles:
        if _is_gun(profile):
            return Shape("rifle", points, _gun(profile, side))
    girths = [profile.girths[profile.between(0, _END_SHARE)].mean() for profile in profiles]
    if max(girths) < _HEAD_TO_HANDLE * min(girths):
        return Shape("long", points, _pole(profiles[0]))
    return Shape("long", points, _tool(profiles[int(np.argmin(girths))]))
