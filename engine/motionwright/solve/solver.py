"""The one solve: a list of conditions over the actors of a scene, on their own bodies, at the output rate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..errors import InputError
from ..threads import one_blas_thread
from .actor import Actor
from .conditions.condition import Limit, Task
from .conditions.touching import Link, Touching
from .iteration import satisfy
from .scene import LEVEL_GROUND, Scene
from .stages import PlantedStages, Stages

_LOOP_MARGIN_CYCLES = 2
"""How many cycles are solved on each side of a loop, so that the middle one does not feel the ends."""
_LOOP_MARGIN_SECONDS = (2.0, 20.0)
"""The least and the most that those margins last."""


@one_blas_thread()
def solve_scene(
    actors: Sequence[Actor], scene: Scene = LEVEL_GROUND, links: Sequence[Link] = ()
) -> list[Motion]:
    """Each actor's motion, with its goals and the links met and its feet planted."""
    motions = [actor.motion for actor in actors]
    for motion in motions:
        motion.check_no_gaps()
    if len({(len(motion), motion.fps, motion.stride is None) for motion in motions}) > 1:
        raise InputError(
            "Motions that are solved together need one length and rate, and must all loop or none."
        )
    if motions[0].stride is None:
        return _solve_once(actors, scene, links, may_travel=True)
    return _solve_loops(actors, scene, links)


def _solve_loops(actors: Sequence[Actor], scene: Scene, links: Sequence[Link]) -> list[Motion]:
    """A loop is solved as the middle of several cycles, so that its seam is a frame like any other."""
    frames = len(actors[0].motion)
    fps = actors[0].motion.fps
    margin = round(np.clip(_LOOP_MARGIN_CYCLES * frames / fps, *_LOOP_MARGIN_SECONDS) * fps)
    within = np.arange(-margin, frames + margin) % frames
    solved = _solve_once(
        [actor.cycled(-margin, frames + margin) for actor in actors],
        scene,
        [replace(link, during=link.during[within]) for link in links],
        may_travel=False,
    )
    return [
        replace(cycles[margin:-margin], stride=actor.motion.stride, misses=actor.motion.misses)
        for cycles, actor in zip(solved, actors, strict=True)
    ]


def _stages_of(actor: Actor, scene: Scene, may_travel: bool) -> Stages:
    if actor.planting is None:
        return Stages(actor, may_travel)
    return PlantedStages(actor, may_travel, actor.planting, scene.seen_from(actor.placement))


def _solve_once(
    actors: Sequence[Actor], scene: Scene, links: Sequence[Link], may_travel: bool
) -> list[Motion]:
    all_stages = [_stages_of(actor, scene, may_travel) for actor in actors]
    placements = [actor.placement for actor in actors]
    tasks: list[Task] = [Touching(link, placements) for link in links]
    limits: list[Limit] = []
    for index, stages in enumerate(all_stages):
        tasks += stages.tasks(index)
        limits += stages.limits(index)

    starts = [stages.motion for stages in all_stages]
    bent = satisfy(starts, [stages.compliance for stages in all_stages], tasks, limits)

    results = [stages.completed(motion) for stages, motion in zip(all_stages, bent, strict=True)]
    return [replace(motion, rotations=quaternions.continuous(motion.rotations)) for motion in results]
