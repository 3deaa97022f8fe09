"""A BVH file's channels as the poses of an armature, and keyframes as its channels."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..errors import InputError
from ..rigs.armature import Armature
from ..rigs.channels import LOCATION, SCALE, from_euler, to_euler
from ..rigs.keyframes import Keyframes
from ..rigs.matrices import Poses, compose
from .bvh import Bvh

Places = Float[np.ndarray, "frames joints 3"]
Rotations = Float[np.ndarray, "frames joints 4"]

_OFFSET_SAMPLES = 50
"""Frames from which the lengths of bones with position channels are taken."""

_SAME_RADIANS = 1e-6
"""A rotation that differs by less has only been through a conversion."""


def _euler_order(columns: dict[int, int]) -> str:
    """The axes in the order applied. A file lists rotations from the last applied to the first."""
    listed = dict.fromkeys([*columns, 0, 1, 2])
    return "".join("XYZ"[axis] for axis in reversed(listed))


def local_transforms(bvh: Bvh) -> tuple[Places, Rotations]:
    """Each joint in its parent's frame. Position channels replace its offset, unless they are all zero."""
    places = np.tile([joint.offset for joint in bvh.joints], (len(bvh.values), 1, 1))
    for joint, columns in enumerate(bvh.columns("position")):
        positions = bvh.values[:, list(columns.values())]
        if positions.any():
            places[:, joint, list(columns)] = positions

    rotation_columns = bvh.columns("rotation")
    angles = np.zeros_like(places)
    for joint, columns in enumerate(rotation_columns):
        angles[:, joint, list(columns)] = np.radians(bvh.values[:, list(columns.values())])
    orders = np.array([_euler_order(columns) for columns in rotation_columns])
    rotations = np.zeros((*places.shape[:2], 4))
    for order in set(orders):
        rotations[:, orders == order] = from_euler(angles[:, orders == order], order)
    return places, rotations


def _chained(parents: list[int], T_parent_joint: Poses) -> Poses:
    """Each joint in the file's space."""
    T_file_joint = T_parent_joint.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            T_file_joint[:, joint] = T_file_joint[:, parent] @ T_parent_joint[:, joint]
    return T_file_joint


def posed_armature(bvh: Bvh, name: str) -> tuple[Armature, Poses]:
    """The file's skeleton and its poses, in the file's axes and units."""
    parents = [joint.parent for joint in bvh.joints]
    places, rotations = local_transforms(bvh)
    poses = _chained(parents, compose(quaternions.to_matrix(rotations), places))

    offsets = np.median(places[:: 1 + len(places) // _OFFSET_SAMPLES], axis=0)
    offsets[0] = bvh.joints[0].offset
    rest = _chained(parents, compose(np.eye(3), offsets)[None])[0]
    ends = np.array([np.zeros(3) if joint.end is None else joint.end for joint in bvh.joints])
    return Armature(name, [joint.name for joint in bvh.joints], parents, rest, rest[:, :3, 3] + ends), poses


def bridged(bvh: Bvh, name: str) -> Bvh:
    """The file with straight lines across each channel's gaps. A channel that is lost throughout is zero."""
    lost = np.isnan(bvh.values)
    if not lost.any():
        return bvh
    if lost.all():
        raise InputError(f"{name} holds no motion: none of its values is a number.")
    angle_columns = {column for columns in bvh.columns("rotation") for column in columns.values()}
    values = np.nan_to_num(bvh.values)
    frames = np.arange(len(values))
    for column in np.flatnonzero(lost.any(0) & ~lost.all(0)):
        gaps = lost[:, column]
        known = values[~gaps, column]
        if column in angle_columns:
            known = np.unwrap(known, period=360)
        values[gaps, column] = np.interp(frames[gaps], frames[~gaps], known)
    return replace(bvh, values=values)


def at_rest(bvh: Bvh, armature: Armature, frames: int, fps: float) -> Bvh:
    """The file's skeleton, holding its rest pose."""
    values = np.zeros((frames, bvh.values.shape[1]))
    for joint, columns in enumerate(bvh.columns("position")):
        values[:, list(columns.values())] = armature.rest_in_parent[joint, list(columns), 3]
    for columns in bvh.columns("scale"):
        values[:, list(columns.values())] = 1
    return Bvh(bvh.joints, values, fps)


def keyed(bvh: Bvh, keyframes: Keyframes) -> Bvh:
    """The file with these keys in place of its own, as far as it has channels for them."""
    position_columns = bvh.columns("position")
    rotation_columns = bvh.columns("rotation")
    values = bvh.values.copy()
    for channel in keyframes.channels:
        if channel.path == SCALE:
            continue
        # A held pose has keys on its ends alone.
        keys = channel.values if len(channel.values) == len(values) else channel.values[:1]
        if channel.path == LOCATION:
            columns = position_columns[channel.bone]
            rows = keys + keyframes.armature.rest_in_parent[channel.bone, :3, 3]
        else:
            columns = rotation_columns[channel.bone]
            rows = np.degrees(to_euler(keys, _euler_order(columns)))
        values[:, list(columns.values())] = rows[:, list(columns)]
    return replace(bvh, values=values)


def _nearest_angles(
    angles: Float[np.ndarray, "frames axes"], old: Float[np.ndarray, "frames axes"]
) -> Float[np.ndarray, "frames axes"]:
    """Of all the Euler angles that give these rotations, those nearest to the old ones, in degrees."""

    def within_half_a_turn(candidates: np.ndarray) -> np.ndarray:
        return candidates + 360 * np.round((old - candidates) / 360)

    same_side = within_half_a_turn(angles)
    if angles.shape[1] < 3:
        return same_side
    flipped = within_half_a_turn(angles * (1, -1, 1) + 180)
    is_nearer = abs(flipped - old).sum(1) < abs(same_side - old).sum(1)
    return np.where(is_nearer[:, None], flipped, same_side)


def nearest_to(edit: Bvh, original: Bvh) -> Bvh:
    """The edit, with the original's own numbers wherever a rotation is unchanged, and the nearest elsewhere."""
    _, new_rotations = local_transforms(edit)
    _, old_rotations = local_transforms(original)
    unchanged = np.linalg.norm(quaternions.difference(new_rotations, old_rotations), axis=-1) < _SAME_RADIANS
    values = edit.values.copy()
    for joint, axes in enumerate(original.columns("rotation")):
        columns = list(axes.values())
        old = original.values[:, columns]
        values[:, columns] = np.where(
            unchanged[:, joint, None], old, _nearest_angles(values[:, columns], old)
        )
    return replace(edit, values=values)
