"""Where the feet go on stairs: one whole foot on each tread, and a step or two on the floors at either end."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from jaxtyping import Float

from ..body.skeleton import ANKLES, LINEAGE, TOES, UP
from ..finishing.fitting import Body
from ..solve.feet.ankle_path import HEEL_BEHIND_METRES
from ..solve.feet.leg_ik import TOE_LENGTH_METRES
from ..solve.scene import Scene
from .tracks import Track, step_faces

_ONE_FLIGHT_METRES = 2.2
"""Risers that are nearer to each other than this leave the model no room for steps of its own between them."""
_LEVEL_STEP_METRES = 0.48
"""Of the short steps that people take on a landing, and just before and after stairs."""
_FROM_RISER_METRES = 0.18
"""From the first or last riser to the middle of the foot beside it."""
_SHORTEST_STEP_METRES = 0.17
"""Treads that are shallower than this are taken two or more at a time, as a giant would."""
HIGHEST_STRIDE_METRES = 0.33
"""Higher steps are hopped, with both feet onto each tread: the knee could not fold enough to stride them."""
_AROUND_A_RISER_METRES = 0.06
_RISER_GAP_METRES = 0.025
"""Between a shoe and a riser."""
_PROBE_METRES = 0.3
"""How far beyond a shoe's length, before and behind it, the edges of its tread are looked for."""
_PROBE_SPACING_METRES = 0.01
_WRONG_LEVEL_COST = 5
"""In choosing the tread for a foot, a metre of height counts as this many along the floor."""


@dataclass(frozen=True)
class Shoe:
    """Lengths are from under the ball of the foot."""

    to_heel: float
    to_tip: float
    ball_to_ankle: Float[np.ndarray, "2 3"]
    """For each foot at rest, from the floor under its ball."""
    ball_height: float
    from_middle: float
    """How far to the side of the body it stands."""

    @classmethod
    def of(cls, body: Body) -> Self:
        joints = LINEAGE @ body.offsets
        ball_to_ankle = joints[ANKLES] - joints[TOES] * (1 - UP)
        to_heel = (body.heel_length or HEEL_BEHIND_METRES) - float(ball_to_ankle[:, 2].mean())
        return cls(
            to_heel,
            body.toe_length or TOE_LENGTH_METRES,
            ball_to_ankle,
            float(joints[TOES, 1].mean()),
            float(abs(joints[ANKLES, 0]).mean()),
        )


class Footfall(NamedTuple):
    ball: Float[np.ndarray, " 3"]
    """The floor under the ball of the foot."""
    heading: float


def _across_tread(start: float, end: float, rise: float) -> list[float]:
    """One foot in the middle of a tread, or several from end to end of a landing."""
    span = end - start - 2 * _FROM_RISER_METRES
    steps = round(span / _LEVEL_STEP_METRES)
    if steps < 1 and rise > HIGHEST_STRIDE_METRES:
        return [start + (end - start) / 4, end - (end - start) / 4]
    if steps < 1:
        return [(start + end) / 2]
    return np.linspace(start + _FROM_RISER_METRES, end - _FROM_RISER_METRES, steps + 1).tolist()


def flights(track: Track) -> list[Float[np.ndarray, " footfalls"]]:
    """For each flight of steps, how far along the track the middle of each foot comes down."""
    risers = track.risers
    if not len(risers):
        return []
    found = []
    for flight in np.split(risers, 1 + np.flatnonzero(np.diff(risers) > _ONE_FLIGHT_METRES)):
        before = flight[0] - _FROM_RISER_METRES
        after = flight[-1] + _FROM_RISER_METRES
        metres = [before - _LEVEL_STEP_METRES, before]
        for start, end in pairwise(flight):
            below, above = track.at(start + np.array([-1, 1]) * _AROUND_A_RISER_METRES)[:, 1]
            if (start + end) / 2 - metres[-1] >= _SHORTEST_STEP_METRES:
                metres += _across_tread(start, end, abs(above - below))
        found.append(np.array([*metres, after, after + _LEVEL_STEP_METRES]))
    return found


def _probes(length: float) -> Float[np.ndarray, " probes"]:
    """How far ahead of the middle of a shoe of this length the floor is measured."""
    count = round((length + _PROBE_METRES) / _PROBE_SPACING_METRES)
    return _PROBE_SPACING_METRES * np.arange(-count, count + 1)


def _shift_onto_tread(
    heights: Float[np.ndarray, " probes"], level: float, length: float
) -> tuple[float, float]:
    """How far forward a foot of this length goes to stand on the tread at this level, and that tread's height."""
    ahead = _probes(length)
    nearest = int((abs(ahead) + _WRONG_LEVEL_COST * abs(heights - level)).argmin())
    faces = step_faces(heights, _PROBE_SPACING_METRES)
    behind = [face for face in faces if face.stop <= nearest][-1:]
    in_front = [face for face in faces if face.start >= nearest][:1]

    least = -np.inf
    most = np.inf
    rises_in_front = rises_behind = False
    for face in behind:
        rises_behind = heights[face.start] > heights[face.stop]
        least = ahead[face.stop] + length / 2 + rises_behind * _RISER_GAP_METRES
    for face in in_front:
        rises_in_front = heights[face.stop] > heights[face.start]
        most = ahead[face.start] - length / 2 - rises_in_front * _RISER_GAP_METRES
    if least <= most:
        shift = float(np.clip(0, least, most))
    else:  # The shoe is longer than the tread. It overhangs the edge, not the riser.
        shift = most if rises_in_front else least if rises_behind else (least + most) / 2
    first = behind[0].stop if behind else 0
    last = in_front[0].start if in_front else -1
    return shift, float(np.interp(np.clip(shift, ahead[first], ahead[last]), ahead, heights))


def footfall(track: Track, metres: float, side: int, heading: float, scene: Scene, shoe: Shoe) -> Footfall:
    """The foot of this side, where 0 is the left, wholly on the tread that is this far along the track."""
    forward = np.array([np.sin(heading), 0, np.cos(heading)])
    outward = np.array([forward[2], 0, -forward[0]]) * (1 if side == 0 else -1)
    past_the_end = metres - np.clip(metres, 0, track.length)
    travel = float(track.headings_at(metres))
    on_track = track.points[min(track.metres.searchsorted(metres), len(track.metres) - 1)]
    middle = (
        on_track + past_the_end * np.array([np.sin(travel), 0, np.cos(travel)]) + shoe.from_middle * outward
    )

    length = shoe.to_heel + shoe.to_tip
    heights = scene.height(middle + _probes(length)[:, None] * forward)
    shift, height = _shift_onto_tread(heights, middle[1], length)
    ball = middle + (shift + (shoe.to_heel - shoe.to_tip) / 2) * forward
    ball[1] = height
    return Footfall(ball, heading)
