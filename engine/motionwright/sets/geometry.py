"""Meshes as one checked list of triangles, in which those over any part of the floor are quickly found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from ..errors import InputError
from ..wire.sets import MAX_TRIANGLES

Mesh = tuple[ArrayLike, ArrayLike]
"""Vertices (n, 3), and faces as rows of three or more of their indices."""
Meshes = Sequence[Mesh] | Mesh

_FURTHEST = 1e9
"""A vertex further from the origin is a fault in the mesh."""
_COMPLAINT = "must be a pair: vertices of shape (n, 3), and faces as rows of three or more vertex indices."


def _is_one_mesh(meshes: Any) -> bool:
    """Whether this is a pair that starts with vertices, and not a list of two meshes."""
    try:
        return len(meshes) == 2 and np.ndim(meshes[0][0][0]) == 0
    except (TypeError, ValueError, IndexError, KeyError):
        return False


def _fans(faces: Any) -> np.ndarray:
    """The faces as triangles. Those with more corners are taken to be convex."""
    if isinstance(faces, np.ndarray) and faces.shape[1:] == (3,):
        return faces
    fans = [(face[0], face[i], face[i + 1]) for face in faces for i in range(1, len(face) - 1)]
    return np.array(fans or np.zeros((0, 3), int))


def checked_meshes(meshes: Meshes, what: str) -> list[tuple[np.ndarray, np.ndarray]]:
    """Each mesh's vertices and triangles as arrays of the right shapes. The numbers are not yet looked at."""
    listed: Any = [meshes] if _is_one_mesh(meshes) else meshes
    arrays = []
    try:
        for vertices, faces in listed:
            arrays.append((np.asarray(vertices), _fans(faces)))
    except (TypeError, ValueError, IndexError) as error:
        raise InputError(f"Each mesh of {what} {_COMPLAINT}") from error
    arrays = [(vertices, triangles) for vertices, triangles in arrays if len(triangles)]
    for vertices, triangles in arrays:
        if vertices.shape[1:] != (3,) or vertices.dtype.kind not in "fiu" or triangles.dtype.kind not in "iu":
            raise InputError(f"Each mesh of {what} {_COMPLAINT}")
    count = sum(len(triangles) for _, triangles in arrays)
    if not 0 < count <= MAX_TRIANGLES:
        raise InputError(f"There must be 1 to {MAX_TRIANGLES:,} triangles in {what}, not {count:,}.")
    return arrays


class Geometry:
    """Y is up. Which way a face points does not matter, nor whether a mesh is closed."""

    def __init__(self, meshes: list[tuple[np.ndarray, np.ndarray]], what: str) -> None:
        """`meshes` come from `checked_meshes`."""
        for vertices, triangles in meshes:
            if not abs(vertices).max(initial=0) < _FURTHEST:
                raise InputError(f"A vertex of {what} is not a finite number, or is absurdly far away.")
            if triangles.min() < 0 or triangles.max() >= len(vertices):
                raise InputError(f"A face of {what} names a vertex that its mesh does not have.")
        starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes[:-1])])
        self._vertices = np.concatenate([vertices for vertices, _ in meshes], dtype=np.float32)
        self._triangles = np.concatenate(
            [
                triangles.astype(np.int32) + np.int32(start)
                for (_, triangles), start in zip(meshes, starts, strict=True)
            ]
        )

        self._lows = np.empty((3, len(self._triangles)), np.float32)
        self._highs = np.empty_like(self._lows)
        corners = np.ascontiguousarray(self._triangles.T)
        for axis, coordinates in enumerate(np.ascontiguousarray(self._vertices.T)):
            values = coordinates.take(corners)
            values.min(0, out=self._lows[axis])
            values.max(0, out=self._highs[axis])
        self.low = self._lows.min(1).astype(float)
        """The lowest x, y and z."""
        self.high = self._highs.max(1).astype(float)

    def over(self, low: Float[np.ndarray, " 2"], high: Float[np.ndarray, " 2"]) -> Float[np.ndarray, "n 3 3"]:
        """The corners of the triangles whose bounds reach into this range of x and z."""
        low_x, low_z = low.astype(np.float32)
        high_x, high_z = high.astype(np.float32)
        is_in_x = (self._highs[0] >= low_x) & (self._lows[0] <= high_x)
        is_in_z = (self._highs[2] >= low_z) & (self._lows[2] <= high_z)
        triangles = self._triangles.take(np.flatnonzero(is_in_x & is_in_z), axis=0)
        return self._vertices.take(triangles, axis=0)
