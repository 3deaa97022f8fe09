"""`Gait`: one stride at the set's speed and frame rate, ready to be sent in any direction."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float
from scipy import ndimage

from ..body.motion import Motion
from ..body.resampling import sample_at
from ..body.skeleton import FORWARD, HORIZONTAL, UP
from ..errors import InputError
from ..solve.feet.leg_geometry import Legs
from .footwork import WALKING_STANCE_SHARE, Footwork, stances_of

_FEWEST_FRAMES = 6
"""In a cycle: two on the ground and one in the air for each foot."""
_WALKING_CADENCE_EXPONENT = 0.45
"""People who walk faster take quicker steps by about this power of their speed, and longer ones for the rest."""
_RUNNING_CADENCE_EXPONENT = 0.2
"""Runners mostly lengthen their steps."""
_SLOW_CYCLE_SECONDS = 1.6
"""People who go slower still take shorter steps, and not slower ones."""
_BRISK_STRIDES = ((0.0, 1.0), (1.3, 1.17), (1.9, 1.42), (2.4, 1.6), (4.5, 2.75), (7.0, 3.8), (12.0, 5.4))
"""Metres a second, and the stride of someone who goes at that speed in short steps. Legs cannot take a longer one
sideways without doing the splits, so the cadence is raised to keep to it."""
_MOST_QUICKENING = 1.35
"""By which the cadence is raised for that. More would lose a style that is made of long steps."""
_LONGEST_STANCE_METRES = 0.95
"""The furthest that a planted foot can travel under the body, whatever that takes of the cadence."""
_RUNNING_STANCE_METRES = 0.55
"""A runner's foot is lifted after travelling this far. A walker's must wait for the other to land."""
_BOUNCE_SHARES = (0.7, 1.15)
"""The hips bounce in proportion to the stride, within these shares of what they did."""
_MOST_WALKING_BOB_METRES = 0.08
"""A camera follows the hips, and the model's sneaks duck by twice this at each step."""
_RISE_BLUR_SHARE = 0.05
"""Of a cycle."""
_UPRIGHT_EXTENSION = 0.945
"""Of a leg's length. A walker whose planted leg is shorter than this means to crouch."""
_TALL_EXTENSION = 0.99
"""That of a knee bent by about 16 degrees."""
_STRAIGHTER_PERCENTILE = 60
"""Of a stance's extensions. It is about that of the moment when the other foot passes."""
_MARGIN_FRAMES = 4
"""How much of the cycles on each side the splines see."""


@dataclass(frozen=True)
class Gait:
    loop: Motion
    """Along +Z, from the landing of the left foot. Its legs are still those of the model's own stride."""
    footwork: Footwork

    @property
    def stride_metres(self) -> float:
        assert self.loop.stride is not None
        return float(self.loop.stride[2])


def gait_at(cycle: Motion, speed: float | None, fps: float) -> Gait:
    """The gait of a loop along +Z, at exactly this speed or at its own."""
    speed = speed or _speed_of(cycle)
    landings, stance_shares = stances_of(cycle)
    is_running = bool(stance_shares.mean() < WALKING_STANCE_SHARE)
    seconds = _cycle_seconds(_natural_seconds(cycle, speed, is_running), speed, stance_shares.max())
    frames = round(seconds * fps)
    if frames < _FEWEST_FRAMES:
        least_fps = np.ceil(_FEWEST_FRAMES / seconds)
        raise InputError(f"A gait at this speed needs at least {least_fps:.0f} frames a second.")
    metres = speed * frames / fps
    if is_running:
        shortened = np.minimum(stance_shares, _RUNNING_STANCE_METRES / metres)
        landings = landings + (stance_shares - shortened) / 2
        stance_shares = shortened

    loop = _from_phase(cycle, landings[0] % 1, frames, fps)
    landing_frames = np.round((landings - landings[0]) % 1 * frames).astype(int)
    stance_frames = np.floor(stance_shares * frames).astype(int).clip(1, frames - 2)
    return _with_stride(Gait(loop, Footwork.of(loop, landing_frames, stance_frames)), metres, is_running)


def _speed_of(loop: Motion) -> float:
    assert loop.stride is not None
    return float(loop.stride[2] * loop.fps / len(loop))


def _natural_seconds(cycle: Motion, speed: float, is_running: bool) -> float:
    """The time that someone with this gait would take for a cycle at another speed."""
    own_seconds = len(cycle) / cycle.fps
    exponent = _RUNNING_CADENCE_EXPONENT if is_running else _WALKING_CADENCE_EXPONENT
    return min(own_seconds * (_speed_of(cycle) / speed) ** exponent, max(own_seconds, _SLOW_CYCLE_SECONDS))


def _with_stride(gait: Gait, metres: float, is_running: bool) -> Gait:
    """The gait with its hips on the path of a stride of this length, and their sway centred on it."""
    loop = gait.loop
    line = np.arange(len(loop))[:, None] / len(loop) * FORWARD
    wobble = loop.root - gait.stride_metres * line
    centre = wobble.mean(0)
    stretch = metres / gait.stride_metres
    bounce = np.clip(stretch, *_BOUNCE_SHARES)
    heights = np.full(len(loop), centre[1])
    if not is_running:
        bounce /= max(1, bounce * np.ptp(wobble[:, 1]) / _MOST_WALKING_BOB_METRES)
        heights += _rise_for_stride(loop, gait.footwork, min(stretch, 1))
        heights += _rise_to_stand_tall(loop, gait.footwork)
    root = metres * line + bounce * (wobble - centre) + heights[:, None] * UP
    return Gait(
        replace(loop, root=root, stride=metres * FORWARD, misses=()),
        replace(gait.footwork, footholds=gait.footwork.footholds - centre * HORIZONTAL),
    )


def _rise_for_stride(loop: Motion, footwork: Footwork, shortening: float) -> Float[np.ndarray, " frames"]:
    """How much higher the hips ride on a shorter stride, so that the knees are no more bent than they were."""
    skeleton = loop.skeleton
    _, height, along = np.moveaxis(
        loop.positions[:, skeleton.hips] - loop.positions[:, skeleton.ankles], -1, 0
    )
    rises = np.sqrt(height**2 + along**2 * (1 - shortening**2)) - abs(height)
    frames = np.arange(len(loop))
    is_supported = footwork.is_down.any(1)
    least = np.where(footwork.is_down, rises, np.inf).min(1)
    throughout = np.interp(frames, frames[is_supported], least[is_supported], period=len(loop))
    return ndimage.gaussian_filter1d(throughout, _RISE_BLUR_SHARE * len(loop), mode="wrap")


def _rise_to_stand_tall(loop: Motion, footwork: Footwork) -> float:
    """What straightens an upright walker's knees as the other foot passes. The model's walkers sag a little."""
    legs = Legs(loop)
    extension = np.percentile((legs.distance / legs.longest)[footwork.is_down], _STRAIGHTER_PERCENTILE)
    is_upright = extension > _UPRIGHT_EXTENSION
    return float(max(_TALL_EXTENSION - extension, 0) * legs.longest.mean()) if is_upright else 0.0


def _cycle_seconds(natural_seconds: float, speed: float, stance_share: float) -> float:
    """The natural time for a cycle, shortened where the legs could not cover its stride in every direction."""
    speeds, strides = np.transpose(_BRISK_STRIDES)
    brisk_seconds = float(np.interp(speed, speeds, strides)) / speed
    for_sidesteps = max(brisk_seconds, natural_seconds / _MOST_QUICKENING)
    return min(natural_seconds, for_sidesteps, _LONGEST_STANCE_METRES / stance_share / speed)


def _from_phase(cycle: Motion, phase: float, frames: int, fps: float) -> Motion:
    """The loop in so many frames, starting at this share of its cycle."""
    with_margins = cycle.cycled(np.arange(-_MARGIN_FRAMES, 2 * len(cycle) + _MARGIN_FRAMES))
    times = _MARGIN_FRAMES + (phase + np.arange(frames) / frames) * len(cycle)
    return replace(sample_at(with_margins, times, fps).centred(), stride=cycle.stride)
