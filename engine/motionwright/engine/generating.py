"""`Engine`'s methods that make new motion from words and pins."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..body.motion import DEFAULT_FPS, Motion
from ..directing.blocks import Prompt
from ..directing.plans import Plan, make_plan
from ..models import SamplingOptions
from ..progress import Progress, silent
from ..seeds import check_seed, seed_range
from .loading import Loading

if TYPE_CHECKING:
    from ..body.placement import Placement
    from ..directing.directions import Direction
    from ..directing.window_sampler import WindowSampler
    from ..finishing.fitting import Body
    from ..sets.geometry import Meshes
    from ..sets.set import Set

IN_PLACE_PINS = "The pins were met before the travel was taken out, so the body is not at them now."


class Generating(Loading):
    def actions(self, text: str = "", count: int = 10, *, category: str | None = None) -> list[str]:
        """The names of actions that the bundled weights learned, the nearest to `text` first. Each is a prompt."""
        from ..catalogue.search import nearest

        return nearest(text, count, category)

    def plan(self, prompt: Prompt, seconds: float | None = None, *, model: str | Path = "direct") -> Plan:
        """What the prompt is understood to ask for. The plan, or a corrected list of its blocks, is a prompt too."""
        return make_plan(prompt, seconds, self.model(model))

    def generate(
        self,
        prompt: Prompt = "",
        seconds: float | None = None,
        seed: int = 0,
        *,
        fps: float = DEFAULT_FPS,
        pins: Sequence[Direction] | None = None,
        set: Set | Meshes | None = None,
        loop: bool = False,
        in_place: bool = False,
        after: Motion | None = None,
        body: Body | np.ndarray | None = None,
        plant: bool = True,
        model: str | Path = "direct",
        steps: int | None = None,
        guidance: float | None = None,
        solver: str | None = None,
        temperature: float | None = None,
        sampler: str = "told",
        progress: Progress = silent,
    ) -> Motion:
        """One clip, with any unmet pins in its `misses`.

        `set` is what stands around the character: a `Set`, or meshes as pairs of vertices and faces.
        `after` is a motion to continue from. `body` is a rig's `Character`, or offsets. `plant` holds the feet.
        `model` is `direct`, `manifold` or a checkpoint's path, and the four settings after it are its own if None.
        `sampler` is how pins steer: `told`, or MotionSpaceFlow's `training-free`.
        """
        (motion,) = self.variations(
            prompt,
            1,
            seconds,
            seed,
            fps=fps,
            pins=pins,
            set=set,
            loop=loop,
            in_place=in_place,
            after=after,
            body=body,
            plant=plant,
            model=model,
            steps=steps,
            guidance=guidance,
            solver=solver,
            temperature=temperature,
            sampler=sampler,
            progress=progress,
        )
        return motion

    def variations(
        self,
        prompt: Prompt,
        count: int,
        seconds: float | None = None,
        seed: int = 0,
        *,
        fps: float = DEFAULT_FPS,
        pins: Sequence[Direction] | None = None,
        set: Set | Meshes | None = None,
        loop: bool = False,
        in_place: bool = False,
        after: Motion | None = None,
        body: Body | np.ndarray | None = None,
        plant: bool = True,
        model: str | Path = "direct",
        steps: int | None = None,
        guidance: float | None = None,
        solver: str | None = None,
        temperature: float | None = None,
        sampler: str = "told",
        progress: Progress = silent,
    ) -> list[Motion]:
        """The clips that `generate` gives for `count` seeds from `seed` on, made in one batch."""
        from ..directing.directions import with_set
        from ..directing.shot import Shot, make_shot
        from ..finishing.fitting import as_body
        from ..rigs import root_motion

        seeds = seed_range(seed, count)
        if body is None and after is not None:
            body = after.offsets
        shot = Shot(prompt, seconds, fps, with_set(pins, set), as_body(body), loop, after, plant)

        def job(window_sampler: WindowSampler) -> list[Motion]:
            return make_shot(shot, window_sampler, seeds, progress)

        options = SamplingOptions(model, steps, guidance, solver, temperature, sampler)
        motions = self._models.run(job, options, shot.body.offsets)
        if not in_place:
            return motions
        notes = [IN_PLACE_PINS] if pins else []
        return [root_motion.in_place(motion).with_notes(*notes) for motion in motions]

    def partners(
        self,
        prompt: str,
        seconds: float | None = None,
        seed: int = 0,
        *,
        bodies: Sequence[Body | np.ndarray | None] = (None, None),
        placements: Sequence[Placement] | None = None,
        fps: float = DEFAULT_FPS,
        pins: Sequence[Sequence[Direction]] = ((), ()),
        model: str | Path = "direct",
        steps: int | None = None,
        guidance: float | None = None,
        sampler: str = "told",
        progress: Progress = silent,
    ) -> list[Motion]:
        """A clip for each of two characters who shake hands, hug, high five, talk, punch or hand something over.

        The first leads. Each clip and each list of `pins` is in its character's own space, which its placement puts
        in the scene. A rig's `Character` brings its placement; two bodies with none share one space.
        """
        from ..partners.duet import make_duet
        from ..partners.partner import pair_of

        check_seed(seed)
        generate = partial(
            self.generate, fps=fps, model=model, steps=steps, guidance=guidance, sampler=sampler
        )
        return make_duet(prompt, seconds, seed, fps, pair_of(bodies, placements), pins, generate, progress)
