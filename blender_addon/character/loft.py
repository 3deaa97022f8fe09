"""Smooth closed surfaces, each skinned over a row of rings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from mathutils import Vector

from .skeleton import Point, right_twin

Ring = tuple[float, float, float, float, float]
"""A centre (x, y, z) and a radius along each of the two other axes, in xyz order."""

_RING_TO_POINT = (1, 1, 1, 0, 0)
"""Multiplies a ring into one with the same centre and no radius."""

_BALL_RING_ANGLES = np.pi * np.array([7, 5, 3, 1]) / 8
"""From the top of a ball to each of its rings, lowest first: the corners of an octagon."""

_BALL_OVERSIZE = 1.03 / np.cos(np.pi / 8)
"""How much larger than the ball that octagon is drawn, since cutting its corners shrinks it."""

_CAPSULE_SIDES = 8
"""Enough for a finger."""


@dataclass(frozen=True)
class Surface:
    vertices: np.ndarray
    faces: list[list[int]]
    weights: Mapping[str, np.ndarray]
    material: int

    def with_raised_edge(
        self, edge: float, fade: float, lift: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> Self:
        """The surface with its end at height `edge` raised by `lift(x, y)`, less and less towards height `fade`."""
        x, y, z = self.vertices.T
        share = np.clip((z - fade) / (edge - fade), 0, 1)
        return replace(self, vertices=np.stack([x, y, z + share**2 * lift(x, y)], axis=-1))

    def mirrored(self) -> Self:
        return replace(
            self,
            vertices=self.vertices * (-1, 1, 1),
            faces=[face[::-1] for face in self.faces],
            weights={right_twin(bone): weights for bone, weights in self.weights.items()},
        )


def _cut_corners(rows: np.ndarray) -> np.ndarray:
    """The rows after one round of Chaikin's algorithm, which keeps both ends."""
    near_starts = 0.75 * rows[:-1] + 0.25 * rows[1:]
    near_ends = 0.25 * rows[:-1] + 0.75 * rows[1:]
    cuts = np.stack([near_starts, near_ends], axis=1).reshape(-1, rows.shape[1])
    return np.vstack([rows[:1], cuts[1:-1], rows[-1:]])


def _smoothed(rings: Sequence[Ring]) -> np.ndarray:
    """More rings, which round the shape and close in on the axis at both ends."""
    rows = np.array(rings, float)
    closed = np.vstack([rows[0] * _RING_TO_POINT, rows, rows[-1] * _RING_TO_POINT])
    return _cut_corners(_cut_corners(closed))[1:-1]


def _outline(axis: str, squareness: float, sides: int) -> np.ndarray:
    """The points of a unit superellipse, in the order that makes faces along this axis point outwards."""
    direction = -1 if axis == "y" else 1
    angles = direction * np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    return circle / np.linalg.norm(circle, squareness, axis=-1, keepdims=True)


def _tube_faces(ring_count: int, sides: int) -> list[list[int]]:
    """Quads between each two rings, and a cap at each end."""
    vertices = np.arange(ring_count * sides).reshape(ring_count, sides)
    beside = np.roll(vertices, -1, axis=1)
    quads = np.stack([vertices[:-1], beside[:-1], beside[1:], vertices[1:]], axis=-1).reshape(-1, 4)
    return [*quads.tolist(), vertices[0, ::-1].tolist(), vertices[-1].tolist()]


def _weights(places: np.ndarray, bones: str | Mapping[str, float]) -> dict[str, np.ndarray]:
    """Each bone's weight at these places along the axis. It fades evenly into its neighbours'."""
    if isinstance(bones, str):
        return {bones: np.ones(len(places))}
    return {
        bone: np.interp(places, list(bones.values()), [other == bone for other in bones]) for bone in bones
    }


def loft(
    axis: str,
    rings: Sequence[Ring],
    bones: str | Mapping[str, float],
    material: int,
    squareness: float = 2.0,
    sides: int = 20,
) -> Surface:
    """The surface over `rings`, which go up `axis`.

    `bones` is one bone, or where on the axis each of several has full weight. A `squareness` of 2 is an ellipse.
    """
    along = "xyz".index(axis)
    across = [other for other in range(3) if other != along]
    rows = _smoothed(rings)
    centres = rows[:, None, :3]
    radii = rows[:, None, 3:]
    grid = np.repeat(centres, sides, axis=1)
    grid[..., across] += radii * _outline(axis, squareness, sides)
    vertices = grid.reshape(-1, 3)
    return Surface(vertices, _tube_faces(len(rows), sides), _weights(vertices[:, along], bones), material)


def ball(centre: Point, radius: float, bone: str, material: int) -> Surface:
    x, y, z = centre
    heights = z + _BALL_OVERSIZE * radius * np.cos(_BALL_RING_ANGLES)
    widths = _BALL_OVERSIZE * radius * np.sin(_BALL_RING_ANGLES)
    rings = [(x, y, height, width, width) for height, width in zip(heights, widths, strict=True)]
    return loft("z", rings, bone, material)


def capsule(head: Point, tail: Point, radius: float, bone: str, material: int) -> Surface:
    """A rod with round ends. The one at the `head` reaches past it, so that a bent joint shows no gap."""
    along = Vector(tail) - Vector(head)
    rings = [(x, 0, 0, radius, radius) for x in (-radius, along.length + radius / 2)]
    along_x = loft("x", rings, bone, material, sides=_CAPSULE_SIDES)
    turn = np.array(Vector((1, 0, 0)).rotation_difference(along).to_matrix())
    return replace(along_x, vertices=np.einsum("ij,vj->vi", turn, along_x.vertices) + head)
