"""`Script`: a shot's blocks and directions, laid out on the frames of its motion."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np

from ...pins.cue import Cue
from ..blocks import Block, total_seconds
from ..directions import Direction

HINT = "A hint for the model"
"""The name of every pin that only steers the model. The solve does not meet it, and it is never a miss."""

Kind = TypeVar("Kind")


@dataclass(frozen=True)
class Script:
    blocks: Sequence[Block]
    """Each with its length."""
    directions: Sequence[Direction]
    frames: range
    """Those that the blocks fill."""

    @cached_property
    def spans(self) -> list[tuple[range, Block]]:
        """Each block that has any frames, with those frames."""
        shares = np.cumsum([0, *(block.seconds or 0 for block in self.blocks)]) / total_seconds(self.blocks)
        edges = (self.frames.start + shares * len(self.frames)).round().astype(int).tolist()
        spans = zip((range(*ends) for ends in pairwise(edges)), self.blocks, strict=True)
        return [(frames, block) for frames, block in spans if frames]

    def span_at(self, frame: int) -> int:
        """The number of the span that holds this frame, or else of the nearest one."""
        return min(bisect_right([frames.stop for frames, _ in self.spans], frame), len(self.spans) - 1)

    def with_span_over(self, number: int, wanted: range, fps: float) -> Self:
        """The script with one block lengthened to hold these frames. Each neighbour keeps at least one frame."""
        edges = [frames.start for frames, _ in self.spans] + [self.frames.stop]
        if number > 0:
            edges[number] = max(min(edges[number], wanted.start), edges[number - 1] + 1)
        if number < len(self.spans) - 1:
            edges[number + 1] = min(max(edges[number + 1], wanted.stop), edges[number + 2] - 1)
        seconds = np.diff(edges) / fps
        blocks = [
            replace(block, seconds=float(each)) for (_, block), each in zip(self.spans, seconds, strict=True)
        ]
        return replace(self, blocks=blocks)

    @property
    def cues(self) -> list[Cue]:
        return [direction for direction in self.directions if isinstance(direction, Cue)]

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [direction for direction in self.directions if isinstance(direction, kind)]

    def after_lead_in(self, lead: int) -> Self:
        """The blocks and the cues, on the frames of a motion that has this many more at its start."""
        frames = range(self.frames.start + lead, self.frames.stop + lead)
        return replace(self, directions=[cue.delayed(lead) for cue in self.cues], frames=frames)

    def with_directions(self, directions: Sequence[Direction]) -> Self:
        return replace(self, directions=directions)
