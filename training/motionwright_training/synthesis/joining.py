"""Joining two pieces of motion: a cross-fade where they are most alike, in which standing feet step across."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float
from scipy.spatial.distance import cdist

from motionwright.body import quaternions, splicing
from motionwright.body.contacts import detect_contacts
from motionwright.body.easing import smoothstep
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES, HORIZONTAL, PELVIS, UP

from ..geometry import Geometry, Y
from .action import Unsuitable
from .limbs import with_feet

UPRIGHT_PELVIS = 0.7
"""Above this height the body is on its feet."""
_OVERLAP_SECONDS = 0.6
"""Time for each foot to take a small step."""
_VELOCITY_SECONDS = 0.15
"""In comparing frames, a velocity counts as the distance that it covers in this time."""
_STEP_HEIGHT = 0.07
"""The most that a foot is lifted on its way across."""


class Seam(NamedTuple):
    """Where two pieces overlap."""

    leaving: int
    """The overlap's first frame in the earlier piece."""
    arriving: int
    """Its first frame in the later one."""
    mismatch: float = 0.0


def overlap_frames(fps: float) -> int:
    return round(_OVERLAP_SECONDS * fps)


def pose_features(motion: Motion) -> Float[np.ndarray, "frames features"]:
    """For each frame, the joints around the root and their velocities, in the body's own axes."""
    body = Geometry.of(motion)
    around = body.positions - body.pelvis[:, None] * HORIZONTAL
    velocities = _VELOCITY_SECONDS * motion.fps * np.gradient(body.positions, axis=0)
    return body.own_axes(np.concatenate([around, velocities], 1)).reshape(len(motion), -1)


def best_seam(earlier: Motion, later: Motion, earlier_slack: int, later_slack: int) -> Seam:
    """The overlap whose middle frames match best, of those that cut at most so many frames from each piece."""
    overlap = overlap_frames(earlier.fps)
    first = max(len(earlier) - overlap - earlier_slack, 0)
    mismatch = cdist(pose_features(earlier[first:]), pose_features(later[: overlap + later_slack]))
    middles = slice(overlap // 2, overlap // 2 - overlap + 1)
    mismatch = mismatch[middles, middles]
    if not mismatch.size:
        raise Unsuitable
    leaving, arriving = np.unravel_index(mismatch.argmin(), mismatch.shape)
    return Seam(first + int(leaving), int(arriving), float(mismatch[leaving, arriving]))


def _share_done(frames: int) -> Float[np.ndarray, "frames 1"]:
    """From just above 0 to just below 1."""
    return np.linspace(0, 1, frames + 2)[1:-1, None]


def _stepping_across(blend: Motion, leaving: Motion, arriving: Motion) -> Motion:
    """The blend with one foot moving to its new place in the first half, and the other in the second."""
    start = leaving.positions[:, ANKLES]
    end = arriving.positions[:, ANKLES]
    higher_foot = int(start[: len(blend) // 2, :, Y].mean(0).argmax())
    half_of_each_foot = np.roll([0, 1], higher_foot)
    share = smoothstep(2 * _share_done(len(blend)) - half_of_each_foot)[..., None]
    height = np.minimum(np.linalg.norm(end - start, axis=-1, keepdims=True) / 2, _STEP_HEIGHT)
    ankles = start + share * (end - start) + height * np.sin(np.pi * share) * UP
    feet = quaternions.slerp(leaving.world_rotations[:, ANKLES], arriving.world_rotations[:, ANKLES], share)
    return with_feet(blend, ankles, feet)


def cross_faded(leaving: Motion, arriving: Motion) -> Motion:
    """Along the floor the root's steps are blended and not its places, so that the pace changes evenly."""
    share = smoothstep(_share_done(len(leaving)))
    steps = (1 - share) * np.gradient(leaving.root, axis=0) + share * np.gradient(arriving.root, axis=0)
    root = leaving.root[0] + np.cumsum(steps, 0) - (steps + steps[0]) / 2  # the trapezoid rule
    root[:, Y] = leaving.root[:, Y] + share[:, 0] * (arriving.root[:, Y] - leaving.root[:, Y])
    rotations = quaternions.slerp(leaving.rotations, arriving.rotations, share[..., None])
    return Motion(root, rotations, leaving.fps)


def _aligned(motion: Motion, other: Motion, frame: int) -> Motion:
    """The motion turned and moved along the floor to meet the other at this frame."""
    wanted = quaternions.heading(other.rotations[frame, PELVIS])
    motion = motion.moved(float(wanted - quaternions.heading(motion.rotations[frame, PELVIS])))
    return motion.moved(shift=(other.root[frame] - motion.root[frame]) * HORIZONTAL)


def joined(earlier: Motion, later: Motion, seam: Seam) -> Motion:
    """The earlier piece up to the seam, the overlap, and the rest of the later one, moved to match."""
    overlap = overlap_frames(earlier.fps)
    leaving = earlier[seam.leaving : seam.leaving + overlap]
    later = _aligned(later[seam.arriving :], leaving, overlap // 2)
    blend = cross_faded(leaving, later[:overlap])
    later = later.moved(shift=(blend.root[-1] - later.root[overlap - 1]) * HORIZONTAL)
    if blend.root[:, Y].min() > UPRIGHT_PELVIS:
        blend = _stepping_across(blend, leaving, later[:overlap])

    pieces = [replace(blend, contacts=detect_contacts(blend))]
    if seam.leaving:
        pieces.insert(0, earlier[: seam.leaving])
    if len(later) > overlap:
        pieces.append(later[overlap:])
    return splicing.chained(pieces)
