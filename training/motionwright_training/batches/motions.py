"""The motion of a plan's clips: cropped, warped in time, led in from others, reaching, mirrored and placed."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.arrays import Array, dot, like, unit
from motionwright.body.easing import smoothstep
from motionwright.body.skeleton import BODY_PARTS, JOINT_COUNT, JOINTS, MIRROR, PELVIS, SIDES, WRISTS, XZ
from motionwright.spaces.space import Clips

from ..corpus.clip import Clip, fps_of
from ..geometry import Y
from ..seeding import RandomTensors
from .plans import Crops, Plan
from .relative_motion import RelativeMotion, blended_rotations

_FADE_SECONDS = 0.65
"""From a lead-in to the clip itself."""
_MEETING_SECONDS = 0.25
"""The two are compared, and turned to face the same way, this far into the fade."""
_HEIGHT_MISMATCH = 2
"""What a metre between their pelvises counts in that comparison, against 1 - |cos| for each joint."""
_MISMATCH_FACTORS = (0.3, 1.3)
"""Each mismatch is scaled at random within this range, so that lead-ins are not always the nearest."""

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
_UNPINNED_WOBBLE = 0.3
"""The share of that which clips without pins get, so that wobble does not come to mean pins."""
_LARGEST_START_TURN = 0.25
"""The deviation, in radians, of a pinned clip's first heading. Users' pins seldom face exactly ahead."""

_REACHING_ODDS = 0.28
"""How often a pinned clip may reach for places that its take did not."""
_REACHES_AN_ARM = 2
_EACH_REACH_ODDS = 0.4
_DONOR_POSES = 3
"""Of so many poses from anywhere, an arm reaches for the one that is least like its own."""
_EARLIEST_REACH_SECONDS = 0.3
"""After the given frames."""
_REACH_HOLD_SECONDS = (-1.5, 0.5)
"""How long a reach is held to each side of its middle. What is under 0 is not held, so a quarter are."""
_REACH_EASE_SECONDS = (0.45, 0.85)
"""How long the arm takes to get there."""

_smoothstep: Callable[[Array], Array] = smoothstep

JointFlags = Bool[Tensor, "n frames joints"]


def _catmull_rom_weights(u: Tensor) -> dict[int, Tensor]:
    """For a time that is the share `u` past a frame: the weights of four frames, by their offset from it."""
    return {
        -1: u * (u * (2 - u) - 1) / 2,
        0: (u * u * (3 * u - 5) + 2) / 2,
        1: u * (u * (4 - 3 * u) + 1) / 2,
        2: u * u * (u - 1) / 2,
    }


def _wobbled(motion: RelativeMotion, plan: Plan, rng: RandomTensors) -> RelativeMotion:
    count, frames, joints, _ = motion.rotations.shape
    size = torch.where(plan.pinned, 1.0, _UNPINNED_WOBBLE) * rng.uniform(count)
    size = torch.where(plan.repaired, 0, size)
    noise = rng.slow_noise(count, frames, 3 * joints).unflatten(-1, (joints, 3))
    wobble = quaternions.exp(noise * like(_WOBBLE, size)[:, None] * size[:, None, None, None])
    return motion._replace(rotations=quaternions.multiply(motion.rotations, wobble))


def _start_headings(plan: Plan, rng: RandomTensors) -> Float[Tensor, " n"]:
    count = len(plan.pinned)
    turn = _LARGEST_START_TURN * rng.uniform(count) * rng.normal(count)
    return torch.where(plan.pinned & ~plan.repaired, turn, 0)


class Frames:
    """A corpus's frames end to end, on the device."""

    def __init__(self, clips: Sequence[Clip], device: torch.device) -> None:
        def joined(arrays: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(device).float()

        self.fps = fps_of(clips)
        self.root = joined([clip.root for clip in clips])
        self.rotations = joined([clip.rotations for clip in clips])
        self.contacts = joined([clip.contacts for clip in clips])

    def _read(self, crops: Crops, offsets: Float[Tensor, "n frames"]) -> RelativeMotion:
        """The motion at these fractional frames from each crop's start, by Catmull-Rom splines."""
        low = crops.low[:, None]
        last = crops.high[:, None] - 1
        time = torch.minimum((crops.start[:, None] + offsets).clamp(min=0), last - low)
        before = low + time.long()
        reference = self.rotations[before]
        root = torch.zeros_like(self.root[before])
        rotations = torch.zeros_like(reference)
        for offset, weight in _catmull_rom_weights(time.frac()[..., None]).items():
            frame = (before + offset).clamp(low, last)
            rotation = self.rotations[frame]
            same_sign = dot(rotation, reference).sign()
            root.addcmul_(weight, self.root[frame])
            rotations.addcmul_(weight[..., None] * same_sign, rotation)
        root[..., XZ] = F.pad(root[..., XZ].diff(dim=1), (0, 0, 1, 0))
        return RelativeMotion(root, unit(rotations), self.contacts[low + time.round().long()])

    def _nearest_lead_in(
        self, motion: RelativeMotion, choices: Crops, meeting: Int[Tensor, " n"], rng: RandomTensors
    ) -> Crops:
        """Of each clip's choices, the one that is, give or take, nearest to its first pose at frame `meeting`."""
        frame = torch.minimum(choices.low + choices.start.long() + meeting[:, None], choices.high - 1)
        agreement = dot(self.rotations[frame], motion.rotations[:, :1]).abs()[..., 0]
        agreement[..., PELVIS] = 1  # a lead-in will be turned to match
        heights_apart = (self.root[frame, Y] - motion.root[:, :1, Y]).abs()
        mismatch = (1 - agreement).sum(-1) + _HEIGHT_MISMATCH * heights_apart
        nearest = (mismatch * rng.between(_MISMATCH_FACTORS, *mismatch.shape)).argmin(1, keepdim=True)
        return Crops(*(field.gather(1, nearest)[:, 0] for field in choices))

    def _led_in(
        self, motion: RelativeMotion, plan: Plan, index: Tensor, rng: RandomTensors
    ) -> RelativeMotion:
        """The clips that have a lead, faded in from another clip, which is turned to face the same way."""
        meeting = (plan.lead + round(_MEETING_SECONDS * self.fps)).clamp(max=len(index) - 1)
        crops = self._nearest_lead_in(motion, plan.lead_ins, meeting, rng)
        lead_in = self._read(crops, index.expand(len(meeting), -1))
        lead_in = lead_in.turned(motion.headings_at(meeting) - lead_in.headings_at(meeting))
        lead = plan.lead[:, None]
        faded = _smoothstep((index - lead + 1) / (_FADE_SECONDS * self.fps))
        return lead_in.faded_into(motion, torch.where(lead > 0, faded, 1))

    def _donor_arm(self, rotations: Tensor, arm: list[int], rng: RandomTensors) -> Float[Tensor, "n 1 arm 4"]:
        """For each clip, an arm's pose from elsewhere in the corpus that is unlike its first."""
        count = len(rotations)
        donors = self.rotations[rng.below(len(self.rotations), count, _DONOR_POSES)][:, :, arm]
        least_alike = dot(donors, rotations[:, :1, arm]).abs().sum((2, 3)).argmin(1)
        return donors[torch.arange(count, device=rotations.device), least_alike][:, None]

    def _add_reaches(self, rotations: Tensor, plan: Plan, index: Tensor, rng: RandomTensors) -> JointFlags:
        """Swings arms, in place, to poses from elsewhere. Returns the wrist pins that explain them."""
        count = len(rotations)
        pins = torch.zeros(rotations.shape[:3], dtype=torch.bool, device=rotations.device)
        may_reach = plan.pinned & ~plan.repaired & rng.chance(_REACHING_ODDS, count)
        earliest = plan.given[:, None] + _EARLIEST_REACH_SECONDS * self.fps
        for _ in range(_REACHES_AN_ARM):
            for side, wrist in zip(SIDES, WRISTS, strict=True):
                reaches = may_reach[:, None] & rng.chance(_EACH_REACH_ODDS, count, 1)
                middle = (earliest + rng.uniform(count, 1) * (plan.lengths[:, None] - earliest)).floor()
                held = (self.fps * rng.between(_REACH_HOLD_SECONDS, count, 1)).clamp(min=0).floor()
                ease = self.fps * rng.between(_REACH_EASE_SECONDS, count, 1)
                frames_away = ((index - middle).abs() - held).clamp(min=0)
                share = torch.where(reaches, _smoothstep(1 - frames_away / ease), 0)

                arm = list(BODY_PARTS[f"{side}_arm"])
                donor = self._donor_arm(rotations, arm, rng)
                rotations[:, :, arm] = blended_rotations(rotations[:, :, arm], donor, share[..., None, None])
                pins[..., wrist] |= reaches & (frames_away == 0)
        return pins

    def clips(self, plan: Plan, frames: int, with_pins: bool, rng: RandomTensors) -> tuple[Clips, JointFlags]:
        """The plan's clips, from the origin and facing +Z or nearly so, and the pins of their made-up reaches."""
        index = torch.arange(frames, device=rng.device)
        motion = self._read(plan.crops, plan.speed[:, None] * (index - plan.lead[:, None]))
        reaches = torch.zeros(len(plan.speed), frames, JOINT_COUNT, dtype=torch.bool, device=rng.device)
        if with_pins:
            motion = self._led_in(motion, plan, index, rng)
            reaches = self._add_reaches(motion.rotations, plan, index, rng)
            motion = _wobbled(motion, plan, rng)
        motion = motion.mirrored(plan.mirrored)
        reaches = torch.where(plan.mirrored[:, None, None], reaches[..., MIRROR], reaches)
        motion = motion.turned(_start_headings(plan, rng) - motion.headings_at(0))
        return motion.from_origin(), reaches
