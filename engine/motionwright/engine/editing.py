"""`Engine`'s methods that change a motion that exists."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..body.motion import Motion
from ..directing.blocks import Prompt
from ..errors import InputError
from ..models import SamplingOptions
from ..progress import Progress, silent
from ..seeds import check_seed, seed_range
from .loading import Loading

if TYPE_CHECKING:
    from ..directing.directions import Direction
    from ..directing.window_sampler import WindowSampler
    from ..finishing.fitting import Body
    from ..sets.geometry import Meshes
    from ..sets.set import Set


class Editing(Loading):
    def regenerate(
        self,
        motion: Motion,
        prompt: Prompt = "",
        *,
        start: int = 0,
        end: int | None = None,
        joints: Sequence[str] | None = None,
        keep: np.ndarray | None = None,
        pins: Sequence[Direction] | None = None,
        set: Set | Meshes | None = None,
        seed: int = 0,
        body: Body | None = None,
        model: str | Path = "direct",
        steps: int | None = None,
        guidance: float | None = None,
        solver: str | None = None,
        temperature: float | None = None,
        sampler: str = "told",
        progress: Progress = silent,
    ) -> Motion:
        """`motion` with frames `start` to `end`, inclusive, of these joints or body parts made again.

        `keep` is a mask of shape (frames, joints) of local rotations that stay all the same, such as hand edits.
        `body` is the rig's `Character` that the motion was read from, if there is one.
        """
        from ..directing.directions import with_set
        from ..directing.editing import checked_mask, regenerate
        from ..finishing.fitting import as_body

        check_seed(seed)
        end = len(motion) - 1 if end is None else end
        if not 0 <= start <= end < len(motion):
            raise InputError(
                f"Frames {start} to {end} are not a range within the motion's {len(motion)} frames."
            )
        hidden = np.zeros(motion.rotations.shape[:2], bool)
        hidden[start : end + 1] = motion.skeleton.mask(joints)
        hidden &= ~checked_mask(keep, motion)
        directions = with_set(pins, set)

        def job(window_sampler: WindowSampler) -> list[Motion]:
            return [regenerate(motion, hidden, prompt, directions, window_sampler, int(seed), body, progress)]

        options = SamplingOptions(model, steps, guidance, solver, temperature, sampler)
        (result,) = self._models.run(job, options, as_body(motion.offsets).offsets)
        return result

    def add_hands(
        self,
        motion: Motion,
        prompt: Prompt = "",
        *,
        pins: Sequence[Direction] = (),
        seed: int = 0,
        overwrite: bool = False,
        body: Body | None = None,
    ) -> Motion:
        """`motion` with fingers that suit the prompt, or with none what the body does. The body is unchanged.

        A hand whose fingers were posed or captured keeps them, unless told to `overwrite`.
        """
        from ..directing.fingers import add_hands

        check_seed(seed)
        return add_hands(motion, prompt, pins, int(seed), body, overwrite)

    def adjust(
        self,
        motion: Motion,
        *,
        speed: float = 1.0,
        size: float = 1.0,
        energy: float = 1.0,
        lean: float = 0.0,
        crouch: float = 0.0,
        stride: float = 1.0,
        arm_spacing: float = 0.0,
        head_height: float = 0.0,
        travel_speed: float = 0.0,
        mirror: bool = False,
        trim: tuple[int, int] | None = None,
        start: int = 0,
        end: int | None = None,
        pins: Sequence[Direction] | None = None,
        body: Body | None = None,
    ) -> Motion:
        """`motion` changed as `adjusting.adjustment.Adjustment` describes, with its feet planted. No model is used.

        `pins` are on the frames of `motion`, and stay met at the same moments of the action.
        """
        from ..adjusting.adjust import adjust
        from ..adjusting.adjustment import Adjustment

        adjustment = Adjustment(
            speed=speed,
            size=size,
            energy=energy,
            lean=lean,
            crouch=crouch,
            stride=stride,
            arm_spacing=arm_spacing,
            head_height=head_height,
            travel_speed=travel_speed,
            mirror=mirror,
            trim=trim,
            start=start,
            end=end,
        )
        return adjust(motion, adjustment, list(pins or ()), body).motion

    def more_like(
        self,
        motion: Motion,
        prompt: str = "",
        count: int = 1,
        seed: int = 0,
        *,
        strength: float = 0.5,
        pins: Sequence[Direction] | None = None,
        keep: np.ndarray | None = None,
        body: Body | None = None,
        model: str | Path = "direct",
        progress: Progress = silent,
    ) -> list[Motion]:
        """Takes with the timing and footwork of `motion`: barely others at a `strength` of 0.1, and freely at 1.

        A `prompt` such as "tired" restyles them. `keep` and `body` are as for `regenerate`.
        """
        from ..adjusting.similar import Likeness, similar_takes
        from ..finishing.fitting import as_body

        seeds = seed_range(seed, count)
        likeness = Likeness(motion, prompt, strength, list(pins or ()), keep, body)

        def job(window_sampler: WindowSampler) -> list[Motion]:
            return similar_takes(likeness, window_sampler, seeds, progress)

        return self._models.run(job, SamplingOptions(model), as_body(motion.offsets).offsets)

    def inpaint(
        self,
        motion: Motion,
        hidden: np.ndarray,
        prompt: Prompt = "",
        seeds: Sequence[int] = (0,),
        progress: Progress = silent,
        *,
        model: str | Path = "direct",
        steps: int | None = None,
        guidance: float | None = None,
        temperature: float | None = None,
    ) -> list[Motion]:
        """The text model's guesses at hidden rotations and at a NaN root, one for each seed, not yet finished."""
        from ..directing.changed_ranges import described_blocks
        from ..directing.inpainting import Inpainter
        from ..finishing.fitting import as_body

        def job(window_sampler: WindowSampler) -> list[Motion]:
            blocks = described_blocks(prompt, window_sampler.model)
            return Inpainter(window_sampler, blocks).fill(motion, hidden, seeds, progress)

        options = SamplingOptions(model, steps, guidance, temperature=temperature)
        return self._models.run(job, options, as_body(motion.offsets).offsets)
