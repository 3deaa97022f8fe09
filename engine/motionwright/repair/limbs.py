"""Filling hidden arms and legs with the limb network, from the rest of the body and the path of the pelvis."""

from dataclasses import replace
from functools import cache

import numpy as np
import torch

from ..body.easing import eased_onto
from ..body.motion import Motion
from ..body.proportions import with_proportions
from ..body.resampling import resample
from ..body.skeleton import OFFSETS
from ..networks.checkpoint import WEIGHTS, read_checkpoint
from ..networks.limb_net import LimbNet, limb_features
from ..progress import silent
from .interpolation import interpolated
from .masks import Mask, below_pelvis, within_limits
from .mirror import asked_both_ways
from .windows import windowed

_EASE_SECONDS = 0.6
"""Over about this long, the network's miss of the last seen frame fades out of what it fills."""


@cache
def load_limb_net() -> tuple[LimbNet, float]:
    """The network, and the frame rate that it was trained at. It is small enough for the CPU."""
    checkpoint = read_checkpoint(WEIGHTS / "limbs.safetensors")
    with torch.device("meta"):
        network = LimbNet(**checkpoint.sections["config"])
    checkpoint.fill(network)
    return network.eval(), checkpoint.sections["fps"]


@torch.no_grad()
def _guess(network: LimbNet, motion: Motion) -> Motion:
    """The network's rotations below the pelvis, seen ones included, for a motion with NaN where hidden."""
    whole = interpolated(motion, motion.lost_rotations, motion.lost_root)
    # Far from the origin, float32 has too few digits left for a velocity.
    root = torch.tensor(whole.centred().root[None], dtype=torch.float32)
    rotations = torch.tensor(whole.rotations[None], dtype=torch.float32)
    features = limb_features(root, rotations, torch.from_numpy(motion.lost_rotations[None]))
    (poses,) = network(features, torch.ones(1, len(motion), dtype=torch.bool)).numpy()
    return replace(motion, rotations=below_pelvis(motion.rotations, poses))


def _retimed(hidden: Mask, ratio: float, frames: int) -> Mask:
    """The mask at `ratio` times the rate. A frame is hidden if either of those that it lies between is."""
    times = (np.arange(frames) / ratio).clip(max=len(hidden) - 1)
    return hidden[np.floor(times).astype(int)] | hidden[np.ceil(times).astype(int)]


def with_limbs_filled(motion: Motion, hidden: Mask) -> Motion:
    """New rotations where `hidden`, in a motion over a floor at zero whose gaps are already bridged."""
    network, fps = load_limb_net()
    ratio = fps / motion.fps
    frames = max(int(np.ceil((len(motion) - 1) * ratio)) + 1, 2)
    default_body = replace(with_proportions(motion, OFFSETS), hands=None)
    at_its_rate = resample(default_body, fps, frames)
    with_gaps = at_its_rate.with_gaps(_retimed(hidden, ratio, frames))

    def treat(window: slice) -> Motion:
        return asked_both_ways(lambda view: _guess(network, view), with_gaps[window])

    guess = resample(windowed(at_its_rate, treat, silent), motion.fps, len(motion))
    rotations = below_pelvis(motion.rotations, within_limits(guess.rotations[:, 1:]))
    rotations = eased_onto(rotations, motion.rotations, ~hidden, _EASE_SECONDS * motion.fps)
    return replace(motion, rotations=rotations, contacts=None)
