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
from motionwright.body.skeleton import BODY_PARTS, MIRROR, WRISTS
from motionwright.solve.easing import smoothstep
from motionwright.spaces.space import Clips

from ..corpus.clip import Clip
from .plans import Crops, Plan

_FADE_FRAMES = 13
_WOBBLE = (
    0,
    0,
    0,
    0.04,
    0,
    0,
    0.04,
    0,
    0,
    0.04,
    0,
    0,
    0.06,
    0.03,
    0.03,
    0.1,
    0.13,
    0.13,
    0.08,
    0.08,
    0.15,
    0.15,
)
"""Radians of slow noise on each joint, which makes a network read its pins and not recall the clip."""
_REACHING = 0.28
_ease: Callable[[Array], Array] = smoothstep


class _Walk(NamedTuple):
    """Motion whose root is a step along the floor in x and z, and a height in y, so that it can be blended."""

    root: Float[Tensor, "n frames 3"]
    rotations: Float[Tensor, "n frames 22 4"]
    contacts: Float[Tensor, "n frames 4"]

    def turned(self, angle: Float[Tensor, " n"]) -> "_Walk":
        spin = quaternions.yaw(angle)[:, None]
        pelvis = quaternions.multiply(spin, self.rotations[:, :, 0])[:, :, None]
        return _Walk(
            quaternions.rotate(spin, self.root),
            torch.cat([pelvis, self.rotations[:, :, 1:]], 2),
            self.contacts,
        )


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

    def _led_in(self, walk: _Walk, plan: Plan, index: Tensor) -> _Walk:
        """Faded in from whichever of the other clips is, give or take, nearest in pose."""
        others, lead = plan.others, plan.lead[:, None]
        meeting = torch.minimum(others.start.long() + lead + 4, others.high - 1)
        apart = (1 - dot(self.rotations[meeting, 1:], walk.rotations[:, :1, 1:]).abs()).sum((2, 3))
        apart += 2 * (self.root[meeting, 1] - walk.root[:, :1, 1]).abs()
        choice = (apart * (0.3 + torch.rand_like(apart))).argmin(1, keepdim=True)
        other = self._read(
            Crops(*(field.gather(1, choice)[:, 0] for field in others)), index.expand(len(lead), -1)
        )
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

    def _reaching(self, rotations: Tensor, plan: Plan, index: Tensor) -> Bool[Tensor, "n frames 22"]:
        """Swings arms, in place, to poses borrowed from elsewhere. Returns the wrist pins that explain them."""
        count, device = len(rotations), rotations.device
        pins = torch.zeros(rotations.shape[:3], dtype=torch.bool, device=device)
        reaches = plan.pinned & ~plan.repaired & (torch.rand(count, device=device) < _REACHING)
        for wrist, side in 2 * list(zip(WRISTS, ("left_arm", "right_arm"), strict=True)):
            arm, (chance, place, hold, ease) = list(BODY_PARTS[side]), torch.rand(4, count, 1, device=device)
            donors = self.rotations[torch.randint(len(self.rotations), (count, 3), device=device)][:, :, arm]
            unlike = dot(donors, rotations[:, :1, arm]).abs().sum((2, 3)).argmin(1)
            donor = donors[torch.arange(count, device=device), unlike][:, None]
            frame = (plan.given[:, None] + 6 + place * (plan.lengths - plan.given - 6)[:, None]).floor()
            away = ((index - frame).abs() - (40 * hold - 30).clamp(min=0).floor()).clamp(min=0)
            active = reaches[:, None] & (chance < 0.4)
            share = active * _ease(1 - away / (9 + 8 * ease))
            rotations[:, :, arm] = _blend(rotations[:, :, arm], donor, share[..., None, None])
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
            size = (0.3 + 0.7 * plan.pinned) * ~plan.repaired * torch.rand(count, device=device)
            wobble = (
                slow_noise(count, frames, 66, device).unflatten(-1, (22, 3)) * like(_WOBBLE, size)[:, None]
            )
            wobble = quaternions.exp(wobble * size[:, None, None, None])
            walk = walk._replace(rotations=quaternions.multiply(walk.rotations, wobble))
        flipped, sign = plan.flipped[:, None, None], like((1, 1, -1, -1), walk.root)
        walk = _Walk(
            torch.where(flipped, -walk.root * sign[1:], walk.root),
            torch.where(flipped[..., None], walk.rotations[:, :, MIRROR] * sign, walk.rotations),
            torch.where(flipped, walk.contacts.roll(2, -1), walk.contacts),
        )
        askew = (
            0.25
            * (plan.pinned & ~plan.repaired)
            * torch.randn(count, device=device)
            * torch.rand(count, device=device)
        )
        root, rotations, contacts = walk.turned(askew - quaternions.heading(walk.rotations[:, 0, 0]))
        root[..., ::2] = root[..., ::2].cumsum(1)
        return Clips(root, rotations, contacts), torch.where(flipped, reaches[..., MIRROR], reaches)
