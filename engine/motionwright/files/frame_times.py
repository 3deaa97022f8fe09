"""When to sample an animation whose keys are timed in seconds.

Frames that fall on the keys give back exactly what was baked. Between two keys, Euler angles that flip can
describe any rotation.
"""

import numpy as np

from ..body.motion import MAX_FPS
from ..errors import InputError
from .node_trees import Animation, Seconds

_USUAL_RATES = (30, 24, 25, 60, 50, 48, 30000 / 1001, 24000 / 1001, 60000 / 1001, 120, 100, 90)
"""In the order in which they are tried. Keys on twos or on sparse frames also fall on one of these."""

_RATE_OF_LOOSE_KEYS = 60
"""For keys that fall on no frames, in a file that states no rate. It is fine enough for any body."""

_MOST_FRAMES_OFF = 0.02
"""How far a key may lie from a frame and still be on it. glTF rounds its times to 32 bits."""


def frame_times(
    animation: Animation, nodes: list[int], stated_fps: float | None, max_frames: int
) -> tuple[Seconds, float]:
    """The times of the frames from the first key of these nodes to their last, and the rate of the frames."""
    curves = [times for node in nodes for times in animation.key_times.get(node, ())]
    curves = [times for times in curves if len(times) > 1] or curves[:1]  # A lone key may lie anywhere.
    start = min(times[0] for times in curves)
    end = max(times[-1] for times in curves)
    fps = _frame_rate(max(curves, key=len), stated_fps)
    seconds = end - start or max(animation.stated_seconds, 0)
    if not seconds * fps < max_frames:
        raise InputError(
            f"The animation is {seconds:,.0f} seconds long, and the limit on this skeleton is "
            f"{max_frames / fps:,.0f}. Split it."
        )
    return start + np.arange(round(seconds * fps) + 1) / fps, fps


def _frame_rate(key_times: Seconds, stated_fps: float | None) -> float:
    """The first rate whose frames the keys fall on: the stated one, a usual one, or the keys' own."""
    elapsed = key_times - key_times[0]
    stated = [stated_fps] if stated_fps and stated_fps <= MAX_FPS else []
    own_rate = (len(elapsed) - 1) / elapsed[-1] if elapsed[-1] > 0 else 0
    own = [round(own_rate, 3)] if min(_USUAL_RATES) <= own_rate <= MAX_FPS else []
    for fps in (*stated, *_USUAL_RATES, *own):
        frames = elapsed * fps
        if abs(frames - frames.round()).max() < _MOST_FRAMES_OFF:
            return float(fps)
    return float(stated[0] if stated else _RATE_OF_LOOSE_KEYS)
