"""Random pins on training clips, of every kind that users set: given frames, key poses, paths, joints and parts.

The numbers in `chance` are the odds of each kind. They are guesses at how often users want it.
"""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import BODY_PARTS, JOINT_COUNT, JOINTS, PELVIS
from motionwright.spaces.space import Clips
from motionwright.spaces.targets import Targets

from ..seeding import RandomTensors
from .motions import JointFlags
from .plans import Plan

_ODDS_BY_JOINT = {
    "wrist": 7,
    "ankle": 4,
    "head": 3,
    "pelvis": 2,
    "foot": 1.5,
    "knee": 1,
    "elbow": 1,
    "spine3": 1,
    "shoulder": 0.4,
    "hip": 0.3,
    "neck": 0.3,
    "spine1": 0.2,
    "spine2": 0.2,
    "collar": 0.1,
}
"""How often each is pinned on its own."""
_JOINT_ODDS = [_ODDS_BY_JOINT[name.removeprefix("left_").removeprefix("right_")] for name in JOINTS]
_ODDS_OF_EACH_JOINT_PIN = (1.0, 0.5, 0.3, 0.15)
"""Of a first, a second, a third and a fourth joint, in a clip that pins any."""
_LIMBS = ("left_leg", "right_leg", "legs", "left_arm", "right_arm", "arms")
_PARTS = [[joint in BODY_PARTS[name] for joint in range(JOINT_COUNT)] for name in (*BODY_PARTS, *_LIMBS)]
"""The parts to draw from, with the limbs in it twice."""
_STRETCH_ENDS = (-0.3, 1.3)
"""A stretch's ends are drawn from these shares of its clip, so that many run to the start or the end."""
_WAYPOINT_SECONDS = (0.4, 1.1)
"""The time between pins along a path."""
_OPENING_SECONDS = (0.05, 1.05)
_CLOSING_SECONDS = (0.05, 0.85)
"""How long the runs of whole poses are that a clip starts or ends with."""
_GAP_MIDDLE = (0.15, 0.85)
"""The shares of a clip between which a gap to repair is centred."""
_HALF_GAP_SECONDS = (0.1, 1.0)

Flags = Bool[Tensor, "n frames"]


class _Masks(NamedTuple):
    """As in `Targets`."""

    floor: JointFlags
    height: JointFlags
    rotation: JointFlags


class _FrameSets:
    """Random sets of frames, one for each clip."""

    def __init__(self, lengths: Int[Tensor, " n"], frames: int, fps: float, rng: RandomTensors) -> None:
        self.count = len(lengths)
        self.lengths = lengths[:, None]
        self.index = torch.arange(frames, device=lengths.device)
        self.fps = fps
        self.rng = rng

    def chance(self, odds: float) -> Bool[Tensor, "n 1"]:
        """All frames or none."""
        return self.rng.chance(odds, self.count, 1)

    def frames_in(self, seconds: tuple[float, float]) -> Float[Tensor, "n 1"]:
        """A number of frames, from this range of seconds."""
        return self.fps * self.rng.between(seconds, self.count, 1)

    def scattered(self, most: int) -> Flags:
        """From about one frame to about `most`, and more often few."""
        expected = 1 + (most - 1) * self.rng.uniform(self.count, 1) ** 2
        return self.rng.uniform(self.count, len(self.index)) < expected / self.lengths

    def first(self, odds: float) -> Flags:
        return (self.index == 0) & self.chance(odds)

    def last(self, odds: float) -> Flags:
        return (self.index == self.lengths - 1) & self.chance(odds)

    def stretch(self) -> Flags:
        ends = self.rng.between(_STRETCH_ENDS, self.count, 2).sort(1).values * self.lengths
        start, end = ends.split(1, 1)
        return (self.index >= start) & (self.index <= end)

    def regular(self) -> Flags:
        return self.index % self.frames_in(_WAYPOINT_SECONDS).long().clamp(min=1) == 0

    def gap(self) -> Flags:
        middle = self.lengths * self.rng.between(_GAP_MIDDLE, self.count, 1)
        return (self.index - middle).abs() < self.frames_in(_HALF_GAP_SECONDS)

    def part(self) -> Bool[Tensor, "n 1 joints"]:
        parts = torch.tensor(_PARTS, device=self.index.device)
        return parts[self.rng.below(len(parts), self.count, 1)]

    def joint(self) -> Bool[Tensor, "n 1 joints"]:
        odds = torch.tensor(_JOINT_ODDS, device=self.index.device)
        joints = torch.multinomial(odds, self.count, replacement=True, generator=self.rng.generator)
        return F.one_hot(joints, JOINT_COUNT).bool()[:, None]


def _on_all_joints(frames: Flags) -> JointFlags:
    return frames[..., None].repeat(1, 1, JOINT_COUNT)


def _whole_poses(draw: _FrameSets, given: Int[Tensor, " n"]) -> _Masks:
    """Runs of frames at the start and the end, and key poses. Some are not placed on the floor, nor in height."""
    opening = draw.chance(0.14) & (draw.index < draw.frames_in(_OPENING_SECONDS))
    opening |= draw.index < given[:, None]
    closing = draw.chance(0.18) & (draw.index >= draw.lengths - draw.frames_in(_CLOSING_SECONDS))
    keys = draw.chance(0.33) & (draw.scattered(9) | draw.first(0.6) | draw.last(0.6))
    placed = draw.chance(0.7)
    floor = opening | ((closing | keys) & placed)
    height = opening | closing | (keys & (placed | draw.chance(0.6)))
    rotation = opening | closing | keys
    return _Masks(_on_all_joints(floor), _on_all_joints(height), _on_all_joints(rotation))


def _path(draw: _FrameSets) -> Flags:
    """Where the root is pinned on the floor: along a curve, or at a few waypoints."""
    at_every_frame = draw.stretch() | draw.chance(0.6)
    along_a_curve = torch.where(draw.chance(0.4), draw.regular(), at_every_frame)
    frames = torch.where(draw.chance(0.55), along_a_curve, draw.scattered(6)) | draw.last(0.7)
    return frames & draw.chance(0.3)


def _add_joints(masks: _Masks, draw: _FrameSets) -> None:
    """Adds up to four joints, each held for a stretch or pinned at a few frames."""
    pins_joints = draw.chance(0.48)
    for odds in _ODDS_OF_EACH_JOINT_PIN:
        joint = draw.joint()
        frames = torch.where(draw.chance(0.25), draw.stretch(), draw.scattered(5))
        pinned = (frames & pins_joints & draw.chance(odds))[..., None] & joint
        masks.floor[...] |= pinned & draw.chance(0.88)[..., None]
        masks.height[...] |= pinned & draw.chance(0.94)[..., None]
        masks.rotation[...] |= pinned & draw.chance(0.35)[..., None]


def _add_tracks(masks: _Masks, draw: _FrameSets) -> None:
    """Adds the rotations of a body part, or of all but that part."""
    frames = draw.chance(0.08) & (draw.stretch() | draw.chance(0.7))
    joints = draw.part() ^ draw.chance(0.5)[..., None]
    tracked = frames[..., None] & joints
    masks.rotation[...] |= tracked
    masks.floor[..., PELVIS] |= tracked[..., PELVIS] & draw.chance(0.7)


def _all_but_a_fault(draw: _FrameSets) -> _Masks:
    """What is pinned when one or two body parts, or a short run of whole poses, are missing."""
    parts = draw.part() | (draw.part() & draw.chance(0.25)[..., None])
    missing_limbs = (draw.stretch() | draw.chance(0.65))[..., None] & parts
    seen = ~torch.where(draw.chance(0.2)[..., None], draw.gap()[..., None], missing_limbs)
    placed = _on_all_joints(seen.all(-1))
    placed[..., PELVIS] = seen[..., PELVIS]
    return _Masks(placed, placed, seen)


def random_targets(clips: Clips, plan: Plan, reaches: JointFlags, fps: float, rng: RandomTensors) -> Targets:
    """Pins that the clips meet, on those that the plan pins. `reaches` are wrist pins that must be among them."""
    draw = _FrameSets(plan.lengths, clips.root.shape[1], fps, rng)
    masks = _whole_poses(draw, plan.given)
    path = _path(draw)
    masks.floor[..., PELVIS] |= path
    masks.floor[...] |= reaches
    masks.height[...] |= reaches
    _add_joints(masks, draw)
    _add_tracks(masks, draw)

    allowed = plan.pinned[:, None] & (draw.index < draw.lengths)
    repaired = plan.repaired[:, None]
    floor, height, rotation = (
        torch.where(repaired[..., None], for_repair, for_directing) & allowed[..., None]
        for for_repair, for_directing in zip(_all_but_a_fault(draw), masks, strict=True)
    )
    facing = path & draw.chance(0.4) & allowed & ~repaired

    world = world_rotations(clips.rotations)
    positions = joint_positions(clips.root, world)
    heading = quaternions.heading(world[:, :, PELVIS])
    return Targets(positions, world, heading, floor, height, rotation, facing)
