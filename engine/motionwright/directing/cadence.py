"""Keeping a gait natural at a pace that it does not have.

Asked to go faster than its gait does, the model lengthens its steps until the hips sink. People step more quickly
instead, and then break into a run. So such a stretch is sampled over more frames, at a pace that the gait has,
and played faster. Where even that is not enough, it is sampled as a jog. Frames are the model's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from jaxtyping import Bool, Float
from scipy import ndimage

from ..body import quaternions
from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import HIPS, XZ
from ..pins.goals import Goals
from ..sampling.model import TextModel
from .gait import gait_of
from .gait_words import at_a_run
from .windows import LEAD_IN_SECONDS, Window, derived_seed

Paces = Float[np.ndarray, " frames"]
"""Metres a second, on each frame."""

_ALWAYS_EASY_PACE = 0.75
"""Metres a second. No gait needs a long step for this."""
_EASY_OVER_OWN = 1.05
"""How much faster than its own pace a gait goes with no sign of strain."""
_EASIEST_PACES = {0: 1.65, 90: 0.9, 180: 1.05}
"""By the degrees between heading and travel, the most that any walk does at its own cadence."""
_FASTEST_WALK = 2.3
"""Metres a second at which people with legs of this length would rather run."""
_CADENCE_SHARE = 0.85
"""Of the pace beyond the easy one, as a power, what quicker steps make up. Longer steps make up the rest."""
_HIGHEST_TEMPO = 1.9
"""Played faster than this, a walk looks like a film at the wrong speed."""
_TEMPO_CHANGE_SECONDS = 0.25
"""About half a step, so that no step is seen to speed up halfway."""
_SHORTEST_GAIT_SECONDS = 1.0
"""A body does not change gait for less than a stride."""
_LOOK_AHEAD_SECONDS = 0.75
"""A piece of a window is made this much longer and cut, so that it sees the next pin of a curve."""
_LIMB_REACH_METRES = 0.6
"""Of the way to or from a pin on a limb, what the limb covers without the legs."""


@dataclass(frozen=True, eq=False)
class Cadence:
    clock: Float[np.ndarray, " frames"] | None = None
    """For each frame of the shot, the sampled frame that is played on it. None if they are the same."""
    notes: tuple[str, ...] = ()

    def goals_for_sampling(self, goals: Goals) -> Goals:
        if self.clock is None:
            return goals
        sampled_frames = np.arange(round(self.clock[-1]) + 1)
        return goals.at(np.interp(sampled_frames, self.clock, np.arange(len(self.clock))))

    def played(self, take: Motion) -> Motion:
        """The sampled take on the shot's frames."""
        if self.clock is not None:
            take = sample_at(take, self.clock, take.fps)
        return take.with_notes(*self.notes) if self.notes else take


AS_SAMPLED = Cadence()


def _asked_steps(goals: Goals, frames: int) -> Float[np.ndarray, "frames 2"]:
    """The move along the floor into each frame that the goals ask of the legs. The body starts at the origin."""
    placed = goals[goals.fixes_xz & (goals.frame < frames)]
    placed = placed[np.lexsort((placed.joint, placed.frame))]
    pinned_frames, first_rows = np.unique(placed.frame, return_index=True)
    placed = placed[first_rows]
    ways = np.diff(placed.position[:, XZ], axis=0, prepend=np.zeros((1, 2)))
    durations = np.diff(pinned_frames, prepend=0)

    is_limb = ~placed.on_pelvis
    reach = _LIMB_REACH_METRES * (is_limb | np.r_[False, is_limb][:-1])
    walked = (1 - reach / (np.linalg.norm(ways, axis=1) + 1e-9)).clip(0)
    steps = np.zeros((frames, 2))
    steps[1 : durations.sum() + 1] = np.repeat(
        ways * (walked / durations.clip(1))[:, None], durations, axis=0
    )
    steps[0] = steps[min(1, frames - 1)]
    legs_are_given = np.isin(goals.joint, HIPS) & goals.fixes_rotation & (goals.frame < frames)
    steps[goals.frame[legs_are_given]] = 0
    return steps


def _easiest_paces(goals: Goals, steps: Float[np.ndarray, "frames 2"]) -> Paces:
    """The most that a walk does at its own cadence, which is less where pins turn the body from its travel."""
    facing = goals[goals.fixes_heading]
    facing = facing[np.argsort(facing.frame)]
    travel = np.arctan2(*steps[facing.frame.clip(0, len(steps) - 1)].T)
    turns = np.arccos(np.cos(quaternions.heading(facing.rotation) - travel))
    # One heading is only where the body looks as it sets off or arrives.
    degrees = np.zeros(len(steps))
    if len(facing) > 2:
        degrees = np.degrees(np.interp(np.arange(len(steps)), facing.frame, turns, left=0, right=0))
    return np.interp(degrees, list(_EASIEST_PACES), list(_EASIEST_PACES.values()))


def _needed_tempos(prompt: str, paces: Paces, easiest: Paces, model: TextModel) -> Paces:
    """How much faster than sampled each frame must be played. It is infinite where the gait must change."""
    if not prompt or paces.max() <= _ALWAYS_EASY_PACE:
        return np.ones(len(paces))
    gait = gait_of(model, prompt)
    if gait.has_flight or not gait.pace:
        return np.ones(len(paces))
    easy = np.minimum(max(_EASY_OVER_OWN * gait.pace, _ALWAYS_EASY_PACE), easiest)
    tempos = (paces / easy).clip(1) ** _CADENCE_SHARE
    return np.where(paces > max(_FASTEST_WALK, _EASY_OVER_OWN * gait.pace), np.inf, tempos)


def _lasting(flags: Bool[np.ndarray, " frames"], frames: int) -> Bool[np.ndarray, " frames"]:
    """The flags with no run, set or unset, shorter than this."""
    return ndimage.grey_opening(ndimage.grey_closing(flags, frames, mode="mirror"), frames, mode="mirror")


def _cut(window: Window, cuts: Sequence[int], model: TextModel) -> list[Window]:
    """The window in pieces that meet at these frames, each with noise of its own."""
    pieces = []
    for start, stop in pairwise([window.start, *cuts, window.stop]):
        piece = replace(window, start=start, stop=stop)
        if start > window.start:
            seeds = tuple(derived_seed(seed, start) for seed in window.seeds)
            piece = replace(piece, seeds=seeds, continues_block=True, is_abrupt=False)
        if stop < window.stop:
            piece = replace(piece, look_ahead=min(model.frames(_LOOK_AHEAD_SECONDS), window.stop - stop))
        pieces.append(piece)
    return pieces


def _by_gait(window: Window, is_running: Bool[np.ndarray, " frames"], model: TextModel) -> list[Window]:
    """The window cut wherever it changes gait, with the prompt reworded where it runs."""
    changes = window.start + 1 + np.flatnonzero(np.diff(is_running))
    return [
        replace(piece, prompt=at_a_run(piece.prompt)) if is_running[piece.start - window.start] else piece
        for piece in _cut(window, changes.tolist(), model)
    ]


def _clock(tempos: Paces, goals: Goals, fps: float) -> Float[np.ndarray, " frames"]:
    """The sampled frame for each played one. Its ends are whole frames, as are those of lone pins on places."""
    smooth = ndimage.gaussian_filter1d(tempos, _TEMPO_CHANGE_SECONDS * fps, mode="nearest")
    clock = np.r_[0, smooth[1:].cumsum()]
    last = len(clock) - 1
    pinned = np.unique([0, *goals.frame[goals.fixes_xz & (goals.frame < last)], last])
    gaps = np.diff(pinned) / fps
    is_lone = np.minimum(gaps[1:], gaps[:-1]) > _TEMPO_CHANGE_SECONDS
    whole = pinned[np.r_[True, is_lone, True]]
    return clock + np.interp(np.arange(len(clock)), whole, clock[whole].round() - clock[whole])


def _on_clock(window: Window, clock: Float[np.ndarray, " frames"], model: TextModel) -> list[Window]:
    """The window on the sampled frames, in pieces if it has grown longer than the model knows."""
    edges = np.r_[clock, clock[-1] + 1].round().astype(int)
    window = replace(window, start=int(edges[window.start]), stop=int(edges[window.stop]))
    margins = model.frames(LEAD_IN_SECONDS) + max(window.look_ahead, model.frames(_LOOK_AHEAD_SECONDS))
    pieces = math.ceil((window.stop - window.start) / (model.frames(model.spec.longest_seconds) - margins))
    cuts = np.linspace(window.start, window.stop, pieces + 1)[1:-1]
    return _cut(window, cuts.round().astype(int).tolist(), model)


def natural_gait(windows: Sequence[Window], goals: Goals, model: TextModel) -> tuple[list[Window], Cadence]:
    """The windows to sample and how to play them, so that the goals are met with steps of a natural length."""
    if not goals.fixes_xz.any():
        return list(windows), AS_SAMPLED
    frames = windows[-1].stop
    steps = _asked_steps(goals, frames)
    paces = np.linalg.norm(steps, axis=1) * model.fps
    easiest = _easiest_paces(goals, steps)

    tempos = np.ones(frames)
    pieces = []
    notes = []
    for window in windows:
        own = slice(window.start, window.stop)
        needed = _needed_tempos(window.prompt, paces[own], easiest[own], model)
        is_running = _lasting(needed > _HIGHEST_TEMPO, model.frames(_SHORTEST_GAIT_SECONDS))
        tempos[own] = np.where(is_running | np.isinf(needed), 1, needed.clip(max=_HIGHEST_TEMPO))
        pieces += _by_gait(window, is_running, model)
        if is_running.any():
            notes.append(f'"{window.prompt}" is too slow for the time that it has, so the character jogs.')

    if (tempos[1:] - 1).sum() < 1:
        return pieces, Cadence(notes=tuple(notes)) if notes else AS_SAMPLED
    clock = _clock(tempos, goals, model.fps)
    sampled = [piece for window in pieces for piece in _on_clock(window, clock, model)]
    return sampled, Cadence(clock, tuple(notes))
