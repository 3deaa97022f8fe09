"""A whole request, from blocks and pins to finished motion on the character at the output rate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import quaternions
from ..body.motion import Motion, check_fps
from ..body.proportions import fitted
from ..body.resampling import resample, resample_loop
from ..body.skeleton import ANKLES, FPS, HIPS, KNEES, LINEAGE, joint_index
from ..errors import InputError
from ..progress import Progress, part
from ..solve.feet import Floor, Ground
from ..solve.goals import Goals
from ..solve.solver import check_within, solve_goals
from ..solve.travel import within_top_speed
from . import loops
from .blocks import Block, total_seconds
from .body import Body
from .floor_clearance import out_of_the_floor
from .pacing import paced, usual_velocity
from .paths import Direction, Route, floor_of
from .pins import KeyPose, Pin
from .terrain import levelled, raised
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


def check_directions(pins: Sequence[Direction]) -> None:
    if not all(isinstance(pin, Direction) for pin in pins):
        raise InputError("Every pin must be a Pin, a KeyPose or a Route.")


def _on_body(key: KeyPose, offsets: np.ndarray) -> KeyPose:
    """A pose read from the character itself is left exactly as it is."""
    limbs = [0, *HIPS, *KNEES, *ANKLES]
    same = np.allclose(key.pose.offsets[..., limbs, :], offsets[limbs], atol=0.01)
    return key if same else replace(key, pose=fitted(key.pose, offsets))


def goals_of(
    directions: Sequence[Direction], frames: int, fps: float, offsets: np.ndarray
) -> tuple[Goals, Floor]:
    directions = [_on_body(item, offsets) if isinstance(item, KeyPose) else item for item in directions]
    routes = [item for item in directions if isinstance(item, Route)]
    pins = [pin for route in routes for pin in route.pins(frames, fps)]
    pins_and_keys = [item for item in directions if not isinstance(item, Route)] + pins
    check_within(pins_and_keys, frames)
    return Goals.of(pins_and_keys), floor_of(routes)


def _first_heading(shot: Shot, prompt: str, performer: Performer) -> float:
    """A body that starts on a curve faces so that the prompt's own way of travelling takes it along."""
    for route in (r for r in shot.pins if isinstance(r, Route) and r.frames is None and r.start == 0):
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


def _lead_in(shot: Shot) -> Motion | None:
    if shot.after is None:
        return None
    tail = shot.after[-max(1, round(LEAD_IN / FPS * shot.after.fps)) :]
    return shot.body.dress(resample(tail[::-1], shot.fps)[::-1])


def _looped(
    performer: Performer,
    blocks: list[Block],
    frames: int,
    seeds: Sequence[int],
    goals: Goals,
    heading: float,
    progress: Progress,
) -> list[Motion]:
    """With one action and no pins the cycle may be cut anywhere; otherwise the timing is the user's."""
    free = len(blocks) == 1 and not len(goals)
    plan = windows(blocks, loops.frames_to_search(frames) if free else frames, seeds)
    if not free:
        plan[-1] = replace(plan[-1], stop=frames + loops.OVERLAP)
        goals = Goals.joined([goals, _recurring(goals, frames)])
    takes = performer.perform(plan, goals, heading, progress)
    takes = [loops.best_cycle(take, frames) if free else take for take in takes]
    takes = [
        loops.bridged(t, performer, blocks[-1].prompt, seed, goals)
        for t, seed in zip(takes, seeds, strict=True)
    ]
    return [loops.closed(_gripping(take, goals), tidy=not len(goals)) for take in takes]


def _gripping(take: Motion, goals: Goals) -> Motion:
    return take if goals.position_axes[:, ::2].any() else gripping(take)


def _recurring(goals: Goals, frames: int) -> Goals:
    """The first frames' goals again in the overlap, wherever on the floor the cycle has got to."""
    early = goals.during(0, loops.OVERLAP).delayed(frames)
    return replace(early, position_axes=early.position_axes & [False, True, False])


def _after(plan: list[Window], lead: int) -> list[Window]:
    """The windows made later by a lead-in, which the first of them holds."""
    later = [replace(window, start=window.start + lead, stop=window.stop + lead) for window in plan]
    return [replace(later[0], start=0), *later[1:]]


def direct(shot: Shot, performer: Performer, seeds: Sequence[int], progress: Progress) -> list[Motion]:
    """One motion for each seed."""
    blocks, directions = paced(shot.prompt, shot.seconds, shot.pins, shot.fps, shot.loop, performer.model)
    frames = round(total_seconds(blocks) * shot.fps)
    if not 1 <= frames * len(seeds) <= MAX_FRAMES:
        raise InputError(
            f"{total_seconds(blocks):g} seconds at {shot.fps:g} fps must make 1 to {MAX_FRAMES} frames in all."
        )
    asked, floor = goals_of(directions, frames, shot.fps, performer.body)
    lead_in = _lead_in(shot)
    lead, goals = len(lead_in) if lead_in else 0, asked
    if lead_in:
        goals = Goals.joined([Goals.of([KeyPose(0, lead_in)]), asked.delayed(lead)])
    goals = within_top_speed(goals, shot.fps, np.zeros(2))

    model_frames, model_lead = max(2, round(total_seconds(blocks) * FPS)), int(np.ceil(lead * FPS / shot.fps))
    ratio = model_frames / frames if shot.loop else FPS / shot.fps
    steering = levelled(goals, floor).retimed(ratio, model_frames + model_lead)
    for block, frame in ((blocks[0], 0), (blocks[-1], model_frames + model_lead - 1)):
        steering = steering if block.prompt else _standing_at(frame, steering, performer.body)
    heading, sampling = _first_heading(shot, blocks[0].prompt, performer), part(progress, 0, 0.9)
    if shot.loop:
        cycles = _looped(performer, blocks, model_frames, seeds, steering, heading, sampling)
        takes = [resample_loop(cycle, frames, shot.fps) for cycle in cycles]
    else:
        plan = _after(windows(blocks, model_frames, seeds), model_lead)
        takes = [
            _at_start(take, steering, heading)
            for take in performer.perform(plan, steering, heading, sampling)
        ]
        takes = [resample(_gripping(take, steering), shot.fps, lead + frames) for take in takes]

    results = []
    for number, take in enumerate(takes):
        progress(0.9 + 0.1 * number / len(takes))
        dressed = raised(shot.body.dress(take), floor)
        if shot.plant and not shot.loop:
            dressed = out_of_the_floor(dressed, goals, floor)
        solved = solve_goals(
            dressed, goals, Ground(floor, TOE_CLEARANCE, shot.body.toe_length) if shot.plant else None
        )
        solved = solved[lead:] if lead else solved
        results.append(replace(solved, misses=asked.misses(solved)))
    return results


def _at_start(take: Motion, goals: Goals, heading: float) -> Motion:
    """With no pins to keep to, the clip is made to start exactly at the origin, facing exactly +Z."""
    if len(goals):
        return take
    return take.centred().moved(heading - float(quaternions.heading(take.rotations[0, 0])))
