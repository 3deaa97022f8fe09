"""The 204 numbers of a frame in the direct space, all in world axes and scaled to about unit deviation."""

import torch
from jaxtyping import Float
from torch import Tensor
from torch.nn import functional as F

from ..body import quaternions
from ..body.arrays import like
from ..body.skeleton import JOINT_COUNT, LINEAGE, OFFSETS, UP

ROTATION_NUMBERS = 6
"""Two columns of the matrix."""

STEPS = slice(0, 2)
"""The root's move along x and z since the frame before."""
_POSITIONS = slice(STEPS.stop, STEPS.stop + 3 * JOINT_COUNT)
ROTATIONS = slice(_POSITIONS.stop, _POSITIONS.stop + ROTATION_NUMBERS * JOINT_COUNT)
CONTACTS = slice(ROTATIONS.stop, ROTATIONS.stop + 4)
ROOT_HEIGHT = _POSITIONS.start + 1

STEP_UNIT = 0.03
"""Metres a frame."""
POSITION_UNIT = 0.25
"""Metres."""
ROTATION_UNIT = 0.5
CENTRE = 0.9 * UP * (LINEAGE @ OFFSETS)
"""Each joint's mean position: over the root, and a little lower than it stands."""


def placed(
    positions: Float[Tensor, "*b joints 3"], origin: Float[Tensor, "*b 2"]
) -> Float[Tensor, "*b joints 3"]:
    """Joint positions as features, with x and z taken from a point on the floor."""
    x, z = origin.unbind(-1)
    below = torch.stack([x, torch.zeros_like(x), z], -1)
    return (positions - below[..., None, :] - like(CENTRE, positions)) / POSITION_UNIT


def columns(rotations: Float[Tensor, "*b 4"]) -> Float[Tensor, "*b 6"]:
    """The images of the x and y axes."""
    return quaternions.to_matrix(rotations)[..., :2].mT.flatten(-2) / ROTATION_UNIT


def from_columns(numbers: Float[Tensor, "*b 6"]) -> Float[Tensor, "*b 4"]:
    """The nearest rotation that favours neither column."""
    x, y = F.normalize(numbers.unflatten(-1, (2, 3)), dim=-1).unbind(-2)
    # The sum and the difference of two unit vectors are at right angles.
    middle = F.normalize(x + y, dim=-1)
    across = F.normalize(x - y, dim=-1)
    x = (middle + across) * 0.5**0.5
    y = (middle - across) * 0.5**0.5
    return quaternions.from_matrix(torch.stack([x, y, torch.linalg.cross(x, y)], -1))


def floor_path(x: Float[Tensor, "b frames features"]) -> Float[Tensor, "b frames 2"]:
    """The root's x and z, from its steps."""
    return F.pad(x[:, 1:, STEPS].cumsum(1), (0, 0, 1, 0)) * STEP_UNIT
