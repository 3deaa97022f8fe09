"""Denoising, from joint positions or from a jittery action: smooth motion on a rigid skeleton with planted feet."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float
from numpy.typing import ArrayLike

from ..body.easing import EXACT, eased_onto, smoothest
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.skeleton import FPS, LINEAGE, PARENTS
from ..errors import InputError
from ..progress import Progress, part, silent
from ..solve.solver import solve
from .costs import Placement, seen_positions
from .dflow import optimise_source
from .fit import checked_positions, fit_skeleton
from .interpolation import run_lengths
from .jitter import steadied
from .masks import Selection, as_mask
from .models import Models
from .noise import position_noise
from .prior import PosePrior, draw_source
from .ranges import repair
from .schedules import FlowSchedule
from .windows import windowed

_LONG_GAP_SECONDS, _BLEND_SECONDS, _MAX_STRENGTH = 0.4, 0.1, 100


def _planted(motion: Motion, frozen: Bool[np.ndarray, "frames 22"] | None = None) -> Motion:
    level, lift = grounded(motion)
    return solve(level, frozen=frozen).moved(shift=lift)


def _long_unseen(points: Float[np.ndarray, "frames 22 3"], fps: float) -> Bool[np.ndarray, "frames 22"]:
    """The rotations that move no seen joint for a long while. A wrist, toe or head goes with its own position."""
    below = LINEAGE & ~np.diag(np.isin(range(22), PARENTS))
    return run_lengths(~(np.isfinite(points[..., 0]) @ below)) > _LONG_GAP_SECONDS * fps


def _by_flow(
    prior: PosePrior, start: Motion, points: np.ndarray, schedule: FlowSchedule, seed: int, progress: Progress
) -> Motion:
    """The paper's denoising: every frame is the end of a flow, and neighbours are tied by the angle between them."""
    smoothness = 10 * position_noise(points) ** 2

    def treat(frames: slice) -> Motion:
        placement = Placement(start[frames])
        drawn = draw_source(1, seed, schedule.deviation).repeat(len(placement.start), 1, 1)
        cost = seen_positions(placement, points[frames], smoothness)
        return placement.motion(optimise_source(prior, cost, drawn, schedule, placement.unknowns).poses)

    return steadied(prior.moments, windowed(start, treat, progress))


def fit(
    engine: Models,
    positions: ArrayLike,
    fps: float = FPS,
    *,
    body: Float[np.ndarray, "22 3"] | None = None,
    noise: float | None = None,
    plant: bool = True,
    schedule: FlowSchedule | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Motion:
    """Positions are in metres, Y up, with NaN where unseen. With a `schedule` the poses come from D-Flow."""
    points, prior = checked_positions(positions), engine.pose_prior
    motion = fit_skeleton(
        prior.moments,
        points,
        fps,
        body=body,
        noise=noise,
        plant=plant and not schedule,
        progress=part(progress, 0, 0.6),
    )
    if schedule:
        motion = _by_flow(prior, motion, points, schedule, seed, part(progress, 0.6, 0.7))
    unseen = _long_unseen(points, fps)
    if unseen.any():
        opened = motion.opened(root=unseen[:, 0])
        motion = repair(engine, opened, unseen, seed, plant=plant, progress=part(progress, 0.7, 0.9))
    return _planted(motion) if plant and schedule else motion


def denoise(
    engine: Models,
    motion: Motion,
    where: Selection | None = None,
    *,
    strength: float = 1.0,
    plant: bool = True,
    progress: Progress = silent,
) -> Motion:
    """Gaps are filled, each joint's jitter is measured, and `strength` times that much is taken out.

    Only `where` changes, if it is given; the root goes with the pelvis.
    """
    if not 0 < strength <= _MAX_STRENGTH:
        raise InputError(f"The strength must be above 0 and at most {_MAX_STRENGTH}, not {strength}.")
    kept = ~as_mask(np.ones(22, bool) if where is None else where, len(motion))
    whole = repair(engine, motion, np.zeros(22, bool), plant=plant, progress=part(progress, 0, 0.2))
    smooth = steadied(engine.pose_prior.moments, whole, strength, part(progress, 0.2, 0.9))
    if kept.any():
        ease = _BLEND_SECONDS * motion.fps
        root = smooth.root + smoothest(ease, whole.root - smooth.root, EXACT * kept[:, 0])
        rotations = eased_onto(smooth.rotations, whole.rotations, kept, ease)
        smooth = replace(smooth, root=np.where(kept[:, :1], whole.root, root), rotations=rotations)
    return _planted(smooth, kept) if plant and len(motion) > 1 else smooth
