"""Joining two pieces of motion: a cross-fade where they are most alike, in which standing feet step across."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from motionwright.body import quaternions, splicing
from motionwright.body.contacts import detect_contacts
from motionwright.body.easing import smoothstep
from motionwright.body.motion import Motion
from motionwright.body.skeleton import ANKLES

from ..geometry import Body
from .limbs import with_feet

OVERLAP = 12
UPRIGHT_PELVIS = 0.7
"""Above this height the body is on its feet."""
_MIDDLE, _ALONG = OVERLAP // 2, np.linspace(0, 1, OVERLAP + 2)[1:-1, None]
_STEP_HEIGHT = 0.07


def pose_features(motion: Motion) -> np.ndarray:
    """For each frame, the joints around the root and their velocities, in the body's own axes."""
    body = Body(motion.positions)
    around = body.positions - body.pelvis[:, None] * (1, 0, 1)
    both = np.concatenate([around, 3 * np.gradient(body.positions, axis=0)], 1)
    return body.own_axes(both).reshape(len(motion), -1)


def best_seam(a: Motion, b: Motion, slack_a: int, slack_b: int) -> tuple[float, int, int]:
    """The distance and the first frames of the best overlap, cutting at most so many frames from each."""
    first = max(len(a) - OVERLAP - slack_a, 0)
    distances = cdist(pose_features(a[first:]), pose_features(b[: OVERLAP + slack_b]))
    middle = distances[_MIDDLE : 1 - _MIDDLE, _MIDDLE : 1 - _MIDDLE]
    i, j = np.unravel_index(middle.argmin(), middle.shape)
    return float(middle[i, j]), first + int(i), int(j)


def _stepped(blend: Motion, a: Motion, b: Motion) -> Motion:
    """One foot moves to its new place in the first half, and the other in the second, each lifted on its way."""
    start, end = a.positions[:, ANKLES], b.positions[:, ANKLES]
    first = int(start[:_MIDDLE, :, 1].mean(0).argmax())
    share = smoothstep(2 * _ALONG - np.roll([0, 1], first))[..., None]
    height = np.minimum(np.linalg.norm(end - start, axis=-1, keepdims=True) / 2, _STEP_HEIGHT)
    ankles = start + share * (end - start) + height * np.sin(np.pi * share) * (0, 1, 0)
    feet = quaternions.slerp(a.world_rotations[:, ANKLES], b.world_rotations[:, ANKLES], share)
    return with_feet(blend, ankles, feet)


def _faded(leaving: Motion, arriving: Motion) -> Motion:
    """On the floor the root's steps are blended and not its places, so that the pace changes evenly."""
    share = smoothstep(_ALONG)
    steps = (1 - share) * np.gradient(leaving.root, axis=0) + share * np.gradient(arriving.root, axis=0)
    root = leaving.root[0] + np.cumsum(steps, 0) - (steps + steps[0]) / 2
    root[:, 1] = leaving.root[:, 1] + share[:, 0] * (arriving.root[:, 1] - leaving.root[:, 1])
    return Motion(root, quaternions.slerp(leaving.rotations, arriving.rotations, share[..., None]))


def joined(a: Motion, b: Motion, i: int, j: int) -> Motion:
    """`a` up to frame `i`, the overlap, and the rest of `b`, whose frame `j` is moved to match."""
    leaving, b = a[i : i + OVERLAP], b[j:]
    turn = quaternions.heading(leaving.rotations[_MIDDLE, 0]) - quaternions.heading(b.rotations[_MIDDLE, 0])
    b = b.moved(float(turn))
    b = b.moved(shift=(leaving.root[_MIDDLE] - b.root[_MIDDLE]) * (1, 0, 1))
    blend = _faded(leaving, b[:OVERLAP])
    b = b.moved(shift=(blend.root[-1] - b.root[OVERLAP - 1]) * (1, 0, 1))
    if blend.root[:, 1].min() > UPRIGHT_PELVIS:
        blend = _stepped(blend, leaving, b[:OVERLAP])
    before, after = [a[:i]] if i else [], [b[OVERLAP:]] if len(b) > OVERLAP else []
    return splicing.chained([*before, replace(blend, contacts=detect_contacts(blend)), *after])
