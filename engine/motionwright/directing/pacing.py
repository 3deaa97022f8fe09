"""Timing that the user left open, from how the model moves when it is left to itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

import numpy as np
from jaxtyping import Float

from ..body.motion import Motion
from ..body.skeleton import FPS
from ..sampling.conversion import to_motions
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from .blocks import MAX_SECONDS, Block, plan_blocks, total_seconds
from .directions import Direction
from .loops import period
from .paths import Route

_TRIAL_SECONDS, _AFTER_LAST_PIN_SECONDS = 4, 1.0
_WALKING_PACE, _WANDERING_PACE, _STILL_PACE = 1.2, 0.4, 0.25


@lru_cache(32)
def _trial(model: TextModel, prompt: str) -> Motion:
    return to_motions(sample(model, [prompt], _TRIAL_SECONDS * FPS + 1, [0]))[0]


def usual_velocity(model: TextModel, prompt: str) -> Float[np.ndarray, " 2"]:
    """The x and z at which a prompt travels, in metres a second. Zero if it stays about where it is."""
    velocity = _trial(model, prompt).root[-1, ::2] / _TRIAL_SECONDS
    return velocity * (np.linalg.norm(velocity) > _STILL_PACE)


def usual_pace(model: TextModel, prompt: str) -> float:
    """How fast a prompt covers ground, round corners too. Zero if it stays about where it is."""
    strides = np.diff(_trial(model, prompt).root[::FPS, ::2], axis=0)
    pace = float(np.linalg.norm(strides, axis=1).mean())
    return pace if pace > _WANDERING_PACE or usual_velocity(model, prompt).any() else 0.0


def _last_frame(item: Direction) -> int:
    if isinstance(item, Route):
        return int(max(item.frames)) if item.frames is not None else item.end or 0
    return item.last


def _follow(
    route: Route, blocks: list[Block], fps: float, stretchy: bool, model: TextModel
) -> tuple[list[Block], list[Route]]:
    """A curve with no end is followed during the next run of blocks that travel, which `stretchy` fits to it."""
    seconds = np.array([block.seconds for block in blocks], float)
    here = min(int(np.searchsorted(seconds.cumsum() * fps, route.start + 0.5)), len(blocks) - 1)
    paces = {
        n: float(np.linalg.norm(usual_velocity(model, blocks[n].prompt))) for n in range(here, len(blocks))
    }
    first = next((n for n, pace in paces.items() if pace), here)
    run = list(takewhile(paces.get, range(first, len(blocks)))) or list(paces)
    start = max(route.start, round(seconds[:first].sum() * fps))
    if stretchy:
        pace = np.average([paces[n] or _WALKING_PACE for n in run], weights=seconds[run])
        seconds[run] *= (start / fps - seconds[:first].sum() + route.metres / pace) / seconds[run].sum()
    end = max(round(seconds[: run[-1] + 1].sum() * fps) - 1, start + 1)
    waiting = [Route(np.asarray(route.points)[:1], [route.start], name=route.name)] * (start > route.start)
    timed = [replace(block, seconds=float(length)) for block, length in zip(blocks, seconds, strict=True)]
    return timed, [*waiting, replace(route, start=start, end=end)]


def paced(
    prompt: str | Sequence[Block | str],
    seconds: float | None,
    directions: Sequence[Direction],
    fps: float,
    loop: bool,
    model: TextModel,
) -> tuple[list[Block], list[Direction]]:
    """Blocks that all have lengths, and routes that all have ends.

    With no length given, the shot is as long as its actions, routes and pins need, and a gait's loop is one stride.
    """
    blocks, settled = plan_blocks(prompt, seconds), list[Direction]()
    timed = not isinstance(prompt, str) and all(getattr(block, "seconds", None) for block in prompt)
    stretchy, lone = seconds is None and not timed, len(blocks) == 1 and not directions
    if stretchy and loop and lone and usual_velocity(model, blocks[0].prompt).any():
        frames = period(_trial(model, blocks[0].prompt))
        return [replace(blocks[0], seconds=frames / FPS)] if frames else blocks, []
    for item in directions:
        if isinstance(item, Route) and item.is_open_ended and (stretchy or len(blocks) > 1):
            blocks, routes = _follow(item, blocks, fps, stretchy, model)
            settled += routes
        else:
            settled.append(item)
    last, total = max(map(_last_frame, settled), default=0), total_seconds(blocks)
    if stretchy and last >= round(total * fps):
        scale = min(last / fps + _AFTER_LAST_PIN_SECONDS, MAX_SECONDS) / total
        blocks = [replace(block, seconds=(block.seconds or 0) * scale) for block in blocks]
    return plan_blocks(blocks, None), settled
