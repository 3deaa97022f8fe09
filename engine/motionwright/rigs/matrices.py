"""The few operations on transforms that posing a rig needs, over any batch axes."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.easing import smoothstep

Matrix = Float[np.ndarray, "*b 4 4"]
Rotation = Float[np.ndarray, "*b 3 3"]
Vector = Float[np.ndarray, "*b 3"]
Pose = Float[np.ndarray, "bones 4 4"]
Poses = Float[np.ndarray, "frames bones 4 4"]

X, Y, Z = np.eye(3)
Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

_LEAST_SQUARED_SCALE = 1e-30
"""Keeps a bone that is scaled to nothing from dividing by zero."""


def compose(linear: Rotation, translation: Vector) -> Matrix:
    batch = linear.shape[:-2]
    if batch != translation.shape[:-1]:
        batch = np.broadcast_shapes(batch, translation.shape[:-1])
    matrix = np.zeros((*batch, 4, 4))
    matrix[..., :3, :3] = linear
    matrix[..., :3, 3] = translation
    matrix[..., 3, 3] = 1
    return matrix


def linear_of(matrix: Matrix) -> Rotation:
    """The rotation and scale."""
    return matrix[..., :3, :3]


def origin_of(matrix: Matrix) -> Vector:
    """The translation. For a bone's pose, that is its head."""
    return matrix[..., :3, 3]


def times(matrices: Matrix, other: Matrix) -> Matrix:
    """`matrices @ other`. Where `other` is one matrix it is a single product, several times faster than one each."""
    if other.ndim > 2:
        return matrices @ other
    return (matrices.reshape(-1, len(other)) @ other).reshape(matrices.shape)


def apply(linear: Rotation, vector: Vector) -> Vector:
    return np.einsum("...ij,...j->...i", linear, vector)


def transform_point(matrix: Matrix, point: Vector) -> Vector:
    return apply(linear_of(matrix), point) + origin_of(matrix)


def pivoted(linear: Rotation, pivot: Vector, destination: Vector) -> Matrix:
    """The transform that turns about `pivot`, and takes it to `destination`."""
    return compose(linear, destination - apply(linear, pivot))


def transposed(linear: Rotation) -> Rotation:
    return linear.swapaxes(-1, -2)


def _squared_scale(linear: Rotation) -> Vector:
    return np.einsum("...ij,...ij->...j", linear, linear) + _LEAST_SQUARED_SCALE


def scale_of(matrix: Matrix) -> Vector:
    return np.sqrt(_squared_scale(linear_of(matrix)))


def rotation_of(matrix: Matrix) -> Rotation:
    return linear_of(matrix) / scale_of(matrix)[..., None, :]


def quaternion_of(matrix: Matrix) -> Float[np.ndarray, "*b 4"]:
    return quaternions.from_matrix(rotation_of(matrix))


def inverted(matrix: Matrix) -> Matrix:
    """The inverse of a matrix without shear, several times faster than a general one."""
    linear = linear_of(matrix)
    inverse = transposed(linear / _squared_scale(linear)[..., None, :])
    return compose(inverse, -apply(inverse, origin_of(matrix)))


def swing(start: Vector, end: Vector) -> Rotation:
    """The smallest rotation that points `start` along `end`."""
    return quaternions.to_matrix(quaternions.between(start, end))


def rotation_about(axis: Vector, radians: np.ndarray | float) -> Rotation:
    return quaternions.to_matrix(quaternions.exp(axis * radians))


def perpendicular(vector: Vector, axis: Vector) -> Vector:
    """The part of `vector` at right angles to the unit `axis`."""
    return vector - dot(vector, axis) * axis


def angle_about(axis: Vector, start: Vector, end: Vector) -> Float[np.ndarray, "*b 1"]:
    """The signed turn about the unit `axis` that brings `start` nearest to `end`."""
    return np.arctan2(dot(cross(start, end), axis), dot(perpendicular(start, axis), end))


def degrees_between(a: Vector, b: Vector) -> Float[np.ndarray, "*b"]:
    cosine = dot(unit(a), unit(b))[..., 0]
    return np.degrees(np.arccos(cosine.clip(-1, 1)))


def distance(a: Vector, b: Vector) -> Float[np.ndarray, "*b"]:
    return np.linalg.norm(a - b, axis=-1)


def share_along(point: Vector, start: Vector, end: Vector) -> Float[np.ndarray, "*b"]:
    """Where the point falls on the line from `start`, at 0, to `end`, at 1."""
    line = end - start
    return (dot(point - start, line) / (dot(line, line) + _LEAST_SQUARED_SCALE))[..., 0]


def distance_to_segment(point: Vector, start: Vector, end: Vector) -> Float[np.ndarray, "*b"]:
    share = share_along(point, start, end).clip(0, 1)
    return distance(point, start + share[..., None] * (end - start))


def ramp(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 up to `start`, 1 from `end`, and smooth between."""
    return smoothstep((value - start) / (end - start))
