"""Training the retrieval model, by InfoNCE between the clips and captions of a batch."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.networks.checkpoint import write_checkpoint
from motionwright.networks.text_encoder import TextConfig
from motionwright.sampling.model import shared_encoder
from motionwright.spaces.space import Clips, State

from ..batches.stream import Batch, Stream
from ..evaluation.retrieval import Retrieval, motion_features
from .task import Losses, Network, Setting, Task, building, mixed_precision

_TEMPERATURE, _MOTION_NOISE = 0.1, 0.05


def _features(clips: Clips) -> State:
    return motion_features(joint_positions(clips.root, world_rotations(clips.rotations)))


class RetrievalTask(Task):
    def __init__(self, setting: Setting) -> None:
        self.sizes, self.device = setting.config.network, setting.device
        with building():
            self.network = Retrieval(**self.sizes).to(self.device)
        encoder = shared_encoder(TextConfig(), self.device)
        self.stream = Stream(setting.clips, setting.config.data, encoder, setting.seed)

    def batches(self, first_step: int) -> Iterator[Batch]:
        return self.stream.batches(_features, first_step)

    def loss(self, network: Network, batch: Batch) -> Losses:
        features = batch.clean + _MOTION_NOISE * torch.randn_like(batch.clean)
        with mixed_precision(self.device):
            motions, texts = network(features, batch.valid, batch.text, batch.text_mask)
        logits, own = motions @ texts.T / _TEMPERATURE, torch.arange(len(texts), device=self.device)
        return {"contrast": (F.cross_entropy(logits, own) + F.cross_entropy(logits.T, own)) / 2}

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        write_checkpoint(path, weights, config=self.sizes)
