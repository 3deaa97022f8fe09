"""Any length from a model that knows ten seconds: windows, each led in by the end of the one before.

Everything here is at the model's frame rate and on the model's body; only the goals are on the character's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.proportions import fitted
from ..body.skeleton import OFFSETS
from ..body.smoothing import blurred_around
from ..body.splicing import chained, crossfaded
from ..errors import InputError
from ..pins.goals import Goals
from ..progress import Progress, part, silent
from ..sampling.conversion import to_motions
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from ..sampling.schedule import Schedule
from ..sampling.steering import PinSteering
from ..sampling.training_free import sample_training_free
from .approach import cruise_of, way_on
from .blocks import Block, total_seconds
from .tidying import without_buzz

SAMPLERS = ("told", "training-free")
LONGEST, SHORTEST, LEAD_IN = 200, 20, 8
_JOIN_BLUR_FRAMES = 1.1
_CUT_LENGTH, _LOOK_AHEAD = 150, 30
"""A long block is cut into windows of this length. Clips often end by stopping, so each is made longer."""


@dataclass(frozen=True)
class Window:
    prompt: str
    start: int
    stop: int
    seeds: tuple[int, ...]
    look_ahead: int = 0
    """Frames made past `stop` and thrown away."""
    carries_on: bool = False
    """Whether it is a later window of a long block."""
    pace: float = 1.0
    """How fast its prompt travels, in metres a second, where that is known."""


def _seed(*parts: int) -> int:
    return parts[0] if not any(parts[1:]) else int(np.random.SeedSequence(parts).generate_state(1)[0])


def windows(blocks: Sequence[Block], frames: int, seeds: Sequence[int]) -> list[Window]:
    """The blocks stretched over `frames`. A block's own seed moves with the variation, like the shot's."""
    ends = np.cumsum([0, *(block.seconds or 0 for block in blocks)]) / total_seconds(blocks) * frames
    result, edges = [], ends.round().astype(int).tolist()
    for number, (block, start, stop) in enumerate(zip(blocks, edges, edges[1:], strict=False)):
        count = 1 if stop - start <= LONGEST else -(-(stop - start) // _CUT_LENGTH)
        cuts = np.linspace(start, stop, count + 1).round().astype(int).tolist()
        for piece in range(count if stop > start else 0):
            own = [
                _seed(seed, number, piece) if block.seed is None else _seed(block.seed + n, piece)
                for n, seed in enumerate(seeds)
            ]
            look_ahead = _LOOK_AHEAD if piece < count - 1 else 0
            result.append(
                Window(block.prompt, cuts[piece], cuts[piece + 1], tuple(own), look_ahead, piece > 0)
            )
    return result


def _start_of(goals: Goals, heading: float) -> tuple[float, Float[np.ndarray, " 3"]]:
    """The heading and place of the first frame: as the pelvis is pinned there, or else as given at the origin."""
    first = goals[(goals.frame == 0) & (goals.joint == 0)]
    turns, places = first.rotation[first.rotation_axes[:, 1]], first.position[first.on_floor] * (1, 0, 1)
    place = places[-1] if len(places) else np.zeros(3)
    return float(quaternions.heading(turns[-1])) if len(turns) else heading, place


@dataclass(frozen=True)
class Performer:
    """A model with its settings, and the body whose pins it meets."""

    model: TextModel
    schedule: Schedule
    sampler: str = "told"
    body: Float[np.ndarray, "22 3"] = field(default_factory=lambda: OFFSETS)

    def __post_init__(self) -> None:
        if self.sampler not in SAMPLERS:
            raise InputError(f"The sampler must be {' or '.join(SAMPLERS)}, not {self.sampler!r}.")

    def clips(
        self,
        prompt: str,
        frames: int,
        seeds: Sequence[int],
        goals: Sequence[Goals],
        heading: float = 0.0,
        progress: Progress = silent,
    ) -> list[Motion]:
        """One window for each seed and its goals, starting wherever those put the pelvis."""
        starts, count = [_start_of(table, heading) for table in goals], max(frames, SHORTEST)
        local = [
            table.moved(shift=-place).moved(-turn) for table, (turn, place) in zip(goals, starts, strict=True)
        ]
        steering = PinSteering(self.model, local, count, self.body) if len(local[0]) else None
        request = self.model, [prompt] * len(seeds), count, seeds, self.schedule
        if steering and self.sampler == "training-free":
            made = sample_training_free(*request, steering, progress)
        else:
            made = sample(*request, steering, progress)
        return [
            without_buzz(clip)[:frames].moved(*start)
            for clip, start in zip(to_motions(made), starts, strict=True)
        ]

    def kept(self, clip: Motion, placed: bool = True) -> Goals:
        """Goals that repeat a clip of the model's own."""
        root = np.tile([placed, True, placed], (len(clip), 1))
        return Goals.of_motion(fitted(clip, self.body), np.ones((len(clip), 22), bool), root)

    def perform(
        self, plan: Sequence[Window], goals: Goals, heading: float = 0.0, progress: Progress = silent
    ) -> list[Motion]:
        """The windows in turn, for all their seeds at once."""
        for window in plan:
            self.model.encoder.tokens(window.prompt)  # A prompt that is too long fails before any work.
        total = plan[-1].stop
        paces = np.repeat([window.pace for window in plan], [window.stop - window.start for window in plan])
        done: list[list[Motion]] = [[] for _ in plan[0].seeds]
        cruises: list[np.ndarray | None] = []
        for window in plan:
            lead = min(LEAD_IN, window.start)
            first, stop = window.start - lead, min(window.stop + window.look_ahead, total)
            own = goals[goals.frame >= window.start].during(first, stop)
            tails = [_pop_tail(pieces, lead) for pieces in done] if lead else []
            origins = [tail.root[0] for tail in tails] or [_start_of(goals, heading)[1]] * len(done)
            cruises = cruises if window.carries_on else [None] * len(done)
            tables = [
                Goals.joined([own, way_on(goals, paces, first, stop, *way)])
                for way in zip(origins, cruises, strict=True)
            ]
            if lead:
                tables = [
                    Goals.joined([self.kept(tail), table]) for tail, table in zip(tails, tables, strict=True)
                ]
            stage = part(progress, window.start / total, window.stop / total)
            clips = self.clips(window.prompt, stop - first, window.seeds, tables, heading, stage)
            for number, clip in enumerate(clips):
                done[number] += [crossfaded(tails[number], clip[:lead])] if lead else []
                done[number].append(clip[lead : window.stop - first])
                if window.look_ahead and cruises[number] is None:
                    cruises[number] = cruise_of(done[number][-1])
        joins = np.array([window.start - 2 for window in plan[1:]], int)
        return [blurred_around(chained(pieces), joins, 0.055, 0.4) for pieces in done]


def _pop_tail(pieces: list[Motion], frames: int) -> Motion:
    """Takes the last frames off a list of clips."""
    tail = pieces.pop()
    while len(tail) < frames:
        tail = chained([pieces.pop(), tail])
    if len(tail) > frames:
        pieces.append(tail[:-frames])
    return tail[-frames:]
