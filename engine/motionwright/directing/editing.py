"""Making part of an existing motion again, leaving the rest untouched."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool
from scipy import ndimage

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.easing import EXACT, eased_onto, runs, smoothest
from ..body.motion import Motion
from ..body.proportions import fitted
from ..body.resampling import resample
from ..body.skeleton import FPS, HIPS, KNEES, LINEAGE
from ..errors import InputError
from ..pins.goals import Goals
from ..progress import Progress, part
from ..solve.feet import Floor, Ground, level_floor
from ..solve.posing import EASE_SECONDS
from ..solve.solver import solve_goals
from ..solve.travel import pulled, within_top_speed
from .blocks import Block, plan_blocks
from .directions import Direction, check_directions, goals_of
from .shot import TOE_CLEARANCE
from .terrain import floor_under, levelled, raised
from .timeline import Performer, windows

_CONTEXT_SECONDS = 0.6


def _merged(original: Motion, take: Motion, hidden: Bool[np.ndarray, "frames 22"]) -> Motion:
    """`take` where the original is hidden or its root is lost, eased onto the original everywhere else."""
    ease, known = EASE_SECONDS * original.fps, ~original.lost_root
    rotations = eased_onto(take.rotations, original.rotations, ~hidden, ease)
    misses = np.where(known[:, None], original.root - take.root, 0)
    root = np.where(known[:, None], original.root, take.root + smoothest(ease, misses, EXACT * known))
    return replace(original, root=root, rotations=rotations, contacts=take.contacts)


def _fill(
    motion: Motion,
    hidden: Bool[np.ndarray, "frames 22"],
    known: Goals,
    blocks: list[Block],
    performer: Performer,
    seeds: Sequence[int],
    floor: Floor,
    progress: Progress,
) -> list[Motion]:
    frames = int(np.ceil((len(motion) - 1) * FPS / motion.fps)) + 1
    goals = levelled(known, floor).retimed(FPS / motion.fps, frames)
    # A window starts at the origin unless its first frame is pinned, so it is moved to the first that is.
    placed, faced = (goals[(goals.joint == 0) & rows] for rows in (goals.on_floor, goals.rotation_axes[:, 1]))
    origin = placed.position[placed.frame.argmin()] * (1, 0, 1) if len(placed) else np.zeros(3)
    heading = float(quaternions.heading(faced.rotation[faced.frame.argmin()])) if len(faced) else 0.0
    takes = performer.perform(windows(blocks, frames, seeds), goals.moved(shift=-origin), heading, progress)
    results = []
    for take in takes:
        take = fitted(resample(take.moved(shift=origin), motion.fps, len(motion)), motion.offsets)
        results.append(_merged(motion, pulled(raised(take, floor), known[known.joint == 0]), hidden))
    return results


def inpaint(
    motion: Motion,
    hidden: Bool[np.ndarray, "frames 22"],
    prompt: str | Sequence[Block | str],
    performer: Performer,
    seeds: Sequence[int],
    progress: Progress,
    pins: Goals | None = None,
    trusted: bool = False,
    floor: Floor = level_floor,
) -> list[Motion]:
    """New local rotations where `hidden` is set or they are NaN, and a new root where it is NaN.

    With `trusted`, the hidden values are sound, so the joints below them keep their place in the world too.
    """
    if np.shape(hidden) != (len(motion), 22):
        raise InputError(f"The mask must have shape ({len(motion)}, 22), not {np.shape(hidden)}.")
    hidden = np.asarray(hidden, bool) | motion.lost_rotations
    root_known = ~motion.lost_root
    seen = ~hidden if trusted else ~(hidden @ LINEAGE.T)
    known = Goals.of_motion(motion, seen, root_known[:, None].repeat(3, 1))
    known = Goals.joined([known, pins]) if pins else known
    context = round(_CONTEXT_SECONDS * motion.fps)
    spans = runs(ndimage.maximum_filter1d(hidden.any(1) | ~root_known, 2 * context + 1))
    blocks, contacts = plan_blocks(prompt, None), contacts_of(motion)
    results = [
        replace(motion, root=motion.root.copy(), rotations=motion.rotations.copy(), contacts=contacts.copy())
        for _ in seeds
    ]
    for span in spans:
        piece, stage = motion[span], part(progress, span.start / len(motion), span.stop / len(motion))
        piece = piece if len(piece) > 1 else piece[[0, 0]]
        mask, goals = np.broadcast_to(hidden[span], (len(piece), 22)), known.during(span.start, span.stop)
        takes = _fill(piece, mask, goals, blocks, performer, seeds, floor, stage)
        stepping = hidden[span][:, [0, *HIPS, *KNEES]].any(1) | ~root_known[span]
        for result, take in zip(results, takes, strict=True):
            take = take[: span.stop - span.start]
            result.root[span], result.rotations[span] = take.root, take.rotations
            assert result.contacts is not None
            result.contacts[span][stepping] = contacts_of(take)[stepping]
    return results


def regenerate(
    motion: Motion,
    hidden: Bool[np.ndarray, "frames 22"],
    prompt: str | Sequence[Block | str],
    pins: Sequence[Direction],
    performer: Performer,
    seeds: Sequence[int],
    progress: Progress,
    toe_length: float | None,
) -> list[Motion]:
    """Inpainting and then the solve. Where the pelvis is hidden the root's path is new too, from its first frame on."""
    check_directions(pins)
    asked, floor = goals_of(pins, len(motion), motion.fps, performer.body)
    floor = floor_under(motion) if floor is level_floor else floor
    goals = within_top_speed(asked, motion.fps, motion.root[0, ::2])
    steering = goals
    if hidden[0, 0]:
        start = Goals.of_motion(motion[:1], np.eye(1, 22, dtype=bool), np.array([[True, False, True]]))
        steering = Goals.joined([replace(start, rotation_axes=np.array([[False, True, False]])), goals])
    opened = replace(motion.opened(root=hidden[:, 0]), contacts=contacts_of(motion), stride=None)
    takes = inpaint(opened, hidden, prompt, performer, seeds, part(progress, 0, 0.9), steering, True, floor)
    ground = Ground(floor, TOE_CLEARANCE, toe_length)
    solved = [solve_goals(replace(take, stride=motion.stride), goals, ground, ~hidden) for take in takes]
    return [replace(take, misses=asked.misses(take)) for take in solved]
