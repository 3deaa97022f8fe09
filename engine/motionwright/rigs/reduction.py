"""Few keys for many: smooth Bézier curves that keep hands, feet and head within a tolerance.

Each channel is a least-squares Hermite spline that gains a key wherever it strays further than it is allowed to.
The body is then posed from the splines, and the allowance is cut at the frames where it is still too far out.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Float, Int
from scipy.linalg import solveh_banded

from .channels import LOCATION, Channel
from .keying import Keyer

_FIRST_SHARE, _TIGHTENING, _MARGIN, _SHORTEST_LEVER = 2.0, 0.75, 0.95, 0.2
_MOST_ROUNDS, _GIANT = 40, 2.0

Rows = Float[np.ndarray, "frames width"]


def _fit(values: Rows, times: Int[np.ndarray, " keys"]) -> tuple[Rows, Rows]:
    """The value and slope of each key, interleaved, and the curve through them. The ends are met exactly."""
    frames, unknowns = np.arange(len(values)), 2 * len(times)
    span = np.minimum(np.searchsorted(times, frames, "right") - 1, len(times) - 2)
    width = np.diff(times)[span]
    t = (frames - times[span]) / width
    shapes = np.stack(
        [(1 + 2 * t) * (1 - t) ** 2, t * (1 - t) ** 2 * width, t * t * (3 - 2 * t), t * t * (t - 1) * width]
    )
    weighted = shapes.copy()
    weighted[:, [0, -1]] *= 1e6
    products = np.add.reduceat(weighted[:, None] * shapes, times[:-1], axis=2)
    sums = np.add.reduceat(weighted[..., None] * values, times[:-1], axis=1)
    bands, right = np.zeros((4, unknowns)), np.zeros((unknowns, values.shape[1]))
    for i in range(4):
        right[i : unknowns - 2 + i : 2] += sums[i]
        bands[: 4 - i, i : unknowns - 2 + i : 2] += products[i, i:]
    # Where keys are too close for the frames between to settle a slope, it is the data's own.
    bands[0, 1::2] += 1e-3
    right[1::2] += 1e-3 * np.gradient(values, axis=0)[times]
    keys = solveh_banded(bands, right, lower=True, check_finite=False)
    return keys, np.einsum("if,ifw->fw", shapes, keys[2 * span + np.arange(4)[:, None]])


def _refined(
    values: Rows, times: np.ndarray, allowed: Float[np.ndarray, " frames"]
) -> tuple[np.ndarray, Rows, Rows]:
    while True:
        keys, curve = _fit(values, times)
        excess = np.linalg.norm(curve - values, axis=1) / allowed
        worst = np.maximum(np.maximum.reduceat(excess, times[:-1]), excess[times[1:]]) * (np.diff(times) > 1)
        around = np.pad(worst, 1)
        split = (worst > 1) & ((worst >= np.maximum(around[:-2], around[2:])) | (worst > 3))
        if not split.any():
            return times, keys, curve
        times = np.union1d(times, (times[:-1] + times[1:])[split] // 2)


def _lever(keyer: Keyer, channel: Channel, probes: list[int]) -> float:
    """How far, at human scale, an error of one in the channel can move a hand or a foot."""
    physique, scale = keyer.controls.physique, np.linalg.norm(keyer.stage.to_world[:3, 1])
    if channel.path == LOCATION:
        return float(1 / (physique.size if channel.bone >= 0 else scale))
    heads = physique.stance[:, :3, 3]
    reach = np.linalg.norm(heads[probes] - heads[channel.bone], axis=1).max(initial=0) / physique.size
    return max(reach if channel.bone >= 0 else 1.0, _SHORTEST_LEVER) * (
        2 if "quaternion" in channel.path else 1
    )


def reduced(keyer: Keyer, channels: list[Channel], tolerance: float) -> list[Channel]:
    """`tolerance` is in metres. It shrinks with a small character, and grows only with a giant."""
    scale = float(np.linalg.norm(keyer.stage.to_world[:3, 1]))
    tolerance /= scale if 1 < scale < _GIANT else 1
    values = {(channel.bone, channel.path): channel.values for channel in channels}
    exact, armature = keyer.probes(values), keyer.controls.physique.armature
    movers = {probe: armature.upstream([probe]) | {-1} for probe in exact}
    moving = [channel for channel in channels if len(channel.values) > 2]
    probes = {channel: [probe for probe in exact if channel.bone in movers[probe]] for channel in moving}
    allowed = {
        c: np.full(len(c.values), _FIRST_SHARE * tolerance / _lever(keyer, c, probes[c])) for c in moving
    }
    times = {channel: np.array([0, len(channel.values) - 1]) for channel in moving}
    limit = _MARGIN * tolerance * scale
    keys, stale = {}, moving
    for _ in range(_MOST_ROUNDS):
        for channel in stale:
            times[channel], keys[channel], curve = _refined(channel.values, times[channel], allowed[channel])
            values[channel.bone, channel.path] = curve
        out = {
            probe: np.linalg.norm(at - exact[probe], axis=-1) > limit
            for probe, at in keyer.probes(values).items()
        }
        stale = [channel for channel in moving if any(out[probe].any() for probe in probes[channel])]
        for channel in stale:
            allowed[channel] *= np.where(sum(out[probe] for probe in probes[channel]), _TIGHTENING, 1)
        if not stale:
            break
    return [
        replace(c, times=times[c], values=keys[c][::2], slopes=keys[c][1::2])
        if c in keys and c not in stale
        else c
        for c in channels
    ]
