"""Between a journey and the goals: the pins that lead the model along it, and the foot that it sets off on."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ...body import quaternions
from ...body.easing import runs
from ...body.skeleton import ANKLES, HIPS, KNEES, OFFSETS, XZ
from ...pins.goals import Goals, axis_flags
from ...pins.pin import Pin
from ...sets.tracks import metres_along
from .journey import Journey

Frames = Bool[np.ndarray, " frames"]

_PIN_SECONDS = 0.5
"""Often enough to hold the body to a bend, and seldom enough to leave the hips their sway."""
_ANKLE_TO_MIDDLE_METRES = 0.07
"""Along a foot."""


def leading_pins(journey: Journey, is_led: Frames, is_placed: Frames, is_turned: Frames, fps: float) -> Goals:
    """Places and headings for the pelvis wherever it `is_led`, unless the user's pins already place or turn it."""
    evenly = [
        np.linspace(run.start, run.stop - 1, int((run.stop - run.start) / fps / _PIN_SECONDS) + 2)
        for run in runs(is_led[: journey.frame + 1])
    ]
    frames = np.unique(np.concatenate([[0], *evenly]).round().astype(int))[1:]
    frames = frames[~(is_placed & is_turned)[frames]]
    if not len(frames):
        return Goals.none()
    return replace(
        Goals.of([Pin("pelvis", 0, (0, 0, 0), until=len(frames) - 1)]),
        frame=frames,
        position=np.insert(journey.places[frames], 1, 0, axis=1),
        position_axes=~is_placed[frames, None] & axis_flags("xz"),
        rotation=quaternions.yaw(journey.headings[frames]),
        rotation_axes=~is_turned[frames, None] & axis_flags("y"),
    )


def planted_foot(goals: Goals, journey: Journey, first_frame: int) -> tuple[int, float]:
    """The side of the foot that is down just before this frame, and how far along the journey it stands.

    It is the left, at the start, unless the goals pose the legs there.
    """
    frames = slice(max(first_frame - 2, 0), max(first_frame, 1))
    posed = goals.during(frames.start, frames.stop)
    from_hips = np.zeros((frames.stop - frames.start, len(HIPS), 3))
    for joints, children in ((HIPS, KNEES), (KNEES, ANKLES)):
        for side, (joint, child) in enumerate(zip(joints, children, strict=True)):
            rows = posed[(posed.joint == joint) & posed.fixes_rotation]
            if len(rows) != len(from_hips):
                return 0, 0.0
            from_hips[rows.frame, side] += quaternions.rotate(rows.rotation, OFFSETS[child])
    heading = journey.headings[frames.stop - 1]
    hips = metres_along(journey.places[: frames.stop])[frames]
    feet = hips[:, None] + from_hips[..., XZ] @ (np.sin(heading), np.cos(heading)) + _ANKLE_TO_MIDDLE_METRES
    side = int(abs(feet[-1] - feet[0]).argmin())
    return side, float(feet[-1, side])
