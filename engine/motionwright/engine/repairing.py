"""`Engine`'s methods for captures and poses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..body.motion import DEFAULT_FPS, Motion
from ..body.skeleton import OFFSETS
from ..pins.pin import Pin
from ..progress import Progress, silent
from ..repair.schedules import COMPLETION, KEYPOINTS, REACHING, FlowSchedule
from .editing import Editing

if TYPE_CHECKING:
    from ..finishing.fitting import Body
    from ..repair.camera import Camera
    from ..repair.faults import Faults
    from ..repair.masks import Selection


class Repairing(Editing):
    def detect(self, motion: Motion) -> Faults:
        """The frames and joints with spikes, flips, frozen stretches, gaps, impossible angles or shifts."""
        from ..repair.detection import detect

        return detect(motion)

    def repair(
        self,
        motion: Motion,
        hidden: Selection | None = None,
        seed: int = 0,
        *,
        prompt: str = "",
        plant: bool = True,
        body: Body | None = None,
        progress: Progress = silent,
    ) -> Motion:
        """New rotations where `hidden` is set or they are NaN, or else wherever `detect` is sure of a fault.

        `hidden` is a mask of shape (frames, joints), or names of joints and body parts. `prompt` steers the fill.
        `body` is the `Character` that the motion was read from, for its shoes and its joints' limits.
        """
        from ..repair.ranges import repair

        return repair(self, motion, hidden, seed, prompt=prompt, plant=plant, body=body, progress=progress)

    def denoise(
        self,
        motion: Motion,
        *,
        where: Selection | None = None,
        strength: float = 1.0,
        plant: bool = True,
        body: Body | None = None,
        progress: Progress = silent,
    ) -> Motion:
        """The motion with `strength` times its measured jitter taken out, everywhere or only `where` is set."""
        from ..repair.denoising import denoise

        return denoise(self, motion, where, strength=strength, plant=plant, body=body, progress=progress)

    def fit(
        self,
        positions: np.ndarray,
        fps: float = DEFAULT_FPS,
        *,
        body: np.ndarray | None = None,
        noise: float | None = None,
        plant: bool = True,
        schedule: FlowSchedule | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Motion:
        """Smooth motion on a rigid skeleton from noisy joint positions (frames, joints, 3), NaN where unseen.

        The `body`'s offsets and the `noise` in metres are measured unless given. A `schedule` asks for D-Flow.
        """
        from ..repair.positions import fit_positions

        return fit_positions(
            self,
            positions,
            fps,
            body=body,
            noise=noise,
            plant=plant,
            schedule=schedule,
            seed=seed,
            progress=progress,
        )

    def complete(
        self,
        pose: Motion,
        hidden: Selection,
        count: int = 5,
        seed: int = 0,
        *,
        variety: float = 1.0,
        schedule: FlowSchedule = COMPLETION,
        progress: Progress = silent,
    ) -> list[Motion]:
        """Plausible poses that differ from this one only in the hidden joints, the likeliest first."""
        from ..repair.completion import complete

        return complete(
            self.pose_prior, pose, hidden, count, seed, variety=variety, schedule=schedule, progress=progress
        )

    def reach(
        self,
        pins: Sequence[Pin],
        count: int = 1,
        seed: int = 0,
        *,
        body: np.ndarray = OFFSETS,
        near: Motion | None = None,
        schedule: FlowSchedule = REACHING,
        progress: Progress = silent,
    ) -> list[Motion]:
        """Natural whole-body poses that meet a few pins, best first. `near` gives the body, place and heading."""
        from ..repair.natural_ik import reach

        return reach(
            self.pose_prior, pins, count, seed, body=body, near=near, schedule=schedule, progress=progress
        )

    def fit_keypoints(
        self,
        keypoints: np.ndarray,
        camera: Camera,
        fps: float = 30,
        *,
        body: np.ndarray = OFFSETS,
        grounded: bool = True,
        schedule: FlowSchedule = KEYPOINTS,
        progress: Progress = silent,
    ) -> Motion:
        """The motion behind 2D keypoints with confidences. Without `grounded` it stays in the camera's space."""
        from ..repair.lifting import fit_keypoints

        return fit_keypoints(
            self.pose_prior,
            keypoints,
            camera,
            fps,
            body=body,
            grounded=grounded,
            schedule=schedule,
            progress=progress,
        )
