"""The one solve: a list of conditions over the actors of a scene, on their own bodies, at the output rate."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.motion import Motion
from ..errors import InputError
from ..threads import one_blas_thread
from .actor import Actor
from .conditions.condition import Limit, Task
from .conditions.touching import Link, Touching
from .extras import Outset
from .iteration import satisfy
from .scene import LEVEL_GROUND, Scene
from .spans import spans_of
from .stages import PlantedStages, Run, Stages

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
        return _solve_frames(actors, scene, links, 0, len(motions[0]))
    return _solve_loops(actors, scene, links)


def _solve_loops(actors: Sequence[Actor], scene: Scene, links: Sequence[Link]) -> list[Motion]:
    """A loop is solved as the middle of several cycles, so that its seam is a frame like any other."""
    frames = len(actors[0].motion)
    fps = actors[0].motion.fps
    margin = round(np.clip(_LOOP_MARGIN_CYCLES * frames / fps, *_LOOP_MARGIN_SECONDS) * fps)
    solved = _solve_frames(actors, scene, links, -margin, frames + margin)
    return [
        replace(cycles[margin:-margin], stride=actor.motion.stride, misses=actor.motion.misses)
        for cycles, actor in zip(solved, actors, strict=True)
    ]


def _stages_of(actor: Actor, scene: Scene, start: int, stop: int, run: Run) -> Stages:
    if actor.motion.stride is not None:
        actor = actor.cycled(start, stop)
    return Stages(actor, run) if actor.planting is None else PlantedStages(actor, run, actor.planting, scene)


def _linked_joints(links: Sequence[Link], index: int, motion: Motion) -> Bool[np.ndarray, "frames joints"]:
    linked = np.zeros(motion.rotations.shape[:2], bool)
    for link in links:
        for point in (link.first, link.second):
            linked[:, point.joint] |= link.during & (point.actor == index)
    return linked


def _solve_frames(
    actors: Sequence[Actor], scene: Scene, links: Sequence[Link], start: int, stop: int
) -> list[Motion]:
    """These frames solved in one run. Those of loops may lie in other cycles."""
    cycles, clip_frames = np.divmod(np.arange(start, stop), len(actors[0].motion))
    spans = spans_of(clip_frames, actors[0].motion.fps)
    placements = [actor.placement for actor in actors]
    conditions: list[Task | Limit] = [
        Touching(replace(link, during=link.during[clip_frames]), placements) for link in links
    ]
    all_stages = []
    for index, actor in enumerate(actors):
        own_scene = scene.seen_from(actor.placement)
        run = Run(actor.motion.stride is None, spans, _linked_joints(links, index, actor.motion)[clip_frames])
        stages = _stages_of(actor, own_scene, start, stop, run)
        all_stages.append(stages)
        conditions += [*stages.tasks(index), *stages.limits(index)]
        stride = np.zeros(3) if actor.motion.stride is None else actor.motion.stride
        outset = Outset(
            index,
            stages.motion,
            stages.goals,
            stages.fixed,
            own_scene,
            clip_frames,
            cycles[:, None] * stride,
            stages.is_placed,
        )
        for make_conditions in actor.conditions:
            conditions += make_conditions(outset)

    tasks = [condition for condition in conditions if isinstance(condition, Task)]
    limits = [condition for condition in conditions if isinstance(condition, Limit)]
    starts = [stages.motion for stages in all_stages]
    bent = satisfy(starts, [stages.compliance for stages in all_stages], tasks, limits)

    results = [stages.completed(motion) for stages, motion in zip(all_stages, bent, strict=True)]
    return [replace(motion, rotations=quaternions.continuous(motion.rotations)) for motion in results]
