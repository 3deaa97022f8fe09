"""Repairing any joints over any frames of a clip, and leaving every other value as it was.

Each stretch goes to what measured best: a curve for a moment, the text model for anything longer, with the limb
network's guess averaged in for arms and legs, and the pose prior for a clip too short to say anything about time.
"""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body import quaternions
from ..body.easing import runs
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import PELVIS, joint_mask
from ..errors import InputError
from ..finishing.finish import GENERATED, finish
from ..finishing.fitting import Body, as_it_is
from ..progress import Progress, part, silent
from ..seeds import check_seed
from ..wire.repair import CONTEXT_SECONDS
from .cycles import Unrolled
from .detection import detect
from .inpainting import inpainted
from .interpolation import curved, interpolated, run_lengths
from .masks import Mask, Selection, as_mask, check_human
from .models import Models
from .shifts import lowered

_MOMENT_SECONDS = 0.15
"""Across no more than this, a curve is nearer the truth than a model."""
_SHORTEST_CLIP_SECONDS = 0.25
"""A shorter clip is treated as a pose."""
_STRAIGHT_METRES = 1e-6
"""A path that bends by less from frame to frame was drawn across a gap, and not recorded."""
_LIMBS = joint_mask(["legs", "arms"])


def _unusable_root(motion: Motion, pelvis_hidden: Bool[np.ndarray, " frames"]) -> Bool[np.ndarray, " frames"]:
    """Where the root is NaN, and each stretch of hidden pelvis over which it is broken or only a straight line."""
    unusable = motion.lost_root
    if not pelvis_hidden.any():
        return unusable
    broken = detect(motion).root
    for run in runs(pelvis_hidden):
        bends = np.diff(np.nan_to_num(motion.root[run], posinf=0, neginf=0), 2, axis=0)
        is_whole_clip = run.stop - run.start == len(motion)
        is_straight = len(bends) > 0 and not is_whole_clip and abs(bends).max() < _STRAIGHT_METRES
        if broken[run].any() or is_straight:
            unusable[run] = True
    return unusable


def _spans_around(frames: Bool[np.ndarray, " frames"], fps: float) -> list[slice]:
    """The stretches that hold these frames with their context."""
    return runs(ndimage.maximum_filter1d(frames, 2 * round(CONTEXT_SECONDS * fps) + 1))


def _write_span(motion: Motion, span: slice, piece: Motion) -> None:
    """Writes a piece into a motion whose arrays are the caller's own."""
    motion.root[span] = piece.root
    motion.rotations[span] = piece.rotations


def _by_pose_prior(models: Models, motion: Motion, seed: int) -> Motion:
    """The motion with its gaps bridged, and one completion of the middle frame for joints that are never seen."""
    filled = interpolated(motion, motion.lost_rotations, motion.lost_root)
    unseen = motion.lost_rotations.all(0)
    if not unseen[1:].any():
        return filled
    from .completion import complete

    middle = len(motion) // 2
    (pose,) = complete(models.pose_prior, filled[middle : middle + 1], unseen, 1, seed)
    return replace(filled, rotations=np.where(unseen[:, None], pose.rotations, filled.rotations))


def _only_limbs(hidden: Mask, lost_root: Bool[np.ndarray, " frames"]) -> Mask:
    """The hidden joints of each stretch in which the trunk and the root are seen."""
    limbs = hidden.copy()
    for stretch in runs(hidden.any(1) | lost_root):
        if hidden[stretch, ~_LIMBS].any() or lost_root[stretch].any():
            limbs[stretch] = False
    return limbs


def _by_limb_network(motion: Motion, hidden: Mask) -> Motion:
    from .limbs import with_limbs_filled

    unrolled = Unrolled(motion)
    hidden = hidden[unrolled.frames]
    whole = unrolled.motion
    filled = replace(whole, root=whole.root.copy(), contacts=None)
    for span in _spans_around(hidden.any(1), motion.fps):
        _write_span(filled, span, with_limbs_filled(whole[span], hidden[span]))
    return unrolled.rolled(filled)


def _finished(
    motion: Motion, hidden: Mask, lost_root: Bool[np.ndarray, " frames"], body: Body | None
) -> Motion:
    """The motion with what was filled planted and kept out of the floor."""
    frozen = ~hidden
    frozen[:, PELVIS] |= ~lost_root
    if motion.stride is not None:
        return finish(motion, GENERATED, as_it_is(motion, body), frozen=frozen)
    finished = replace(motion, root=motion.root.copy(), contacts=None)
    for span in _spans_around(~frozen.all(1), motion.fps):
        piece = motion[span]
        _write_span(finished, span, finish(piece, GENERATED, as_it_is(piece, body), frozen=frozen[span]))
    return finished


def _by_length(
    models: Models, motion: Motion, prompt: str, seed: int, plant: bool, body: Body | None, progress: Progress
) -> Motion:
    """The motion with a curve across each moment that is lost, and a model's guess across anything longer."""
    unrolled = Unrolled(motion)
    whole = unrolled.motion
    filled = unrolled.rolled(curved(whole, whole.lost_rotations, whole.lost_root))

    longest_curve = 0 if prompt else max(1, _MOMENT_SECONDS * motion.fps)
    hidden = (run_lengths(whole.lost_rotations) > longest_curve)[unrolled.middle]
    lost_root = (run_lengths(whole.lost_root[:, None]) > longest_curve)[unrolled.middle, 0]
    if not (hidden.any() or lost_root.any()):
        return filled

    _level, lift = grounded(filled.with_gaps(hidden, lost_root))
    filled = filled.moved(shift=-lift)
    limbs = np.zeros_like(hidden) if prompt else _only_limbs(hidden, lost_root)
    # Averaging with the limb network takes out nearly as much of the text model's error as asking it twice does.
    both_ways = not prompt and bool(lost_root.any() or (hidden & ~limbs).any())
    with_gaps = filled.with_gaps(hidden, lost_root)
    filled = inpainted(models.inpaint, with_gaps, prompt, seed, both_ways, part(progress, 0, 0.9))
    if limbs.any():
        second_guess = _by_limb_network(filled, limbs)
        halfway = quaternions.slerp(filled.rotations, second_guess.rotations, 0.5)
        filled = replace(filled, rotations=halfway, contacts=None)
    if plant:
        filled = _finished(filled, hidden, lost_root, body)
    return filled.moved(shift=lift)


def repair(
    models: Models,
    motion: Motion,
    hidden: Selection | None = None,
    seed: int = 0,
    *,
    prompt: str = "",
    plant: bool = True,
    body: Body | None = None,
    progress: Progress = silent,
) -> Motion:
    """New rotations where `hidden` is set or they are NaN; without `hidden`, wherever `detect` is sure of a fault."""
    check_seed(seed)
    check_human(motion)
    if hidden is None:
        faults = detect(motion)
        motion = lowered(motion, faults.lifts)
        hidden = faults.mask
    mask = as_mask(hidden, len(motion)) | motion.lost_rotations
    if mask.all() and not prompt:
        raise InputError(
            "Every joint is hidden in every frame, so there is nothing to go by. Leave some, or give a prompt."
        )
    lost_root = _unusable_root(motion, mask[:, PELVIS])
    if not (mask.any() or lost_root.any()):
        return motion
    with_gaps = motion.with_gaps(mask, lost_root)
    if len(motion) < max(_SHORTEST_CLIP_SECONDS * motion.fps, 2):
        filled = _by_pose_prior(models, with_gaps, seed)
    else:
        filled = _by_length(models, with_gaps, prompt, seed, plant, body, progress)
    return replace(motion.patched(filled, mask, lost_root), contacts=filled.contacts)
