"""How the `direct` network is conditioned on pins. The layout is part of its weights.

A frame's hint is 8 numbers about the root (pace, guide path, heading), then 198 of targets and 66 of masks.
"""

import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn import functional as F

from ..body.skeleton import JOINT_COUNT, PELVIS, XZ
from .direct_features import ROTATION_NUMBERS, STEP_UNIT, columns, placed
from .targets import Targets

ROOT_HINTS = 8
MASKS = 3 * JOINT_COUNT
"""For each joint, whether its place on the floor, its height and its rotation are pinned."""
JOINT_HINTS = (3 + ROTATION_NUMBERS) * JOINT_COUNT + MASKS
ESTIMATE_FROM = 0.08
"""The flow time from which pins are given from the network's own root path, not from their own centre."""

_HINT_GAIN = 2
"""Hints are sparse, so they are made larger than the motion's features."""
_FASTEST_PACE = 12
"""In step units. It and the next keep an impossible pin within what the network has seen."""
_FURTHEST_POSITION = 10
_COURSE_GAIN = 3
"""Per metre, before the inverse sinh that tames a long way."""
_NEARBY_FRAMES = 14


def _centres(targets: Targets) -> Float[Tensor, "b frames 2"]:
    """Where on the floor each frame's pins put the body: the root's pin, or else their mean. It starts at zero."""
    places = targets.position[..., XZ]
    mask = targets.floor_mask[..., None]
    mean = (places * mask).sum(2) / mask.sum(2).clamp(min=1)
    centres = torch.where(mask[:, :, PELVIS], places[:, :, PELVIS], mean)
    return F.pad(centres[:, 1:], (0, 0, 1, 0))


def _guide(
    centres: Float[Tensor, "b frames 2"], pinned: Bool[Tensor, "b frames"]
) -> Float[Tensor, "b frames 5"]:
    """The pace and course of straight lines from the origin through the centres, and where they exist."""
    frames = pinned.shape[1]
    index = torch.arange(frames, device=pinned.device)
    known = pinned | (index == 0)
    known_before = F.pad(torch.where(known, index, 0).cummax(1).values[:, :-1], (1, 0))
    next_known = torch.where(known, index, frames).flip(1).cummin(1).values.flip(1)
    is_guided = ((next_known < frames) & (index > 0))[..., None]

    start = centres.take_along_dim(known_before[..., None], 1)
    end = centres.take_along_dim(next_known.clamp(max=frames - 1)[..., None], 1)
    pace = (end - start) / (next_known - known_before).clamp(min=1)[..., None] / STEP_UNIT * is_guided
    course = (_COURSE_GAIN * STEP_UNIT * pace.cumsum(1)).asinh()
    return torch.cat([pace.clamp(-_FASTEST_PACE, _FASTEST_PACE), course, is_guided], -1)


def pin_hints(
    targets: Targets, t: Float[Tensor, " b"], estimate: Float[Tensor, "b frames 2"]
) -> Float[Tensor, "b frames 272"]:
    """Each frame's own hint. `estimate` is the root's path on the floor, as last predicted."""
    centres = _centres(targets)
    guide = _guide(centres, targets.floor_mask.any(-1))
    heading = targets.heading
    facing = torch.stack([heading.cos(), heading.sin(), torch.ones_like(heading)], -1)
    facing = facing * targets.heading_mask[..., None]

    from_estimate = (t > ESTIMATE_FROM)[:, None, None] & ~targets.floor_mask[..., PELVIS, None]
    positions = placed(targets.position, torch.where(from_estimate, estimate, centres))
    position_mask = torch.stack([targets.floor_mask, targets.height_mask, targets.floor_mask], -1)
    positions = positions.clamp(-_FURTHEST_POSITION, _FURTHEST_POSITION) * position_mask
    rotations = columns(targets.rotation) * targets.rotation_mask[..., None]

    masks = [targets.floor_mask, targets.height_mask, targets.rotation_mask]
    return _HINT_GAIN * torch.cat([guide, facing, positions.flatten(2), rotations.flatten(2), *masks], -1)


def nearby_hints(hints: Float[Tensor, "b frames 272"]) -> Float[Tensor, "b frames 264"]:
    """The joint hints of nearby frames, fading with distance, so that a frame sees a pin coming."""
    index = torch.arange(hints.shape[1], device=hints.device)
    nearness = (1 - (index - index[:, None]).abs() / _NEARBY_FRAMES).clamp(min=0)
    pinned = hints[..., -MASKS:].amax(-1, keepdim=True) / _HINT_GAIN
    return nearness @ hints[..., ROOT_HINTS:] / (nearness @ pinned).clamp(min=1)
