"""Between the models' batches of tensors and single `Motion`s."""

from collections.abc import Sequence

import numpy as np
import torch

from ..body.motion import Motion
from ..body.skeleton import OFFSETS
from ..errors import InputError, WeightsError
from ..spaces.space import Clips, JointPositions

_POSITION_NOISE_METRES = 0.004
"""How far the joints of a trained model of positions lie from a rigid skeleton's."""


def _fit_rotations(positions: JointPositions, fps: float) -> list[Motion]:
    # Only models of positions need the pose prior, whose imports would slow every other model's start.
    from ..repair.fit import fit_skeleton
    from ..repair.prior import load_prior

    moments = load_prior().moments
    try:
        return [
            fit_skeleton(moments, clip, fps, body=OFFSETS, noise=_POSITION_NOISE_METRES)
            for clip in positions.double().cpu().numpy()
        ]
    except InputError as error:
        raise WeightsError("The model's joint positions are not yet a body. Train it for longer.") from error


def to_motions(decoded: Clips | JointPositions, fps: float) -> list[Motion]:
    """One motion for each clip of a batch. Bare positions get their rotations from a fit of the skeleton."""
    if not isinstance(decoded, Clips):
        return _fit_rotations(decoded, fps)
    roots = decoded.root.cpu().numpy()
    rotations = decoded.rotations.cpu().numpy()
    contacts = [None] * len(roots) if decoded.contacts is None else (decoded.contacts > 0.5).cpu().numpy()
    return [Motion(roots[clip], rotations[clip], fps, contacts[clip]) for clip in range(len(roots))]


def to_clips(motions: Sequence[Motion]) -> Clips:
    """The motions as one batch, without their contacts."""
    roots = np.stack([motion.root for motion in motions])
    rotations = np.stack([motion.rotations for motion in motions])
    return Clips(torch.from_numpy(roots).float(), torch.from_numpy(rotations).float(), None)
