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

from ..batches.batch import Batch
from ..batches.source import BatchSource
from ..config import Table
from ..corpus.clip import fps_of
from ..evaluation.retrieval import LONGEST_SECONDS, Retrieval, motion_features
from .task import Losses, Network, Setting, Task, building, mixed_precision

_TEMPERATURE = 0.1
"""Divides the cosine similarities, as is usual for InfoNCE."""
_MOTION_NOISE = 0.05
"""On features of unit deviation. It keeps the model from telling takes apart by their capture noise."""


def _features(clips: Clips) -> State:
    return motion_features(joint_positions(clips.root, world_rotations(clips.rotations)))


class RetrievalTask(Task):
    def __init__(self, setting: Setting) -> None:
        self.device = setting.device
        self.arguments: Table = setting.config.network | {"fps": fps_of(setting.clips)}
        with building():
            self.network = Retrieval(**self.arguments).to(self.device)
        encoder = shared_encoder(TextConfig(), self.device)
        self.source = BatchSource(setting.clips, setting.config.data, encoder, LONGEST_SECONDS, setting.seed)

    def batches(self, first_step: int) -> Iterator[Batch]:
        return self.source.batches(_features, first_step)

    def loss(self, network: Network, batch: Batch) -> Losses:
        features = batch.clean + _MOTION_NOISE * batch.rng.normal(*batch.clean.shape)
        with mixed_precision(self.device):
            motions, texts = network(features, batch.valid, batch.text, batch.text_mask)
        logits = motions @ texts.T / _TEMPERATURE
        own = torch.arange(len(texts), device=self.device)
        return {"contrast": (F.cross_entropy(logits, own) + F.cross_entropy(logits.T, own)) / 2}

    def save(self, path: Path, weights: Mapping[str, Tensor]) -> None:
        write_checkpoint(path, weights, config=self.arguments)
