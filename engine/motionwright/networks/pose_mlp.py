"""PoseRFM's vector field on SO(3)^21."""

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

_JOINTS, _FREQUENCIES = 21, 8


class PoseMLP(nn.Module):
    """Local joint rotations (no pelvis) and the flow time to angular velocities in each joint's own frame."""

    def __init__(self, width: int = 512, layers: int = 4) -> None:
        super().__init__()
        sizes = [9 * _JOINTS] + [width] * (layers - 1)
        self.hidden = nn.ModuleList(nn.Linear(size + 2 * _FREQUENCIES, width) for size in sizes)
        self.out = nn.Linear(width, 3 * _JOINTS)

    def forward(
        self, rotations: Float[Tensor, "b 21 3 3"], t: Float[Tensor, " b"]
    ) -> Float[Tensor, "b 21 3"]:
        angle = t[:, None] * torch.arange(1, _FREQUENCIES + 1, device=t.device) * (torch.pi / 2)
        time = torch.cat([angle.cos(), angle.sin()], -1)
        first, *rest = self.hidden
        x = F.silu(first(torch.cat([rotations.flatten(1), time], -1)))
        for layer in rest:
            x = x + F.silu(layer(torch.cat([x, time], -1)))
        return self.out(x).unflatten(-1, (_JOINTS, 3))
