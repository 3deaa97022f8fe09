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
from ..body.skeleton import FPS, OFFSETS
from ..body.smoothing import blurred_around
from ..errors import InputError
from ..progress import Progress, part, silent
from ..sampling.conversion import to_motions
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from ..sampling.schedule import Schedule
from ..sampling.steering import PinSteering
from ..sampling.training_free import sample_training_free
from ..solve.goals import Goals
from ..solve.pins import Pin
from .blocks import Block, total_seconds
from .splicing import chained, crossfaded
from .tidying import without_buzz

SAMPLERS = ("told", "training-free")
LONGEST, SHORTEST, LEAD_IN = 200, 20, 8
_CRUISING_PACE, _JOIN_BLUR_FRAMES = 0.25, 1.1
_TURNING_FRAMES = 15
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


def _way_on(goals: Goals, start: int, stop: int, place: np.ndarray, cruise: np.ndarray | None) -> Goals:
    """A waypoint at a window's end: on the straight way to a pin beyond it, or else at the block's own pace."""
    placed = goals[goals.on_floor]
    beyond, inside = placed[placed.frame >= stop], placed[(placed.frame >= start) & (placed.frame < stop)]
    frame = inside.frame.max(initial=start)
    place = inside.position[inside.frame.argmax()] if len(inside) else place
    if len(beyond) and frame < stop - FPS:
        step = (beyond.position[beyond.frame.argmin()] - place) / (beyond.frame.min() - frame)
    elif cruise is not None and not len(inside):
        step = cruise
    else:
        return Goals.of([])
    return Goals.of([Pin("pelvis", stop - 1 - start, place + step * (stop - 1 - frame), axes="xz")])


def _facing_on(goals: Goals, start: int, stop: int) -> Goals:
    """A heading that is due just after a window is taken by its end, because the next has no time to turn."""
    headings = goals[
        (goals.joint == 0) & goals.rotation_axes[:, 1] & (abs(goals.frame - stop) < _TURNING_FRAMES)
    ]
    if not len(headings) or headings.frame.min() < stop:
        return Goals.of([])
    facing = quaternions.yaw(quaternions.heading(headings.rotation[headings.frame.argmin()]))
    return Goals.of([Pin("pelvis", stop - 1 - start, rotation=facing, rotation_axes="y")])


def _cruise(clip: Motion) -> Float[np.ndarray, " 3"] | None:
    """The root's step a frame, if the clip has settled into steady, straight travel."""
    strides = np.diff(clip.root[len(clip) // 3 :: FPS], axis=0) * (1, 0, 1)
    mean = strides.mean(0)
    pace = np.linalg.norm(mean)
    steady = pace > _CRUISING_PACE and (np.linalg.norm(strides - mean, axis=1) < 0.3 * pace).all()
    return mean / FPS if steady else None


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
        done: list[list[Motion]] = [[] for _ in plan[0].seeds]
        cruises: list[np.ndarray | None] = []
        for window in plan:
            lead = min(LEAD_IN, window.start)
            first, stop = window.start - lead, min(window.stop + window.look_ahead, total)
            own = Goals.joined(
                [goals[goals.frame >= window.start].during(first, stop), _facing_on(goals, first, stop)]
            )
            tails = [_pop_tail(pieces, lead) for pieces in done] if lead else []
            origins = [tail.root[0] for tail in tails] or [_start_of(goals, heading)[1]] * len(done)
            cruises = cruises if window.carries_on else [None] * len(done)
            tables = [
                Goals.joined([own, _way_on(goals, first, stop, *way)])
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
                    cruises[number] = _cruise(done[number][-1])
        joins = np.array([window.start - 2 for window in plan[1:]], int)
        return [blurred_around(chained(pieces), joins, _JOIN_BLUR_FRAMES, LEAD_IN) for pieces in done]


def _pop_tail(pieces: list[Motion], frames: int) -> Motion:
    """Takes the last frames off a list of clips."""
    tail = pieces.pop()
    while len(tail) < frames:
        tail = chained([pieces.pop(), tail])
    if len(tail) > frames:
        pieces.append(tail[:-frames])
    return tail[-frames:]
