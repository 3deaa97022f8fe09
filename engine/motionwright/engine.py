"""The engine's public face. Models load on first use, and torch is imported only then."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .body.motion import DEFAULT_FPS, Motion, check_fps
from .body.skeleton import OFFSETS
from .directing.blocks import Prompt
from .directing.plans import Plan, make_plan
from .errors import InputError
from .game.moves import PLAIN_IDLE, Move
from .models import Models, SamplingOptions
from .pins.pin import Pin
from .progress import Progress, silent
from .repair.schedules import COMPLETION, KEYPOINTS, REACHING, FlowSchedule
from .seeds import check_seed, seed_range

if TYPE_CHECKING:
    import torch

    from .body.placement import Placement
    from .directing.directions import Direction
    from .directing.window_sampler import WindowSampler
    from .finishing.fitting import Body
    from .game.joined_loops import JoinedLoops
    from .game.studio import Studio
    from .pins.prop import Prop
    from .repair.camera import Camera
    from .repair.faults import Faults
    from .repair.masks import Selection
    from .repair.prior import PosePrior
    from .sampling.model import TextModel
    from .sets.geometry import Meshes
    from .sets.set import Set

IN_PLACE_PINS = "The pins were met before the travel was taken out, so the body is not at them now."


class Engine:
    """Holds the loaded models. Make one and keep it; use it from one thread at a time."""

    def __init__(self, device: str = "auto", pose_model: str | Path | None = None) -> None:
        self._models = Models(device)
        self._pose_model = pose_model

    @property
    def device(self) -> torch.device:
        return self._models.device

    def model(self, name: str | Path = "direct") -> TextModel:
        """A bundled text model by name, or a checkpoint by its path."""
        return self._models.text_model(name, self.device)

    def actions(self, text: str = "", count: int = 10, *, category: str | None = None) -> list[str]:
        """The names of actions that the bundled weights learned, the nearest to `text` first. Each is a prompt."""
        from .catalogue.search import nearest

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
        from .directing.directions import with_set
        from .directing.shot import Shot, make_shot
        from .finishing.fitting import as_body
        from .rigs import root_motion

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
        from .partners.duet import make_duet
        from .partners.partner import pair_of

        check_seed(seed)
        generate = partial(
            self.generate, fps=fps, model=model, steps=steps, guidance=guidance, sampler=sampler
        )
        return make_duet(prompt, seconds, seed, fps, pair_of(bodies, placements), pins, generate, progress)

    def _studio(
        self, fps: float, body: Body | np.ndarray | None, model: str | Path, pins: Sequence[Direction] = ()
    ) -> Studio:
        from .finishing.fitting import as_body
        from .game.studio import Studio

        check_fps(fps)
        return Studio(partial(self.variations, model=model), fps, as_body(body), pins)

    def locomotion(
        self,
        prompt: str,
        speed: float | None = None,
        fps: float = DEFAULT_FPS,
        seed: int = 0,
        *,
        idle: str = PLAIN_IDLE,
        pins: Sequence[Direction] = (),
        body: Body | np.ndarray | None = None,
        model: str | Path = "direct",
    ) -> JoinedLoops:
        """A gait's loops in eight directions, by degrees to the left, and the clips that join them.

        `pins` are what holds throughout: a `Prop` in the hand, or a `HandShape`.
        """
        from .game.idles import idle_loop
        from .game.joined_loops import JoinedLoops
        from .game.locomotion import locomotion

        studio = self._studio(fps, body, model, pins)
        loops = locomotion(studio, prompt, speed, seed)
        return JoinedLoops(loops, partial(idle_loop, studio, idle, seed), studio.body)

    def one_off(
        self,
        prompt: str,
        idle: Motion,
        seconds: float | None = None,
        seed: int = 0,
        *,
        pins: Sequence[Direction] = (),
        body: Body | None = None,
        model: str | Path = "direct",
    ) -> Motion:
        """A trimmed move that starts and ends on the idle's first frame, at the idle's rate and on its body."""
        from .game.one_offs import one_off

        studio = self._studio(idle.fps, body or idle.offsets, model, pins)
        return one_off(studio, prompt, idle, seed, seconds)

    def move_set(
        self,
        moves: Sequence[Move],
        fps: float = DEFAULT_FPS,
        *,
        only: Collection[str] | None = None,
        props: Sequence[Prop] = (),
        body: Body | np.ndarray | None = None,
        model: str | Path = "direct",
        progress: Progress = silent,
    ) -> dict[str, Motion]:
        """The clips of a game's set by name: of all its moves, or of those that `only` names.

        A move holds the one of the `props` whose `thing` it names.
        """
        from .game.move_sets import make_set

        return make_set(self._studio(fps, body, model), moves, only, props, progress)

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
        from .directing.directions import with_set
        from .directing.editing import checked_mask, regenerate
        from .finishing.fitting import as_body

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
        from .directing.fingers import add_hands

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
        from .adjusting.adjust import adjust
        from .adjusting.adjustment import Adjustment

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
        from .adjusting.similar import Likeness, similar_takes
        from .finishing.fitting import as_body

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
        from .directing.changed_ranges import described_blocks
        from .directing.inpainting import Inpainter
        from .finishing.fitting import as_body

        def job(window_sampler: WindowSampler) -> list[Motion]:
            blocks = described_blocks(prompt, window_sampler.model)
            return Inpainter(window_sampler, blocks).fill(motion, hidden, seeds, progress)

        options = SamplingOptions(model, steps, guidance, temperature=temperature)
        return self._models.run(job, options, as_body(motion.offsets).offsets)

    @property
    def pose_prior(self) -> PosePrior:
        from .repair.prior import load_prior

        return load_prior(self._pose_model)

    def detect(self, motion: Motion) -> Faults:
        """The frames and joints with spikes, flips, frozen stretches, gaps, impossible angles or shifts."""
        from .repair.detection import detect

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
        from .repair.ranges import repair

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
        from .repair.denoising import denoise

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
        from .repair.positions import fit_positions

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
        from .repair.completion import complete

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
        from .repair.natural_ik import reach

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
        from .repair.lifting import fit_keypoints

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
