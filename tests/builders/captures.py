"""Captures gone wrong, and how far a repair is from the truth."""

from dataclasses import replace

import numpy as np

from motionwright.body import quaternions
from motionwright.body.skeleton import joint_mask
from motionwright.repair.camera import attachments


def error(motion, truth, where=...):
    """The mean distance of the joints, in metres."""
    return np.linalg.norm(motion.positions - truth.positions, axis=-1)[where].mean()


def mask_of(motion, names, frames=slice(None)):
    mask = np.zeros((len(motion), 22), bool)
    mask[frames] = joint_mask(names)
    return mask


def overwritten(motion, mask, rotation):
    return replace(motion, rotations=np.where(mask[..., None], rotation, motion.rotations), contacts=None)


def twisted(motion, mask, rotvec):
    return overwritten(motion, mask, quaternions.turned(motion.rotations, np.array(rotvec, float)))


def filmed(motion, camera, layout):
    """Perfect keypoints of a motion that is already in front of the camera."""
    joints, offsets = attachments(layout)
    points = motion.positions[:, joints] + quaternions.rotate(motion.world_rotations[:, joints], offsets)
    return np.pad(camera.project(points), ((0, 0), (0, 0), (0, 1)), constant_values=1)
