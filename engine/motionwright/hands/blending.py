"""From the shape that each hand has on each frame to fingers that move."""

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy import ndimage

from ..body.easing import freedom, smoothstep
from ..body.motion import HandPoses, Motion
from .anatomy import bends_of, poses_of
from .hand_shape import CLAW, GRIP, HOLD, OPEN, PINCH, RELAXED, SHAPES, TRIGGER
from .library import Shares, between, mixed

Track = Int[np.ndarray, "frames 2"]
"""The number of each hand's shape."""

HandBends = Float[np.ndarray, "frames 2 5 3 3"]

HOLDING = (GRIP, HOLD, TRIGGER)
"""The shapes of a hand that has something in it for as long as the action lasts."""

GRASPING = (*HOLDING, PINCH)
"""Those that close on something."""

CHANGE_SECONDS = 0.24
"""How long the fingers take from one shape to the next."""

_OPENING_SECONDS = 0.3
"""How long before they close on something the fingers open."""

_LETTING_GO_SECONDS = 0.16
"""How long they stay open after it, before they relax."""

_STIRRING_SHARE = 0.08
"""The most that a hand at rest strays towards another shape. That is about four degrees in a joint."""

_STIRRING_SECONDS = np.array([3.1, 4.7])
"""The periods in which it strays towards opening and towards closing. Slow ones need few keys."""

_STIRS_TOWARDS = (OPEN, HOLD)

_AT_REST = (RELAXED, OPEN, CLAW)
"""The shapes that touch nothing, and so are free to stir."""


def edge_mode(motion: Motion) -> str:
    """How a filter over time is to read past the ends of this motion."""
    return "nearest" if motion.stride is None else "wrap"


def _within(seconds: float, of: Bool[np.ndarray, "frames 2"], motion: Motion, ahead: bool) -> np.ndarray:
    """The frames on which one of those marked is at most this far `ahead`, or else behind."""
    frames = round(seconds * motion.fps)
    window = np.arange(-frames, frames + 1)
    one_sided = window >= 0 if ahead else window <= 0
    return ndimage.maximum_filter(of, footprint=one_sided[:, None], mode=edge_mode(motion))


def widened(frames: Bool[np.ndarray, " frames"], motion: Motion) -> Bool[np.ndarray, " frames"]:
    """The frames that must have a shape in a track, for the fingers to have all of it on these."""
    return ndimage.maximum_filter1d(frames, len(_change_kernel(motion.fps)), mode=edge_mode(motion))


def with_openings(track: Track, motion: Motion) -> Track:
    """The track with the hand open before each grasp, and for a moment after it."""
    grasps = np.isin(track, GRASPING)
    is_before = _within(_OPENING_SECONDS, grasps, motion, ahead=True)
    is_after = _within(_LETTING_GO_SECONDS, grasps, motion, ahead=False)
    return np.where(~grasps & (is_before | is_after), OPEN, track)


def _change_kernel(fps: float) -> Float[np.ndarray, " taps"]:
    radius = int(CHANGE_SECONDS * fps / 2)
    kernel = np.hanning(2 * radius + 3)[1:-1]
    return kernel / kernel.sum()


def _stirring(motion: Motion, seed: int) -> Float[np.ndarray, "frames 2 waves"]:
    """Slow waves from 0 to 1, out of step in the two hands. In a loop they close, and a short one has less of them."""
    periods = _STIRRING_SECONDS
    sizes = np.ones(len(periods))
    if motion.stride is not None:
        seconds = len(motion) / motion.fps
        sizes = (seconds / periods).clip(0, 1)
        periods = seconds / np.round(seconds / periods).clip(1)
    phases = np.random.default_rng(seed).random((2, len(periods)))
    cycles = np.arange(len(motion))[:, None, None] / motion.fps / periods + phases
    return (1 + sizes * np.sin(2 * np.pi * cycles)) / 2


def _stirred(shares: Shares, motion: Motion, seed: int) -> Shares:
    strays = _STIRRING_SHARE * _stirring(motion, seed)
    result = shares.copy()
    result[..., _AT_REST] *= 1 - strays.sum(-1, keepdims=True)
    result[..., _STIRS_TOWARDS] += strays * shares[..., _AT_REST].sum(-1, keepdims=True)
    return result


def bends_along(track: Track, motion: Motion, seed: int) -> HandBends:
    """Fingers that ease from each shape of the track to the next, and stir while they rest."""
    chosen = np.eye(len(SHAPES))[track]
    shares = ndimage.convolve1d(chosen, _change_kernel(motion.fps), axis=0, mode=edge_mode(motion))
    return mixed(_stirred(shares, motion, seed))


def taking_over(old: HandBends, new: HandBends, share: Float[np.ndarray, "frames 2"]) -> HandBends:
    """This share of the way from the old fingers to the new. A phalanx that had no pose takes the new one."""
    return np.where(np.isnan(old), new, between(old, new, share))


def blended_hands(one: HandPoses, other: HandPoses, shares: Float[np.ndarray, " frames"]) -> HandPoses:
    """These shares of the way from one to the other, joint by joint. Either may be a single frame.

    A phalanx's own rotation in the hand is no way to blend: from a fist, its short way is through the back of the hand.
    """
    return poses_of(between(bends_of(one), bends_of(other), shares.reshape(-1, 1)))


def easing_from(fixed: Bool[np.ndarray, "frames 2"], motion: Motion) -> Float[np.ndarray, "frames 2"]:
    """0 on the fixed frames, and 1 where the fingers have had time to change. It goes round a loop's seam."""
    frames = len(motion)
    margin = 0 if motion.stride is None else frames
    padded = np.pad(fixed, ((margin, margin), (0, 0)), "wrap")
    return freedom(padded, CHANGE_SECONDS * motion.fps)[margin : margin + frames]


def through_poses(bends: HandBends, posed: HandBends, motion: Motion) -> HandBends:
    """The fingers, eased into the `posed` ones wherever those are not NaN."""
    is_posed = np.isfinite(posed).any((2, 3, 4))
    frames = np.arange(len(motion))
    period = None if motion.stride is None else len(motion)
    between = bends.copy()
    for side in np.flatnonzero(is_posed.any(0)):
        keys = frames[is_posed[:, side]]
        columns = posed[keys, side].reshape(len(keys), -1).T
        curves = np.stack([np.interp(frames, keys, column, period=period) for column in columns], -1)
        between[:, side] = curves.reshape(bends[:, side].shape)
    return taking_over(between, bends, easing_from(is_posed, motion))


def easing_in(motion: Motion) -> Float[np.ndarray, "frames 1"]:
    """The share of each frame that is the clip's own, after a clip that it continues."""
    return smoothstep(np.arange(1, len(motion) + 1)[:, None] / (CHANGE_SECONDS * motion.fps))
