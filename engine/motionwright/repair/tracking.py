"""Following one person through a video's detections, past bystanders and through frames that miss them.

Everyone gets a track, so that a bystander who is already known is never taken for someone who went missing.
"""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float
from scipy.optimize import linear_sum_assignment

Person = Float[np.ndarray, "points 3"]
"""x, y and confidence."""

_REACH = 1.0
"""How far a person is looked for in the next frame, in their radii. One is about a quarter of their height."""
_REACH_A_MISSED_FRAME = 0.2
"""A brisk walk, at 30 frames a second."""
_SIZE_CHANGE = 2.0
"""What it costs, in radii, for a person to grow or shrink by a factor of e. Those behind them are smaller."""
_VELOCITY_SHARE = 0.3
"""Of each new step, in the running mean that says where a person is heading."""
_COASTING_FRAMES = 10
"""A person who is missed is expected to keep their velocity for this long."""
_LOST_FRAME = 0.02
"""What each missed frame costs a track, in radii, so that a detection goes to the one that was seen last."""
_MOST_TRACKS = 32
"""Only this many people in a frame, and this many tracks, are kept: the clearest."""
_TOO_FAR = 1e6


@dataclass
class _Track:
    middle: Float[np.ndarray, " 2"]
    radius: float
    last_frame: int
    velocity: Float[np.ndarray, " 2"] = field(default_factory=lambda: np.zeros(2))
    people: dict[int, Person] = field(default_factory=dict)
    clarity: float = 0.0
    """Summed over its frames."""

    def add(self, frame: int, person: Person) -> None:
        middle, radius = _middle_and_radius(person)
        if frame > self.last_frame:
            step = (middle - self.middle) / (frame - self.last_frame)
            self.velocity += _VELOCITY_SHARE * (step - self.velocity)
        self.middle = middle
        self.radius = radius
        self.last_frame = frame
        self.people[frame] = person
        self.clarity += _clarity(person)

    def costs(self, frame: int, middles: np.ndarray, radii: np.ndarray) -> Float[np.ndarray, " people"]:
        """How unlike this track each person is."""
        missed = frame - self.last_frame - 1
        expected = self.middle + self.velocity * min(missed + 1, _COASTING_FRAMES)
        distances = np.linalg.norm(middles - expected, axis=1) / np.maximum(radii, self.radius)
        costs = distances + _SIZE_CHANGE * abs(np.log(radii / self.radius))
        in_reach = distances < _REACH + _REACH_A_MISSED_FRAME * missed
        return np.where(in_reach, costs + _LOST_FRAME * min(missed, 1 / _LOST_FRAME), _TOO_FAR)


def _middle_and_radius(person: Person) -> tuple[Float[np.ndarray, " 2"], float]:
    """The mean of the seen points, and their root mean square distance from it."""
    points = person[person[:, 2] > 0, :2]
    return points.mean(0), max(float(np.sqrt(points.var(0).sum())), np.finfo(np.float32).eps.item())


def _clarity(person: Person) -> float:
    """Larger for someone who is nearer the camera, and more surely seen."""
    return float(person[:, 2].clip(0, 1).sum()) * _middle_and_radius(person)[1]


def _extend(tracks: list[_Track], frame: int, people: list[Person]) -> None:
    """Adds each person to the track that is most like them, or to a new one."""
    middles, radii = map(np.array, zip(*map(_middle_and_radius, people), strict=True))
    costs = np.reshape([track.costs(frame, middles, radii) for track in tracks], (len(tracks), len(people)))
    rows, columns = linear_sum_assignment(costs)
    track_of = {
        column: tracks[row]
        for row, column in zip(rows, columns, strict=True)
        if costs[row, column] < _TOO_FAR
    }
    for column, person in enumerate(people):
        if column not in track_of:
            track_of[column] = _Track(middles[column], radii[column], frame)
            tracks.append(track_of[column])
        track_of[column].add(frame, person)


def follow_one_person(frames: dict[int, list[Person]]) -> dict[int, Person]:
    """The detections, by frame, of whoever is clearest over the whole video."""
    seen = {
        frame: [one for one in people if (one[:, 2] > 0).any()] for frame, people in sorted(frames.items())
    }
    if all(len(people) <= 1 for people in seen.values()):
        return {frame: people[0] for frame, people in seen.items() if people}
    tracks: list[_Track] = []
    for frame, people in seen.items():
        if people:
            _extend(tracks, frame, sorted(people, key=_clarity, reverse=True)[:_MOST_TRACKS])
            # Those that are not seen now are dropped first, or a crowd that has left would keep newcomers out.
            tracks.sort(key=lambda track: (track.last_frame == frame, track.clarity), reverse=True)
            del tracks[2 * _MOST_TRACKS :]
    return max(tracks, key=lambda track: track.clarity).people
