"""The few operations on transforms that posing a rig needs, over any batch axes."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.easing import smoothstep

Matrix = Float[np.ndarray, "*b 4 4"]
Rotation = Float[np.ndarray, "*b 3 3"]
Vector = Float[np.ndarray, "*b 3"]
Poses = Float[np.ndarray, "frames bones 4 4"]

X, Y, Z = np.eye(3)
Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def compose(linear: Rotation, translation: Vector) -> Matrix:
    matrix = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 4, 4))
    matrix[..., :3, :3], matrix[..., :3, 3], matrix[..., 3, 3] = linear, translation, 1
    return matrix


def times(matrices: Matrix, other: Matrix) -> Matrix:
    """`matrices @ other`. Where `other` is one matrix it is a single product, several times faster than one each."""
    if other.ndim > 2:
        return matrices @ other
    return (matrices.reshape(-1, len(other)) @ other).reshape(matrices.shape)


def apply(linear: Rotation, vector: Vector) -> Vector:
    return np.einsum("...ij,...j->...i", linear, vector)


def carry(matrix: Matrix, point: Vector) -> Vector:
    return apply(matrix[..., :3, :3], point) + matrix[..., :3, 3]


transform_point = carry


def about(linear: Rotation, pivot: Vector, place: Vector) -> Matrix:
    """Turns about `pivot`, and takes it to `place`."""
    return compose(linear, place - apply(linear, pivot))


def transposed(linear: Rotation) -> Rotation:
    return linear.swapaxes(-1, -2)


def scale_of(matrix: Matrix) -> Vector:
    return np.sqrt(np.einsum("...ij,...ij->...j", matrix[..., :3, :3], matrix[..., :3, :3]) + 1e-30)


def rotation_of(matrix: Matrix) -> Rotation:
    return matrix[..., :3, :3] / scale_of(matrix)[..., None, :]


def quaternion_of(matrix: Matrix) -> Float[np.ndarray, "*b 4"]:
    return quaternions.from_matrix(rotation_of(matrix))


def inverted(matrix: Matrix) -> Matrix:
    """For matrices without shear, where it is several times faster than a general inverse."""
    linear = transposed(matrix[..., :3, :3] / scale_of(matrix)[..., None, :] ** 2)
    return compose(linear, -apply(linear, matrix[..., :3, 3]))


def swing(start: Vector, end: Vector) -> Rotation:
    return quaternions.to_matrix(quaternions.between(start, end))


def spin(rotvec: Vector) -> Rotation:
    return quaternions.to_matrix(quaternions.exp(rotvec))


def across(vector: Vector, axis: Vector) -> Vector:
    """The part of `vector` at right angles to the unit `axis`."""
    return vector - dot(vector, axis) * axis


def angle_about(axis: Vector, start: Vector, end: Vector) -> Float[np.ndarray, "*b 1"]:
    """The signed turn about the unit `axis` that brings `start` nearest to `end`."""
    return np.arctan2(dot(cross(start, end), axis), dot(across(start, axis), end))


def degrees_between(a: Vector, b: Vector) -> Float[np.ndarray, "*b"]:
    return np.degrees(np.arccos(dot(unit(a), unit(b))[..., 0].clip(-1, 1)))


def ramp(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 up to `start`, 1 from `end`, and smooth between."""
    return smoothstep((value - start) / (end - start))
