"""Blocks that start abruptly. The model eases into every action, so the block's time is warped to skip that."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ...body.easing import smoothstep
from ...body.motion import Motion
from ...body.resampling import sample_at
from ...body.skeleton import BODY_PARTS, HEAD
from ...pins.goals import Goals
from ..sudden_joins import starting_in
from .script import Script

_LATEST_PEAK_SHARE = 0.65
"""Of the block. The rest is needed to make up the time that is skipped."""
_STRONG_PEAK_SHARE = 0.6
"""The action is the first burst that reaches this share of the block's fastest."""
_ONSET_SHARE = 0.3
"""Of that burst's peak speed. Whatever comes before it and is slower is skipped."""
_SNAP = 1.6
"""How much faster than the model's own peak the body leaves the first frame."""
_LAUNCH_SPEEDS = (1.5, 4.0)
"""Metres a second: the least and the most that this comes to."""
_STILL_SPEED = 0.15
"""Metres a second. Time is made up mostly where the body is slower than this."""


def _speeds(clip: Motion) -> Float[np.ndarray, " frames-1"]:
    """From each frame to the next, half the head's and half that of the upper body as a whole."""
    speeds = np.linalg.norm(np.diff(clip.positions, axis=0), axis=-1) * clip.fps
    return (speeds[:, HEAD] + speeds[:, list(BODY_PARTS["upper_body"])].mean(1)) / 2


def _onset_and_peak(speeds: Float[np.ndarray, " steps"]) -> tuple[int, int]:
    early = speeds[: max(1, round(_LATEST_PEAK_SHARE * len(speeds)))]
    peak = int((early >= _STRONG_PEAK_SHARE * early.max()).argmax())
    while peak + 1 < len(early) and early[peak + 1] > early[peak]:
        peak += 1
    slow = np.flatnonzero(early[:peak] < _ONSET_SHARE * early[peak])
    return (int(slow[-1]) + 1 if len(slow) else 0), peak


def _warped_times(speeds: Float[np.ndarray, " steps"], onset: int, peak: int) -> Float[np.ndarray, " frames"]:
    """The take's fractional frame for each frame played: from the onset, and at the last back in step."""
    steps = np.arange(onset, len(speeds))
    speeds = speeds[onset:] + 1e-9

    # How long each of the take's steps is played. Up to the peak the body goes at one high speed.
    durations = np.ones(len(steps))
    is_rising = steps <= peak
    launch_speed = np.clip(_SNAP * speeds[peak - onset], *_LAUNCH_SPEEDS)
    durations[is_rising] = (speeds[is_rising] / launch_speed).clip(None, 1)
    stillness = ~is_rising * smoothstep((steps - peak) / (len(steps) / 2)) / (speeds + _STILL_SPEED) ** 2
    if not stillness.any():
        return np.arange(onset + len(steps) + 1.0)
    durations += (onset + len(steps) - durations.sum()) * stillness / stillness.sum()
    played = np.r_[0, durations.cumsum()]
    return np.interp(np.arange(onset + len(steps) + 1), played, np.r_[steps, steps[-1] + 1])


def _started_abruptly(clip: Motion) -> Motion:
    """The clip with the same first and last frames, leaving the first at full speed."""
    speeds = _speeds(clip)
    warped = sample_at(clip, _warped_times(speeds, *_onset_and_peak(speeds)), clip.fps)
    return starting_in(warped, clip[:1])


def with_abrupt_starts(motion: Motion, script: Script, goals: Goals) -> Motion:
    """The motion with its abrupt blocks warped, each as far as its next pinned frame."""
    spans = [frames for frames, block in script.spans if block.abrupt]
    if not spans:
        return motion
    root = motion.root.copy()
    rotations = motion.rotations.copy()
    contacts = None if motion.contacts is None else motion.contacts.copy()
    for frames in spans:
        last = goals.frame[goals.frame > frames.start].min(initial=frames[-1])
        during = slice(frames.start, last + 1)
        if last == frames.start:
            continue
        started = _started_abruptly(motion[during])
        root[during] = started.root
        rotations[during] = started.rotations
        if contacts is not None:
            contacts[during] = started.contacts
    return replace(motion, root=root, rotations=rotations, contacts=contacts)
