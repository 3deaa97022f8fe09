"""Between the models' batches of tensors and single `Motion`s."""

from collections.abc import Sequence

import numpy as np
import torch

from ..body.motion import Motion
from ..spaces.space import Clips


def to_motions(clips: Clips) -> list[Motion]:
    root, rotations = clips.root.cpu().numpy(), clips.rotations.cpu().numpy()
    contacts = [None] * len(root) if clips.contacts is None else (clips.contacts > 0.5).cpu().numpy()
    return [Motion(r, q, contacts=c) for r, q, c in zip(root, rotations, contacts, strict=True)]


def to_clips(motions: Sequence[Motion]) -> Clips:
    """Without contacts."""
    root, rotations = np.stack([m.root for m in motions]), np.stack([m.rotations for m in motions])
    return Clips(torch.from_numpy(root).float(), torch.from_numpy(rotations).float(), None)
