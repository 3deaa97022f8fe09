"""Where a take starts and which way it faces, once it is brought to the origin.

A clip that was made on its rig, such as a game's, starts at the rest pose's place and keeps its axes: a strafe
goes sideways and a fighting stance stays bladed. A capture starts anywhere in its studio, and is turned to the front.
"""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.cuts import between_cuts
from ..body.kinematics import world_rotations
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HEAD, HORIZONTAL, HUMAN, PELVIS, UP, XZ
from .reading import Reading

_CHEST = HUMAN.index("spine3")

_SHORTEST_OPENING_SECONDS = 0.25
"""Frames before a cut that come to less than this are a calibration pose, and not the take's start."""

_NEAR_HOME_METRES = 0.5
"""A stance, a stride or a seat keeps the hips or the feet this near to where they rest."""

_FRONT_DEGREES = 30
"""A clip faces the front if its hips, chest or head do, within this."""

_RIGGED_FRONT_DEGREES = 75
"""The same for a rig that rests standing on its floor, whose stances may well be bladed."""

_HIP_SWAY_DEGREES = 20
"""How far hips turn from the way that someone faces or goes."""

_UPRIGHT_PELVIS = np.cos(np.radians(60))
"""The least height of the pelvis's up axis at which a body faces somewhere."""

_OPENING_METRES = (0.5, 3.0)
"""The shortest travel that has a direction, and the most that is looked at."""

_STRAIGHT_DEGREES = 8
"""Between the two halves of a path that counts as straight."""


@dataclass(frozen=True)
class Home:
    """Where a file's rest pose stands, and its heading in radians. The default is the origin, facing +Z."""

    place: Float[np.ndarray, " 3"] = field(default_factory=lambda: np.zeros(3))
    heading: float = 0.0
    certain: bool = False
    """Whether the rest pose stands on the file's floor, as a character's does."""


def _degrees_apart(a: np.ndarray | float, b: np.ndarray | float) -> np.ndarray:
    return abs(np.degrees(np.angle(np.exp(1j * (np.asarray(a) - b)))))


def _mean_heading(headings: np.ndarray) -> float:
    return float(np.angle(np.exp(1j * headings).mean()))


def _direction(travel: Float[np.ndarray, " 3"]) -> float:
    return float(np.arctan2(travel[0], travel[2]))


def _trunk_headings(motion: Motion, frame: int) -> Float[np.ndarray, " 3"]:
    """Of the hips, the chest and the head."""
    return quaternions.heading(world_rotations(motion.rotations[frame])[[PELVIS, _CHEST, HEAD]])


def _opening(motion: Motion) -> Motion:
    """The first stretch of unbroken motion that is more than a stray frame or two."""
    for stretch in between_cuts(motion):
        if stretch.stop - stretch.start >= _SHORTEST_OPENING_SECONDS * motion.fps:
            return motion if stretch.stop - stretch.start == len(motion) else motion[stretch]
    return motion


def _first_travel(motion: Motion) -> Float[np.ndarray, "frames 3"] | None:
    """The pelvis's path from its start over the first few metres; None if it stays where it is."""
    shortest, longest = _OPENING_METRES
    path = (motion.root - motion.root[0]) * HORIZONTAL
    distances = np.linalg.norm(path, axis=1).clip(max=longest)
    return path[: distances.argmax() + 1] if distances.max() >= shortest else None


def _is_straight(path: Float[np.ndarray, "frames 3"]) -> bool:
    distances = np.linalg.norm(path, axis=1)
    middle = path[np.argmax(distances >= distances[-1] / 2)]
    return bool(_degrees_apart(_direction(middle), _direction(path[-1] - middle)) < _STRAIGHT_DEGREES)


def _front_by_travel(motion: Motion) -> float | None:
    """The front of someone who goes straight forwards, backwards or sideways. It is surer than swaying hips."""
    path = _first_travel(motion)
    if path is None or not _is_straight(path):
        return None
    fronts = _direction(path[-1]) + np.arange(4) * np.pi / 2
    misses = _degrees_apart(fronts, _mean_heading(motion.headings[: len(path)]))
    front = float(fronts[misses.argmin()])
    starts_that_way = _degrees_apart(front, motion.headings[0]) < 2 * _HIP_SWAY_DEGREES
    return front if misses.min() < _HIP_SWAY_DEGREES and starts_that_way else None


def _front_by_motion(motion: Motion, home: Home) -> float:
    """The heading that a capture starts with."""
    if (front := _front_by_travel(motion)) is not None:
        return front
    # Hips and chest swing against each other, so their mean is steadier than either.
    front = _mean_heading(_trunk_headings(motion, 0)[:2])
    stays = _first_travel(motion) is None
    return home.heading if stays and _degrees_apart(front, home.heading) < _HIP_SWAY_DEGREES else front


def _starts_at(motion: Motion, home: Home) -> bool:
    """Whether the hips or the feet start near where they rest."""

    def is_near(place: Float[np.ndarray, " 3"]) -> bool:
        return bool(np.linalg.norm((place - home.place)[XZ]) < _NEAR_HOME_METRES)

    return is_near(motion.root[0]) or is_near(motion[:1].positions[0, ANKLES].mean(0))


def _stated_front(motion: Motion, home: Home) -> float | None:
    """The rest pose's front, or the file's, if a clip that starts at home goes by it."""
    upright = quaternions.rotate(motion.rotations[:, PELVIS], UP)[:, 1] > _UPRIGHT_PELVIS
    if not upright.any():
        return home.heading
    # Someone who starts lying down faces the front once they are up.
    frame = 0 if upright[0] else int(np.flatnonzero(upright)[-1])
    headings = _trunk_headings(motion, frame)
    if _degrees_apart(headings, home.heading).min() < (
        _RIGGED_FRONT_DEGREES if home.certain else _FRONT_DEGREES
    ):
        return home.heading
    return 0.0 if _degrees_apart(headings, 0.0).min() < _FRONT_DEGREES else None


def _chosen_front(motion: Motion, home: Home, reading: Reading) -> float:
    """The heading that the user's choice of facing brings to the front."""
    if reading.facing == "file":
        return home.heading
    path = _first_travel(motion) if reading.facing == "travel" else None
    return float(motion.headings[0]) if path is None else _direction(path[-1])


def _brought_to_origin(motion: Motion, start: Float[np.ndarray, " 3"], front: float) -> Motion:
    shift = -quaternions.rotate(quaternions.yaw(np.float64(-front)), start * HORIZONTAL)
    return motion.moved(-front, shift) if front or shift.any() else motion


def placed(motion: Motion, home: Home, reading: Reading) -> Motion:
    """A motion with no gaps, where the reading wants it: as the file has it, or at the origin facing +Z."""
    if reading.keep_place and reading.facing in ("auto", "file"):
        return motion
    opening = _opening(motion)
    start = opening.root[0]
    at_home = _starts_at(opening, home)
    if reading.facing != "auto":
        front = _chosen_front(opening, home, reading)
        keeps_home = at_home and reading.facing == "file"
        turned = _brought_to_origin(motion, home.place if keeps_home else start, front)
        return turned.moved(shift=start * HORIZONTAL) if reading.keep_place else turned
    if at_home and (stated_front := _stated_front(opening, home)) is not None:
        return _brought_to_origin(motion, home.place if home.certain else start, stated_front)
    front = _front_by_motion(opening, home)
    turned = _brought_to_origin(motion, start, front)
    if not (at_home and home.certain):
        return turned
    return turned.with_notes(
        f"The take starts facing {_degrees_apart(front, home.heading):.0f}° away from its rest pose, and was "
        "turned to the front. To leave it, set Facing to File."
    )
