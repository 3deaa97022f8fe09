"""How wrong a predicted clean motion is, frame by frame, in each space.

The terms on changes from frame to frame keep motion smooth. In the Euclidean spaces every term is quadratic
in the features, so the best prediction is still the conditional mean.
"""

from functools import cache

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from motionwright.body.skeleton import ANKLES, CONTACT_JOINTS, LINEAGE, OFFSETS, PARENTS, TOES
from motionwright.spaces import direct_features as layout
from motionwright.spaces import sphere
from motionwright.spaces.direct import DirectSpace
from motionwright.spaces.manifold import ManifoldSpace, factors
from motionwright.spaces.manifold_velocity import ManifoldVelocitySpace
from motionwright.spaces.space import Space, State, Time
from motionwright.spaces.targets import Targets

PerFrame = Float[Tensor, "b frames"]

_TOE_CLEARANCE, _TOE_SOFTNESS = 0.045, 0.01
_STEP = layout.STEP_UNIT / layout.POSITION_UNIT


def _change(x: Tensor) -> Tensor:
    return x.diff(dim=1, prepend=x[:, :1])


def _both(x: Float[Tensor, "b frames 22 *n"], pair: list[int]) -> Float[Tensor, "b frames 2 *n"]:
    """A left joint and its right twin, by a slice: a list of indices would be sent to the device each time."""
    return x[:, :, pair[0] : pair[1] + 1]


def _mean_square(x: Tensor) -> PerFrame:
    return x.square().flatten(2).mean(-1)


@cache
def _levers(device: torch.device) -> Float[Tensor, "66 22"]:
    """Joint positions from the root as a linear map of the joints' world axes, three for each."""
    bones = np.zeros((22, 22, 3))
    bones[range(1, 22), PARENTS[1:]] = OFFSETS[1:]
    return torch.tensor(LINEAGE @ bones.reshape(22, 66), dtype=torch.float32, device=device).T


def _posed(error: State) -> Float[Tensor, "b frames 22 3"]:
    """What an error in the two stored axes does to the joints. The bones' small z parts are left out."""
    axes = F.pad(error[..., layout.ROTATIONS].unflatten(-1, (22, 2, 3)), (0, 0, 0, 1)).flatten(2, 3)
    return (axes.mT @ _levers(error.device)).mT * (layout.ROTATION_UNIT / layout.POSITION_UNIT)


def _direct_error(error: State) -> PerFrame:
    posed, steps = _posed(error), error[..., layout.STEPS]
    moved = _change(posed)
    feet = torch.cat([_both(moved, ANKLES), _both(moved, TOES)], 2)[..., ::2] + _STEP * steps[:, :, None]
    poses = _mean_square(error) + 0.5 * _mean_square(posed) + 0.12 * _mean_square(steps)
    features = error[..., : layout.CONTACTS.start]
    changes = _mean_square(_change(features)) + _mean_square(moved) + _mean_square(feet)
    return poses + 0.1 * error[..., layout.ROOT_HEIGHT].square() + 6 * changes


def _manifold_error(guess: State, clean: State, x_t: State) -> PerFrame:
    (root_guess, q_guess), (root, q), (_, q_t) = factors(guess), factors(clean), factors(x_t)
    tangent = (sphere.log(q_t, q_guess, 1e-2) - sphere.log(q_t, q, 1e-2)).square().sum(-1)
    change, miss = _change(q_guess - q).square().sum(-1), root_guess - root
    joints = 10 * tangent.mean(-1) + 3 * tangent[..., 0] + 60 * change.mean(-1) + 20 * change[..., 0]
    return joints + 0.3 * _mean_square(miss) + 3 * miss[..., 1].square() + 450 * _mean_square(_change(miss))


def frame_error(space: Space, output: Tensor, clean: State, x_t: State, t: Time) -> PerFrame:
    """Of a network's output. The papers' own forms get their plain squared error, in the tangent space at `x_t`."""
    if isinstance(space, ManifoldVelocitySpace):
        # Not by way of the end point: Exp wraps round the sphere, where a wild velocity could pass for a good one.
        return _mean_square((1 - t)[:, None, None] * space.velocity(output, x_t) - space.log(x_t, clean))
    guess = space.end_point(output, x_t, t)
    if isinstance(space, ManifoldSpace):
        return _manifold_error(guess, clean, x_t)
    return _direct_error(guess - clean) if isinstance(space, DirectSpace) else _mean_square(guess - clean)


def pin_error(error: State, targets: Targets) -> Float[Tensor, " b"]:
    """In the direct space: the mean distance of the posed body from its pins. A key pose counts as one pin."""
    posed, steps = _posed(error), error[..., layout.STEPS]
    drift = _STEP * (steps.cumsum(1) - steps[:, :1])
    misses = (
        (targets.floor_mask, (posed[..., ::2] + drift[:, :, None]).square().sum(-1)),
        (targets.height_mask, (posed[..., 1] + error[..., layout.ROOT_HEIGHT, None]).square()),
        (targets.rotation_mask, error[..., layout.ROTATIONS].unflatten(-1, (22, 6)).square().mean(-1)),
    )
    total = torch.zeros_like(error[:, 0, 0])
    for mask, miss in misses:
        share = mask / mask.sum(-1, keepdim=True).clamp(min=1)
        total = total + (share * (miss + 1e-4).sqrt()).sum((1, 2)) / share.sum((1, 2)).clamp(min=1)
    return total


def foot_error(x: State, contacts: Float[Tensor, "b frames 4"]) -> PerFrame:
    """In the direct space, in metres: how far planted feet slide and low toes drag, and how deep joints sink."""
    x_axis, y_axis = F.normalize(x[..., layout.ROTATIONS].unflatten(-1, (22, 2, 3)), dim=-1).unbind(-2)
    axes = torch.stack([x_axis, y_axis, torch.linalg.cross(x_axis, y_axis)], 3).flatten(2, 3)
    around = (axes.mT @ _levers(x.device)).mT
    heights = around[..., 1] + x[..., layout.ROOT_HEIGHT, None] * layout.POSITION_UNIT + layout.CENTRE[0, 1]
    feet = torch.stack([around[:, :, joint, ::2] for joint in CONTACT_JOINTS], 2)
    slides = ((_change(feet) + layout.STEP_UNIT * x[:, :, None, layout.STEPS]).square().sum(-1) + 1e-7).sqrt()
    planted = F.pad((contacts[:, 1:] > 0) & (contacts[:, :-1] > 0), (0, 0, 1, 0))
    low = torch.sigmoid((_TOE_CLEARANCE - _both(heights, TOES)) / _TOE_SOFTNESS)
    sliding, dragging = (slides * planted).mean(-1), (slides[..., 1::2] * low).mean(-1)
    return sliding + 0.4 * dragging + 0.2 * F.relu(-heights).amax(-1)
