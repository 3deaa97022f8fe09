"""A whole request, from blocks and pins to finished motion on the character at the output rate."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..body.motion import Motion, check_fps
from ..body.proportions import Offsets
from ..body.resampling import resample, resample_loop
from ..body.skeleton import LINEAGE, UP, joint_index
from ..errors import InputError
from ..finishing.finish import finish
from ..finishing.fitting import Body, fit_to_body
from ..hands.hand_shape import HandShape
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin
from ..progress import Progress, part, silent
from ..sampling.model import TextModel
from ..solve.scene import Scene
from .acting.acting import acted
from .acting.planning import staged
from .acting.script import Script
from .blocks import Block, Prompt, as_blocks, read_blocks, total_seconds
from .breathing import with_breath
from .cleanup import blurred_joins, finishing_policy
from .climbing import is_climbing, with_holds
from .course import Setting
from .directions import Direction, check_directions, goals_and_scene
from .fingers import body_directions, shot_with_fingers
from .gait import gait_of
from .lengths import settle_lengths
from .loop_seam import with_stride
from .loops import pinned_stride, sample_loops
from .paths import Route
from .performing import as_prompted, performed
from .plans import notes_of
from .root_plan import plan_root
from .speed_limit import within_top_speed
from .stitching import sample_takes
from .terrain import ground_under
from .tidying import tidied
from .ways.surroundings import Surroundings, starting_point
from .ways.way import Traveller, find_way
from .window_sampler import WindowSampler
from .windows import LEAD_IN_SECONDS, cut_into_windows, with_margins

MAX_FRAMES = 500_000
"""In all the variations together."""

_SAMPLING_SHARE = 0.9
"""Of the progress bar; the finish takes the rest."""
_GETTING_DOWN_SECONDS = 1.2
"""A height that is pinned further than this from an end leaves the body time to stand there."""
_RELAXED_METRES = 0.02
"""How much lower than in its T-pose a body stands at ease."""
_GROUND_SECONDS = 1.0
"""How much of the end of a continued motion shows the ground that it stands on."""
_QUARTER_TURN = np.pi / 2


@dataclass(frozen=True)
class Shot:
    prompt: Prompt
    seconds: float | None
    fps: float
    pins: Sequence[Direction]
    body: Body
    loop: bool = False
    after: Motion | None = None
    plant: bool = True

    def __post_init__(self) -> None:
        check_fps(self.fps)
        check_directions(self.pins)
        if self.loop and self.after:
            raise InputError("A loop cannot continue from another motion. Ask for one or the other.")


def _frame_count(blocks: list[Block], fps: float, variations: int) -> int:
    frames = round(total_seconds(blocks) * fps)
    if not 1 <= frames * variations <= MAX_FRAMES:
        raise InputError(
            f"{total_seconds(blocks):g} seconds at {fps:g} fps must make 1 to {MAX_FRAMES} frames in all."
        )
    return frames


def _first_heading(shot: Shot, prompt: str, model: TextModel) -> float:
    """The heading with which the prompt's own way of travelling takes a body along the curve that it starts on."""
    for route in shot.pins:
        if isinstance(route, Route) and route.is_followed_curve and route.start == 0:
            x, _, z = route.first_step
            gait_x, gait_z = gait_of(model, prompt).velocity
            quarter_turns = np.round(np.arctan2(gait_x, gait_z) / _QUARTER_TURN)
            return float(np.arctan2(x, z) - quarter_turns * _QUARTER_TURN)
    return 0.0


def _upright_at(frame: int, goals: Goals, offsets: Offsets, model: TextModel) -> Goals:
    """The goals with the body standing at this frame, unless one nearby says otherwise."""
    is_near = abs(goals.frame - frame) < model.frames(_GETTING_DOWN_SECONDS)
    if not len(goals) or (goals.fixes_height & is_near).any():
        return goals
    standing = LINEAGE @ offsets - _RELAXED_METRES * UP
    upright = [Pin(name, frame, standing[joint_index(name)], axes="y") for name in ("pelvis", "head")]
    return Goals.joined([Goals.of(upright), goals])


def _last_seconds(motion: Motion, seconds: float) -> Motion:
    return motion[-max(1, round(seconds * motion.fps)) :]


def _lead_in(shot: Shot) -> Motion | None:
    """The end of the motion that the shot continues, on the shot's body and at its rate."""
    if shot.after is None:
        return None
    # Resampled backwards, so that it is the last frame that stays exactly as it is.
    backwards = resample(_last_seconds(shot.after, LEAD_IN_SECONDS)[::-1], shot.fps)
    return fit_to_body(backwards[::-1], shot.body.offsets)


class _Director:
    """One shot's way from request to result. Goals and frames are at the output rate, unless named the model's."""

    def __init__(self, shot: Shot, script: Script, sampler: WindowSampler, seeds: Sequence[int]) -> None:
        self._shot = shot
        self._sampler = sampler
        self._model = sampler.model
        self._seeds = seeds
        self._script = script
        self._blocks = list(script.blocks)
        self._frames = len(script.frames)
        self._asked, ground = goals_and_scene(
            script.directions, self._frames, shot.fps, sampler.body, shot.loop
        )
        if shot.after and ground.is_level:
            ground = ground_under(fit_to_body(_last_seconds(shot.after, _GROUND_SECONDS), sampler.body))

        # A lead-in is pinned ahead of the shot, and cut off again after the finish.
        goals = self._asked
        self._lead = 0
        if lead_in := _lead_in(shot):
            self._lead = len(lead_in)
            goals = Goals.joined([Goals.of([KeyPose(0, lead_in)]), goals.delayed(self._lead)])
        goals = within_top_speed(goals, shot.fps, np.zeros(2))
        self._stride = pinned_stride(goals, self._frames, shot.fps) if shot.loop else None
        traveller = Traveller(shot.body, starting_point(script.directions, lead_in), shot.fps, self._model)
        self._way = find_way(script, goals, ground, traveller, self._lead, shot.loop)

    def _model_goals(self, model_frames: int) -> Goals:
        """The goals on level ground at the model's rate. With no prompt, the body starts and ends upright."""
        ratio = model_frames / self._frames if self._shot.loop else self._model.fps / self._shot.fps
        goals = self._way.level_goals.retimed(ratio, model_frames)
        for block, frame in ((self._blocks[0], 0), (self._blocks[-1], model_frames - 1)):
            if not block.prompt:
                goals = _upright_at(frame, goals, self._sampler.body, self._model)
        return goals

    def sample(self, progress: Progress) -> list[Motion]:
        """The takes at the model's rate, on its body and on level ground."""
        model = self._model
        model_frames = max(2, model.frames(total_seconds(self._blocks)))
        model_lead = math.ceil(self._lead * model.fps / self._shot.fps)
        goals = self._model_goals(model_lead + model_frames)
        heading = _first_heading(self._shot, self._blocks[0].prompt, model)
        prompted = as_prompted(self._way.blocks, model)
        if self._shot.loop:
            loops = sample_loops(
                prompted, model_frames, goals, heading, self._stride, self._sampler, self._seeds, progress
            )
            return performed(loops, self._blocks, 0, self._sampler, self._seeds)
        windows = with_margins(cut_into_windows(prompted, model_frames, self._seeds, model), model_lead)
        takes = sample_takes(plan_root(windows, goals, heading, model), self._sampler, progress)
        takes = performed(takes, self._blocks, model_lead, self._sampler, self._seeds)
        if model_lead:
            return [blurred_joins(take, [model_lead], model) for take in takes]
        return takes if len(goals) else [take.at_origin(heading) for take in takes]

    def _on_the_character(self, take: Motion) -> Motion:
        """The take at the output rate and on the character's proportions."""
        shot = self._shot
        if shot.loop:
            motion = resample_loop(take, self._frames, shot.fps)
        else:
            motion = resample(take, shot.fps, self._lead + self._frames)
        motion = fit_to_body(motion, shot.body.offsets)
        return motion if self._stride is None else with_stride(motion, self._stride)

    def _solved(self, motion: Motion, seed: int) -> tuple[Motion, Scene]:
        """The motion on its goals and on the ground, or on the rungs if it is a loop that climbs; and its scene."""
        shot = self._shot
        policy = finishing_policy(self._model)
        if is_climbing(motion):
            motion, holds = with_holds(motion, self._blocks[0].prompt)
            return finish(motion, policy, shot.body, holds, plant=False), self._way.scene
        motion = with_breath(motion, [block.prompt for block in self._blocks], seed)
        motion, scene = self._way.on_ground(motion)
        script = self._script.after_lead_in(self._lead)
        motion, goals, conditions = acted(motion, self._way.goals, script, shot.body)
        return finish(motion, policy, shot.body, goals, scene, plant=shot.plant, conditions=conditions), scene

    def finish(self, take: Motion, seed: int) -> Motion:
        """The finished motion. A take that runs into the set is first sampled again, on a way that avoids it."""
        motion = self._on_the_character(take)
        way = self._way.corrected(motion)
        if way is None:
            return self._finished(motion, seed)
        again = copy(self)
        again._way = way
        again._seeds = [seed]
        (take,) = again.sample(silent)
        return again._finished(again._on_the_character(take), seed)

    def _finished(self, motion: Motion, seed: int) -> Motion:
        shot = self._shot
        motion, scene = self._solved(motion, seed)
        if self._lead:
            motion = motion[self._lead :]
        directions = self._script.directions
        motion = shot_with_fingers(motion, self._blocks, directions, scene, seed, shot.after, shot.body)
        return replace(motion, misses=self._way.still_asked(self._asked, self._lead).misses(motion))


def _make_takes(
    shot: Shot, sampler: WindowSampler, script: Script, seeds: Sequence[int], progress: Progress
) -> list[Motion]:
    director = _Director(shot, script, sampler, seeds)
    takes = director.sample(part(progress, 0, _SAMPLING_SHARE))
    finishing = part(progress, _SAMPLING_SHARE, 1)
    motions = []
    for number, take in enumerate(takes):
        finishing(number / len(takes))
        motions.append(director.finish(take, seeds[number]))
    return motions


def make_shot(shot: Shot, sampler: WindowSampler, seeds: Sequence[int], progress: Progress) -> list[Motion]:
    """One motion for each seed."""
    surroundings = Surroundings(body_directions(shot.pins), shot.body, shot.after, shot.fps, sampler.model)
    plan = surroundings.blocks(read_blocks(shot.prompt, shot.seconds, sampler.model, shot.body.stature))
    is_open_length = shot.seconds is None and not all(block.seconds for block in as_blocks(shot.prompt))
    setting = Setting(shot.fps, shot.loop, shot.after, sampler.model)
    blocks, directions = settle_lengths(plan, is_open_length, surroundings.directions(), setting)
    directions += [pin for pin in shot.pins if isinstance(pin, HandShape)]
    script = Script(blocks, directions, range(_frame_count(blocks, shot.fps, len(seeds))))
    script = surroundings.furnished(script)
    motions = staged(partial(_make_takes, shot, sampler), script, sampler, seeds, progress, shot.body)
    if not (shot.pins or shot.loop):
        motions = [tidied(motion, plan, blocks, is_continued=shot.after is not None) for motion in motions]
    return [motion.with_notes(*notes_of(blocks)) for motion in motions]
