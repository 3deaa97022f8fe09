"""Points and balls that stand for a mesh of any density."""

import numpy as np
from jaxtyping import Float

from .shape import Points

_POINTS = 6000
"""Enough for some dozens on the handle of a mug or of a suitcase."""
_MOST_BALLS = 14
_SMALLEST_BALL_METRES = 0.03
_BALL_SHARE = 0.7
"""Of the distance from a ball's centre to its furthest point, since few things fill their balls."""


def surface_points(triangles: Float[np.ndarray, "n 3 3"]) -> Points:
    """Points spread evenly over the triangles, the same each time."""
    edges = triangles[:, 1:] - triangles[:, :1]
    areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).cumsum()
    chosen = np.searchsorted(areas, (np.arange(_POINTS) + 0.5) / _POINTS * areas[-1])
    shares = np.random.default_rng(0).random((_POINTS, 2))
    is_outside = shares.sum(1, keepdims=True) > 1
    shares = np.where(is_outside, 1 - shares, shares)
    return triangles[chosen, 0] + (shares[..., None] * edges[chosen]).sum(1)


def principal_axes(points: Points) -> Float[np.ndarray, "3 3"]:
    """Three directions, one to a row, from that of the greatest spread to that of the least."""
    _variances, columns = np.linalg.eigh(np.cov(points.T))
    return columns.T[::-1]


def balls_along(points: Points) -> tuple[Points, Float[np.ndarray, " balls"]]:
    """The centres and radii of a few balls that fill the shape, found by halving the largest part again and again."""
    parts = [points]
    while len(parts) < _MOST_BALLS:
        sizes = [np.ptp(part, axis=0).max() for part in parts]
        if max(sizes) < 2 * _SMALLEST_BALL_METRES:
            break
        largest = parts.pop(int(np.argmax(sizes)))
        along = largest[:, np.ptp(largest, axis=0).argmax()]
        is_low = along < (along.min() + along.max()) / 2
        parts += [largest[is_low], largest[~is_low]]
    centres = np.array([(part.min(0) + part.max(0)) / 2 for part in parts])
    radii = [np.linalg.norm(part - centre, axis=1).max() for part, centre in zip(parts, centres, strict=True)]
    return centres, _BALL_SHARE * np.array(radii)
