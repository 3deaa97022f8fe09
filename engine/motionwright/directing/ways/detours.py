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
_SWERVE_METRES = 1.3
"""How far before an obstacle a detour leaves the course, and how far after it it joins it again."""
_LONGEST_DETOUR_METRES = 3.0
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


def _rejoining(track: Track, blocked: np.ndarray, first: int) -> int | None:
    """The point at which the track has been clear for long enough again, or its end if that is clear."""
    swerve = round(_SWERVE_METRES / SPACING_METRES)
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
        leaving = max(first - round(_SWERVE_METRES / SPACING_METRES), done)
        joining = _rejoining(track, blocked, first)
        if joining is None:
            break
        places, arrives = scene.passage(track.points[leaving], Target(track.points[joining]), nearby=True)
        replaced = track.metres[joining] - track.metres[leaving]
        if not arrives or metres_along(places)[-1] > replaced + _LONGEST_DETOUR_METRES:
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
