"""Smooth closed surfaces, each skinned over a row of rings."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .skeleton import Point, right

Ring = tuple[float, float, float, float, float]
"""A centre (x, y, z) and a radius along each of the two other axes, in xyz order."""


@dataclass(frozen=True)
class Surface:
    vertices: np.ndarray
    faces: list[list[int]]
    weights: Mapping[str, np.ndarray]
    material: int

    def trimmed(self, edge: float, fade: float, lift: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Self:
        """The end at height `edge` raised by `lift(x, y)`, less and less towards height `fade`."""
        x, y, z = self.vertices.T
        share = np.clip((z - fade) / (edge - fade), 0, 1)
        return replace(self, vertices=np.stack([x, y, z + share**2 * lift(x, y)], axis=-1))

    def mirrored(self) -> Self:
        return replace(
            self,
            vertices=self.vertices * (-1, 1, 1),
            faces=[face[::-1] for face in self.faces],
            weights={right(bone): weights for bone, weights in self.weights.items()},
        )


def _cut_corners(rows: np.ndarray) -> np.ndarray:
    """One round of Chaikin's algorithm, keeping both ends."""
    cuts = np.stack([0.75 * rows[:-1] + 0.25 * rows[1:], 0.25 * rows[:-1] + 0.75 * rows[1:]], axis=1)
    return np.vstack([rows[:1], cuts.reshape(-1, rows.shape[1])[1:-1], rows[-1:]])


def _tube_faces(rings: int, sides: int) -> list[list[int]]:
    index = np.arange(rings * sides).reshape(rings, sides)
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
    return [*quads.tolist(), index[0, ::-1].tolist(), index[-1].tolist()]


def loft(
    axis: str,
    rings: Sequence[Ring],
    bones: str | Mapping[str, float],
    material: int,
    squareness: float = 2.0,
    sides: int = 20,
) -> Surface:
    """`rings` go up `axis`. `bones` is one bone, or where on the axis each of several has full weight."""
    along = "xyz".index(axis)
    across = [other for other in range(3) if other != along]
    rows = np.array(rings, float)
    rows = np.vstack([rows[0] * (1, 1, 1, 0, 0), rows, rows[-1] * (1, 1, 1, 0, 0)])
    rows = _cut_corners(_cut_corners(rows))[1:-1]

    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False) * (-1 if axis == "y" else 1)
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    outline = circle / np.linalg.norm(circle, squareness, axis=-1, keepdims=True)
    grid = np.repeat(rows[:, None, :3], sides, axis=1)
    grid[..., across] += rows[:, None, 3:] * outline
    vertices = grid.reshape(-1, 3)

    places = {bones: 0.0} if isinstance(bones, str) else bones
    weights = {
        bone: np.interp(vertices[:, along], list(places.values()), own)
        for bone, own in zip(places, np.eye(len(places)), strict=True)
    }
    return Surface(vertices, _tube_faces(len(rows), sides), weights, material)


def ball(centre: Point, radius: float, bone: str, material: int) -> Surface:
    x, y, z = centre
    reach = radius / np.cos(np.pi / 8) * 1.03  # Cutting corners shrinks the polygon onto the circle.
    angles = np.pi * np.array([7, 5, 3, 1]) / 8
    rings = [(x, y, z + reach * np.cos(a), reach * np.sin(a), reach * np.sin(a)) for a in angles]
    return loft("z", rings, bone, material)
