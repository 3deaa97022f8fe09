"""The spans of a corpus that training draws from, and the odds of each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from motionwright.body.skeleton import XZ
from motionwright.errors import InputError

from ..config import Data
from ..corpus.clip import Clip, Span, origin_family

UNCAPTIONED = "uncaptioned"
"""The origin that stands for any crop of a recording, with no caption."""
_WEIGHTED_SECONDS = (10, 40)
"""Within this range a span's odds grow with the root of its length, since a longer one has more to show."""


class PlacedSpan(NamedTuple):
    """A span, from frame `low` to `high` of the corpus's frames end to end."""

    span: Span
    low: int
    high: int
    longest: float
    """The most frames that a crop may have, if it is not to travel too far."""
    weight: float
    """Its odds against others of its origin."""


def placed_spans(clips: Sequence[Clip], data: Data) -> Iterator[PlacedSpan]:
    first = 0
    for clip in clips:
        metres = np.linalg.norm(np.diff(clip.root[:, XZ], axis=0), axis=1).sum()
        longest = data.longest_travel * len(clip) / metres if metres else np.inf
        for span in clip.spans:
            weight = np.clip((span.end - span.start) / clip.fps, *_WEIGHTED_SECONDS) ** 0.5
            yield PlacedSpan(span, first + span.start, first + span.end, longest, weight)
        if clip.recorded and UNCAPTIONED in data.shares:
            whole = Span(0, len(clip), ("",), UNCAPTIONED, steady=True)
            yield PlacedSpan(whole, first, first + len(clip), longest, len(clip))
        first += len(clip)


def span_odds(spans: Sequence[PlacedSpan], shares: dict[str, float]) -> Float[np.ndarray, " spans"]:
    """Probabilities in which each origin gets its share, which its spans divide by weight."""
    odds = np.array([placed.weight for placed in spans], float)
    if shares:
        origins = [placed.span.origin for placed in spans]
        origins = [origin if origin in shares else origin_family(origin) for origin in origins]
        totals: dict[str, float] = defaultdict(float)
        for origin, weight in zip(origins, odds, strict=True):
            totals[origin] += weight
        odds *= [shares.get(origin, 0) / totals[origin] for origin in origins]
    if not odds.sum():
        raise InputError(
            "No training clip has a caption to learn from. Add captions, or their origin to data.shares."
        )
    return odds / odds.sum()
