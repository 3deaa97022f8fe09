"""A whole request, from blocks and pins to finished motion on the character at the output rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.motion import Motion, check_fps
from ..body.resampling import resample, resample_loop
from ..body.skeleton import FPS, LINEAGE, joint_index
from ..errors import InputError
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin
from ..progress import Progress, part
from ..solve.feet import Floor, Ground, level_floor
from ..solve.solver import solve_goals
from ..solve.travel import within_top_speed
from . import loops
from .blocks import Block, total_seconds
from .body import Body
from .directions import Direction, check_directions, goals_of
from .floor_clearance import out_of_the_floor
from .pacing import paced, usual_pace, usual_velocity
from .paths import Route
from .terrain import floor_under, levelled, raised
from .tidying import gripping
from .timeline import LEAD_IN, Performer, Window, windows

MAX_FRAMES = 500_000
TOE_CLEARANCE = 0.033
"""Models drag their toes, so generated steps are lifted. Captured ones are left as they were."""
_TIME_TO_GET_DOWN, _RELAXED_METRES = 1.2, 0.02


@dataclass(frozen=True)
class Shot:
    prompt: str | Sequence[Block | str]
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


def _first_heading(shot: Shot, prompt: str, performer: Performer) -> float:
    """A body that starts on a curve faces so that the prompt's own way of travelling takes it along."""
    for route in shot.pins:
        if isinstance(route, Route) and route.followed and route.frames is None and route.start == 0:
            x, _, z = route.first_step
            velocity = usual_velocity(performer.model, prompt)
            quarter_turns = np.round(np.arctan2(*velocity) / (np.pi / 2)) * velocity.any()
            return float(np.arctan2(x, z) - quarter_turns * np.pi / 2)
    return 0.0


def _standing_at(frame: int, goals: Goals, body: np.ndarray) -> Goals:
    """With no prompt, and no pin nearby to say otherwise, the body starts and ends upright on the floor."""
    near = abs(goals.frame - frame) < _TIME_TO_GET_DOWN * FPS
    if not len(goals) or (goals.position_axes[:, 1] & near).any():
        return goals
    heights = LINEAGE @ body - (0, _RELAXED_METRES, 0)
    upright = [Pin(name, frame, heights[joint_index(name)], axes="y") for name in ("pelvis", "head")]
    return Goals.joined([Goals.of(upright), goals])


def _led_in(shot: Shot, goals: Goals) -> tuple[int, Goals]:
    """How many frames of the motion before go ahead of the shot, and the goals with those frames pinned."""
    if shot.after is None:
        return 0, goals
    tail = shot.after[-max(1, round(LEAD_IN / FPS * shot.after.fps)) :]
    lead_in = shot.body.dress(resample(tail[::-1], shot.fps)[::-1])
    return len(lead_in), Goals.joined([Goals.of([KeyPose(0, lead_in)]), goals.delayed(len(lead_in))])


@dataclass(frozen=True)
class _Plan:
    """A shot as the model sees it: at its own rate, on level ground, and after any lead-in."""

    blocks: list[Block]
    frames: int
    lead: int
    goals: Goals
    heading: float


def _plan(
    shot: Shot, blocks: list[Block], goals: Goals, frames: int, lead: int, performer: Performer
) -> _Plan:
    model_frames, model_lead = max(2, round(total_seconds(blocks) * FPS)), int(np.ceil(lead * FPS / shot.fps))
    goals = goals.retimed(model_frames / frames if shot.loop else FPS / shot.fps, model_frames + model_lead)
    for block, frame in ((blocks[0], 0), (blocks[-1], model_frames + model_lead - 1)):
        goals = goals if block.prompt else _standing_at(frame, goals, performer.body)
    return _Plan(blocks, model_frames, model_lead, goals, _first_heading(shot, blocks[0].prompt, performer))


def _windows(plan: _Plan, frames: int, performer: Performer, seeds: Sequence[int]) -> list[Window]:
    pieces = windows(plan.blocks, frames, seeds)
    if len(plan.blocks) == 1 or not plan.goals.on_floor.any():
        return pieces
    return [
        replace(window, pace=usual_pace(performer.model, window.prompt)) if window.prompt else window
        for window in pieces
    ]


def _gripping(take: Motion, goals: Goals) -> Motion:
    return take if goals.position_axes[:, ::2].any() else gripping(take)


def _open_takes(plan: _Plan, performer: Performer, seeds: Sequence[int], progress: Progress) -> list[Motion]:
    """The first window holds the lead-in. With no pins to keep to, a take starts exactly at the origin."""
    first, *rest = (
        replace(window, start=window.start + plan.lead, stop=window.stop + plan.lead)
        for window in _windows(plan, plan.frames, performer, seeds)
    )
    takes = performer.perform([replace(first, start=0), *rest], plan.goals, plan.heading, progress)
    return [
        _gripping(take if len(plan.goals) else take.at_origin(plan.heading), plan.goals) for take in takes
    ]


def _cycles(plan: _Plan, performer: Performer, seeds: Sequence[int], progress: Progress) -> list[Motion]:
    """With one action and no pins the cycle may be cut anywhere; otherwise the timing is the user's."""
    goals, frames = plan.goals, plan.frames
    free = len(plan.blocks) == 1 and not len(goals)
    pieces = _windows(plan, loops.frames_to_search(frames) if free else frames, performer, seeds)
    if not free:
        pieces[-1] = replace(pieces[-1], stop=frames + loops.OVERLAP)
        goals = Goals.joined([goals, loops.recurring(goals, frames)])
    cycles = []
    for take, seed in zip(performer.perform(pieces, goals, plan.heading, progress), seeds, strict=True):
        take = loops.best_cycle(take, frames) if free else take
        take = loops.bridged(take, performer, plan.blocks[-1].prompt, seed, goals)
        cycles.append(loops.closed(_gripping(take, goals), tidy=not len(goals)))
    return cycles


def _solved(take: Motion, shot: Shot, goals: Goals, floor: Floor) -> Motion:
    motion = raised(shot.body.dress(take), floor)
    if shot.plant and not shot.loop:
        motion = out_of_the_floor(motion, goals, floor)
    return solve_goals(
        motion, goals, Ground(floor, TOE_CLEARANCE, shot.body.toe_length) if shot.plant else None
    )


def _frame_count(blocks: list[Block], fps: float, takes: int) -> int:
    frames = round(total_seconds(blocks) * fps)
    if not 1 <= frames * takes <= MAX_FRAMES:
        raise InputError(
            f"{total_seconds(blocks):g} seconds at {fps:g} fps must make 1 to {MAX_FRAMES} frames in all."
        )
    return frames


def direct(shot: Shot, performer: Performer, seeds: Sequence[int], progress: Progress) -> list[Motion]:
    """One motion for each seed."""
    blocks, directions = paced(shot.prompt, shot.seconds, shot.pins, shot.fps, shot.loop, performer.model)
    frames = _frame_count(blocks, shot.fps, len(seeds))
    asked, floor = goals_of(directions, frames, shot.fps, performer.body)
    lead, goals = _led_in(shot, asked)
    goals = within_top_speed(goals, shot.fps, np.zeros(2))
    if shot.after and floor is level_floor:
        floor = floor_under(shot.body.dress(shot.after[-max(1, round(shot.after.fps)) :]))

    plan = _plan(shot, blocks, levelled(goals, floor), frames, lead, performer)
    takes = (_cycles if shot.loop else _open_takes)(plan, performer, seeds, part(progress, 0, 0.9))

    results = []
    for number, take in enumerate(takes):
        progress(0.9 + 0.1 * number / len(takes))
        take = resample_loop(take, frames, shot.fps) if shot.loop else resample(take, shot.fps, lead + frames)
        solved = _solved(take, shot, goals, floor)
        solved = solved[lead:] if lead else solved
        results.append(replace(solved, misses=asked.misses(solved)))
    return results
