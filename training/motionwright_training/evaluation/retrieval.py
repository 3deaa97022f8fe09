"""The retrieval model, which puts captions and motion in one space, and the scores that are read from it."""

import math
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from motionwright.body import quaternions
from motionwright.body.skeleton import HIPS, JOINT_COUNT, PELVIS
from motionwright.errors import WeightsError
from motionwright.networks.checkpoint import read_checkpoint
from motionwright.spaces.space import JointPositions, State

from ..geometry import LEFT, RIGHT, X, Y, Z

LONGEST_SECONDS = 10
"""The longest clip that it is trained on and asked about."""
_BUNDLED = Path(__file__).with_name("retrieval.safetensors")
_FEATURES = 2 * 3 * JOINT_COUNT + 1
"""Each joint's position and step, and the turn."""
_CENTRE_HEIGHT = 0.9
"""About the middle of a standing body."""
_POSITION_GAIN = 3
_STEP_GAIN = 15
"""The two bring the features to about unit deviation."""
_FRAMES_A_PATCH = 4
_SECONDS_OF_PLACES = 12.8
"""A tower has a learnt position for each patch of this much time, which covers the longest padded crop."""
_WORD_PLACES = 64
_PLACE_DEVIATION = 0.02
"""Of those positions at first, as in BERT."""
_HEADS = 4
_DROPOUT = 0.15
"""High, because the recorded captions are few."""
_MOTION_LAYERS = 3
_TEXT_LAYERS = 2
_CANDIDATES = 32
"""R-precision ranks a clip's caption among so many, as in HumanML3D's evaluation."""
_ROUNDS = 20
"""The rivals are drawn so often, which makes their luck small against the figure's last digit."""

Embeddings = Float[np.ndarray, "n size"]


def motion_features(positions: JointPositions) -> State:
    """Joint positions and steps in the body's own axes, and its turn: nothing that only some spaces model."""
    across = positions[:, :, HIPS[LEFT]] - positions[:, :, HIPS[RIGHT]]
    heading = torch.atan2(-across[..., Z], across[..., X])
    R_body_world = quaternions.yaw(-heading)[:, :, None]
    centre = positions[:, :, PELVIS, None].clone()
    centre[..., Y] = _CENTRE_HEIGHT
    around = quaternions.rotate(R_body_world, positions - centre)
    steps = quaternions.rotate(R_body_world, positions.diff(dim=1, prepend=positions[:, :1]))
    turn = heading.diff(dim=1, prepend=heading[:, :1]).sin()  # the sine is blind to a wrap by a whole turn
    changes = torch.cat([steps.flatten(2), turn[..., None]], -1)
    return torch.cat([_POSITION_GAIN * around.flatten(2), _STEP_GAIN * changes], -1)


class _Tower(nn.Module):
    """From a sequence to one unit vector."""

    def __init__(self, features: int, places: int, width: int, depth: int, size: int) -> None:
        super().__init__()
        self.inward = nn.Linear(features, width)
        self.outward = nn.Linear(width, size)
        self.places = nn.Parameter(_PLACE_DEVIATION * torch.randn(places, width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width, _HEADS, 2 * width, _DROPOUT, "gelu", batch_first=True, norm_first=True
            )
            for _ in range(depth)
        )

    def forward(self, x: Float[Tensor, "b n features"], mask: Bool[Tensor, "b n"]) -> Float[Tensor, "b size"]:
        x = self.inward(x) + self.places[: x.shape[1]]
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=~mask)
        mean = (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return F.normalize(self.outward(mean).float(), dim=-1)


class Retrieval(nn.Module):
    """`fps` is the rate of the corpus that it learnt from. A file that states none is at 20."""

    def __init__(self, width: int = 160, size: int = 64, text_width: int = 384, fps: float = 20) -> None:
        super().__init__()
        self.fps = fps
        self.size = size
        patches = math.ceil(_SECONDS_OF_PLACES * fps / _FRAMES_A_PATCH)
        self.motion = _Tower(_FRAMES_A_PATCH * _FEATURES, patches, width, _MOTION_LAYERS, size)
        self.text = _Tower(text_width, _WORD_PLACES, width, _TEXT_LAYERS, size)

    def forward(
        self, features: State, valid: Tensor, text: Tensor, text_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Unit embeddings of the clips and of the captions. Frames past the last whole patch are left out."""
        count = features.shape[1] // _FRAMES_A_PATCH
        patches = features[:, : count * _FRAMES_A_PATCH].reshape(len(features), count, -1)
        is_whole = valid[:, _FRAMES_A_PATCH - 1 :: _FRAMES_A_PATCH]
        return self.motion(patches, is_whole), self.text(text, text_mask)


def load_retrieval(path: Path | None, device: torch.device) -> Retrieval:
    """The model in this file or, with no path, the bundled one."""
    checkpoint = read_checkpoint(path or _BUNDLED)
    try:
        network = Retrieval(**checkpoint.sections["config"])
        checkpoint.fill(network)
    except (KeyError, TypeError, WeightsError) as error:
        raise WeightsError(
            f"{path} is not a retrieval model. Train one with the config retrieval."
        ) from error
    return network.to(device).eval().requires_grad_(False)


def r_precision(motions: Embeddings, texts: Embeddings, takes: np.ndarray, top: int = 3) -> float:
    """How often a clip's own caption is among the `top` nearest of 32. The rivals describe other `takes`."""
    rng = np.random.default_rng(0)
    similarity = motions @ texts.T
    same_take = takes[:, None] == takes
    hits = []
    for _ in range(_ROUNDS):
        others_first = (rng.random(similarity.shape) + same_take).argsort(1)
        rivals = np.take_along_axis(similarity, others_first[:, : _CANDIDATES - 1], 1)
        nearer_rivals = (rivals > similarity.diagonal()[:, None]).sum(1)
        hits.append(nearer_rivals < top)
    return float(np.mean(hits))


def frechet(a: Embeddings, b: Embeddings) -> float:
    """The Frechet distance between Gaussians fitted to two sets."""
    covariance_a = np.cov(a.T)
    covariance_b = np.cov(b.T)
    overlap = np.sqrt(np.linalg.eigvals(covariance_a @ covariance_b).real.clip(0)).sum()
    between_means = np.square(a.mean(0) - b.mean(0)).sum()
    return float(between_means + covariance_a.trace() + covariance_b.trace() - 2 * overlap)
