"""How the `direct` network is told about pins. The layout is part of its weights.

A frame's hint is 8 numbers about the root (pace, guide path, heading), then 198 of targets and 66 of masks.
"""

import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn import functional as F

from .direct_features import STEP_UNIT, columns, placed
from .targets import Targets

ROOT_HINTS, JOINT_HINTS, MASKS = 8, 264, 66
ESTIMATE_FROM = 0.08
"""The flow time from which pins are given from the network's own root path, not from their own centre."""
_HALO_FRAMES = 14


def _centres(targets: Targets) -> Float[Tensor, "b frames 2"]:
    """Where on the floor each frame's pins put the body: the root's pin, or else their mean."""
    ground, mask = targets.position[..., ::2], targets.floor_mask[..., None]
    centre = torch.where(mask[:, :, 0], ground[:, :, 0], (ground * mask).sum(2) / mask.sum(2).clamp(min=1))
    return F.pad(centre[:, 1:], (0, 0, 1, 0))


def _guide(
    centre: Float[Tensor, "b frames 2"], pinned: Bool[Tensor, "b frames"]
) -> Float[Tensor, "b frames 5"]:
    """The pace and course of straight lines from the origin through the centres, and where they exist."""
    frames = pinned.shape[1]
    index = torch.arange(frames, device=pinned.device)
    known = pinned | (index == 0)
    before = F.pad(torch.where(known, index, 0).cummax(1).values[:, :-1], (1, 0))
    after = torch.where(known, index, frames).flip(1).cummin(1).values.flip(1)
    guided = ((after < frames) & (index > 0))[..., None]
    start, end = (centre.take_along_dim(i.clamp(max=frames - 1)[..., None], 1) for i in (before, after))
    pace = (end - start) / (after - before).clamp(min=1)[..., None] / STEP_UNIT * guided
    return torch.cat([pace.clamp(-12, 12), (3 * STEP_UNIT * pace.cumsum(1)).asinh(), guided], -1)


def pin_hints(
    targets: Targets, t: Float[Tensor, " b"], estimate: Float[Tensor, "b frames 2"]
) -> Float[Tensor, "b frames 272"]:
    floor, height, turned = targets.floor_mask, targets.height_mask, targets.rotation_mask
    centre, heading = _centres(targets), targets.heading
    facing = torch.stack([heading.cos(), heading.sin(), torch.ones_like(heading)], -1)
    origin = torch.where((t > ESTIMATE_FROM)[:, None, None] & ~floor[..., :1], estimate, centre)
    positions = placed(targets.position, origin).clamp(-10, 10) * torch.stack([floor, height, floor], -1)
    rotations = columns(targets.rotation) * turned[..., None]
    root = [_guide(centre, floor.any(-1)), facing * targets.heading_mask[..., None]]
    return 2 * torch.cat([*root, positions.flatten(2), rotations.flatten(2), floor, height, turned], -1)


def halo(hints: Float[Tensor, "b frames 272"]) -> Float[Tensor, "b frames 264"]:
    """The joint hints of nearby frames, fading with distance, so that a frame sees a pin coming."""
    index = torch.arange(hints.shape[1], device=hints.device)
    nearness = (1 - (index - index[:, None]).abs() / _HALO_FRAMES).clamp(min=0)
    pinned = hints[..., -MASKS:].amax(-1, keepdim=True) / 2
    return nearness @ hints[..., ROOT_HINTS:] / (nearness @ pinned).clamp(min=1)
