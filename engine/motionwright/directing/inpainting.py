"""Filling hidden joints and frames of a motion with the text model, which is shown all the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.easing import EXACT, eased_onto, runs, smoothest
from ..body.motion import Motion
from ..body.resampling import resample
from ..body.skeleton import HIPS, HORIZONTAL, KNEES, LINEAGE, PELVIS, UP
from ..errors import InputError
from ..finishing.fitting import fit_to_body
from ..pins.goals import Goals
from ..progress import Progress, part
from ..solve.key_poses import EASE_SECONDS
from ..solve.root_path import bend_root_path
from ..solve.scene import LEVEL_GROUND, Scene
from ..wire.generate import CONTEXT_SECONDS
from .blocks import Block
from .root_plan import plan_root
from .stitching import sample_takes
from .terrain import on_level_ground, raise_onto_ground
from .window_sampler import WindowSampler
from .windows import cut_into_windows

Mask = Bool[np.ndarray, "frames joints"]

_SEAM_SECONDS = 0.3
"""On each side of the seam of a loop that was hidden all round, how much is made a second time to close it."""


def _merged(original: Motion, take: Motion, hidden: Mask) -> Motion:
    """`take` where the original is hidden or its root is lost, eased onto the original everywhere else."""
    ease = EASE_SECONDS * original.fps
    has_root = ~original.lost_root
    root_misses = np.where(has_root[:, None], original.root - take.root, 0)
    eased_root = take.root + smoothest(ease, root_misses, EXACT * has_root)
    return replace(
        original,
        root=np.where(has_root[:, None], original.root, eased_root),
        rotations=eased_onto(take.rotations, original.rotations, ~hidden, ease),
        contacts=take.contacts,
    )


def _first_pinned_start(goals: Goals) -> tuple[np.ndarray, float]:
    """The earliest place and heading that the pelvis is pinned to."""
    placed = goals[goals.on_pelvis & goals.fixes_xz]
    facing = goals[goals.fixes_heading]
    place = placed.position[placed.frame.argmin()] * HORIZONTAL if len(placed) else np.zeros(3)
    heading = float(quaternions.heading(facing.rotation[facing.frame.argmin()])) if len(facing) else 0.0
    return place, heading


@dataclass(frozen=True)
class Inpainter:
    sampler: WindowSampler
    blocks: list[Block]
    scene: Scene = LEVEL_GROUND
    pins: Goals = field(default_factory=Goals.none)
    hidden_values_are_sound: bool = False
    """If so, the joints below a hidden one are shown to the model too, and keep their place in the world."""

    def fill(self, motion: Motion, hidden: Mask, seeds: Sequence[int], progress: Progress) -> list[Motion]:
        """For each seed, new local rotations where `hidden` is set or they are NaN, and a new root where it is NaN."""
        if np.shape(hidden) != motion.rotations.shape[:2]:
            raise InputError(
                f"The mask must have shape {motion.rotations.shape[:2]}, not {np.shape(hidden)}."
            )
        hidden = np.asarray(hidden, bool) | motion.lost_rotations
        if motion.stride is None:
            return self._fill_open(motion, hidden, seeds, progress)
        if (hidden.any(1) | motion.lost_root).all():
            return self._fill_all_round(motion, hidden, seeds, progress)
        return self._fill_loop(motion, hidden, seeds, progress)

    def _fill_open(
        self, motion: Motion, hidden: Mask, seeds: Sequence[int], progress: Progress
    ) -> list[Motion]:
        """Each stretch with something hidden is filled by itself, with a little of the motion on either side."""
        lost_root = motion.lost_root
        shown = ~hidden if self.hidden_values_are_sound else ~(hidden @ LINEAGE.T)
        known = Goals.joined([Goals.of_motion(motion, shown, ~lost_root[:, None].repeat(3, 1)), self.pins])
        steps_anew = hidden[:, [PELVIS, *HIPS, *KNEES]].any(1) | lost_root
        context = round(CONTEXT_SECONDS * motion.fps)

        roots = np.repeat(motion.root[None], len(seeds), 0)
        rotations = np.repeat(motion.rotations[None], len(seeds), 0)
        contacts = np.repeat(contacts_of(motion)[None], len(seeds), 0)
        for span in runs(ndimage.maximum_filter1d(hidden.any(1) | lost_root, 2 * context + 1)):
            stage = part(progress, span.start / len(motion), span.stop / len(motion))
            takes = self._fill_span(
                motion[span], hidden[span], known.during(span.start, span.stop), seeds, stage
            )
            for number, take in enumerate(takes):
                roots[number, span] = take.root
                rotations[number, span] = take.rotations
                contacts[number, span][steps_anew[span]] = contacts_of(take)[steps_anew[span]]
        return [
            replace(motion, root=roots[number], rotations=rotations[number], contacts=contacts[number])
            for number in range(len(seeds))
        ]

    def _fill_span(
        self, motion: Motion, hidden: Mask, known: Goals, seeds: Sequence[int], progress: Progress
    ) -> list[Motion]:
        model = self.sampler.model
        model_frames = max(2, math.ceil((len(motion) - 1) * model.fps / motion.fps) + 1)
        goals = on_level_ground(known, self.scene).retimed(model.fps / motion.fps, model_frames)
        # A window starts at the origin unless its first frame is pinned, so it is moved to the first that is.
        origin, heading = _first_pinned_start(goals)
        windows = cut_into_windows(self.blocks, model_frames, seeds, model)
        plan = plan_root(windows, goals.moved(shift=-origin), heading, model)
        results = []
        for take in sample_takes(plan, self.sampler, progress):
            take = fit_to_body(resample(take.moved(shift=origin), motion.fps, len(motion)), motion.offsets)
            take = bend_root_path(raise_onto_ground(take, self.scene), known[known.on_pelvis])
            results.append(_merged(motion, take, hidden))
        return results

    def _fill_cycles(
        self, loop: Motion, hidden: Mask, frames: range, seeds: Sequence[int], progress: Progress
    ) -> list[Motion]:
        """These frames of a loop that plays on, filled as an open motion."""
        assert loop.stride is not None
        numbers = np.array(frames)
        unrolled = replace(self, pins=self.pins.cycled(len(loop), loop.stride, frames.start, frames.stop))
        return unrolled._fill_open(loop.cycled(numbers), hidden[numbers % len(loop)], seeds, progress)

    def _fill_loop(
        self, loop: Motion, hidden: Mask, seeds: Sequence[int], progress: Progress
    ) -> list[Motion]:
        """The cycle is cut open at the frame furthest from anything hidden, so the new part cannot reach the cut."""
        frames = len(loop)
        is_intact = ~(hidden.any(1) | loop.lost_root)
        if is_intact.all():
            return [loop] * len(seeds)
        cut = int(ndimage.distance_transform_edt(np.tile(is_intact, 3))[frames : 2 * frames].argmax())
        context = round(CONTEXT_SECONDS * loop.fps)
        takes = self._fill_cycles(
            loop, hidden, range(cut - context, cut + frames + context + 1), seeds, progress
        )
        from_cut = [replace(take[context : context + frames], stride=loop.stride) for take in takes]
        cycles = [cycle.cycled(np.arange(-cut, frames - cut)) for cycle in from_cut]
        return [
            replace(loop.patched(cycle, hidden, loop.lost_root), contacts=cycle.contacts) for cycle in cycles
        ]

    def _fill_all_round(
        self, loop: Motion, hidden: Mask, seeds: Sequence[int], progress: Progress
    ) -> list[Motion]:
        """With something hidden in every frame, the cycle is filled as it lies, and then again around its seam."""
        frames = len(loop)
        has_new_path = loop.lost_root.all()
        first_pass = part(progress, 0, 0.5)
        if has_new_path:  # Its stride is new too, so nothing from the next cycle may be pinned.
            numbers = np.arange(frames + 1)
            takes = self._fill_open(loop.cycled(numbers), hidden[numbers % frames], seeds, first_pass)
        else:
            takes = self._fill_cycles(loop, hidden, range(frames + 1), seeds, first_pass)

        from_seam = np.minimum(np.arange(frames), np.arange(frames)[::-1])
        is_at_seam = from_seam < min(round(_SEAM_SECONDS * loop.fps), frames // 4)
        results = []
        for number, (take, seed) in enumerate(zip(takes, seeds, strict=True)):
            stride = loop.stride
            if has_new_path:
                start, end = take.root[[0, frames]]
                stride = (end - start) * HORIZONTAL + (self.scene.height(end) - self.scene.height(start)) * UP
            cycle = replace(take[:frames], stride=stride).with_gaps(root=loop.lost_root & is_at_seam)
            stage = part(progress, 0.5 + 0.5 * number / len(seeds), 0.5 + 0.5 * (number + 1) / len(seeds))
            results += self._fill_loop(cycle, hidden & is_at_seam[:, None], [seed], stage)
        return results
