"""The lengths of blocks and the ends of routes, where the user left them open."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from ..errors import InputError
from ..pins.cue import Cue
from ..pins.pin import KeyPose, Pin
from ..sampling.model import TextModel
from ..words.directions import WHOLE_TURN
from ..words.steps import MAX_SECONDS
from .blocks import Block, check_total, own_lengths, total_seconds, with_length
from .circles import is_spinning
from .course import Setting, lay_course
from .directions import Direction
from .gait import gait_of
from .loops import usual_loop_seconds
from .paths import Route
from .step_seconds import WALKING_SPEED, speed_of

_AFTER_LAST_PIN_SECONDS = 1.0
_GESTURE_SECONDS = 2.5
"""A loop with a gesture laid over it has as many strides as last this long."""
_CADENCE_SHARE = 0.5
"""Of a change of speed, as a power, what quicker strides make up."""


def _last_frame(direction: Direction) -> int:
    if isinstance(direction, Pin | KeyPose | Cue):
        return direction.last
    if not isinstance(direction, Route):
        return 0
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
    route: Route, blocks: list[Block], is_open: list[bool], setting: Setting
) -> tuple[list[Block], list[Route]]:
    """Blocks and routes in which a curve is followed during the next blocks that travel.

    If their lengths are open, those blocks last as long as the curve takes at their speed.
    """
    fps, model = setting.fps, setting.model
    seconds = np.array([block.seconds for block in blocks], float)
    current = min(int(np.searchsorted(seconds.cumsum() * fps, route.start + 0.5)), len(blocks) - 1)
    travelling = _travelling_blocks(blocks, current, model)
    seconds_before = seconds[: travelling[0]].sum()
    start = max(route.start, round(seconds_before * fps))
    if all(is_open[index] for index in travelling):
        speeds = [speed_of(blocks[index], model) for index in travelling]
        on_the_way = (route.metres + route.delay_metres) / np.average(speeds, weights=seconds[travelling])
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


def _lengthened_to(blocks: list[Block], is_open: list[bool], frame: int, fps: float) -> list[Block]:
    """The blocks, stretched if they end before this frame: those whose length is open, or else all."""
    total = total_seconds(blocks)
    if frame < round(total * fps):
        return blocks
    stretches = is_open if any(is_open) else [True] * len(blocks)
    stretched_seconds = total_seconds([block for block, flag in zip(blocks, stretches, strict=True) if flag])
    scale = 1 + (min(frame / fps + _AFTER_LAST_PIN_SECONDS, MAX_SECONDS) - total) / stretched_seconds
    return [
        _retimed(block, (block.seconds or 0) * scale, open_length, "to reach the last pin") if flag else block
        for block, flag, open_length in zip(blocks, stretches, is_open, strict=True)
    ]


def _retimed(block: Block, seconds: float, is_open: bool, reason: str) -> Block:
    return replace(block, seconds=seconds) if is_open else with_length(block, seconds, reason)


def _with_own_lengths(read: Sequence[Block], has_directions: bool, setting: Setting) -> list[Block]:
    lengths = own_lengths(read, setting.model, setting.loop)
    first = read[0]
    # A loop makes a part of a turn on the spot into a whole one, and keeps whole ones as they were asked for.
    turns_by_an_angle = first.degrees and not (is_spinning(first.prompt) and first.degrees % WHOLE_TURN)
    is_counted = first.metres or first.footsteps or first.count or turns_by_an_angle
    if setting.loop and len(read) == 1 and not (first.seconds or is_counted or has_directions):
        lengths[0] = _loop_seconds(first, setting.model) or lengths[0]
    elif not setting.loop and first.metres and first.speed and not first.seconds:
        # The first block's distance is covered between its first frame and its last, a frame less than it lasts.
        lengths[0] += setting.frames_shared / setting.fps if len(read) > 1 else 1 / setting.fps
    return [replace(block, seconds=length) for block, length in zip(read, lengths, strict=True)]


def _loop_seconds(block: Block, model: TextModel) -> float | None:
    """One cycle. A gait that is asked to go faster takes quicker strides as well as longer ones."""
    seconds = usual_loop_seconds(model, block.prompt)
    if not seconds:
        return None
    if block.speed or block.pace:
        seconds *= (
            (gait_of(model, block.prompt).pace or WALKING_SPEED) / speed_of(block, model)
        ) ** _CADENCE_SHARE
    has_a_gesture = any(not layer.parts for layer in block.layers)
    return seconds * math.ceil(_GESTURE_SECONDS / seconds) if has_a_gesture else seconds


def settle_lengths(
    read: Sequence[Block], is_open_length: bool, directions: Sequence[Direction], setting: Setting
) -> tuple[list[Block], list[Direction]]:
    """Blocks that all have lengths, and the user's directions and the plan's, with ends to all the routes.

    With an open length, the shot is as long as its actions, routes and pins need, and a gait's loop is one stride.
    """
    # A prop in the hand from the first frame, or a look on it, fits a loop of any length.
    is_timed = any(not isinstance(direction, Cue) or direction.last for direction in directions)
    blocks = _with_own_lengths(read, is_timed, setting)
    is_open = [not block.seconds for block in read]

    settled: list[Direction] = []
    paces_curves = False
    for direction in directions:
        if isinstance(direction, Route) and direction.is_open_ended and (is_open_length or len(blocks) > 1):
            blocks, routes = _give_route_an_end(direction, blocks, is_open, setting)
            paces_curves = any(is_open)
            settled += routes
        else:
            settled.append(direction)
    if is_open_length:
        blocks = _lengthened_to(blocks, is_open, max(map(_last_frame, settled), default=0), setting.fps)
    check_total(total_seconds(blocks))

    blocks, course = lay_course(blocks, settled, setting, paces_curves)
    return blocks, settled + course
