"""Motion from one skeleton onto another: find its floor, start it at the origin, fit it, plant its feet."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..body import quaternions
from ..body.arrays import unit
from ..body.contacts import detect_contacts
from ..body.floor import grounded
from ..body.motion import Motion, check_fps
from ..body.resampling import resample, resample_loop
from ..body.skeleton import ANKLES, COLLARS, HIPS, KNEES, OFFSETS, SHOULDERS
from ..errors import InputError
from ..solve.solver import solve
from .armature import Armature
from .character import Character
from .dressing import dressed
from .fingers import HandPoses
from .matrices import Matrix, X
from .physique import Poses
from .sampled import Sampled
from .stage import Y_UP_TO_Z_UP
from .t_pose import BoneMap, joint_points

MAX_FRAMES = 200_000
_DEEPEST_DROOP = np.radians(12)


@dataclass(frozen=True, eq=False)
class Clip:
    motion: Motion
    hands: HandPoses | None = None


def upright_world(armature: Armature, bones: BoneMap, poses: Poses) -> Matrix:
    """From a file's axes to Blender's. Its up is Y or Z: the one that the body stands along, on a level floor."""
    points = joint_points(poses[:: 1 + len(poses) // 200, :, :3, 3], bones)
    leg = np.linalg.norm(points[0, HIPS] - points[0, KNEES], axis=1).sum() + 1e-12
    standing, resting = (
        unit(body[..., SHOULDERS, :].mean(-2) - body[..., ANKLES, :].mean(-2))
        for body in (points, joint_points(armature.heads, bones))
    )
    lowest = points.min(1) / leg
    score = (
        standing.mean(0) + 0.3 * resting - abs(np.median(lowest, 0)).clip(0, 0.8) - lowest.std(0).clip(0, 0.5)
    )
    return np.eye(4) if score[2] > score[1] else Y_UP_TO_Z_UP


def sampled_clip(rig: dict[str, Any], pose: Sampled, cyclic: bool = False) -> Clip:
    """The last frame of a `cyclic` action repeats its first."""
    character = Character.from_message(rig, pose)
    motion, _lift = grounded(character.read(pose))
    if cyclic and len(motion) > 2:
        motion = replace(motion[:-1], stride=motion.root[-1] - motion.root[0])
    return Clip(motion, character.hands_of(pose.matrices.astype(float)))


def at_rate(clip: Clip, fps: float) -> Clip:
    """Contacts are found first, at the source's own rate and on its own legs."""
    check_fps(fps)
    motion, hands = clip.motion, clip.hands
    motion.check_no_gaps()
    if len(motion) * fps / motion.fps > MAX_FRAMES:
        raise InputError(
            f"The take would have more than {MAX_FRAMES:,} frames at {fps:g} a second. Split it."
        )
    if motion.contacts is None:
        motion = replace(motion, contacts=detect_contacts(motion))
    if motion.stride is None:
        result = motion if fps == motion.fps else resample(motion, fps)
    else:
        result = resample_loop(motion, max(1, round(len(motion) * fps / motion.fps)), fps)
    if hands is not None:
        whole, share = np.divmod(np.arange(len(result)) * motion.fps / fps, 1)
        before, after = (hands[(whole + step).astype(int).clip(0, len(hands) - 1)] for step in (0, 1))
        hands = quaternions.slerp(before, after, share[:, None, None, None, None])
    return Clip(result, hands)


def _with_level_shoulders(motion: Motion) -> Motion:
    """Clavicles that hang lower throughout than a person's can come from the capture's calibration."""
    rotations, outward = motion.rotations.copy(), np.array([X, -X])
    droop = -np.median(np.arcsin(quaternions.rotate(rotations[:, COLLARS], outward)[..., 1].clip(-1, 1)), 0)
    lift = (droop - _DEEPEST_DROOP).clip(0)[:, None] * outward[:, ::-1]
    if not lift.any():
        return motion
    arms = quaternions.multiply(rotations[:, COLLARS], rotations[:, SHOULDERS])
    rotations[:, COLLARS] = quaternions.turned(rotations[:, COLLARS], lift)
    rotations[:, SHOULDERS] = quaternions.multiply(quaternions.inverse(rotations[:, COLLARS]), arms)
    return replace(motion, rotations=rotations)


def retarget(
    motion: Motion, character: Character | None, plant: bool = True, keep_place: bool = False
) -> Motion:
    """On the character, or the default body. It starts at the origin facing +Z unless it keeps its place."""
    motion = dressed(_with_level_shoulders(motion), character.offsets if character else OFFSETS)
    if not keep_place:
        motion = motion.at_origin()
    return solve(motion, toe_length=character.toe_length if character else None) if plant else motion
