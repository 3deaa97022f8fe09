"""The engine's public face. Models load on first use, and torch is imported only then."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

import numpy as np

from .body.motion import Motion
from .body.skeleton import FPS, joint_mask
from .directing.blocks import Block
from .directing.body import Body, as_body
from .errors import InputError
from .pins.pin import Pin
from .progress import Progress, silent
from .seeds import seed_range

if TYPE_CHECKING:
    import torch

    from .directing.directions import Direction
    from .directing.timeline import Performer
    from .repair.camera import Camera
    from .repair.detection import Faults
    from .repair.masks import Selection
    from .repair.prior import PosePrior
    from .sampling.model import TextModel

IN_PLACE_PINS = "The pins were met before the travel was taken out, so the body is not at them now."
_MODELS_KEPT = 3
_OUT_OF_MEMORY = "The graphics card ran out of memory, so this was made on the processor."

Prompt = str | Sequence[Block | str]


class Sampling(TypedDict, total=False):
    """Settings left out, or None, are the model's own."""

    model: str | Path
    """`direct`, `manifold` or a checkpoint's path."""
    steps: int | None
    guidance: float | None
    solver: str | None
    """`euler` or `heun`."""
    temperature: float | None
    sampler: str
    """How pins steer: `told`, or MotionSpaceFlow's `training-free`."""


class Engine:
    """Holds the loaded models. Make one and keep it; use it from one thread at a time."""

    def __init__(self, device: str = "auto", pose_model: str | Path | None = None) -> None:
        self._device_name, self._pose_model = device, pose_model
        self._loaded = lru_cache(_MODELS_KEPT)(self._load)

    @cached_property
    def device(self) -> torch.device:
        from .networks.device import choose_device

        return choose_device(self._device_name)

    @staticmethod
    def _load(path: Path, _modified: int, device: torch.device) -> TextModel:
        from .sampling.model import TextModel

        return TextModel.load(path, device)

    def model(self, name: str | Path = "direct", device: torch.device | None = None) -> TextModel:
        """A file that was trained again since it was loaded is loaded again."""
        from .sampling.model import model_file

        path = model_file(name)
        return self._loaded(path, path.exists() and path.stat().st_mtime_ns, device or self.device)

    def _performer(self, device: torch.device, body: Body, settings: Sampling) -> Performer:
        from .directing.timeline import Performer
        from .sampling.training_free import STEPS

        if unknown := set(settings) - set(Sampling.__annotations__):
            raise TypeError(f"Unexpected arguments: {', '.join(sorted(unknown))}")
        model, sampler = self.model(settings.get("model", "direct"), device), settings.get("sampler", "told")
        changes: dict[str, Any] = {"steps": STEPS} if sampler == "training-free" else {}
        changes |= {
            key: value
            for key in ("steps", "guidance", "solver", "temperature")
            if (value := settings.get(key)) is not None
        }
        return Performer(model, replace(model.schedule, **changes), sampler, body.offsets)

    def _run(self, job: Callable[[Performer], list[Motion]], body: Body, settings: Sampling) -> list[Motion]:
        from .networks.device import CPU, is_out_of_memory
        from .threads import one_blas_thread

        job = one_blas_thread()(job)
        try:
            return job(self._performer(self.device, body, settings))
        except RuntimeError as error:
            if self.device == CPU or not is_out_of_memory(error):
                raise
        logging.getLogger(__name__).warning(_OUT_OF_MEMORY)
        return [
            replace(m, notes=(*m.notes, _OUT_OF_MEMORY)) for m in job(self._performer(CPU, body, settings))
        ]

    def generate(
        self, prompt: Prompt = "", seconds: float | None = None, seed: int = 0, **options: Any
    ) -> Motion:
        """One clip. The options are those of `variations`."""
        return self.variations(prompt, 1, seconds, seed, **options)[0]

    def variations(
        self,
        prompt: Prompt,
        count: int,
        seconds: float | None = None,
        seed: int = 0,
        *,
        fps: float = FPS,
        pins: Sequence[Direction] | None = None,
        loop: bool = False,
        in_place: bool = False,
        after: Motion | None = None,
        body: Body | np.ndarray | None = None,
        plant: bool = True,
        progress: Progress = silent,
        **sampling: Unpack[Sampling],
    ) -> list[Motion]:
        """Clips for `count` seeds from `seed` on, in one batch. Unmet pins are in each clip's `misses`.

        `after` is a motion to continue from. `body` is a rig's `Character`, or offsets. `plant` holds the feet.
        """
        from .directing.shot import Shot, direct
        from .rigs.root_motion import in_place as held_in_place

        seeds, figure = seed_range(seed, count), as_body(after.offsets if body is None and after else body)
        shot = Shot(prompt, seconds, fps, list(pins or ()), figure, loop, after, plant)
        motions = self._run(lambda performer: direct(shot, performer, seeds, progress), figure, sampling)
        notes = (IN_PLACE_PINS,) * bool(shot.pins)
        return [replace(held_in_place(m), notes=m.notes + notes) for m in motions] if in_place else motions

    def regenerate(
        self,
        motion: Motion,
        prompt: Prompt = "",
        *,
        start: int = 0,
        end: int | None = None,
        joints: Sequence[str] | None = None,
        pins: Sequence[Direction] | None = None,
        seed: int = 0,
        toe_length: float | None = None,
        progress: Progress = silent,
        **sampling: Unpack[Sampling],
    ) -> Motion:
        """`motion` with frames `start` to `end`, inclusive, of these joints or body parts made again."""
        from .directing.editing import regenerate

        end = len(motion) - 1 if end is None else end
        if not 0 <= start <= end < len(motion):
            raise InputError(
                f"Frames {start} to {end} are not a range within the motion's {len(motion)} frames."
            )
        hidden, seeds = np.zeros((len(motion), 22), bool), seed_range(seed, 1)
        hidden[start : end + 1] = joint_mask(joints)
        return self._run(
            lambda performer: regenerate(
                motion, hidden, prompt, list(pins or ()), performer, seeds, progress, toe_length
            ),
            as_body(motion.offsets),
            sampling,
        )[0]

    def inpaint(
        self,
        motion: Motion,
        hidden: np.ndarray,
        prompt: Prompt = "",
        seeds: Sequence[int] = (0,),
        progress: Progress = silent,
        **sampling: Unpack[Sampling],
    ) -> list[Motion]:
        """The text model's guesses at hidden rotations and at a NaN root, one for each seed, with no solve."""
        from .directing.editing import inpaint

        body = as_body(motion.offsets)
        return self._run(
            lambda performer: inpaint(motion, hidden, prompt, performer, seeds, progress), body, sampling
        )

    @property
    def pose_prior(self) -> PosePrior:
        from .repair.prior import load_prior

        return load_prior(self._pose_model)

    def detect(self, motion: Motion) -> Faults:
        """The frames and joints with spikes, flips, frozen stretches, gaps or impossible angles."""
        from .repair.detection import detect

        return detect(motion)

    def repair(
        self, motion: Motion, hidden: Selection | None = None, seed: int = 0, **options: Any
    ) -> Motion:
        """New rotations where `hidden` (frames, 22) is set, or else wherever `detect` finds a fault."""
        from .repair.ranges import repair

        return repair(self, motion, hidden, seed, **options)

    def fit(self, positions: np.ndarray, fps: float = FPS, **options: Any) -> Motion:
        """Smooth motion on a rigid skeleton from noisy joint positions (frames, 22, 3), NaN where unseen."""
        from .repair.cleaning import fit

        return fit(self, positions, fps, **options)

    def denoise(self, motion: Motion, **options: Any) -> Motion:
        from .repair.cleaning import denoise

        return denoise(self, motion, **options)

    def complete(
        self, pose: Motion, hidden: Selection, count: int = 5, seed: int = 0, **options: Any
    ) -> list[Motion]:
        """Plausible poses that differ from this one only in the hidden joints."""
        from .repair.hypotheses import complete

        return complete(self, pose, hidden, count, seed, **options)

    def reach(self, pins: Sequence[Pin], count: int = 1, seed: int = 0, **options: Any) -> list[Motion]:
        """Natural whole-body poses that meet a few targets."""
        from .repair.natural_ik import reach

        return reach(self.pose_prior, pins, count, seed, **options)

    def fit_keypoints(self, keypoints: np.ndarray, camera: Camera, fps: float = 30, **options: Any) -> Motion:
        """The motion, root included, behind 2D keypoints with confidences."""
        from .repair.lifting import fit_keypoints

        return fit_keypoints(self.pose_prior, keypoints, camera, fps, **options)
