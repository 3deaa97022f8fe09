"""The retrieval model, which puts captions and motion in one space, and the scores that are read from it."""

from pathlib import Path

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.skeleton import HIPS
from motionwright.errors import WeightsError
from motionwright.networks.checkpoint import read_checkpoint
from motionwright.spaces.space import State

_BUNDLED = Path(__file__).with_name("retrieval.safetensors")
_PATCH, _FEATURES, _CANDIDATES, _ROUNDS = 4, 133, 32, 20
_POSITION_GAIN, _STEP_GAIN = 3, 15
"""They bring the features to about unit deviation."""

Embeddings = Float[np.ndarray, "n size"]


def motion_features(positions: Float[Tensor, "b frames 22 3"]) -> State:
    """Joint positions and steps in the body's own axes, and its turn: nothing that only some spaces model."""
    across = positions[:, :, HIPS[0]] - positions[:, :, HIPS[1]]
    heading = torch.atan2(-across[..., 2], across[..., 0])
    back, ground = quaternions.yaw(-heading)[:, :, None], positions[:, :, :1].clone()
    ground[..., 1] = 0.9
    around = quaternions.rotate(back, positions - ground)
    steps = quaternions.rotate(back, positions.diff(dim=1, prepend=positions[:, :1]))
    turn = heading.diff(dim=1, prepend=heading[:, :1]).sin()
    changes = torch.cat([steps.flatten(2), turn[..., None]], -1)
    return torch.cat([_POSITION_GAIN * around.flatten(2), _STEP_GAIN * changes], -1)


class _Tower(nn.Module):
    def __init__(self, features: int, width: int, depth: int, size: int) -> None:
        super().__init__()
        self.inward, self.outward = nn.Linear(features, width), nn.Linear(width, size)
        self.places = nn.Parameter(0.02 * torch.randn(64, width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, 4, 2 * width, 0.15, "gelu", batch_first=True, norm_first=True)
            for _ in range(depth)
        )

    def forward(self, x: Float[Tensor, "b n features"], mask: Bool[Tensor, "b n"]) -> Float[Tensor, "b size"]:
        x = self.inward(x) + self.places[: x.shape[1]]
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=~mask)
        mean = (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return F.normalize(self.outward(mean).float(), dim=-1)


class Retrieval(nn.Module):
    def __init__(self, width: int = 160, size: int = 64, text_width: int = 384) -> None:
        super().__init__()
        self.motion = _Tower(_PATCH * _FEATURES, width, 3, size)
        self.text = _Tower(text_width, width, 2, size)

    def forward(
        self, features: State, valid: Tensor, text: Tensor, text_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Unit embeddings of the clips and of the captions. Frames past the last whole patch are left out."""
        patches = features.shape[1] // _PATCH
        features = features[:, : patches * _PATCH].reshape(len(features), patches, -1)
        return self.motion(features, valid[:, _PATCH - 1 :: _PATCH]), self.text(text, text_mask)


def load_retrieval(path: Path | None, device: torch.device) -> Retrieval:
    """With no path, the bundled one."""
    checkpoint = read_checkpoint(path or _BUNDLED)
    try:
        network = Retrieval(**checkpoint.sections["config"])
        checkpoint.fill(network)
    except (KeyError, TypeError, RuntimeError) as error:
        raise WeightsError(
            f"{path} is not a retrieval model. Train one with the config retrieval."
        ) from error
    return network.to(device).eval().requires_grad_(False)


def r_precision(motions: Embeddings, texts: Embeddings, groups: np.ndarray, top: int = 3) -> float:
    """How often a clip's own caption is among the nearest of 32. The rivals describe other takes (`groups`)."""
    rng, similarity, hits = np.random.default_rng(0), motions @ texts.T, []
    for _ in range(_ROUNDS):
        rivals = (rng.random(similarity.shape) + (groups[:, None] == groups)).argsort(1)[:, : _CANDIDATES - 1]
        hits.append((np.take_along_axis(similarity, rivals, 1) > similarity.diagonal()[:, None]).sum(1) < top)
    return float(np.mean(hits))


def frechet(a: Embeddings, b: Embeddings) -> float:
    """The Frechet distance between Gaussians fitted to two sets."""
    cov_a, cov_b = np.cov(a.T), np.cov(b.T)
    overlap = np.sqrt(np.linalg.eigvals(cov_a @ cov_b).real.clip(0)).sum()
    return float(np.square(a.mean(0) - b.mean(0)).sum() + cov_a.trace() + cov_b.trace() - 2 * overlap)
