"""A locomotion set: one gait as a loop in each of eight directions."""

from numbers import Real

import numpy as np

from ..body.motion import Motion
from ..errors import InputError
from ..finishing.finish import GENERATED, finish
from ..finishing.fitting import Body
from ..threads import one_blas_thread
from .forward_cycle import forward_cycle
from .gait import gait_at
from .legs import with_legs
from .redirecting import Course, Stance, course_of
from .stances import choose_stances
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
    courses = [course_of(gait, degrees) for degrees in DIRECTIONS]
    stances = choose_stances(courses)
    return {
        degrees: _finished_loop(course, stance, body)
        for degrees, course, stance in zip(DIRECTIONS, courses, stances, strict=True)
    }


def _finished_loop(course: Course, stance: Stance, body: Body) -> Motion:
    """The legs are final, since the blends were measured on them. The finish keeps the arms out of the body."""
    pose = course.pose(stance)
    is_down = course.gait.footwork.is_down
    loop = with_legs(
        course.upper_body(pose), pose.ankles, pose.feet, pose.knees_turn, is_down, body.toe_length
    )
    frozen = np.tile(loop.skeleton.mask(["lower_body"]), (len(loop), 1))
    return finish(loop.centred(), GENERATED, body, frozen=frozen, plant=False)
