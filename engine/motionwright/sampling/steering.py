"""Pins in the sampler: the network is told of them, and each prediction is projected onto them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor

from ..body import quaternions
from ..body.kinematics import joint_positions
from ..body.motion import Motion
from ..body.proportions import fitted
from ..body.skeleton import OFFSETS
from ..pins.goals import Goals
from ..solve.facing import faced
from ..solve.newton import GIVE, goal_rows, newton_step
from ..solve.posing import posed
from ..solve.travel import pulled
from ..spaces.space import State
from ..spaces.targets import Targets
from .conversion import to_clips, to_motions
from .lone_pins import LonePins
from .model import TextModel


def standing(frames: int) -> Motion:
    return Motion(np.tile(OFFSETS[0], (frames, 1)), np.tile(quaternions.IDENTITY, (frames, 22, 1)))


def on_model_body(goals: Goals, body: Float[np.ndarray, "22 3"], estimate: Motion | None) -> Goals:
    """Goals for the model's joints that put a character of these proportions on its own, in about this pose."""
    if not goals.offset.any() and np.array_equal(body, OFFSETS):
        return goals
    motion = estimate or standing(1)
    here = goals if estimate else replace(goals, frame=0 * goals.frame)
    plain = np.zeros_like(goals.offset)
    gap = replace(here, offset=plain).points(motion) - here.points(fitted(motion, body))
    return replace(goals, position=goals.position + gap * (1 if estimate else (0, 1, 0)), offset=plain)


def dense_targets(goals: Goals, frames: int, estimate: Motion | None = None) -> list[np.ndarray]:
    """The fields of `Targets` for one clip. A pin on x or z alone takes the other from the estimate."""
    position, rotation = np.zeros((frames, 22, 3)), np.tile(quaternions.IDENTITY, (frames, 22, 1))
    floor, height, turned = np.zeros((3, frames, 22), bool)
    heading, headed = np.zeros(frames), np.zeros(frames, bool)
    along_floor, places = goals.on_floor, goals.position
    if estimate and (goals.position_axes[:, 0] != goals.position_axes[:, 2]).any():
        along_floor = goals.position_axes[:, ::2].any(1)
        places = goals.points(estimate) + goals.shifts(estimate)
    for rows, mask, axes in (
        (along_floor, floor, slice(None, None, 2)),
        (goals.position_axes[:, 1], height, 1),
    ):
        at = goals.frame[rows], goals.joint[rows]
        mask[at], position[(*at, axes)] = True, places[rows, axes]
    whole = goals.rotation_axes.all(1)
    turned[goals.frame[whole], goals.joint[whole]] = True
    rotation[goals.frame[whole], goals.joint[whole]] = goals.rotation[whole]
    facing = (goals.joint == 0) & goals.rotation_axes[:, 1] & ~whole
    heading[goals.frame[facing]] = quaternions.heading(goals.rotation[facing])
    headed[goals.frame[facing]] = True

    keys = turned.all(1)  # the network learned whole poses with every joint's position given
    if keys.any():
        body = joint_positions(position[keys, 0], rotation[keys])
        for mask, which in ((floor, [1, 0, 1]), (height, [0, 1, 0])):
            filled = mask[keys, :1]
            position[keys] = np.where(filled[..., None] & np.array(which, bool), body, position[keys])
            mask[keys] |= filled
    return [position, rotation, heading, floor, height, turned, headed]


def towards(motion: Motion, goals: Goals) -> Motion:
    """The whole body carried and turned to the goals."""
    return faced(pulled(motion, goals), goals)


def projected(motion: Motion, goals: Goals) -> Motion:
    """One step onto the goals: along the floor first, then by the joints."""
    motion, goals, _fixed = posed(towards(motion, goals), goals)
    if len(goals):
        motion, _pushes = newton_step(motion, [goal_rows(motion, goals, goals.errors(motion))], GIVE[None])
    return motion


class PinSteering:
    """One table of goals for each clip of a batch, at the model's frame rate, on the body given."""

    def __init__(
        self, model: TextModel, goals: Sequence[Goals], frames: int, body: Float[np.ndarray, "22 3"] = OFFSETS
    ) -> None:
        self.space, self.device = model.space, model.device
        self.goals, self.frames, self.body = goals, frames, body
        self.estimates: list[Motion | None] = [None] * len(goals)
        self.lone = [LonePins(table, frames) for table in goals]

    def _told(self, clip: int) -> list[np.ndarray]:
        goals = on_model_body(self.goals[clip], self.body, self.estimates[clip])
        return dense_targets(self.lone[clip].widened(goals), self.frames, self.estimates[clip])

    def _projected(self, clip: int, motion: Motion) -> Motion:
        goals, motion = self.goals[clip], self.lone[clip].softened(motion)
        self.estimates[clip] = motion = projected(motion, on_model_body(goals, self.body, motion))
        return motion

    def hints(self, t: float) -> Tensor | None:
        if not self.space.hint_features:
            return None
        clips = [self._told(clip) for clip in range(len(self.goals))]
        paths = [np.zeros((self.frames, 2)) if e is None else e.root[:, ::2] for e in self.estimates]
        *fields, path = (self._tensor(np.stack(field)) for field in (*zip(*clips, strict=True), paths))
        return self.space.hints(Targets(*fields), torch.full((len(clips),), t, device=self.device), path)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array if array.dtype == bool else array.astype(np.float32)).to(self.device)

    def project(self, x_1: State, t: float) -> State:
        before = to_motions(self.space.decode(x_1.cpu()))
        return self.moved(x_1, before, [self._projected(clip, motion) for clip, motion in enumerate(before)])

    def moved(self, x_1: State, before: list[Motion], after: list[Motion]) -> State:
        """Only the change is carried over: early predictions are averages, which decoding would sharpen."""
        old, new = self.space.encode(to_clips(before + after)).to(self.device).chunk(2)
        return self.space.exp(x_1, self.space.log(old, new))
