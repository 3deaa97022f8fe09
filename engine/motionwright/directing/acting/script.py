"""`Script`: a shot's blocks and directions, laid out on the frames of its motion."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from ...pins.cue import Cue
from ..blocks import Block, frames_of, total_seconds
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
        slices = frames_of(self.blocks, self.frames.start, self.frames.stop)
        spans = zip((range(each.start, each.stop) for each in slices), self.blocks, strict=True)
        return [(frames, block) for frames, block in spans if frames]

    def span_at(self, frame: int) -> int:
        """The number of the span that holds this frame, or else of the nearest one."""
        return min(bisect_right([frames.stop for frames, _ in self.spans], frame), len(self.spans) - 1)

    def with_spans_at(self, moments: Mapping[int, int], margin: int) -> Self:
        """The script timed so that spans hold these frames, given by the spans' numbers, with this margin on each side.

        The blocks between are stretched alike. A moment that is out of order with an earlier one is passed over.
        """
        edges = [frames.start for frames, _ in self.spans] + [self.frames.stop]
        new_edges = {0: edges[0]}
        for number, frame in sorted(moments.items()):
            holds_it_well = edges[number] + margin / 2 <= frame < edges[number + 1] - margin / 2
            wanted = (edges[number], edges[number + 1]) if holds_it_well else (frame - margin, frame + margin)
            for edge, time in zip((number, number + 1), wanted, strict=True):
                last_edge, last_time = max(new_edges.items())
                earliest = last_time + max(edge - last_edge, 0) * margin // 2
                latest = self.frames.stop - (len(self.spans) - edge) * margin // 2
                if last_edge < edge < len(self.spans) and earliest <= latest:
                    new_edges[edge] = int(np.clip(time, earliest, latest))
        new_edges[len(self.spans)] = edges[-1]
        timed = np.interp(edges, [edges[edge] for edge in new_edges], list(new_edges.values()))
        shares = np.diff(timed) / len(self.frames)
        total = total_seconds(self.blocks)
        blocks = [
            replace(block, seconds=total * share)
            for (_, block), share in zip(self.spans, shares.tolist(), strict=True)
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
