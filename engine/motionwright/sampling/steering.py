"""Pins in the sampler: the network is conditioned on them, and each prediction is projected onto them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ..body.motion import Motion
from ..body.proportions import Offsets
from ..body.skeleton import OFFSETS, XZ
from ..pins.goals import Goals
from ..solve.compliance import full_compliance
from ..solve.conditions.pins import Pins
from ..solve.key_poses import set_key_poses
from ..solve.newton import newton_step
from ..solve.root_path import bend_root_path, turn_to_headings
from ..spaces.space import State
from ..spaces.targets import Targets
from .conversion import to_clips
from .corrections import Correction
from .lone_pins import LonePins
from .model import TextModel
from .targets import DenseTargets, dense_targets, on_model_body


def carry_to_goals(motion: Motion, goals: Goals) -> Motion:
    """The whole body carried and turned to the goals."""
    return turn_to_headings(bend_root_path(motion, goals), goals)


def _one_step_onto(motion: Motion, goals: Goals) -> Motion:
    """The motion moved towards the goals: along the floor first, then by one Newton step of the joints."""
    motion, remaining, _fixed = set_key_poses(carry_to_goals(motion, goals), goals)
    if len(remaining):
        rows, _status = Pins(remaining).linearised([motion])
        (motion,), _multipliers = newton_step([motion], [full_compliance(motion.skeleton)[None]], [rows])
    return motion


def with_change(model: TextModel, x_1: State, before: list[Motion], after: list[Motion]) -> State:
    """The prediction, changed as its decoded motions were.

    Only the change is carried over, because early predictions are averages, which decoding would sharpen.
    """
    space = model.space
    old, new = space.encode(to_clips(before + after)).to(model.device).chunk(2)
    return space.exp(x_1, space.log(old, new))


class _ClipSteering:
    """One clip's goals, and the latest estimate of its motion."""

    def __init__(self, model: TextModel, goals: Goals, frames: int, body: Offsets) -> None:
        self._goals = goals
        self._frames = frames
        self._body = body
        self._estimate: Motion | None = None
        self._lone_pins = LonePins(goals, frames, model.fps) if model.needs(Correction.LONE_PINS) else None

    def targets(self) -> DenseTargets:
        goals = on_model_body(self._goals, self._body, self._estimate)
        if self._lone_pins:
            goals = self._lone_pins.widened(goals)
        return dense_targets(goals, self._frames, self._estimate)

    def root_path(self) -> np.ndarray:
        return self._estimate.root[:, XZ] if self._estimate else np.zeros((self._frames, 2))

    def project(self, motion: Motion) -> Motion:
        if self._lone_pins:
            motion = self._lone_pins.softened(motion)
        self._estimate = _one_step_onto(motion, on_model_body(self._goals, self._body, motion))
        return self._estimate


class PinSteering:
    """One table of goals for each clip of a batch, at the model's frame rate, on the body given."""

    def __init__(
        self, model: TextModel, goals: Sequence[Goals], frames: int, body: Offsets = OFFSETS
    ) -> None:
        self._model = model
        self._clips = [_ClipSteering(model, table, frames, body) for table in goals]

    def _batched(self, arrays: Sequence[np.ndarray]) -> Tensor:
        batch = np.stack(arrays)
        return torch.from_numpy(batch if batch.dtype == bool else batch.astype(np.float32)).to(
            self._model.device
        )

    def hints(self, t: float) -> Tensor | None:
        space = self._model.space
        if not space.hint_features:
            return None
        fields = zip(*(clip.targets() for clip in self._clips), strict=True)
        targets = Targets(*map(self._batched, fields))
        times = torch.full((len(self._clips),), t, device=self._model.device)
        return space.hints(targets, times, self._batched([clip.root_path() for clip in self._clips]))

    def project(self, x_1: State, t: float) -> State:
        before = self._model.motions(x_1)
        after = [clip.project(motion) for clip, motion in zip(self._clips, before, strict=True)]
        return with_change(self._model, x_1, before, after)
