"""Taking a drawn path, or a walk that nobody directs, round what is in its way."""

from typing import NamedTuple

import numpy as np

from ...body.smoothing import gaussian_smoothed
from ...sets.scene import SetScene
from ...sets.tracks import SPACING_METRES, Track, metres_along
from ...sets.walk_map import Target
from ...solve.scene import Scene

_WIDTH_SHARE = 0.9
"""Of the body's width. A course that only brushes something is left as it is."""
_SWERVE_METRES = 1.05
"""How far from the body an obstacle is when a detour leaves the course, and when it joins it again."""
_LONGEST_DETOUR_METRES = 2.5
"""Beyond what it replaces. Nobody who is just told to walk would go further out of their way."""
_SHORT_OF_IT_METRES = 0.22
"""From the front of a body that has stopped to the obstacle."""
_MOST_DETOURS = 50
_JOIN_METRES = 0.15
"""The corners where a detour leaves and joins are rounded over this much."""


class Cleared(NamedTuple):
    track: Track
    goes_round: bool
    stops_short: bool


def blocked_on(track: Track, scene: Scene) -> np.ndarray:
    """Where the body would run into the scene."""
    if not isinstance(scene, SetScene):
        return np.zeros(len(track.metres), bool)
    return scene.blocked(track, _WIDTH_SHARE * scene.survey.build.half_width)


def _rejoining(blocked: np.ndarray, first: int, swerve: int) -> int | None:
    """The point at which the track has been clear for long enough again, or its end if that is clear."""
    obstacles = first + np.flatnonzero(blocked[first:])
    last = obstacles[(np.diff(obstacles, append=np.inf) > 2 * swerve).argmax()]
    return None if last == len(blocked) - 1 else min(last + swerve, len(blocked) - 1)


def cleared(track: Track, scene: Scene, within: float = np.inf) -> Cleared:
    """The track with detours round what blocks its first metres, or cut short where there is no near way round."""
    goes_round = False
    done = 0
    for _ in range(_MOST_DETOURS):
        blocked = blocked_on(track, scene)
        blocked[:done] = False
        first = int(blocked.argmax())
        if not isinstance(scene, SetScene) or not blocked[first] or track.metres[first] > within:
            return Cleared(track, goes_round, stops_short=False)
        half_width = scene.survey.build.half_width
        swerve = round((_SWERVE_METRES + half_width) / SPACING_METRES)
        leaving = max(first - swerve, done)
        joining = _rejoining(blocked, first, swerve)
        if joining is None:
            break
        places, arrives = scene.passage(track.points[leaving], Target(track.points[joining]), nearby=True)
        replaced = track.metres[joining] - track.metres[leaving]
        if not arrives or metres_along(places)[-1] > replaced + _LONGEST_DETOUR_METRES + 2 * half_width:
            break
        done = leaving + round(metres_along(places)[-1] / SPACING_METRES)
        start = track.points[0, 1]
        cornered = Track.through(
            np.r_[track.places[:leaving], places, track.places[joining + 1 :]], scene, start
        )
        track = Track.through(gaussian_smoothed(cornered.places, _JOIN_METRES / SPACING_METRES), scene, start)
        goes_round = True
    assert isinstance(scene, SetScene)
    last = first - round((scene.survey.build.half_width + _SHORT_OF_IT_METRES) / SPACING_METRES)
    return Cleared(
        Track.through(track.places[: max(last, 0) + 1], scene, track.points[0, 1]), goes_round, True
    )
