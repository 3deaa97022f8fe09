"""Random pins on training clips, of every kind that users set: given frames, key poses, paths, joints and parts.

The numbers in the functions are the odds of each kind, and lengths in frames.
"""

from typing import NamedTuple

import torch
from jaxtyping import Bool
from torch import Tensor
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import BODY_PARTS
from motionwright.spaces.space import Clips
from motionwright.spaces.targets import Targets

from .plans import Plan

_JOINT_ODDS = (2, 0.3, 0.3, 0.2, 1, 1, 0.2, 4, 4, 1, 1.5, 1.5, 0.3, 0.1, 0.1, 3, 0.4, 0.4, 1, 1, 7, 7)
"""How often each joint is pinned on its own: mostly wrists, ankles, the head and the pelvis."""
_LIMBS = [BODY_PARTS[name] for name in ("left_leg", "right_leg", "legs", "left_arm", "right_arm", "arms")]
_PARTS = [[joint in part for joint in range(22)] for part in (*BODY_PARTS.values(), *_LIMBS)]

Flags = Bool[Tensor, "n frames"]
JointFlags = Bool[Tensor, "n frames 22"]


class _Masks(NamedTuple):
    """As in `Targets`."""

    floor: JointFlags
    height: JointFlags
    turned: JointFlags


class _Draws:
    """Random sets of frames, one for each clip."""

    def __init__(self, lengths: Tensor, frames: int) -> None:
        self.lengths, self.index = lengths[:, None], torch.arange(frames, device=lengths.device)

    def uniform(self, width: int = 1) -> Tensor:
        return torch.rand(len(self.lengths), width, device=self.index.device)

    def chance(self, odds: float) -> Bool[Tensor, "n 1"]:
        return self.uniform() < odds

    def scattered(self, most: int) -> Flags:
        return self.uniform(len(self.index)) < (1 + (most - 1) * self.uniform() ** 2) / self.lengths

    def ends(self, first: float, last: float) -> Flags:
        return (self.index == 0) & self.chance(first) | (self.index == self.lengths - 1) & self.chance(last)

    def stretch(self) -> Flags:
        start, end = ((1.6 * self.uniform(2) - 0.3).sort(1).values * self.lengths).split(1, 1)
        return (self.index >= start) & (self.index <= end)

    def regular(self) -> Flags:
        return self.index % (8 + 14 * self.uniform()).long() == 0

    def part(self) -> Bool[Tensor, "n 1 22"]:
        parts = torch.tensor(_PARTS, device=self.index.device)
        return parts[(len(parts) * self.uniform()).long()]


def _whole_poses(draw: _Draws, given: Tensor) -> _Masks:
    """Runs of frames at the start and the end, and key poses. Some are not placed on the floor, nor in height."""
    opening = (draw.index < given[:, None]) | draw.chance(0.14) & (draw.index < 1 + 20 * draw.uniform())
    closing = draw.chance(0.18) & (draw.index >= draw.lengths - 1 - 16 * draw.uniform())
    keys = draw.chance(0.33) & (draw.scattered(9) | draw.ends(0.6, 0.6))
    placed = draw.chance(0.7)
    floor = opening | (closing | keys) & placed
    height = opening | closing | keys & (placed | draw.chance(0.6))
    turned = opening | closing | keys
    return _Masks(*(frames[..., None].repeat(1, 1, 22) for frames in (floor, height, turned)))


def _path(draw: _Draws) -> Flags:
    """Where the root is pinned on the floor: along a curve, or at a few waypoints."""
    along = torch.where(draw.chance(0.4), draw.regular(), draw.stretch() | draw.chance(0.6))
    return draw.chance(0.3) & torch.where(
        draw.chance(0.55), along | draw.ends(0, 0.7), draw.scattered(6) | draw.ends(0, 0.7)
    )


def _add_joints(masks: _Masks, draw: _Draws) -> None:
    """Up to four joints, each held for a stretch or pinned at a few frames."""
    on_joints, odds = draw.chance(0.48), torch.tensor(_JOINT_ODDS, device=draw.index.device)
    for share in (1.0, 0.5, 0.3, 0.15):
        joint = F.one_hot(torch.multinomial(odds, len(draw.lengths), True), 22).bool()[:, None]
        chosen = on_joints & draw.chance(share)
        frames = chosen & torch.where(draw.chance(0.25), draw.stretch(), draw.scattered(5))
        for mask, kept in ((masks.floor, 0.88), (masks.height, 0.94), (masks.turned, 0.35)):
            mask |= (frames & draw.chance(kept))[..., None] & joint


def _add_tracks(masks: _Masks, draw: _Draws) -> None:
    """The rotations of a body part, or of all but that part."""
    frames = draw.chance(0.08) & (draw.stretch() | draw.chance(0.7))
    tracked = frames[..., None] & (draw.part() ^ draw.chance(0.5)[..., None])
    masks.turned[...] |= tracked
    masks.floor[..., 0] |= tracked[..., 0] & draw.chance(0.7)


def _all_but_a_fault(draw: _Draws) -> _Masks:
    """What is pinned when one or two body parts, or a short run of whole poses, are missing."""
    parts = draw.part() | draw.part() & draw.chance(0.25)[..., None]
    gap = (draw.index - draw.lengths * (0.15 + 0.7 * draw.uniform())).abs() < 2 + 18 * draw.uniform()
    limbs = (draw.stretch() | draw.chance(0.65))[..., None] & parts
    seen = ~torch.where(draw.chance(0.2)[..., None], gap[..., None], limbs)
    placed = seen.all(-1, keepdim=True).repeat(1, 1, 22)
    placed[..., 0] = seen[..., 0]
    return _Masks(placed, placed, seen)


def random_targets(clips: Clips, plan: Plan, reaches: JointFlags) -> Targets:
    draw = _Draws(plan.lengths, clips.root.shape[1])
    masks, path = _whole_poses(draw, plan.given), _path(draw)
    masks.floor[..., 0] |= path
    masks.floor[...] |= reaches
    masks.height[...] |= reaches
    _add_joints(masks, draw)
    _add_tracks(masks, draw)

    on, repaired = plan.pinned[:, None] & (draw.index < draw.lengths), plan.repaired[:, None]
    floor, height, turned = (
        torch.where(repaired[..., None], of_repair, mask) & on[..., None]
        for of_repair, mask in zip(_all_but_a_fault(draw), masks, strict=True)
    )
    facing = path & draw.chance(0.4) & on & ~repaired
    world = world_rotations(clips.rotations)
    positions, heading = joint_positions(clips.root, world), quaternions.heading(world[:, :, 0])
    return Targets(positions, world, heading, floor, height, turned, facing)
