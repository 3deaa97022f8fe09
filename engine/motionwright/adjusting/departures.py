"""How the text model would depart from a take: by chance, or for a prompt.

The model starts from the take with noise added, and is pinned to its path and footwork. What it gives back is
duller than the take, so only the difference between two of its answers is used: the dullness cancels.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Float
from scipy.interpolate import CubicSpline

from ..body import quaternions
from ..body.arrays import length
from ..body.easing import smoothstep
from ..body.motion import Motion
from ..body.proportions import with_proportions
from ..body.resampling import resample
from ..body.skeleton import OFFSETS, PELVIS, UP
from ..body.smoothing import gaussian_smoothed
from ..directing.window_sampler import WindowSampler
from ..pins.goals import Goals
from ..progress import Progress
from ..sampling.sampler import sample
from ..sampling.schedule import MAX_GUIDANCE, Schedule
from ..sampling.steering import PinSteering
from .feet import Feet

Departures = Float[np.ndarray, "answers frames joints+1 3"]
"""Each joint's turn in its parent's axes, as a rotation vector, and last the root's shift."""

_START = 0.215
"""The flow time to start from. Any earlier and the action is lost; any later and a prompt no longer counts."""
_LIKELIEST = 0.01
"""A temperature at which the answer does not depend on the seed."""
_STYLE_GUIDANCE = 2.5
"""Times the model's own. The take outweighs a prompt that pulls no harder than usual."""
_PIN_SECONDS = 0.25
"""How often the path and the feet are pinned: about twice a step."""
_OVERLAP_SECONDS = 1.0
"""Over this long, one window's departures fade into the next's."""
_SHORTEST_SECONDS = 1.0
"""The models have seen nothing shorter, so the last pose of a shorter take is held."""
_LARGEST_TURN = 1.1
"""Radians. Answers that differ by more do something else, or flip at other times, and the difference fades out."""
_SMOOTHING_SECONDS = 0.06
"""Takes the network's jitter out of a departure, which may be enlarged."""


def _footwork(clip: Motion) -> Goals:
    """Goals for the clip's path, heading and ankles."""
    is_pinned = np.arange(len(clip))[:, None] % max(1, round(_PIN_SECONDS * clip.fps)) == 0
    pelvis = is_pinned & clip.skeleton.mask(["pelvis"])
    ankles = is_pinned & clip.skeleton.mask(["left_ankle", "right_ankle"])
    path = Goals.of_motion(clip, pelvis, is_pinned.repeat(3, 1)).limited_to("xz", "y")
    return Goals.joined([path, Goals.of_positions(clip, ankles)])


def _window_departures(
    window: Motion, prompt: str, seeds: Sequence[int], sampler: WindowSampler
) -> Departures:
    model = sampler.model
    clip = window.at_origin()
    goals = _footwork(clip)

    by_chance = replace(sampler.schedule, start=_START)
    likeliest = replace(by_chance, temperature=_LIKELIEST)
    styled = replace(likeliest, guidance=min(_STYLE_GUIDANCE * likeliest.guidance, MAX_GUIDANCE))

    def answers(text: str, its_seeds: Sequence[int], schedule: Schedule) -> list[Motion]:
        steering = PinSteering(model, [goals] * len(its_seeds), len(clip))
        return sample(model, [text] * len(its_seeds), len(clip), its_seeds, schedule, steering, like=clip)

    (plain,) = answers("", [0], likeliest)
    others = answers("", seeds, by_chance)
    if prompt:
        others += answers(prompt, [0], styled)

    rotations = np.stack([other.rotations for other in others])
    turns = quaternions.difference(plain.rotations, rotations)
    turns /= 1 + (length(turns) / _LARGEST_TURN) ** 4
    shifts = np.stack([other.root for other in others]) - plain.root
    found = np.concatenate([turns, shifts[:, :, None]], axis=2)
    in_world = [PELVIS, -1]
    heading = quaternions.yaw(window.headings[0])
    found[:, :, in_world] = quaternions.rotate(heading, found[:, :, in_world])
    return found


def _as_the_model_sees(motion: Motion, fps: float) -> Motion:
    """The motion on level ground, on the model's body and at its rate."""
    level = motion.moved(shift=-Feet(motion).footing * UP)
    frames = math.ceil((len(motion) - 1) * fps / motion.fps) + 1
    clip = resample(with_proportions(replace(level, hands=None), OFFSETS), fps, frames)
    held = np.arange(max(frames, round(_SHORTEST_SECONDS * fps))).clip(max=frames - 1)
    return clip[held]


def departures(
    motion: Motion, prompt: str, seeds: Sequence[int], sampler: WindowSampler, progress: Progress
) -> Departures:
    """One for each seed and then, if there is a prompt, one for that, on the frames of an open motion."""
    model = sampler.model
    clip = _as_the_model_sees(motion, model.fps)
    overlap = model.frames(_OVERLAP_SECONDS)
    room = model.frames(model.spec.longest_seconds) - overlap
    window_count = max(1, math.ceil((len(clip) - overlap) / room))
    starts = np.linspace(0, len(clip) - overlap, window_count + 1).round().astype(int)

    found = np.zeros((len(seeds) + bool(prompt), len(clip), len(clip.skeleton) + 1, 3))
    for number in range(window_count):
        progress(number / window_count)
        frames = slice(starts[number], starts[number + 1] + overlap)
        new = _window_departures(clip[frames], prompt, seeds, sampler)
        share = smoothstep(np.arange(new.shape[1]) / overlap)[:, None, None] if number else 1
        found[:, frames] += share * (new - found[:, frames])

    smooth = gaussian_smoothed(found.swapaxes(0, 1), _SMOOTHING_SECONDS * model.fps)
    model_frames = np.arange(len(motion)) * model.fps / motion.fps
    return CubicSpline(np.arange(len(clip)), smooth)(model_frames).swapaxes(0, 1)
