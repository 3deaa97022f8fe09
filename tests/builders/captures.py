"""Captures gone wrong, and how far a repair is from the truth."""

from dataclasses import replace

import numpy as np

from builders.fixed_clips import sliding_walk
from motionwright import Motion
from motionwright.body import quaternions
from motionwright.body.easing import smoothstep
from motionwright.body.skeleton import HORIZONTAL, OFFSETS, SHOULDERS, joint_index, joint_mask
from motionwright.finishing.finish import GENERATED, finish
from motionwright.repair.camera import Camera
from motionwright.repair.keypoint_layouts import projected_keypoints

CAMERA = Camera(1280, 720, 1000)


def planted_walk():
    """Four seconds at 30 fps."""
    return finish(sliding_walk(), GENERATED)


def walk_cycle():
    """One stride of that walk as a loop, with what keeps its ends apart spread over it."""
    walk = planted_walk()
    start = 45
    apart = np.linalg.norm(quaternions.difference(walk.rotations[start], walk.rotations), axis=-1).sum(1)
    end = start + 20 + apart[start + 20 : start + 50].argmin()
    share = np.linspace(0, 1, end - start, endpoint=False)[:, None]
    turns = share[..., None] * quaternions.difference(walk.rotations[end], walk.rotations[start])
    travel = walk.root[end] - walk.root[start]
    root = walk.root[start:end] - share * travel * (1 - HORIZONTAL)
    return Motion(
        root, quaternions.turned(walk.rotations[start:end], turns), walk.fps, stride=travel * HORIZONTAL
    )


def straight_stance(frames):
    """Standing with straight knees and the arms down, at 30 fps."""
    rotations = np.tile(quaternions.IDENTITY, (frames, 22, 1))
    rotations[:, SHOULDERS] = quaternions.exp(np.radians([[0, 0, -75], [0, 0, 75]]))
    return Motion(np.tile(OFFSETS[0], (frames, 1)), rotations, 30)


def stab():
    """As it is keyed for a game: a slow wind-up, a thrust of two frames, a hold, and a quick recovery."""
    motion = straight_stance(48)
    frames = np.arange(48)[:, None]
    wound = smoothstep(frames / 12) - (frames - 16).clip(0, 2) / 2
    thrust = (frames - 16).clip(0, 2) / 2 - smoothstep((frames - 24) / 6)
    for name, back, out in (
        ("right_shoulder", (0.9, 0, 0), (-1.5, 0, 0)),
        ("right_elbow", (0, 1.8, 0), (0, 0.1, 0)),
        ("spine2", (0, -0.3, 0), (0.2, 0.35, 0)),
    ):
        joint = joint_index(name)
        motion.rotations[:, joint] = quaternions.turned(
            motion.rotations[:, joint], wound * back + thrust * out
        )
    return motion


def keyed_between(motion, times, fps):
    """The motion at fractional frames, by straight lines between its own."""
    before = motion[np.floor(times).astype(int)]
    after = motion[np.ceil(times).astype(int)]
    share = (times % 1)[:, None]
    root = before.root + share * (after.root - before.root)
    return Motion(root, quaternions.slerp(before.rotations, after.rotations, share[..., None]), fps)


def keyed(motion, every, interpolation):
    """The motion with a key only on every so many frames, and "constant" or "linear" between them."""
    keys = motion[::every]
    times = np.arange((len(keys) - 1) * every + 1) / every
    return keyed_between(keys, np.floor(times) if interpolation == "constant" else times, motion.fps)


def shaken(motion, radians, metres=0.0):
    rng = np.random.default_rng(0)
    rotations = quaternions.turned(motion.rotations, rng.normal(0, radians, motion.positions.shape))
    return replace(motion, root=rng.normal(motion.root, metres), rotations=rotations, contacts=None)


def furthest(motion, truth, where=...):
    """The largest distance of any joint, in metres."""
    return np.linalg.norm(motion.positions - truth.positions, axis=-1)[where].max()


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


def before_camera(motion):
    """Five metres from `CAMERA`, which is a metre over the floor."""
    return motion.moved(shift=np.array([0, -1, -5]) - motion.root.mean(0) * HORIZONTAL)


def filmed(motion, layout="BODY_25"):
    """Perfect keypoints of a motion that is already in front of `CAMERA`."""
    return projected_keypoints(motion, CAMERA, layout)
