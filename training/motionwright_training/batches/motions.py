"""The motion of a plan's clips: cropped, warped in time, led in from others, reaching, mirrored and placed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.arrays import Array, dot, like, unit
from motionwright.body.easing import smoothstep
from motionwright.body.skeleton import BODY_PARTS, JOINTS, MIRROR, MIRROR_SIGNS, WRISTS
from motionwright.spaces.space import Clips

from ..corpus.clip import Clip
from .plans import Crops, Plan

_FADE_FRAMES = 13
_WOBBLE_BY_NAME = {
    "spine": 0.04,
    "neck": 0.06,
    "head": 0.1,
    "collar": 0.03,
    "shoulder": 0.13,
    "elbow": 0.08,
    "wrist": 0.15,
}
"""Radians of slow noise on these joints, which makes a network read its pins and not recall the clip."""
_WOBBLE = [sum(size for name, size in _WOBBLE_BY_NAME.items() if name in joint) for joint in JOINTS]
_ASKEW = 0.25
"""Radians by which a pinned clip may start turned."""
_REACHING, _EACH_REACH, _DONORS = 0.28, 0.4, 3
"""The share of pinned clips that may reach, the odds of each of an arm's two reaches, and the poses to choose from."""
_EARLIEST_REACH = 6
_ease: Callable[[Array], Array] = smoothstep


class _Walk(NamedTuple):
    """Motion whose root is a step along the floor in x and z, and a height in y, so that it can be blended."""

    root: Float[Tensor, "n frames 3"]
    rotations: Float[Tensor, "n frames 22 4"]
    contacts: Float[Tensor, "n frames 4"]

    def turned(self, angle: Float[Tensor, " n"]) -> "_Walk":
        spin = quaternions.yaw(angle)[:, None]
        pelvis = quaternions.multiply(spin, self.rotations[:, :, 0])[:, :, None]
        rotations = torch.cat([pelvis, self.rotations[:, :, 1:]], 2)
        return _Walk(quaternions.rotate(spin, self.root), rotations, self.contacts)

    def mirrored(self, chosen: Bool[Tensor, " n"]) -> "_Walk":
        chosen, other_side = chosen[:, None, None], self.rotations[:, :, MIRROR]
        return _Walk(
            torch.where(chosen, self.root * like((-1, 1, 1), self.root), self.root),
            torch.where(chosen[..., None], other_side * like(MIRROR_SIGNS, other_side), self.rotations),
            torch.where(chosen, self.contacts.roll(2, -1), self.contacts),
        )

    def wobbled(self, size: Float[Tensor, " n"]) -> "_Walk":
        count, frames, joints, _ = self.rotations.shape
        noise = slow_noise(count, frames, 3 * joints, size.device).unflatten(-1, (joints, 3))
        wobble = quaternions.exp(noise * like(_WOBBLE, size)[:, None] * size[:, None, None, None])
        return self._replace(rotations=quaternions.multiply(self.rotations, wobble))


def slow_noise(
    count: int, frames: int, channels: int, device: torch.device
) -> Float[Tensor, "n frames channels"]:
    return F.interpolate(torch.randn(count, channels, 5, device=device), frames, mode="linear").mT


def _blend(a: Tensor, b: Tensor, share: Tensor) -> Tensor:
    return unit(torch.lerp(torch.where(dot(a, b) < 0, -a, a), b, share))


class Frames:
    """A corpus's frames end to end, on the device."""

    def __init__(self, clips: Sequence[Clip], device: torch.device) -> None:
        self.root, self.rotations, self.contacts = (
            torch.from_numpy(np.concatenate([getattr(clip, field) for clip in clips])).to(device).float()
            for field in ("root", "rotations", "contacts")
        )

    def _read(self, crops: Crops, offsets: Float[Tensor, "n frames"]) -> _Walk:
        """By Catmull-Rom splines."""
        low, last = crops.low[:, None], crops.high[:, None] - 1
        time = (crops.start[:, None] + offsets).clamp(low, last)
        base, u = time.long(), time.frac().float()[..., None]
        weights = (u * (u * (2 - u) - 1), u * u * (3 * u - 5) + 2, u * (u * (4 - 3 * u) + 1), u * u * (u - 1))
        nearest = self.rotations[base]
        root, rotations = torch.zeros_like(self.root[base]), torch.zeros_like(nearest)
        for tap, weight in enumerate(weights, -1):
            at = (base + tap).clamp(low, last)
            turn = self.rotations[at]
            root.addcmul_(weight / 2, self.root[at])
            rotations.addcmul_(weight[..., None] * dot(turn, nearest).sign(), turn)
        root[..., ::2] = F.pad(root[..., ::2].diff(dim=1), (0, 0, 1, 0))
        return _Walk(root, unit(rotations), self.contacts[time.round().long()])

    def _nearest_other(self, walk: _Walk, plan: Plan) -> Crops:
        """Of each clip's choice of lead-ins, the one that is, give or take, nearest in pose where the two meet."""
        others = plan.others
        meeting = torch.minimum(others.start.long() + plan.lead[:, None] + 4, others.high - 1)
        apart = (1 - dot(self.rotations[meeting, 1:], walk.rotations[:, :1, 1:]).abs()).sum((2, 3))
        apart += 2 * (self.root[meeting, 1] - walk.root[:, :1, 1]).abs()
        choice = (apart * (0.3 + torch.rand_like(apart))).argmin(1, keepdim=True)
        return Crops(*(field.gather(1, choice)[:, 0] for field in others))

    def _led_in(self, walk: _Walk, plan: Plan, index: Tensor) -> _Walk:
        """Faded in from another clip, which is turned to face the same way."""
        lead = plan.lead[:, None]
        other = self._read(self._nearest_other(walk, plan), index.expand(len(lead), -1))
        seam = torch.arange(len(lead), device=lead.device), (plan.lead + 5).clamp(max=len(index) - 1), 0
        other = other.turned(
            quaternions.heading(walk.rotations[seam]) - quaternions.heading(other.rotations[seam])
        )
        share = torch.where(lead > 0, _ease((index - lead + 1) / _FADE_FRAMES), 1)[..., None]
        return _Walk(
            torch.lerp(other.root, walk.root, share),
            _blend(other.rotations, walk.rotations, share[..., None]),
            torch.lerp(other.contacts, walk.contacts, share).round(),
        )

    def _borrowed_arm(self, rotations: Tensor, arm: list[int]) -> Float[Tensor, "n 1 4 4"]:
        """Of a few poses from anywhere, the least like each clip's first."""
        count, device = len(rotations), rotations.device
        donors = self.rotations[torch.randint(len(self.rotations), (count, _DONORS), device=device)][
            :, :, arm
        ]
        unlike = dot(donors, rotations[:, :1, arm]).abs().sum((2, 3)).argmin(1)
        return donors[torch.arange(count, device=device), unlike][:, None]

    def _reaching(self, rotations: Tensor, plan: Plan, index: Tensor) -> Bool[Tensor, "n frames 22"]:
        """Swings arms, in place, to poses borrowed from elsewhere. Returns the wrist pins that explain them."""
        count, device = len(rotations), rotations.device
        pins = torch.zeros(rotations.shape[:3], dtype=torch.bool, device=device)
        reaches = plan.pinned & ~plan.repaired & (torch.rand(count, device=device) < _REACHING)
        earliest = plan.given[:, None] + _EARLIEST_REACH
        for wrist, side in 2 * list(zip(WRISTS, ("left_arm", "right_arm"), strict=True)):
            arm = list(BODY_PARTS[side])
            chance, place, hold, ease = torch.rand(4, count, 1, device=device)
            middle = (earliest + place * (plan.lengths[:, None] - earliest)).floor()
            held_frames, ease_frames = (40 * hold - 30).clamp(min=0).floor(), 9 + 8 * ease
            away = ((index - middle).abs() - held_frames).clamp(min=0)
            active = reaches[:, None] & (chance < _EACH_REACH)
            share = (active * _ease(1 - away / ease_frames))[..., None, None]
            rotations[:, :, arm] = _blend(rotations[:, :, arm], self._borrowed_arm(rotations, arm), share)
            pins[..., wrist] |= active & (away == 0)
        return pins

    def clips(self, plan: Plan, frames: int, with_pins: bool) -> tuple[Clips, Bool[Tensor, "n frames 22"]]:
        """Each starts at the origin facing +Z, or nearly so if pinned. Also gives the pins of made-up reaches."""
        count, device = len(plan.rate), plan.rate.device
        index = torch.arange(frames, device=device)
        walk = self._read(plan.crops, plan.rate[:, None] * (index - plan.lead[:, None]))
        reaches = torch.zeros(count, frames, 22, dtype=torch.bool, device=device)
        if with_pins:
            walk = self._led_in(walk, plan, index)
            reaches = self._reaching(walk.rotations, plan, index)
            walk = walk.wobbled((0.3 + 0.7 * plan.pinned) * ~plan.repaired * torch.rand(count, device=device))
        walk = walk.mirrored(plan.flipped)
        reaches = torch.where(plan.flipped[:, None, None], reaches[..., MIRROR], reaches)
        askew = _ASKEW * (plan.pinned & ~plan.repaired) * torch.randn(count, device=device)
        askew *= torch.rand(count, device=device)
        root, rotations, contacts = walk.turned(askew - quaternions.heading(walk.rotations[:, 0, 0]))
        root[..., ::2] = root[..., ::2].cumsum(1)
        return Clips(root, rotations, contacts), reaches
