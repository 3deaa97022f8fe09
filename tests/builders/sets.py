"""Meshes of sets, in the engine's space: Y up, with a character at the origin facing +Z."""

import numpy as np

_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (1, 5, 7, 3), (0, 2, 6, 4)]


def box(xs, ys, zs):
    return np.array([(x, y, z) for x in xs for y in ys for z in zs], float), _BOX_FACES


def floor(xs=(-8, 8), zs=(-8, 12), y=0):
    return np.array([(x, y, z) for x in xs for z in zs], float), [(0, 1, 3, 2)]


def moved(meshes, degrees=0, shift=(0, 0, 0)):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turn = np.array([(cosine, 0, -sine), (0, 1, 0), (sine, 0, cosine)])
    return [(np.array(vertices, float) @ turn + shift, faces) for vertices, faces in meshes]


def stairs(start=1.5, steps=5, rise=0.17, tread=0.28, landing=3.0, xs=(-0.7, 0.7), base=0):
    """Boxes that overlap, each reaching to the end of the landing."""
    end = start + (steps - 1) * tread + landing
    return [box(xs, (base, base + (n + 1) * rise), (start + n * tread, end)) for n in range(steps)]


def bridge(start=1.5, steps=4, rise=0.17, tread=0.28, landing=1.2, xs=(-0.7, 0.7)):
    """Stairs up to a landing, and down again."""
    end = start + 2 * (steps - 1) * tread + landing
    return [box(xs, (0, (n + 1) * rise), (start + n * tread, end - n * tread)) for n in range(steps)]


def wall(z, xs=(-8, 8), door=None, door_height=2.05):
    if door is None:
        return [box(xs, (0, 2.8), (z, z + 0.12))]
    parts = [((xs[0], door[0]), (0, 2.8)), ((door[1], xs[1]), (0, 2.8)), (door, (door_height, 2.8))]
    return [box(part_xs, ys, (z, z + 0.12)) for part_xs, ys in parts]


def table(xs, zs, height=0.75):
    legs = [
        box((x, x + 0.05), (0, height), (z, z + 0.05))
        for x in (xs[0], xs[1] - 0.05)
        for z in (zs[0], zs[1] - 0.05)
    ]
    return [box(xs, (height - 0.03, height), zs), *legs]


def chair(height=0.45, has_back=True):
    """At the origin, facing +Z."""
    back = [box((-0.22, 0.22), (height, height + 0.45), (-0.25, -0.21))] if has_back else []
    return [*table((-0.22, 0.22), (-0.22, 0.22), height), *back]


def terrain(heights_at, size=16.0, cells=160):
    """A grid of two triangles to a cell, whose heights are this function of x and z."""
    x, z = np.meshgrid(*[np.linspace(-size / 2, size / 2, cells + 1)] * 2, indexing="ij")
    corner = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    opposite = corner + cells + 2
    triangles = np.r_[np.c_[corner, corner + 1, opposite], np.c_[corner, opposite, opposite - 1]]
    return np.stack([x, heights_at(x, z), z], -1).reshape(-1, 3), triangles


def depth_in(boxes, points):
    """How far each point is inside the deepest of these boxes, which must be square to the axes; negative outside."""
    lows = np.array([vertices.min(0) for vertices, _ in boxes])
    highs = np.array([vertices.max(0) for vertices, _ in boxes])
    return np.minimum(points[..., None, :] - lows, highs - points[..., None, :]).min(-1).max(-1)


def top_of(boxes, points):
    """The height of the highest of these boxes at each point's place, or zero."""
    lows = np.array([vertices.min(0) for vertices, _ in boxes])
    highs = np.array([vertices.max(0) for vertices, _ in boxes])
    places = points[..., None, ::2]
    return (((places >= lows[:, ::2]) & (places <= highs[:, ::2])).all(-1) * highs[:, 1]).max(-1)
