"""What each of D-Flow's tasks asks of a pose. Every cost gives one number for each pose of a batch."""

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor

from ..body import quaternions
from ..body.arrays import dot
from ..body.motion import Motion
from ..body.skeleton import CONTACT_JOINTS, PELVIS, XZ
from ..pins.goals import Goals
from .camera import Camera
from .dflow import Cost
from .free_roots import FreeRoots, as_tensor
from .keypoint_layouts import BODY_25_JOINTS, BODY_25_OFFSETS

_SOFT_RADIANS = 0.03
"""An angle is rounded off within about this of zero, so that it has a gradient there."""
_SOFT_METRES = 0.02
"""The same for a distance."""

# Natural IK. Each weight is in metres of a missed pin.
_METRES_PER_RADIAN = 0.15
"""Of a pinned rotation's error: about the length of a hand or a foot."""
_FLOATING = 0.22
"""For each metre that a heel or toe which may stand is off the floor."""
_LEANING = 0.6
"""For each square metre between the middle of the body and that of the feet."""
_TILTED = 0.03
"""For a pelvis that lies flat."""
_TURNED_AWAY = 0.002
"""For facing backwards, which settles the heading where the pins leave it open."""
_REACHING_SCALE = 0.3
"""Brings the whole to the size that the schedule's own terms were set for."""

# Keypoints. Each weight is in keypoints that are all far off.
_TILTED_IN_PICTURE = 0.06
"""For a pelvis that lies flat, which one picture can hardly tell from one that is further off."""
_UNSTEADY = 0.05
"""For each radian that the joints turn from frame to frame."""
_ACCELERATION = 2e-5
"""For the joints' squared acceleration in metres a second squared, over a second."""


def _angle(a: Float[Tensor, "*#b 4"], b: Float[Tensor, "*#b 4"]) -> Float[Tensor, "*b"]:
    """The geodesic distance between rotations, rounded off near zero."""
    cosine = dot(a, b)[..., 0]
    squared_sine = (1 - cosine**2).clamp(min=0) + (_SOFT_RADIANS / 2) ** 2
    return 2 * torch.atan2(squared_sine.sqrt(), cosine.abs())


def _softened(squares: Tensor) -> Tensor:
    """Distances from their squares, rounded off near zero."""
    return (squares + _SOFT_METRES**2).sqrt()


def _unsteadiness(rotations: Float[Tensor, "frames joints 4"]) -> Float[Tensor, " frames"]:
    """The mean geodesic angle from each frame to the next."""
    following = torch.cat([rotations[1:], rotations[-1:]])
    return _angle(rotations, following).mean(-1)


def seen_rotations(poses: Float[np.ndarray, "b 21 4"], seen: Bool[np.ndarray, "b 21"]) -> Cost:
    """Completion: the mean geodesic angle of the seen joints."""
    wanted = as_tensor(poses)
    shares = as_tensor(seen / np.maximum(seen.sum(-1, keepdims=True), 1))
    return lambda x_1: (_angle(x_1, wanted) * shares).sum(-1)


def seen_positions(roots: FreeRoots, points: Float[np.ndarray, "frames joints 3"], smoothness: float) -> Cost:
    """Denoising: the mean squared error of the joints that are not NaN, plus the angle between frames."""
    wanted = as_tensor(points)
    seen = as_tensor(np.isfinite(points))

    def cost(x_1: Tensor) -> Tensor:
        positions, _rotations = roots.in_world(x_1)
        squared_errors = ((positions - wanted) * seen).square().sum(-1)
        local_rotations = torch.cat([roots.rotations[:, None], x_1], 1)
        return squared_errors.mean(-1) + smoothness * _unsteadiness(local_rotations)

    return cost


def met_pins(roots: FreeRoots, goals: Goals, typical: Motion, may_stand: Bool[np.ndarray, " 2"]) -> Cost:
    """Natural IK: the pins' misses, and that people stand balanced on whichever feet they may."""
    joints = goals.joint.tolist()
    wanted_positions = as_tensor(goals.position)
    wanted_rotations = as_tensor(goals.rotation)
    offsets = as_tensor(goals.offset)
    bases = as_tensor(goals.basis)
    axis_weights = as_tensor(np.hstack([goals.position_axes, _METRES_PER_RADIAN * goals.rotation_axes]))
    standing_heights = as_tensor(typical.rest_positions[CONTACT_JOINTS, 1])
    standing = as_tensor(may_stand.repeat(2))
    facing = as_tensor(typical.rotations[0, PELVIS])

    def misses(positions: Tensor, rotations: Tensor) -> Tensor:
        shifts = positions[:, joints] - wanted_positions
        if goals.offset.any():
            shifts = shifts + quaternions.rotate(rotations[:, joints], offsets)
        turns = torch.zeros_like(shifts)
        if goals.rotation_axes.any():
            turns = quaternions.difference(rotations[:, joints], wanted_rotations)
        errors = (torch.stack([shifts, turns], 2) @ bases.mT).flatten(2) * axis_weights
        return _softened(errors.square().sum(-1)).sum(-1)

    def cost(x_1: Tensor) -> Tensor:
        positions, rotations = roots.in_world(x_1)
        feet = positions[:, CONTACT_JOINTS]
        sunk = (_SOFT_METRES - positions[..., 1]).clamp(min=0).sum(-1)
        floating = (_softened((feet[..., 1] - standing_heights).square()) * standing).sum(-1)
        leaning = (positions.mean(1) - feet.mean(1))[:, XZ].square().sum(-1)
        turned_away = 1 - (roots.rotations @ facing).square()
        posture = (
            _FLOATING * floating + _LEANING * leaning + _TILTED * roots.tilts() + _TURNED_AWAY * turned_away
        )
        return _REACHING_SCALE * (misses(positions, rotations) + sunk + posture)

    return cost


def seen_keypoints(
    roots: FreeRoots,
    keypoints: Float[np.ndarray, "b 25 3"],
    camera: Camera,
    tolerance_metres: float,
    in_sequence: bool,
) -> Cost:
    """Keypoints: the Geman-McClure reprojection error, in metres at the body so that any picture is alike."""
    used = np.flatnonzero(keypoints[..., 2].any(0))
    joints = BODY_25_JOINTS[used].tolist()
    offsets = as_tensor(BODY_25_OFFSETS[used])
    pixels = as_tensor(keypoints[:, used, :2])
    shares = as_tensor(keypoints[:, used, 2] / max(len(used), 1))
    metres_per_pixel = as_tensor(-roots.start.root[:, 2:] / camera.focal_length)

    def cost(x_1: Tensor) -> Tensor:
        positions, rotations = roots.in_world(x_1)
        projected = camera.project(positions[:, joints] + quaternions.rotate(rotations[:, joints], offsets))
        squares = (projected - pixels).square().sum(-1) * metres_per_pixel**2
        reprojection = (shares * squares / (tolerance_metres**2 + squares)).sum(-1)
        total = reprojection + _TILTED_IN_PICTURE * roots.tilts()
        if in_sequence and len(positions) > 2:
            bends = torch.nn.functional.pad(positions.diff(2, 0).square().sum(-1).mean(-1), (1, 1))
            total = total + _ACCELERATION * roots.start.fps**3 * bends + _UNSTEADY * _unsteadiness(rotations)
        return total

    return cost
