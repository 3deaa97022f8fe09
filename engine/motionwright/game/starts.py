"""Starts and stops: from the idle's first frame to a loop's, and back.

A start takes the loop's own steps, shortened to suit a body that is speeding up. A stop is the start of the loop
played backwards, itself played backwards, which leans it the right way too.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.arrays import cross
from ..body.easing import runs, smoothstep
from ..body.events import feet_down
from ..body.motion import Motion
from ..body.skeleton import FORWARD, HORIZONTAL, PELVIS, UP
from ..finishing.fitting import Body
from ..solve.feet.roll import pitched
from .blending import between_poses, blended, held
from .joining import joined_to
from .legs import with_feet_at

Shares = Float[np.ndarray, " frames"]

_READYING_SECONDS = 0.13
"""Before the first foot leaves the floor."""
_SETTLING_SECONDS = 0.4
"""After the last foot lands."""
_LEAST_STEPPING_SECONDS = 0.55
"""Time for two steps."""
_STEPPING_SECONDS_PER_SPEED = 0.1
"""More for each metre a second that has to be gained or lost."""
_MOST_CYCLES = 5
"""In a start. A sprint needs three."""
_CRUISING_SHARE = 0.25
"""Of a cycle, at the end of a start, which is at full speed."""
_POSE_LEAD_SHARE = 0.6
"""Of the time that speeding up takes, after which the body has the gait's posture."""
_LEAN_PER_ACCELERATION = np.radians(3.0)
"""For each m/s². It is half of what balances the push, since the legs do the rest."""
_MOST_LEAN = np.radians(16)
"""More would throw a rifle or a camera off its aim."""
_LEVEL_HEAD_SHARE = 0.7
"""Of the lean, which the neck takes back."""
_DIP_PER_LEAN = 0.16
"""Metres by which the hips sink for each radian of lean."""
_HEEL_RISE = np.radians(32)
"""Of the foot that stays behind, as it pushes off."""
_FULL_RISE_METRES = 0.15
"""A heel rises that far once the ball of its foot is this far behind the pelvis."""
_PEELING_SECONDS = 0.22
"""In which that heel rises, and comes back to the swing of the loop."""
_LEAST_LIFT_SHARE = 0.45
"""Of the loop's, for however short a step."""


def start_of(loop: Motion, idle: Motion, body: Body) -> Motion:
    """From the idle's first frame at the origin to the loop's first, at full speed."""
    start = _setting_off(loop, idle, _READYING_SECONDS, body)
    return between_poses(start, start[:1], start[-1:], body)


def stop_of(loop: Motion, idle: Motion, body: Body) -> Motion:
    """From the loop's first frame at the origin to the idle's first."""
    assert loop.stride is not None
    backwards = replace(loop.cycled(-np.arange(len(loop))), stride=-loop.stride)
    stop = _setting_off(backwards, idle, _SETTLING_SECONDS, body)[::-1].centred()
    return between_poses(stop, stop[:1], stop[-1:], body)


def _setting_off(loop: Motion, idle: Motion, standing_seconds: float, body: Body) -> Motion:
    assert loop.stride is not None
    velocity = loop.stride * loop.fps / len(loop)
    standing_frames = max(1, round(standing_seconds * loop.fps))
    is_down = _footfalls(loop, standing_frames, float(np.linalg.norm(velocity)))
    if is_down is None:  # A crawl has no steps to shorten.
        return joined_to(loop.cycled(len(loop) + 1), held(idle, 1), None, body)
    numbers = np.arange(1 - len(is_down), 1)
    cruising = loop.cycled(numbers)

    frames = np.arange(len(numbers))
    full_speed_frame = len(numbers) - 1 - _CRUISING_SHARE * len(loop)
    first_moving_frame = max(0, standing_frames - _READYING_SECONDS * loop.fps)
    pace = smoothstep((frames - first_moving_frame) / (full_speed_frame - first_moving_frame))
    posture = smoothstep(frames / (standing_frames + _POSE_LEAD_SHARE * (full_speed_frame - standing_frames)))

    standing = held(idle, len(numbers))
    on_the_spot = cruising.moved(shift=-numbers[:, None] * velocity / loop.fps)
    travel = np.r_[0, (pace[1:] + pace[:-1]).cumsum() / 2][:, None] * velocity / loop.fps
    motion = _leaning(blended(standing, on_the_spot, posture).moved(shift=travel), pace, velocity)

    lag = travel - numbers[:, None] * velocity / loop.fps
    toes = np.stack([_toe_path(cruising, idle, side, is_down[:, side], lag) for side in range(2)], 1)
    ankles = loop.skeleton.ankles
    feet = quaternions.slerp(
        standing.world_rotations[:, ankles],
        cruising.world_rotations[:, ankles],
        _share_of_roll(is_down)[..., None],
    )
    feet = _with_heel_rising(feet, 1 - _leading_side(is_down), is_down, motion, toes)
    to_toes = quaternions.rotate(feet, loop.offsets[loop.skeleton.toes])
    stepping = with_feet_at(motion, toes - to_toes, feet, is_down, body.toe_length)
    is_end = np.isin(frames, (0, frames[-1]))
    return stepping.patched(motion, np.tile(is_end[:, None], len(loop.skeleton)), is_end)


def _footfalls(loop: Motion, standing_frames: int, speed: float) -> Bool[np.ndarray, "frames 2"] | None:
    """When each foot is down in the shortest start that is long enough. Going sideways, the nearer foot leads."""
    assert loop.stride is not None
    least_frames = (
        standing_frames + (_LEAST_STEPPING_SECONDS + _STEPPING_SECONDS_PER_SPEED * speed) * loop.fps
    )
    leaders = [0, 1] if not loop.stride[0] else [0] if loop.stride[0] > 0 else [1]
    plans = [
        _footfalls_led_by(feet_down(loop), side, cycles, standing_frames)
        for side in leaders
        for cycles in range(1, _MOST_CYCLES + 1)
    ]
    both_step = [plan for plan in plans if all(len(runs(foot)) > 1 for foot in plan.T)]
    return min((plan for plan in both_step if len(plan) > least_frames), key=len, default=None)


def _footfalls_led_by(
    in_loop: Bool[np.ndarray, "cycle 2"], side: int, cycles: int, standing_frames: int
) -> Bool[np.ndarray, "frames 2"]:
    """The loop's own, up to its first frame. Both feet stand until this side lifts, and the other until its turn."""
    leaving = int((in_loop[:, side] & ~np.roll(in_loop[:, side], -1)).argmax())
    numbers = np.arange(leaving - standing_frames, cycles * len(in_loop) + 1)
    is_down = in_loop[numbers % len(in_loop)]
    is_down[: standing_frames + 1] = True
    later_stances = [run for run in runs(is_down[:, 1 - side]) if run.stop > standing_frames + 1]
    for stance in later_stances[:1]:
        is_down[: stance.stop, 1 - side] = True
    return is_down


def _leaning(motion: Motion, pace: Shares, velocity: Float[np.ndarray, " 3"]) -> Motion:
    """The motion leaning into its acceleration on bent knees, with its head nearly level."""
    speed = np.linalg.norm(velocity)
    gain = np.gradient(pace) * motion.fps * speed
    lean = _MOST_LEAN * np.tanh(_LEAN_PER_ACCELERATION * gain / _MOST_LEAN)
    lean[[0, -1]] = 0
    tilt = lean[:, None] * cross(UP, velocity / speed)
    neck = motion.skeleton.index("neck")
    rotations = motion.rotations.copy()
    rotations[:, PELVIS] = quaternions.turned(rotations[:, PELVIS], tilt)
    rotations[:, neck] = quaternions.turned(rotations[:, neck], -_LEVEL_HEAD_SHARE * tilt)
    return replace(motion, rotations=rotations, root=motion.root - _DIP_PER_LEAN * lean[:, None] * UP)


def _share_of_roll(is_down: Bool[np.ndarray, "frames 2"]) -> Float[np.ndarray, "frames 2"]:
    """How far each foot's rotation is the loop's. It keeps the idle's until it first leaves the floor."""
    shares = np.empty(is_down.shape)
    for side in range(2):
        first_swing = runs(~is_down[:, side])[0]
        through_swing = (np.arange(len(is_down)) - first_swing.start + 1) / (
            first_swing.stop - first_swing.start + 1
        )
        shares[:, side] = smoothstep(through_swing)
    return shares


def _leading_side(is_down: Bool[np.ndarray, "frames 2"]) -> int:
    return int(is_down.argmin(0).argmin())


def _with_heel_rising(
    feet: Float[np.ndarray, "frames 2 4"], side: int, is_down: np.ndarray, motion: Motion, toes: np.ndarray
) -> Float[np.ndarray, "frames 2 4"]:
    """The feet, with the one that stays behind peeling off before its first step. Flat, its knee would lock."""
    leaving = int(is_down[:, side].argmin())
    ahead = quaternions.rotate(feet[0, side], FORWARD)
    behind = ((motion.root[leaving] - toes[0, side]) * HORIZONTAL * ahead).sum()
    seconds_away = abs(np.arange(len(feet)) - leaving) / motion.fps
    rise = (
        _HEEL_RISE
        * np.clip(behind / _FULL_RISE_METRES, 0, 1)
        * smoothstep(1 - seconds_away / _PEELING_SECONDS)
    )
    risen = feet.copy()
    risen[:, side] = pitched(feet[:, side], -rise)
    return risen


def _toe_path(
    cruising: Motion, idle: Motion, side: int, is_down: Bool[np.ndarray, " frames"], lag: np.ndarray
) -> Float[np.ndarray, "frames 3"]:
    """The loop's path of a toe, with each foothold moved to where the slower body is. `lag` is that body's shift."""
    toe = cruising.skeleton.toes[side]
    own = cruising.positions[:, toe]
    stances = runs(is_down)
    path = own + lag[-1]
    for stance in stances[1:-1]:
        path[stance] = own[stance] + lag[(stance.start + stance.stop) // 2]
    path[stances[0]] = idle.positions[0, toe]

    for before, after in pairwise(stances):
        swing = slice(before.stop - 1, after.start + 1)
        _fit_swing(path, own, swing, is_first=before is stances[0])
    return path


def _fit_swing(path: np.ndarray, own: np.ndarray, swing: slice, is_first: bool) -> None:
    """Fills in a swing between its two ends. The first is a plain arc, and the others keep the loop's shape."""
    leaves, lands = path[swing][[0, -1]]
    own_step = (own[swing][-1] - own[swing][0]) * HORIZONTAL
    times = np.linspace(0, 1, swing.stop - swing.start)[:, None]
    own_progress = (((own[swing] - own[swing][0]) * own_step).sum(-1) / (own_step**2).sum())[:, None]
    progress = smoothstep(times) if is_first else own_progress
    size = np.clip(np.linalg.norm(lands - leaves) / np.linalg.norm(own_step), _LEAST_LIFT_SHARE, 1)
    own_bulge = (
        own[swing] - own[swing][0] - own_progress * own_step - times * (own[swing][-1] - own[swing][0]) * UP
    )
    along = leaves + progress * (lands - leaves) * HORIZONTAL + times * (lands - leaves) * UP
    path[swing] = along + size * own_bulge
