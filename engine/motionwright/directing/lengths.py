"""The lengths of blocks and the ends of routes, where the user left them open."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..errors import InputError
from ..sampling.model import TextModel
from ..words.steps import MAX_SECONDS
from .blocks import Block, Prompt, as_blocks, plan_blocks, total_seconds
from .directions import Direction
from .gait import gait_of
from .loops import usual_loop_seconds
from .paths import Route

_AFTER_LAST_PIN_SECONDS = 1.0
_WALKING_SPEED = 1.2
"""Metres a second, for a route under a prompt that does not travel."""


def _last_frame(direction: Direction) -> int:
    if not isinstance(direction, Route):
        return direction.last
    if direction.frames is not None:
        return int(max(direction.frames))
    return direction.end or 0


def _travelling_blocks(blocks: list[Block], first: int, model: TextModel) -> list[int]:
    """The next unbroken run of blocks that travel, from `first` on; or all of those blocks if none does."""
    later = range(first, len(blocks))
    travels = {index: gait_of(model, blocks[index].prompt).speed > 0 for index in later}
    start = next((index for index in later if travels[index]), first)
    return list(takewhile(travels.get, range(start, len(blocks)))) or list(later)


def _give_route_an_end(
    route: Route, blocks: list[Block], fps: float, is_open_length: bool, model: TextModel
) -> tuple[list[Block], list[Route]]:
    """Blocks and routes in which a curve is followed during the next blocks that travel.

    If the shot's length is open, those blocks last as long as the curve takes at their own speed.
    """
    seconds = np.array([block.seconds for block in blocks], float)
    current = min(int(np.searchsorted(seconds.cumsum() * fps, route.start + 0.5)), len(blocks) - 1)
    travelling = _travelling_blocks(blocks, current, model)
    seconds_before = seconds[: travelling[0]].sum()
    start = max(route.start, round(seconds_before * fps))
    if is_open_length:
        speeds = [gait_of(model, blocks[index].prompt).speed or _WALKING_SPEED for index in travelling]
        on_the_way = route.metres / np.average(speeds, weights=seconds[travelling])
        needed = start / fps - seconds_before + on_the_way
        seconds[travelling] *= needed / seconds[travelling].sum()
        if seconds.sum() > MAX_SECONDS:
            raise InputError(
                f"{route.name} is {route.metres:,.0f} m long, which takes over {MAX_SECONDS} seconds at the "
                "prompt's pace. Shorten it, or give a length."
            )
    end = max(round(seconds[: travelling[-1] + 1].sum() * fps) - 1, start + 1)

    routes = [replace(route, start=start, end=end)]
    if start > route.start:
        waiting_at_its_start = Route(np.asarray(route.points)[:1], [route.start], name=route.name)
        routes.insert(0, waiting_at_its_start)
    timed = [replace(block, seconds=float(length)) for block, length in zip(blocks, seconds, strict=True)]
    return timed, routes


def _lengthened_to(blocks: list[Block], frame: int, fps: float) -> list[Block]:
    """The blocks, stretched alike if they end before this frame."""
    total = total_seconds(blocks)
    if frame < round(total * fps):
        return blocks
    scale = min(frame / fps + _AFTER_LAST_PIN_SECONDS, MAX_SECONDS) / total
    return [replace(block, seconds=(block.seconds or 0) * scale) for block in blocks]


def settle_lengths(
    prompt: Prompt,
    seconds: float | None,
    directions: Sequence[Direction],
    fps: float,
    loop: bool,
    model: TextModel,
) -> tuple[list[Block], list[Direction]]:
    """Blocks that all have lengths, and routes that all have ends.

    With no length given, the shot is as long as its actions, routes and pins need, and a gait's loop is one stride.
    """
    blocks = plan_blocks(prompt, seconds)
    is_open_length = seconds is None and not all(block.seconds for block in as_blocks(prompt))
    if is_open_length and loop and len(blocks) == 1 and not directions:
        loop_seconds = usual_loop_seconds(model, blocks[0].prompt)
        if loop_seconds:
            return [replace(blocks[0], seconds=loop_seconds)], []

    settled: list[Direction] = []
    for direction in directions:
        if isinstance(direction, Route) and direction.is_open_ended and (is_open_length or len(blocks) > 1):
            blocks, routes = _give_route_an_end(direction, blocks, fps, is_open_length, model)
            settled += routes
        else:
            settled.append(direction)
    if is_open_length:
        blocks = _lengthened_to(blocks, max(map(_last_frame, settled), default=0), fps)
    return plan_blocks(blocks, None), settled
