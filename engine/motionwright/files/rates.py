"""The frame rate of a file of arrays, which often holds none."""

from typing import Any

from ..body.motion import check_fps
from ..rigs.reading import Reading
from .plain_data import numbers

_RATE_NAMES = ("mocap_framerate", "mocap_frame_rate", "fps", "frame_rate", "framerate")

_USUAL_FPS = 30.0
"""That of most video, from which most such files come."""


def rate_of(
    arrays: dict[str, Any], tool_fps: float | None, reading: Reading
) -> tuple[float, tuple[str, ...]]:
    """The file's own rate, else the user's, else that of the tool that wrote it; and a note if it is a guess."""
    stated = [rate.item(0) for name in _RATE_NAMES if (rate := numbers(arrays.get(name))) is not None]
    for fps in (*stated, reading.fps, tool_fps):
        if fps is not None:
            check_fps(fps)
            return float(fps), ()
    note = f"The file holds no frame rate, so {_USUAL_FPS:g} was assumed. If that is wrong, set Source Rate."
    return _USUAL_FPS, (note,)
