"""Planning an impact. A model that is shown a pin comes to rest on it, so it is shown a whole strike instead.

The strike is taken from trials of the block's prompt with no pins. It is moved in time and place until its
fastest frame is on the pin, and handed back as a hint. The model then makes the approach, the wind-up and the
recovery around it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import dot, unit
from ...body.mirroring import mirrored
from ...body.motion import Motion
from ...body.resampling import resample, sample_at
from ...body.skeleton import HORIZONTAL, NECK, PELVIS, joint_index
from ...finishing.finish import GENERATED, finish
from ...finishing.fitting import fit_to_body
from ...pins.goals import Goals
from ...pins.pin import KeyPose, Pin
from ..window_sampler import WindowSampler
from ..windows import derived_seed
from .script import HINT
from .whereabouts import Point, Whereabouts

_KEPT_SECONDS = (0.2, 1.1)
"""The least and the most of the strike that is kept as it was tried, on each side of the impact."""
_UNREST_SECONDS = 0.1
"""A limb's unrest is its distance from its usual place, plus the distance that it covers in this time."""
_UNREST_A_SECOND = 0.2
"""Metres of unrest that are put up with, to keep a second less."""
_FREE_SHARE = 0.7
"""Of the frames up to the next strike's. In the rest the model joins the two."""
_SWING_SECONDS = 0.3
"""How long before its peak a swing begins."""
_LATER_SHARE = 0.4
"""Of the stroke that is left after its fastest frame, how much is done before the contact."""
_LATEST_METRES = 0.14
"""A sweep has no end to its stroke."""
_SPIN_RADIANS = 1.5
"""A strike whose swing turns the hips this far counts for half. A spin seldom suits a target that stands ahead."""
_LEAN_METRES = 0.1
"""What the body makes up by leaning or reaching, before it moves its feet."""
_TRIALS = 3
"""A single take may hold no good strike."""
_TRIAL_SECONDS = 2.5
_HANDICAP = 0.85
"""A later trial, or the other limb's strike in a mirror, is used only if it is clearly the better one."""
_HEIGHT_METRES = 0.6
"""A strike that passes this far above or below the pin counts for half."""


def _track(motion: Motion, pin: Pin) -> Float[np.ndarray, "frames 3"]:
    """Where the pinned point is on every frame."""
    joint = joint_index(pin.joint)
    offsets = quaternions.rotate(motion.world_rotations[:, joint], np.asarray(pin.offset, float))
    return motion.positions[:, joint] + offsets


def _strike_scores(motion: Motion, pin: Pin) -> Float[np.ndarray, " frames"]:
    """Above zero on each frame that the point reaches at a peak of its speed. Fast, outward and far out is best."""
    track = _track(motion, pin)
    steps = np.diff(track, axis=0, prepend=track[:1])
    speeds = np.linalg.norm(steps, axis=1) * motion.fps
    is_peak = (speeds >= np.r_[0, speeds[:-1]]) & (speeds >= np.r_[speeds[1:], 0])
    is_arm = motion.skeleton.mask(["arms"])[joint_index(pin.joint)]
    from_body = track - motion.positions[:, NECK if is_arm else PELVIS]
    outwardness = (1 + dot(unit(steps), unit(from_body))[:, 0]) / 2
    extension = np.linalg.norm(from_body * HORIZONTAL, axis=1) + _LEAN_METRES
    height_misses = (track[:, 1] - np.asarray(pin.position)[1]) * ("y" in pin.axes)
    headings = np.unwrap(motion.headings)
    spins = headings - headings[(np.arange(len(motion)) - round(_SWING_SECONDS * motion.fps)).clip(0)]
    unsuitability = 1 + (height_misses / _HEIGHT_METRES) ** 2 + (spins / _SPIN_RADIANS) ** 4
    return is_peak * speeds * outwardness * extension / unsuitability


@dataclass(frozen=True)
class Strike:
    take: Motion
    peak: int
    """The frame that is to land on the pin."""
    score: float


def trial_takes(prompt: str, seed: int, sampler: WindowSampler, fps: float) -> list[Motion]:
    """A few takes of the prompt with no pins, on the character's body."""
    seeds = [derived_seed(seed, trial) for trial in range(_TRIALS)]
    clips = sampler.sample(prompt, sampler.model.frames(_TRIAL_SECONDS), seeds, [Goals.none()] * len(seeds))
    return [fit_to_body(resample(clip, fps), sampler.body) for clip in clips]


def best_strike(trials: Sequence[Motion], pin: Pin) -> Strike:
    """The best strike that the pinned joint makes in the trials or in their mirror images."""
    strikes = []
    for number, trial in enumerate(trials):
        mirror_image = replace(mirrored(trial), offsets=trial.offsets)
        for take, handicap in ((trial, 1), (mirror_image, _HANDICAP)):
            scores = _strike_scores(take, pin) * handicap * (_HANDICAP if number else 1)
            strikes.append(Strike(take, int(scores.argmax()), float(scores.max())))
    return max(strikes, key=lambda strike: strike.score)


def _heading_of(direction: Point) -> float:
    return float(np.arctan2(direction[0], direction[2]))


def _aimed(strike: Motion, hit: int, pin: Pin, standing: Point) -> Motion:
    """The strike turned towards the pin, from as near to where the body is `standing` as reaches it."""
    strike = strike.centred()
    reach = _track(strike, pin)[hit] * HORIZONTAL
    rehearsed_target = standing + reach
    is_pinned = np.array([axis in pin.axes for axis in "xyz"])
    way = (np.where(is_pinned, np.asarray(pin.position), rehearsed_target) - standing) * HORIZONTAL
    if np.linalg.norm(reach) < _LEAN_METRES:
        return strike.moved(shift=standing + way - reach)
    too_far = np.linalg.norm(way) - np.linalg.norm(reach)
    step = too_far - np.clip(too_far, -_LEAN_METRES, _LEAN_METRES)
    return strike.moved(_heading_of(way) - _heading_of(reach), standing + step * unit(way))


def _times_around_contact(strike: Strike, pin: Pin, before: int, after: int) -> Float[np.ndarray, " frames"]:
    """The fractional frames of the take to play, with the contact `before` frames in.

    A limb is fastest at half its reach. So that it does not go on that far through its target, the contact comes
    later along the stroke, and the step up to it is made as long as the fastest one.
    """
    steps = np.linalg.norm(np.diff(_track(strike.take, pin), axis=0), axis=1)
    metres = np.r_[0, steps.cumsum()]
    slowing = np.diff(steps[strike.peak :], append=np.inf) < 0
    stroke_end = strike.peak + int(slowing.argmin()) if len(slowing) else strike.peak
    later = min(_LATER_SHARE * (metres[stroke_end] - metres[strike.peak]), _LATEST_METRES)
    approach, contact = np.interp(
        metres[[max(strike.peak - 1, 0), strike.peak]] + later, metres, range(len(metres))
    )
    times = np.r_[approach - np.arange(before)[::-1], contact + np.arange(after + 1)]
    return times.clip(0, len(metres) - 1)


def _frames_to_calm(strike: Strike, pin: Pin, way: int) -> int:
    """From the peak, forwards for 1 and backwards for -1, to where the limb is slow and drawn in.

    A model that is left with a leg in the air snaps it down, so the hint reaches that far.
    """
    take = strike.take
    least, most = (round(seconds * take.fps) for seconds in _KEPT_SECONDS)
    distances = np.arange(least, most + 1)
    frames = (strike.peak + way * distances).clip(0, len(take) - 1)
    from_root = quaternions.rotate(quaternions.yaw(-take.headings), _track(take, pin) - take.root)
    speeds = np.linalg.norm(np.gradient(from_root, axis=0), axis=1) * take.fps
    unrest = np.linalg.norm(from_root - np.median(from_root, axis=0), axis=1) + _UNREST_SECONDS * speeds
    return int(distances[(unrest[frames] + _UNREST_A_SECOND * distances / take.fps).argmin()])


def planned_impact(pin: Pin, strike: Strike, free: range, whereabouts: Whereabouts) -> list[Pin | KeyPose]:
    """The pins that make the strike land on this one. They keep within the `free` frames."""
    fps = strike.take.fps
    before = min(_frames_to_calm(strike, pin, -1), round(_FREE_SHARE * (pin.frame - free.start)))
    after = min(_frames_to_calm(strike, pin, 1), round(_FREE_SHARE * (free[-1] - pin.frame)))
    swing = sample_at(strike.take, _times_around_contact(strike, pin, before, after), fps)
    swing = _aimed(swing, before, pin, whereabouts.before(pin.frame))
    whereabouts.stand(pin.frame, swing.root[0])

    plain_pin = replace(pin, impact=False, until=None)
    on_target = finish(swing, GENERATED, goals=Goals.of([replace(plain_pin, frame=before)]))
    return [KeyPose(pin.frame - before, on_target, name=HINT), plain_pin]
