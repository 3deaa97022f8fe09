"""The values of keyed curves between their keys."""

import numpy as np
from jaxtyping import Float, Int

from .node_trees import Seconds

_SAME_MOMENT_SECONDS = 1e-4
"""Key times are rounded in files. A sample this close before a key is on it, which matters for a stepped curve."""


def locate(
    key_times: Seconds, times: Seconds
) -> tuple[Int[np.ndarray, " times"], Int[np.ndarray, " times"], Seconds]:
    """For each time: the key before it, the key after it, and the share of the way between them.

    Outside the keys both are the nearest one, so a curve holds its ends.
    """
    following = np.searchsorted(key_times, times + _SAME_MOMENT_SECONDS, side="right")
    before = (following - 1).clip(min=0)
    after = following.clip(max=len(key_times) - 1)
    gap = key_times[after] - key_times[before]
    share = np.divide(times - key_times[before], gap, out=np.zeros(len(times)), where=gap > 0)
    return before, after, share.clip(0, 1)


def hermite(
    start: Float[np.ndarray, "*b"],
    start_tangent: Float[np.ndarray, "*b"],
    end: Float[np.ndarray, "*b"],
    end_tangent: Float[np.ndarray, "*b"],
    share: Float[np.ndarray, "*#b"],
) -> Float[np.ndarray, "*b"]:
    """The cubic through two values. A tangent is a slope times the seconds between them."""
    rest = 1 - share
    from_start = rest**2 * ((1 + 2 * share) * start + share * start_tangent)
    from_end = share**2 * ((1 + 2 * rest) * end - rest * end_tangent)
    return from_start + from_end
