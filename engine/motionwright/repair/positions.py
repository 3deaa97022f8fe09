"""Motion from joint positions: the skeleton's fit, with any limb that is long unseen filled in."""

import numpy as np
from jaxtyping import Float
from numpy.typing import ArrayLike

from ..body.motion import DEFAULT_FPS, Motion
from ..body.skeleton import JOINT_COUNT, LINEAGE, PARENTS, PELVIS
from ..progress import Progress, part, silent
from .costs import seen_positions
from .denoising import planted
from .dflow import optimise_source
from .fit import checked_positions, fit_skeleton
from .free_roots import FreeRoots
from .interpolation import run_lengths
from .jitter import steadied
from .masks import Mask
from .models import Models
from .noise import Positions, position_noise
from .prior import PosePrior, draw_source
from .ranges import repair
from .schedules import FlowSchedule
from .windows import windowed

_LONG_GAP_SECONDS = 0.4
"""The fit bridges a shorter gap as well as a model does."""
_SMOOTHNESS_PER_VARIANCE = 10
"""The paper weighs the angle between frames at 0.01 for 40 mm of noise, and at 0.1 for 100 mm."""


def _long_unseen(points: Positions, fps: float) -> Mask:
    """The rotations that move no seen joint for a long while. A wrist, toe or head goes with its own position."""
    has_children = np.isin(range(JOINT_COUNT), PARENTS)
    tells_of = LINEAGE & ~np.diag(has_children)
    is_told = np.isfinite(points[..., 0]) @ tells_of
    return run_lengths(~is_told) > _LONG_GAP_SECONDS * fps


def _by_flow(
    prior: PosePrior, start: Motion, points: Positions, schedule: FlowSchedule, seed: int, progress: Progress
) -> Motion:
    """The paper's denoising: every frame is the end of a flow, and neighbours are tied by the angle between them."""
    smoothness = _SMOOTHNESS_PER_VARIANCE * position_noise(points) ** 2

    def treat(frames: slice) -> Motion:
        roots = FreeRoots(start[frames])
        drawn = draw_source(1, seed, schedule.deviation).repeat(len(roots.start), 1, 1)
        cost = seen_positions(roots, points[frames], smoothness)
        found = optimise_source(
            prior, cost, drawn, schedule, pelvis=roots.pelvis_states, others=roots.unknowns
        )
        return roots.motion(found.poses)

    return steadied(prior.moments, windowed(start, treat, progress))


def fit_positions(
    models: Models,
    positions: ArrayLike,
    fps: float = DEFAULT_FPS,
    *,
    body: Float[np.ndarray, "joints 3"] | None = None,
    noise: float | None = None,
    plant: bool = True,
    schedule: FlowSchedule | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Motion:
    """The motion behind positions in metres, Y up, NaN where unseen. With a `schedule` the poses are D-Flow's."""
    points = checked_positions(positions)
    prior = models.pose_prior
    plant_in_fit = plant and schedule is None
    motion = fit_skeleton(
        prior.moments,
        points,
        fps,
        body=body,
        noise=noise,
        plant=plant_in_fit,
        progress=part(progress, 0, 0.6),
    )
    if schedule:
        motion = _by_flow(prior, motion, points, schedule, seed, part(progress, 0.6, 0.7))
    unseen = _long_unseen(points, fps)
    if unseen.any():
        with_gaps = motion.with_gaps(root=unseen[:, PELVIS])
        motion = repair(models, with_gaps, unseen, seed, plant=plant, progress=part(progress, 0.7, 0.9))
    return planted(motion) if plant and schedule else motion
