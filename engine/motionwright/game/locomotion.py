"""A locomotion set: one gait as a loop in each of eight directions."""

from numbers import Real

import numpy as np

from ..body.motion import Motion
from ..errors import InputError
from ..finishing.finish import GENERATED, finish
from ..finishing.fitting import Body
from ..threads import one_blas_thread
from .blending import blended, skate_speed
from .forward_cycle import forward_cycle
from .gait import Gait, gait_at
from .legs import with_legs
from .redirecting import Course, Stance, course_of
from .stances import choose_stances, leg_distances
from .studio import Studio

DIRECTIONS = {
    0: "forward",
    45: "forward left",
    90: "left",
    135: "back left",
    180: "back",
    225: "back right",
    270: "right",
    315: "forward right",
}
"""Degrees to the left of the front, and what each is called."""

SPEEDS = (0.1, 12.0)
"""The slowest and the fastest, in metres a second for legs of human length: a shuffle and a record sprint."""

_MOST_SEARCHED_FRAMES = 32
"""Stances are chosen on a cycle of no more frames than this, so that a high frame rate takes no longer."""
_MOST_SKATE_SPEED = 0.1
"""Metres a second."""
_CROSSED_METRES = 0.03
"""Ankles that pass each other by less still look side by side."""
_HAND_DOWN_METRES = 0.15
"""A wrist this low is on the floor."""
_FACES_ITS_TRAVEL = "A body on all fours cannot step sideways, so each loop faces the way that it travels."


def locomotion(studio: Studio, prompt: str, speed: float | None, seed: int) -> dict[int, Motion]:
    """A loop for each of `DIRECTIONS`, at this speed or at the gait's own."""
    slowest, fastest = SPEEDS
    if speed is not None and not (isinstance(speed, Real) and slowest <= speed <= fastest):
        raise InputError(
            f"A gait's speed must be {slowest:g} to {fastest:g} m/s on legs of human length, not {speed}."
        )
    return loops_from(forward_cycle(studio, prompt, speed, seed), speed, studio.fps, studio.body)


@one_blas_thread()
def loops_from(cycle: Motion, speed: float | None, fps: float, body: Body) -> dict[int, Motion]:
    """The eight loops of a gait, from one cycle of it along +Z that is on the body's proportions."""
    gait = gait_at(cycle, speed, fps)
    if _is_on_all_fours(cycle):
        return _turned_copies(gait, body)
    courses = [course_of(gait, degrees) for degrees in DIRECTIONS]
    if len(gait.loop) > _MOST_SEARCHED_FRAMES:
        sketch = gait_at(cycle, speed, fps * _MOST_SEARCHED_FRAMES / len(gait.loop))
        stances = choose_stances([course_of(sketch, degrees) for degrees in DIRECTIONS])
    else:
        stances = choose_stances(courses)
    loops = {
        degrees: _finished_loop(course, stance, body)
        for degrees, course, stance in zip(DIRECTIONS, courses, stances, strict=True)
    }
    return {degrees: loop.with_notes(*_faults(loops, degrees)) for degrees, loop in loops.items()}


def _is_on_all_fours(cycle: Motion) -> bool:
    """Whether both hands come down to the floor."""
    return bool((cycle.positions[:, cycle.skeleton.wrists, 1].min(0) < _HAND_DOWN_METRES).all())


def _turned_copies(gait: Gait, body: Body) -> dict[int, Motion]:
    forward = finish(gait.loop.centred(), GENERATED, body).with_notes(_FACES_ITS_TRAVEL)
    return {degrees: forward.moved(np.radians(degrees)) for degrees in DIRECTIONS}


def _faults(loops: dict[int, Motion], degrees: int) -> list[str]:
    """Notes on what a direction could not meet, which happens at speeds that these legs cannot make sideways."""
    loop = loops[degrees]
    following = (degrees + 360 // len(loops)) % 360
    skate = skate_speed(blended(loop, loops[following]))
    faults = []
    if skate > _MOST_SKATE_SPEED:
        faults.append(
            f"Blended half and half with {DIRECTIONS[following]}, its feet skate at {skate * 100:.0f} cm/s. "
            "A lower speed blends better."
        )
    if leg_distances(loop)[0].min() < min(leg_distances(loops[0])[0].min(), 0) - _CROSSED_METRES:
        faults.append("At this speed one foot has to step across the other.")
    return faults


def _finished_loop(course: Course, stance: Stance, body: Body) -> Motion:
    """The legs are final, since the blends were measured on them. The finish keeps the arms out of the body."""
    pose = course.pose(stance)
    is_down = course.gait.footwork.is_down
    loop = with_legs(
        course.upper_body(pose), pose.ankles, pose.feet, pose.knees_turn, is_down, body.toe_length
    )
    frozen = np.tile(loop.skeleton.mask(["lower_body"]), (len(loop), 1))
    return finish(loop.centred(), GENERATED, body, frozen=frozen, plant=False)
