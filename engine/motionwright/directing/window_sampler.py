"""Sampling one window, wherever on the floor its goals start it.

Motions here are at the model's frame rate and on the model's body; only the goals are on the character's.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..body.motion import Motion
from ..body.proportions import Offsets, with_proportions
from ..errors import InputError
from ..pins.goals import Goals, axis_flags
from ..progress import Progress, silent
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from ..sampling.schedule import Schedule
from ..sampling.steering import PinSteering
from ..sampling.training_free import sample_training_free
from .cleanup import cleaned_window
from .root_plan import starting_heading, starting_place

PIN_METHODS = ("told", "training-free")
_SHORTEST_SECONDS = 1.0
"""The models have seen nothing shorter, so a shorter window is cut from one of this length."""


@dataclass(frozen=True)
class WindowSampler:
    """A model with its settings, and the proportions of the body whose pins it meets."""

    model: TextModel
    schedule: Schedule
    pin_method: str
    body: Offsets

    def __post_init__(self) -> None:
        if self.pin_method not in PIN_METHODS:
            raise InputError(f"The sampler must be {' or '.join(PIN_METHODS)}, not {self.pin_method!r}.")

    def sample(
        self,
        prompt: str,
        frames: int,
        seeds: Sequence[int],
        goals: Sequence[Goals],
        heading: float = 0.0,
        progress: Progress = silent,
    ) -> list[Motion]:
        """One clip for each seed and its goals. The model starts at the origin, so they are moved there and back."""
        places = [starting_place(table) for table in goals]
        headings = [starting_heading(table, heading) for table in goals]
        at_origin = [
            table.moved(shift=-place).moved(-turn)
            for table, place, turn in zip(goals, places, headings, strict=True)
        ]
        sampled_frames = max(frames, self.model.frames(_SHORTEST_SECONDS))
        clips = self._sample_at_origin([prompt] * len(seeds), sampled_frames, seeds, at_origin, progress)
        return [
            cleaned_window(clip, table, self.model)[:frames].moved(turn, place)
            for clip, table, place, turn in zip(clips, goals, places, headings, strict=True)
        ]

    def _sample_at_origin(
        self, prompts: list[str], frames: int, seeds: Sequence[int], goals: list[Goals], progress: Progress
    ) -> list[Motion]:
        model = self.model
        if not any(map(len, goals)):
            return sample(model, prompts, frames, seeds, self.schedule, None, progress)
        if self.pin_method == "training-free":
            return sample_training_free(
                model, prompts, frames, seeds, self.schedule, goals, self.body, progress
            )
        steering = PinSteering(model, goals, frames, self.body)
        return sample(model, prompts, frames, seeds, self.schedule, steering, progress)

    def goals_repeating(self, clip: Motion, root_axes: str = "xyz") -> Goals:
        """Goals that make a window repeat a clip of the model's own."""
        every_joint = np.ones(clip.rotations.shape[:2], bool)
        root = np.tile(axis_flags(root_axes), (len(clip), 1))
        return Goals.of_motion(with_proportions(clip, self.body), every_joint, root)
