"""SMPL-family pose parameters as the rotations of the body and its fingers, and back."""

from typing import Any

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import HAND_SHAPE, HandPoses
from ..body.skeleton import JOINT_COUNT
from ..errors import InputError
from ..hands.anatomy import joined, separated
from .plain_data import numbers
from .smpl_layouts import SmplLayout

RotationVectors = Float[np.ndarray, "frames joints 3"]

_SMPL_JOINTS = 24
SMPLH_JOINTS = 52
SMPLX_JOINTS = 55
_JOINT_COUNTS = (JOINT_COUNT, _SMPL_JOINTS, SMPLH_JOINTS, SMPLX_JOINTS)
"""The body alone; SMPL's, with a joint for each palm; and those whose last joints are the fingers'."""

_PHALANGES = 30
"""Of both hands."""

_MANO_FINGERS = [4, 0, 1, 3, 2]
"""Thumb to little finger, among MANO's: index, middle, little, ring and thumb."""

_DETERMINANT_SLACK = 0.1
"""Estimators' matrices are not quite rotations."""

HAND_NAMES = ("left_hand_pose", "right_hand_pose")
BOTH_HANDS_NAME = "pose_hand"


def first_array(arrays: dict[str, Any], names: tuple[str, ...]) -> np.ndarray | None:
    """The numbers under the first of these names that has some."""
    for name in names:
        if (array := numbers(arrays.get(name))) is not None:
            return array
    return None


def holds_matrices(array: np.ndarray) -> bool:
    """Whether these are rotation matrices. Three frames of rotation vectors have the same shape."""
    if array.ndim < 3 or array.shape[-2:] != (3, 3):
        return False
    with np.errstate(invalid="ignore"):
        return bool((abs(np.linalg.det(array) - 1) < _DETERMINANT_SLACK).mean() > 0.5)


def _rotation_vectors(array: np.ndarray | None, joint_counts: tuple[int, ...]) -> RotationVectors | None:
    """From rotation vectors or matrices in any shape, if each frame has one of these counts of them."""
    if array is None:
        return None
    if holds_matrices(array):
        array = quaternions.log(quaternions.from_matrix(array))
    if array.shape[-1:] == (3,) and array.ndim > 1 and array.shape[-2] in joint_counts:
        return array.reshape(-1, *array.shape[-2:])
    if array.ndim and array.shape[-1] / 3 in joint_counts:
        return array.reshape(-1, array.shape[-1] // 3, 3)
    return None


def joint_vectors(arrays: dict[str, Any], layout: SmplLayout, name: str) -> RotationVectors:
    """The pelvis, the body and whatever the file has after them, in the file's own order."""
    whole = _rotation_vectors(first_array(arrays, layout.whole), _JOINT_COUNTS)
    pelvis = _rotation_vectors(first_array(arrays, layout.pelvis), (1,))
    if whole is not None:
        if pelvis is not None and len(pelvis) == len(whole) and not whole[:, 0].any():
            return np.hstack([pelvis, whole[:, 1:]])  # Some tools keep the pelvis's turn apart.
        return whole
    body = _rotation_vectors(first_array(arrays, layout.body), (JOINT_COUNT - 1, _SMPL_JOINTS - 1))
    if body is None or (pelvis is not None and len(pelvis) != len(body)):
        raise InputError(
            f"{name} needs `poses` with 66, 72, 156 or 165 axis-angle numbers a frame, "
            "or `global_orient` with 3 and `body_pose` with 63 or 69."
        )
    return np.hstack([np.zeros((len(body), 1, 3)) if pelvis is None else pelvis, body])


def _finger_vectors(arrays: dict[str, Any], joints: RotationVectors) -> RotationVectors | None:
    if joints.shape[1] >= SMPLH_JOINTS:
        return joints[:, -_PHALANGES:]
    both = _rotation_vectors(first_array(arrays, (BOTH_HANDS_NAME,)), (_PHALANGES,))
    if both is not None:
        return both
    left, right = (_rotation_vectors(first_array(arrays, (name,)), (_PHALANGES // 2,)) for name in HAND_NAMES)
    if left is None or right is None or len(left) != len(right):
        return None
    return np.hstack([left, right])


def read_hands(arrays: dict[str, Any], joints: RotationVectors) -> tuple[HandPoses | None, tuple[str, ...]]:
    """The fingers, unless they are flat throughout, and a note if the file's cannot be used."""
    vectors = _finger_vectors(arrays, joints)
    if vectors is None or len(vectors) != len(joints):
        compressed = first_array(arrays, HAND_NAMES)
        if compressed is None or not compressed.any():
            return None, ()
        return None, (
            "The fingers were left out: they are PCA components, and not 45 numbers for each hand.",
        )
    vectors = np.nan_to_num(vectors)
    if not vectors.any():
        return None, ()
    return joined(quaternions.exp(vectors).reshape(-1, *HAND_SHAPE)[:, :, _MANO_FINGERS]), ()


def finger_vectors_of(hands: HandPoses | None, frames: int) -> RotationVectors:
    """The fingers as SMPL-H has them. A phalanx that is missing is straight."""
    if hands is None:
        return np.zeros((frames, _PHALANGES, 3))
    in_mano_order = separated(hands)[:, :, np.argsort(_MANO_FINGERS)]
    return np.nan_to_num(quaternions.log(in_mano_order)).reshape(frames, _PHALANGES, 3)
