"""Random pins on training clips, of every kind that users set: given frames, key poses, paths, joints and parts."""

import torch
from jaxtyping import Bool
from torch import Tensor
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.arrays import like
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import BODY_PARTS
from motionwright.spaces.space import Clips
from motionwright.spaces.targets import Targets

from .plans import Plan

_JOINT_ODDS = (2, 0.3, 0.3, 0.2, 1, 1, 0.2, 4, 4, 1, 1.5, 1.5, 0.3, 0.1, 0.1, 3, 0.4, 0.4, 1, 1, 7, 7)
_LIMBS = [BODY_PARTS[name] for name in ("left_leg", "right_leg", "legs", "left_arm", "right_arm", "arms")]
_PARTS = [[joint in part for joint in range(22)] for part in (*BODY_PARTS.values(), *_LIMBS)]

Flags = Bool[Tensor, "n frames"]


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


def _all_but_a_fault(draw: _Draws) -> tuple[Bool[Tensor, "n frames 22"], Bool[Tensor, "n frames 22"]]:
    """Pinned positions and rotations when one or two body parts, or a short run of whole poses, are missing."""
    parts = draw.part() | draw.part() & draw.chance(0.25)[..., None]
    gap = (draw.index - draw.lengths * (0.15 + 0.7 * draw.uniform())).abs() < 2 + 18 * draw.uniform()
    limbs = (draw.stretch() | draw.chance(0.65))[..., None] & parts
    seen = ~torch.where(draw.chance(0.2)[..., None], gap[..., None], limbs)
    placed = seen.all(-1, keepdim=True).repeat(1, 1, 22)
    placed[..., 0] = seen[..., 0]
    return placed, seen


def random_targets(clips: Clips, plan: Plan, reaches: Bool[Tensor, "n frames 22"]) -> Targets:
    count, draw = len(plan.lengths), _Draws(plan.lengths, clips.root.shape[1])
    chance, index = draw.chance, draw.index
    opening = (index < plan.given[:, None]) | chance(0.14) & (index < 1 + 20 * draw.uniform())
    closing = chance(0.18) & (index >= draw.lengths - 1 - 16 * draw.uniform())
    keys, placed = chance(0.33) & (draw.scattered(9) | draw.ends(0.6, 0.6)), chance(0.7)
    floor, height, turned = (
        frames[..., None].repeat(1, 1, 22)
        for frames in (
            opening | (closing | keys) & placed,
            opening | closing | keys & (placed | chance(0.6)),
            opening | closing | keys,
        )
    )

    along = torch.where(chance(0.4), draw.regular(), draw.stretch() | chance(0.6))
    path = chance(0.3) & torch.where(
        chance(0.55), along | draw.ends(0, 0.7), draw.scattered(6) | draw.ends(0, 0.7)
    )
    floor[..., 0] |= path

    on_joints, odds = chance(0.48), like(_JOINT_ODDS, clips.root)
    for share in (1.0, 0.5, 0.3, 0.15):
        joint = F.one_hot(torch.multinomial(odds, count, True), 22).bool()[:, None]
        pin = (on_joints & chance(share) & torch.where(chance(0.25), draw.stretch(), draw.scattered(5)))[
            ..., None
        ] & joint
        for mask, kept in ((floor, 0.88), (height, 0.94), (turned, 0.35)):
            mask |= pin & chance(kept)[..., None]
    floor, height = floor | reaches, height | reaches

    tracked = (chance(0.08) & (draw.stretch() | chance(0.7)))[..., None] & (
        draw.part() ^ chance(0.5)[..., None]
    )
    turned |= tracked
    floor[..., 0] |= tracked[..., 0] & chance(0.7)

    repaired, (placed_joints, seen) = plan.repaired[:, None, None], _all_but_a_fault(draw)
    floor, height = torch.where(repaired, placed_joints, floor), torch.where(repaired, placed_joints, height)
    turned = torch.where(repaired, seen, turned)

    on, world = plan.pinned[:, None] & (index < draw.lengths), world_rotations(clips.rotations)
    floor, height, turned = (mask & on[..., None] for mask in (floor, height, turned))
    return Targets(
        joint_positions(clips.root, world),
        world,
        quaternions.heading(world[:, :, 0]),
        floor,
        height,
        turned,
        path & chance(0.4) & on & ~repaired[:, 0],
    )
