"""Sampling a shot as a cycle, at the model's frame rate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL
from ..pins.goals import Goals
from ..progress import Progress
from ..sampling.model import TextModel
from . import circles
from .blocks import Block
from .climbing import climb_in, climbing_loop
from .gait import gait_of
from .loop_cut import best_cycle, frames_to_search
from .loop_seam import (
    OVERLAP_SECONDS,
    along_an_axis,
    bridge_to_start,
    close_loop,
    without_net_turn,
)
from .root_plan import plan_root, starting_place
from .stitching import sample_takes
from .window_sampler import WindowSampler
from .windows import cut_into_windows, with_margins

_LAST_PIN_SECONDS = 0.4
"""A pelvis that is pinned this near to a loop's end decides how far a cycle travels."""
_PACE_SECONDS = 0.5
"""The least time over which the pace at that pin is measured."""
_RUN_UP_SECONDS = 1.0
"""How much of the cycles on each side is sampled too, so that the body neither sets off nor stops at the seam."""
_STUDY_SECONDS = 4.0
"""How long a take is sampled for a climb's posture, or for one stride of a circle."""


def usual_loop_seconds(model: TextModel, prompt: str) -> float | None:
    """One cycle of a climb, one stride of a gait, or once round a circle. None for any other action."""
    if climb := climb_in(prompt):
        return climb.cycle_seconds
    if circles.is_spinning(prompt):
        return circles.SPIN_SECONDS
    if stride_seconds := _circling_stride_seconds(model, prompt):
        return stride_seconds * round(circles.USUAL_SECONDS / stride_seconds)
    gait = gait_of(model, prompt)
    return gait.period_seconds if gait.speed else None


def _circling_stride_seconds(model: TextModel, prompt: str) -> float | None:
    """The time of one stride, if the prompt is a gait that goes round."""
    if not circles.is_circling(prompt):
        return None
    gait = gait_of(model, prompt)
    return gait.period_seconds if gait.pace else None


def pinned_stride(goals: Goals, frames: int, fps: float) -> Float[np.ndarray, " 3"] | None:
    """A cycle's travel along the floor, if the goals decide it: to the last, and on at that pace to the seam."""
    pelvis = goals[goals.on_pelvis & goals.fixes_xz]
    if not len(pelvis) or frames - pelvis.frame.max() > _LAST_PIN_SECONDS * fps or not pelvis.frame.any():
        return None
    start = starting_place(goals)
    last_frame = pelvis.frame.max()
    last_place = pelvis.position[pelvis.frame.argmax()]
    earlier = pelvis[pelvis.frame <= last_frame - _PACE_SECONDS * fps]
    earlier_frame = earlier.frame.max(initial=0)
    earlier_place = earlier.position[earlier.frame.argmax()] if len(earlier) else start
    step = (last_place - earlier_place) / (last_frame - earlier_frame)
    return (last_place + (frames - last_frame) * step - start) * HORIZONTAL


def _free_loops(
    block: Block,
    frames: int,
    heading: float,
    sampler: WindowSampler,
    seeds: Sequence[int],
    progress: Progress,
) -> list[Motion]:
    """Loops of one action with no pins, which may be cut from anywhere in a longer take."""
    model = sampler.model
    overlap = model.frames(OVERLAP_SECONDS)

    def takes_of(length: int) -> list[Motion]:
        windows = cut_into_windows([block], length, seeds, model)
        return sample_takes(plan_root(windows, Goals.none(), heading, model), sampler, progress)

    def straight_loop(take: Motion, seed: int, length: int) -> Motion:
        cycle = best_cycle(take, length, overlap)
        cycle = bridge_to_start(cycle, length, sampler, block.prompt, seed, Goals.none())
        return along_an_axis(close_loop(without_net_turn(cycle, length), length))

    if climb := climb_in(block.prompt):
        return [climbing_loop(take, climb, frames) for take in takes_of(model.frames(_STUDY_SECONDS))]
    if circles.is_spinning(block.prompt):
        return [
            circles.on_the_spot(take, frames, circles.way_round(block.prompt, take))
            for take in takes_of(model.frames(_STUDY_SECONDS))
        ]
    if stride_seconds := _circling_stride_seconds(model, block.prompt):
        stride_frames = model.frames(stride_seconds)
        strides = max(circles.FEWEST_STRIDES, round(frames / stride_frames))
        takes = takes_of(
            max(model.frames(_STUDY_SECONDS), frames_to_search(stride_frames, overlap, model.fps))
        )
        return [
            circles.round_a_circle(
                straight_loop(take, seed, stride_frames), strides, circles.way_round(block.prompt, take)
            )
            for take, seed in zip(takes, seeds, strict=True)
        ]
    takes = takes_of(frames_to_search(frames, overlap, model.fps))
    return [straight_loop(take, seed, frames) for take, seed in zip(takes, seeds, strict=True)]


def _goals_with_overlap(goals: Goals, frames: int, overlap: int) -> Goals:
    """The goals, with those of the first frames again after the last, wherever on the floor the cycle has got to."""
    return Goals.joined([goals, goals.during(0, overlap).delayed(frames).limited_to("y", "xyz")])


def _goals_with_run_up(goals: Goals, frames: int, stride: np.ndarray, run_up: int) -> Goals:
    """The goals of a cycle and of `run_up` frames on each side, counted from the first of those."""
    pelvis = goals[goals.on_pelvis & goals.fixes_xz].limited_to("xz", "")
    start = replace(pelvis[:1], frame=np.zeros(1, int), position=starting_place(goals)[None])
    path = Goals.joined([start, pelvis[pelvis.frame > 0]]).cycled(
        frames, stride, -frames - run_up, 2 * frames + run_up
    )
    path = path[np.argsort(path.frame, kind="stable")].delayed(-frames)
    ends = np.array([0, run_up, frames + 2 * run_up - 1])
    places = np.column_stack([np.interp(ends, path.frame, values) for values in path.position.T])
    anchors = replace(start[np.zeros(len(ends), int)], frame=ends, position=places)
    cycled = goals.cycled(frames, stride, -run_up, frames + run_up)
    is_placed = np.isin(ends, cycled.frame[cycled.on_pelvis & cycled.fixes_xz])
    return Goals.joined([anchors[~is_placed], cycled])


def sample_loops(
    blocks: list[Block],
    frames: int,
    goals: Goals,
    heading: float,
    stride: Float[np.ndarray, " 3"] | None,
    sampler: WindowSampler,
    seeds: Sequence[int],
    progress: Progress,
) -> list[Motion]:
    """One loop for each seed. With pins or several blocks the timing is the user's, and is kept."""
    is_pinned = len(goals) > 0
    if len(blocks) == 1 and not is_pinned:
        return _free_loops(blocks[0], frames, heading, sampler, seeds, progress)

    model = sampler.model
    overlap = model.frames(OVERLAP_SECONDS)
    if stride is None:
        before = 0
        after = overlap
        goals = _goals_with_overlap(goals, frames, overlap)
    else:
        before = after = model.frames(_RUN_UP_SECONDS)
        goals = _goals_with_run_up(goals, frames, stride, before)
    windows = with_margins(cut_into_windows(blocks, frames, seeds, model), before, after)
    takes = sample_takes(plan_root(windows, goals, heading, model), sampler, progress)
    takes = [take[before : before + frames + overlap] for take in takes]
    goals = goals.during(before, before + frames + overlap)

    loops = []
    for take, seed in zip(takes, seeds, strict=True):
        take = bridge_to_start(take, frames, sampler, blocks[-1].prompt, seed, goals)
        if is_pinned:
            loops.append(close_loop(take, frames))
        else:
            loops.append(along_an_axis(close_loop(without_net_turn(take, frames), frames)))
    return loops
