"""A take of any length: the root plan's windows in turn, each led in by the end of the one before."""

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.splicing import chained, crossfaded
from ..pins.goals import Goals
from ..pins.pin import Pin
from ..progress import Progress, part, silent
from .cleanup import blurred_joins, steady_step
from .root_plan import RootPlan
from .sudden_joins import starting_in
from .window_sampler import WindowSampler
from .windows import LEAD_IN_SECONDS, Window


class _Take:
    """One variation, as far as it has been made."""

    def __init__(self, sampler: WindowSampler) -> None:
        self._sampler = sampler
        self._pieces: list[Motion] = []
        self._lead_in: Motion | None = None
        self._steady_step: Float[np.ndarray, " 3"] | None = None

    def begin(self, window: Window, lead: int, planned: Goals) -> Goals:
        """The window's goals, counted from the first of `lead` frames that lead into it."""
        goals = planned.delayed(lead - window.start)
        if not window.continues_block:
            self._steady_step = None
        if window.is_abrupt:
            self._lead_in = self._pop_last_frames(1)
            last_pose = self._sampler.goals_repeating(self._lead_in)
            return Goals.joined([last_pose[last_pose.on_pelvis].limited_to("xz", "y"), goals])
        if not lead:
            return goals
        self._lead_in = self._pop_last_frames(lead)
        tables = [self._sampler.goals_repeating(self._lead_in), goals]
        if self._steady_step is not None and not goals.fixes_xz.any():
            last = lead + window.stop + window.look_ahead - window.start - 1
            place = self._lead_in.root[0] + last * self._steady_step
            tables.append(Goals.of([Pin("pelvis", last, place, axes="xz")]))
        return Goals.joined(tables)

    def add(self, window: Window, lead: int, clip: Motion) -> None:
        if self._lead_in is not None:
            if window.is_abrupt:
                clip = starting_in(clip, self._lead_in)
            self._pieces.append(crossfaded(self._lead_in, clip[:lead]))
        self._pieces.append(clip[lead : lead + window.stop - window.start])
        if window.look_ahead and self._steady_step is None:
            self._steady_step = steady_step(self._pieces[-1], self._sampler.model)

    def _pop_last_frames(self, frames: int) -> Motion:
        tail = self._pieces.pop()
        while len(tail) < frames:
            tail = chained([self._pieces.pop(), tail])
        if len(tail) > frames:
            self._pieces.append(tail[:-frames])
        return tail[-frames:]

    def whole(self) -> Motion:
        return chained(self._pieces)


def sample_takes(plan: RootPlan, sampler: WindowSampler, progress: Progress = silent) -> list[Motion]:
    """One take for each of the windows' seeds, made in one batch."""
    model = sampler.model
    windows = [planned.window for planned in plan.windows]
    for window in windows:
        model.encoder.tokens(window.prompt)  # A prompt that is too long fails before any work.

    takes = [_Take(sampler) for _ in windows[0].seeds]
    total = windows[-1].stop
    for planned in plan.windows:
        window = planned.window
        lead = 1 if window.is_abrupt else min(model.frames(LEAD_IN_SECONDS), window.start)
        planned_goals = plan.goals_of(planned)
        goals = [take.begin(window, lead, planned_goals) for take in takes]
        frames = lead + window.stop - window.start + window.look_ahead
        stage = part(progress, window.start / total, window.stop / total)
        clips = sampler.sample(window.prompt, frames, window.seeds, goals, plan.heading, stage)
        for take, clip in zip(takes, clips, strict=True):
            take.add(window, lead, clip)
    joins = [window.start for window in windows[1:] if not window.is_abrupt]
    return [plan.cadence.played(blurred_joins(take.whole(), joins, model)) for take in takes]
