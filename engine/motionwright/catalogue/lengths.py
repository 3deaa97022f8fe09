"""How long an action takes, from the spans whose captions are nearest to it."""

import numpy as np
from jaxtyping import Float32

from .index import bundled_index
from .matching import bundled_matches

DEFAULT_SECONDS = 4.0
"""For no prompt, and the least for an action that goes on."""

_NEIGHBOURHOOD = 0.08
"""An action that matches this much worse than the best counts 1/e as much."""
_NAME_WEIGHT = 0.5
"""Many captions of other actions mention a jump. Those that are named for it tell its length."""
_SHORTEST_SECONDS = 2.0
"""Libraries cut a move from its first frame to its last. It is made with time to start and to settle."""
_LONGEST_SECONDS = 8.0
_DIGITS = 1


def _local_mean(text: str, values: Float32[np.ndarray, " actions"]) -> float:
    matches = bundled_matches(text)
    has_value = np.isfinite(values)
    scores = (matches.overall + _NAME_WEIGHT * matches.first_caption)[has_value]
    return float(np.average(values[has_value], weights=np.exp((scores - scores.max()) / _NEIGHBOURHOOD)))


def is_one_off(text: str) -> bool:
    """Whether the action has an end of its own, as a jump has and a walk has not."""
    return bool(text.strip()) and _local_mean(text, bundled_index().ongoing) < 0.5


def usual_seconds(text: str) -> float:
    if not text.strip():
        return DEFAULT_SECONDS
    once = np.exp(_local_mean(text, np.log(bundled_index().seconds)))
    least = _SHORTEST_SECONDS if is_one_off(text) else DEFAULT_SECONDS
    return round(float(np.clip(once, least, _LONGEST_SECONDS)), _DIGITS)
