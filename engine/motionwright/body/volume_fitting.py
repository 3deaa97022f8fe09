"""Fitting `Volumes` to the points of a skin. A part that has none is given the usual shape of a person's."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from jaxtyping import Float, Int

from .arrays import unit
from .skeleton import HUMAN, LEFT, PELVIS, SIDES, UP
from .volumes import Balls, Hull, Volumes

Points = Float[np.ndarray, "points 3"]

_FACES = 58
"""Of a hull, besides the six of its box. They leave it within about 3% of a round part's radius."""
_FEWEST_POINTS = 8
"""A part with fewer, not even the corners of a box, is taken to have no skin."""
_STRAY_SHARE = 0.005
"""Of a part's points may be left outside each face, such as a buckle's or a plume's."""
_APPENDAGE_DEVIATIONS = 3.0
"""A point that is this many median deviations out, about twice a round part's radius, is a tail's or a wing's."""
_CLOAK_MARGIN = 1.05
"""A trunk may be this many times as wide as the narrower side of its front."""
_THINNEST_METRES = 0.005
"""Half the least size of a hull or a ball, so that even a flat cut-out has an inside."""
_TRUNK_BANDS = {"hips": (0.0, 0.5), "belly": (0.25, 0.75), "chest": (0.5, 1.0)}
"""The share of the trunk's height from which each of its hulls reaches, and to which."""
_LIMBS = {"upper_arm": "shoulder", "forearm": "elbow", "hand": "wrist", "thigh": "hip", "shin": "knee"}
"""Each part's joint."""
_FOREARM_BALLS = (0.0, 0.35, 0.7, 1.0)
"""As shares of the way from the elbow to the wrist."""
_HAND_BALLS = (0.4, 0.75)
"""As shares of the way from the wrist to the fingertips."""
_FINGER_CURL = 0.1
"""The last ball lies this share of the hand's length towards the palm, since fingers are seldom straight."""
_SLICE_SHARE = 0.25
"""A limb's thickness at one place is that of this share of its points, the nearest."""

# The half width and half depth of a slim person's parts, in metres.
_USUAL_TRUNK = (0.15, 0.1)
_USUAL_LIMBS = {"shoulder": 0.042, "elbow": 0.035, "hip": 0.07, "knee": 0.05}
_USUAL_HEAD = np.array([(0.0, 0.07, 0.015), (0.075, 0.11, 0.095)])
"""Its centre from the joint, and its half size."""
_USUAL_HAND = np.array([(0.09, 0.0, 0.0), (0.09, 0.018, 0.045)])
"""The same, of the left one."""
_USUAL_SEAT_METRES = 0.06
"""How far the trunk reaches below the hip joints."""
_RINGS = 9
"""Along each usual part."""
_POINTS_A_RING = 16


@dataclass(frozen=True, eq=False)
class SkinPoints:
    """Points of a body that stands in the T-pose."""

    points: Points
    joints: Int[np.ndarray, " points"]
    """The joint that each moves with."""

    def on(self, *joints: int) -> Points:
        return self.points[np.isin(self.joints, joints)]

    @classmethod
    def of(cls, points_by_joint: dict[int, Points]) -> Self:
        joints = [np.full(len(points), joint) for joint, points in points_by_joint.items()]
        return cls(np.concatenate(list(points_by_joint.values())), np.concatenate(joints))


def _even_directions(count: int) -> Points:
    """A Fibonacci lattice on the sphere."""
    heights = np.linspace(1, -1, 2 * count + 1)[1::2]
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), heights, radii * np.sin(angles)])


_HALF_LATTICE = _even_directions(_FACES)[_even_directions(_FACES)[:, 0] > 0]
_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3), _HALF_LATTICE, _HALF_LATTICE * [-1, 1, 1]])
"""The same on both sides, so that a symmetric character moves symmetrically."""


def _tube(start: np.ndarray, end: np.ndarray, across: np.ndarray, ahead: float) -> Points:
    """Rings from one point to another, which reach by `across` to the side and by `ahead` to the front."""
    angles = np.linspace(0, 2 * np.pi, _POINTS_A_RING, endpoint=False)[:, None]
    ring = np.cos(angles) * across + np.sin(angles) * [0, 0, ahead]
    return (np.linspace(start, end, _RINGS)[:, None] + ring).reshape(-1, 3)


def usual_skin(rest: Float[np.ndarray, "joints 3"]) -> SkinPoints:
    """The skin of a slim person whose joints are at these places."""
    half_width, half_depth = _USUAL_TRUNK
    seat = rest[HUMAN.hips].mean(0) - _USUAL_SEAT_METRES * UP
    top = rest[HUMAN.pair("shoulder")].mean(0)
    head = HUMAN.index("head")
    skin = {
        PELVIS: _tube(seat, top, half_width * LEFT, half_depth),
        head: rest[head] + _USUAL_HEAD[0] + _USUAL_HEAD[1] * _DIRECTIONS,
    }
    for name, radius in _USUAL_LIMBS.items():
        for joint in HUMAN.pair(name):
            across = UP if joint in HUMAN.parts["arms"] else LEFT
            skin[joint] = _tube(rest[joint], rest[HUMAN.parents.index(joint)], radius * across, radius)
    for wrist, outward in zip(HUMAN.wrists, (1, -1), strict=True):
        skin[wrist] = rest[wrist] + outward * _USUAL_HAND[0] + _USUAL_HAND[1] * _DIRECTIONS
    return SkinPoints.of(skin)


def _without_appendages(points: Points) -> Points:
    deviations = abs(points - np.median(points, axis=0))
    usual = np.maximum(np.median(deviations, axis=0), _THINNEST_METRES)
    return points[(deviations < _APPENDAGE_DEVIATIONS * usual).all(1)]


def _without_cloaks(trunk: Points, pelvis: Float[np.ndarray, " 3"]) -> Points:
    """The trunk less what flares out behind it or on one side alone, which an arm may well brush or be under."""
    sideways = trunk[:, 0] - pelvis[0]
    is_in_front = trunk[:, 2] >= np.median(trunk[:, 2])
    half_width = min(sideways[is_in_front].max(), -sideways[is_in_front].min())
    is_kept = abs(sideways) <= _CLOAK_MARGIN * half_width
    return trunk[is_kept] if is_kept.sum() >= _FEWEST_POINTS else trunk


def _hull(joint: int, points: Points) -> Hull:
    """The hull round points in a joint's frame. Its faces are spread as an ellipsoid of their size has them."""
    half_size = np.maximum(np.ptp(points, axis=0) / 2, _THINNEST_METRES)
    normals = unit(_DIRECTIONS / half_size)
    heights = points @ normals.T
    levels = np.quantile(heights, 1 - _STRAY_SHARE, axis=0, method="higher")
    levels = np.maximum(levels, heights.mean(0) + _THINNEST_METRES)
    return Hull(joint, normals, levels, box=np.array([-levels[3:6], levels[:3]]))


def _slice_of(points: Points, axis: int, level: float) -> tuple[Float[np.ndarray, " 3"], np.ndarray]:
    """The centre of a limb that lies along this axis, at this level, and its half size on the other two axes."""
    count = max(_FEWEST_POINTS, round(_SLICE_SHARE * len(points)))
    nearest = points[np.argsort(abs(points[:, axis] - level))[:count]]
    centre = (nearest.min(0) + nearest.max(0)) / 2
    centre[axis] = level
    return centre, np.maximum(np.delete(np.ptp(nearest, axis=0), axis) / 2, _THINNEST_METRES)


class _Fitter:
    def __init__(self, offsets: Float[np.ndarray, "joints 3"], skin: SkinPoints | None) -> None:
        self._offsets = offsets
        self._rest = HUMAN.lineage @ offsets
        self._usual = usual_skin(self._rest)
        self._skin = skin or self._usual

    def _points_on(self, *joints: int) -> Points:
        points = self._skin.on(*joints)
        return points if len(points) >= _FEWEST_POINTS else self._usual.on(*joints)

    def _part(self, joint: int) -> Points:
        """The points of one joint, in its frame."""
        return self._points_on(joint) - self._rest[joint]

    def trunk(self) -> dict[str, Hull]:
        spine = [PELVIS, *HUMAN.parts["spine"]]
        points = _without_appendages(self._points_on(*spine, *HUMAN.pair("collar")))
        points = _without_cloaks(points, self._rest[PELVIS])
        bottom = points[:, 1].min()
        height = np.ptp(points[:, 1])
        hulls = {}
        for (name, band), joint in zip(_TRUNK_BANDS.items(), (PELVIS, spine[1], spine[-1]), strict=True):
            low, high = bottom + height * np.array(band)
            in_band = points[(points[:, 1] >= low) & (points[:, 1] <= high)]
            hulls[name] = _hull(
                joint, (in_band if len(in_band) >= _FEWEST_POINTS else points) - self._rest[joint]
            )
        return hulls

    def head(self) -> Hull:
        joint = HUMAN.index("head")
        return _hull(joint, _without_appendages(self._part(joint)))

    def limbs(self) -> dict[str, Hull]:
        return {
            f"{side}_{part}": _hull(joint, self._part(joint))
            for part, joint_name in _LIMBS.items()
            for side, joint in zip(SIDES, HUMAN.pair(joint_name), strict=True)
        }

    def balls(self) -> Balls:
        found = []
        for elbow, wrist, outward in zip(HUMAN.elbows, HUMAN.wrists, (1, -1), strict=True):
            for share in _FOREARM_BALLS:
                centre, half_size = _slice_of(self._part(elbow), 0, share * self._offsets[wrist, 0])
                found.append((elbow, centre, half_size.mean()))
            hand_length = (outward * self._part(wrist)[:, 0]).max()
            for share in _HAND_BALLS:
                centre, half_size = _slice_of(self._part(wrist), 0, outward * share * hand_length)
                curl = _FINGER_CURL * hand_length * (share == _HAND_BALLS[-1])
                found.append((wrist, centre - curl * UP, half_size.mean()))
        joints, offsets, radii = map(np.array, zip(*found, strict=True))
        return Balls(joints, offsets, radii)

    def thickness(self) -> Float[np.ndarray, " joints"]:
        thickness = np.zeros(len(HUMAN))
        for knee in HUMAN.knees:
            centre, (_half_width, half_depth) = _slice_of(self._part(knee), 1, 0.0)
            thickness[knee] = centre[2] + half_depth
        for elbow, wrist in zip(HUMAN.elbows, HUMAN.wrists, strict=True):
            thickness[elbow] = _slice_of(self._part(elbow), 0, 0.0)[1].mean()
            thickness[wrist] = _slice_of(self._part(wrist), 0, 0.0)[1].min()
        return thickness


def fit_volumes(offsets: Float[np.ndarray, "joints 3"], skin: SkinPoints | None) -> Volumes:
    """The volumes of a body of these proportions that has this skin."""
    fitter = _Fitter(offsets, skin)
    return Volumes(
        fitter.trunk() | {"head": fitter.head()} | fitter.limbs(), fitter.balls(), fitter.thickness()
    )


@lru_cache(8)
def _usual_volumes(offsets: bytes) -> Volumes:
    return fit_volumes(np.frombuffer(offsets).reshape(-1, 3), None)


def usual_volumes(offsets: Float[np.ndarray, "joints 3"]) -> Volumes:
    """The volumes of a slim person of these proportions."""
    return _usual_volumes(offsets.astype(float).tobytes())
