"""The 204 numbers of a frame in the direct space, all in world axes and scaled to about unit deviation."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from ..body import quaternions
from ..body.arrays import like
from ..body.skeleton import LINEAGE, OFFSETS

STEPS, POSITIONS, ROTATIONS, CONTACTS = slice(0, 2), slice(2, 68), slice(68, 200), slice(200, 204)
ROOT_HEIGHT = 3
STEP_UNIT, POSITION_UNIT, ROTATION_UNIT = 0.03, 0.25, 0.5
CENTRE = LINEAGE @ OFFSETS * (0.0, 0.9, 0.0)


def placed(positions: Float[Tensor, "*b 22 3"], origin: Float[Tensor, "*b 2"]) -> Float[Tensor, "*b 22 3"]:
    """Joint positions with x and z taken from a point on the floor."""
    x, z = origin.unbind(-1)
    below = torch.stack([x, torch.zeros_like(x), z], -1)
    return (positions - below[..., None, :] - like(CENTRE, positions)) / POSITION_UNIT


def columns(rotations: Float[Tensor, "*b 4"]) -> Float[Tensor, "*b 6"]:
    """The images of the x and y axes."""
    return quaternions.to_matrix(rotations)[..., :2].mT.flatten(-2) / ROTATION_UNIT


def from_columns(numbers: Float[Tensor, "*b 6"]) -> Float[Tensor, "*b 4"]:
    """The nearest rotation that favours neither column."""
    x, y = F.normalize(numbers.unflatten(-1, (2, 3)), dim=-1).unbind(-2)
    middle, across = F.normalize(x + y, dim=-1), F.normalize(x - y, dim=-1)
    x, y = (middle + across) * 0.5**0.5, (middle - across) * 0.5**0.5
    return quaternions.from_matrix(torch.stack([x, y, torch.linalg.cross(x, y)], -1))


def floor_path(x: Float[Tensor, "b frames 204"]) -> Float[Tensor, "b frames 2"]:
    """The root's x and z, from its steps."""
    return F.pad(x[:, 1:, STEPS].cumsum(1), (0, 0, 1, 0)) * STEP_UNIT
