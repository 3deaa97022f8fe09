"""Plain props made of boxes and tubes, as triangles in metres with Z up. Each stands on the origin."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

Point = Sequence[float]

_SIDES = 16


def tube(start: Point, end: Point, radius: float, end_radius: float | None = None) -> np.ndarray:
    """A closed cylinder or cone."""
    axis = np.subtract(end, start) / np.linalg.norm(np.subtract(end, start))
    across = np.cross(axis, np.eye(3)[abs(axis).argmin()])
    across /= np.linalg.norm(across)
    angles = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)[:, None]
    ring = np.cos(angles) * across + np.sin(angles) * np.cross(axis, across)
    return _prism(start + radius * ring, end + (radius if end_radius is None else end_radius) * ring)


def box(low: Point, high: Point) -> np.ndarray:
    (x0, y0, z0), (x1, y1, z1) = low, high
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    return _prism(*(np.array([(x, y, z) for x, y in corners]) for z in (z0, z1)))


def _prism(bottom: np.ndarray, top: np.ndarray) -> np.ndarray:
    next_bottom, next_top = np.roll(bottom, -1, 0), np.roll(top, -1, 0)
    middles = [np.broadcast_to(ring.mean(0), ring.shape) for ring in (bottom, top)]
    faces = [
        (bottom, next_bottom, next_top),
        (bottom, next_top, top),
        (middles[0], next_bottom, bottom),
        (middles[1], top, next_top),
    ]
    return np.concatenate([np.stack(corners, 1) for corners in faces])


def _wire(points: Sequence[Point], radius: float) -> np.ndarray:
    return np.concatenate([tube(start, end, radius) for start, end in pairwise(points)])


def mug() -> np.ndarray:
    """Its handle points along +X."""
    handle = _wire([(0.04, 0, 0.085), (0.075, 0, 0.08), (0.075, 0, 0.025), (0.04, 0, 0.02)], 0.006)
    return np.concatenate([tube((0, 0, 0), (0, 0, 0.1), 0.042), handle])


def bottle() -> np.ndarray:
    shoulder = tube((0, 0, 0.17), (0, 0, 0.22), 0.035, 0.013)
    return np.concatenate(
        [tube((0, 0, 0), (0, 0, 0.17), 0.035), shoulder, tube((0, 0, 0.22), (0, 0, 0.28), 0.013)]
    )


def sword() -> np.ndarray:
    """It stands on its pommel, with its edges along X."""
    hilt = [tube((0, 0, 0), (0, 0, 0.03), 0.025), tube((0, 0, 0.03), (0, 0, 0.2), 0.015)]
    guard = box((-0.1, -0.012, 0.2), (0.1, 0.012, 0.225))
    return np.concatenate([*hilt, guard, box((-0.024, -0.004, 0.225), (0.024, 0.004, 0.95))])


def axe() -> np.ndarray:
    """Its blade points along +X."""
    return np.concatenate(
        [tube((0, 0, 0), (0, 0, 0.7), 0.017), box((-0.04, -0.015, 0.56), (0.16, 0.015, 0.69))]
    )


def staff() -> np.ndarray:
    return tube((0, 0, 0), (0, 0, 1.7), 0.017)


def rifle() -> np.ndarray:
    """Its muzzle points along -Y."""
    stock = box((-0.018, 0.22, 0.07), (0.018, 0.34, 0.19))
    neck = box((-0.015, 0.1, 0.14), (0.015, 0.22, 0.19))
    receiver = box((-0.02, -0.32, 0.14), (0.02, 0.1, 0.2))
    grip = box((-0.014, 0.05, 0.04), (0.014, 0.09, 0.14))
    magazine = box((-0.012, -0.1, 0), (0.012, -0.04, 0.14))
    return np.concatenate(
        [stock, neck, receiver, grip, magazine, tube((0, -0.32, 0.18), (0, -0.56, 0.18), 0.01)]
    )


def longbow() -> np.ndarray:
    """It stands on one tip, and shoots along -Y."""
    limb = [(0, -0.16 * np.sin(np.pi * share), 1.3 * share) for share in np.linspace(0, 1, 9)]
    return np.concatenate([_wire(limb, 0.014), tube(limb[0], limb[-1], 0.003)])


def suitcase() -> np.ndarray:
    handle = _wire([(0, -0.07, 0.38), (0, -0.06, 0.43), (0, 0.06, 0.43), (0, 0.07, 0.38)], 0.011)
    return np.concatenate([box((-0.08, -0.26, 0), (0.08, 0.26, 0.38)), handle])


def crate() -> np.ndarray:
    return box((-0.2, -0.15, 0), (0.2, 0.15, 0.28))


def table(height: float = 0.75) -> np.ndarray:
    legs = [tube((x, y, 0), (x, y, height - 0.04), 0.025) for x in (-0.5, 0.5) for y in (-0.3, 0.3)]
    return np.concatenate([box((-0.6, -0.4, height - 0.04), (0.6, 0.4, height)), *legs])


def add_object(name: str, triangles: np.ndarray, location: Point = (0, 0, 0), scale: float = 1.0) -> Any:
    """The triangles as a new object in Blender's scene. The engine's tests use the rest without Blender."""
    import bpy

    corners = triangles.reshape(-1, 3)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(corners.tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    thing = bpy.data.objects.new(name, mesh)
    thing.location = location
    thing.scale = (scale, scale, scale)
    bpy.context.scene.collection.objects.link(thing)
    return thing
