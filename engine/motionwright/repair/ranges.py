"""Repairing any joints over any frames of a clip, and leaving every other value as it was.

Each stretch goes to what measured best: a curve for a moment, the `direct` model for anything longer, and the
pose prior for a clip too short to say anything about time.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ..body.easing import runs
from ..body.motion import Motion
from ..errors import InputError
from ..progress import Progress, silent
from ..seeds import check_seed
from .detection import detect
from .inpainting import inpainted
from .interpolation import curved, interpolated, run_lengths
from .masks import Selection, as_mask
from .models import Models
from .shifts import lowered

_MOMENT_SECONDS, _SHORTEST_CLIP_SECONDS = 0.15, 0.25


def _root_adrift(motion: Motion, pelvis_hidden: Bool[np.ndarray, " frames"]) -> Bool[np.ndarray, " frames"]:
    """Where the root is NaN, and each stretch of hidden pelvis over which it is broken or only a straight line."""
    adrift = motion.lost_root
    broken = detect(motion).root if pelvis_hidden.any() else adrift
    for run in runs(pelvis_hidden):
        bends = np.diff(np.nan_to_num(motion.root[run], posinf=0, neginf=0), 2, axis=0)
        dead_straight = len(bends) and run.stop - run.start < len(motion) and abs(bends).max() < 1e-6
        if broken[run].any() or dead_straight:
            adrift[run] = True
    return adrift


def _by_pose_prior(
    engine: Models, motion: Motion, hidden: np.ndarray, adrift: np.ndarray, seed: int
) -> Motion:
    """Joints that are never seen get one completion, of the middle frame."""
    filled, unseen = interpolated(motion, hidden, adrift), hidden.all(0)
    if not unseen[1:].any():
        return filled
    middle = len(motion) // 2
    from .hypotheses import complete

    pose = complete(engine, filled[middle : middle + 1], unseen, 1, seed)[0]
    return replace(filled, rotations=np.where(unseen[:, None], pose.rotations, filled.rotations))


def _by_length(
    engine: Models, motion: Motion, mask: np.ndarray, prompt: str, seed: int, plant: bool, progress: Progress
) -> Motion:
    """A curve across each moment that is lost, and the model across anything longer or given a prompt."""
    filled, longest = curved(motion, mask, motion.lost_root), max(1, _MOMENT_SECONDS * motion.fps)
    lasting = run_lengths(np.column_stack([mask, motion.lost_root])) > (0 if prompt else longest)
    if not lasting.any():
        return filled
    return inpainted(engine, filled.opened(lasting[:, :22], lasting[:, 22]), prompt, seed, plant, progress)


def repair(
    engine: Models,
    motion: Motion,
    hidden: Selection | None = None,
    seed: int = 0,
    *,
    prompt: str = "",
    plant: bool = True,
    progress: Progress = silent,
) -> Motion:
    """New rotations where `hidden` is set or they are NaN; without `hidden`, wherever `detect` finds a fault."""
    check_seed(seed)
    if hidden is None:
        faults = detect(motion)
        motion, hidden = lowered(motion, faults.lifts), faults.mask
    mask = as_mask(hidden, len(motion)) | motion.lost_rotations
    if mask.all() and not prompt:
        raise InputError(
            "Every joint is hidden in every frame, so there is nothing to go by. Leave some, or give a prompt."
        )
    motion = motion.opened(root=_root_adrift(motion, mask[:, 0]))
    if len(motion) < _SHORTEST_CLIP_SECONDS * motion.fps or len(motion) == 1:
        filled = _by_pose_prior(engine, motion, mask, motion.lost_root, seed)
    else:
        filled = _by_length(engine, motion, mask, prompt, seed, plant, progress)
    return filled.patched(motion, ~mask, ~motion.lost_root)
