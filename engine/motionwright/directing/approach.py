"""Where a window should end, so that the windows after it are not left with too far to go or to turn.

The way to a pin is covered by the blocks that travel: "walk, then sit down" arrives, and only then sits.
"""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import FORWARD, FPS
from ..pins.goals import Goals
from ..pins.pin import Pin

_CRUISING_PACE, _SLOWEST_GAIT, _HURRY = 0.25, 0.5, 1.5
_TURNING_FRAMES = 15
_ARMS_REACH, _BEFORE_A_SEAT, _HIGHEST_SEAT = 0.5, 0.35, 0.75

Point = Float[np.ndarray, " 3"]


def _facing(frame: int, rotation: Float[np.ndarray, " 4"]) -> Pin:
    return Pin("pelvis", frame, rotation=quaternions.yaw(quaternions.heading(rotation)), rotation_axes="y")


def _stance(goals: Goals, place: Point) -> tuple[Point, np.ndarray | None]:
    """Where a body that comes from `place` stands to meet one frame's goals, and the pelvis's rotation if they say."""
    hips = goals[goals.joint == 0]
    turns, placed = hips.rotation[hips.rotation_axes[:, 1]], hips[hips.on_floor]
    turn = turns[0] if len(turns) else None
    if not len(placed):
        way = (goals.position[goals.on_floor].mean(0) - place) * (1, 0, 1)
        return place + way * max(0, 1 - _ARMS_REACH / (np.linalg.norm(way) + 1e-9)), turn
    if turn is not None and placed.position_axes[0, 1] and placed.position[0, 1] < _HIGHEST_SEAT:
        ahead = quaternions.rotate(quaternions.yaw(quaternions.heading(turn)), FORWARD)
        return placed.position[0] + _BEFORE_A_SEAT * ahead, turn
    return placed.position[0], turn


def _towards_a_pin(
    goals: Goals, paces: np.ndarray, frame: int, place: Point, last: int, due: int
) -> list[Pin]:
    """From `place` at `frame`, the share of the way to the goals at `due` that falls before the frame `last`."""
    target = goals[goals.frame == due]
    aim, turn = target.position[target.on_floor][0], None
    if paces[due] < _SLOWEST_GAIT:
        aim, turn = _stance(target, place)
    # What the travelling blocks cannot cover even in a hurry is spread over all the frames.
    steps = _HURRY * paces[frame:due] / FPS
    steps += max(0, np.linalg.norm((aim - place)[::2]) - steps.sum()) / len(steps)
    own, later = steps[: last - frame].sum(), steps[last + 1 - frame :].sum()
    if not own:
        return []
    waypoint = Pin("pelvis", last, place + own / (own + later) * (aim - place), axes="xz")
    return [waypoint] if turn is None or later else [waypoint, _facing(last, turn)]


def way_on(
    goals: Goals,
    paces: Float[np.ndarray, " frames"],
    start: int,
    stop: int,
    place: Point,
    cruise: Point | None,
) -> Goals:
    """Goals for the end of a window that starts at `place`: on the way to a pin beyond it, or else at its own pace."""
    placed, pins = goals[goals.on_floor], []
    beyond, inside = (
        placed.frame[placed.frame >= stop],
        placed[(placed.frame >= start) & (placed.frame < stop)],
    )
    frame = inside.frame.max(initial=start)
    place = inside.position[inside.frame.argmax()] if len(inside) else place
    if len(beyond) and frame < stop - FPS:
        pins = _towards_a_pin(goals, paces, frame, place, stop - 1, beyond.min())
    elif cruise is not None and not len(inside):
        pins = [Pin("pelvis", stop - 1, place + cruise * (stop - 1 - frame), axes="xz")]

    # A heading that is due just after the window is taken by its end, because the next has no time to turn.
    headings = goals[
        (goals.joint == 0) & goals.rotation_axes[:, 1] & (abs(goals.frame - stop) < _TURNING_FRAMES)
    ]
    if len(headings):
        pins = [pin for pin in pins if pin.rotation is None]
        if headings.frame.min() >= stop:
            pins.append(_facing(stop - 1, headings.rotation[headings.frame.argmin()]))
    return Goals.of(pins).delayed(-start)


def cruise_of(clip: Motion) -> Point | None:
    """The root's step a frame, if the clip has settled into steady, straight travel."""
    strides = np.diff(clip.root[len(clip) // 3 :: FPS], axis=0) * (1, 0, 1)
    mean = strides.mean(0)
    pace = np.linalg.norm(mean)
    steady = pace > _CRUISING_PACE and (np.linalg.norm(strides - mean, axis=1) < 0.3 * pace).all()
    return mean / FPS if steady else None
