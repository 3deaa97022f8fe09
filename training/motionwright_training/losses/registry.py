"""The loss of each space. One that is not listed gets the plain `SpaceLoss`, so a new space trains as it is."""

from motionwright.spaces.space import Space

from ..config import Table
from ..config_files import validated
from .direct import DirectLoss
from .manifold import ManifoldLoss, ManifoldVelocityLoss
from .space_loss import SpaceLoss

LOSSES: dict[str, type[SpaceLoss]] = {
    "direct": DirectLoss,
    "manifold": ManifoldLoss,
    "manifold_velocity": ManifoldVelocityLoss,
}


def loss_for(space: Space, weights: Table) -> SpaceLoss:
    """The space's loss, with the weights of a config's `loss` table."""
    return validated(LOSSES.get(space.name, SpaceLoss), weights, within=["loss"])
