"""The course: a plan's distances, speeds and turns as routes and pins, each from where the one before it ends.

The user's own pins and paths win. A block that has to meet one gives up its quantities, with a note.
Frames are at the output rate.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, XZ
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin
from ..sampling.model import TextModel
from ..words.directions import WHOLE_TURN
from ..words.postures import keeps_running
from ..words.sentences import sentence_of
from .blocks import Block
from .course_legs import Leg, Span, Standing, free_end, leg_of, staying_put
from .directions import Direction
from .paths import Route
from .rests import rests_of
from .root_plan import starting_heading, starting_place

_SAME_PLACE_METRES = 0.03
"""A pin on the hips that is this near to the course agrees with it."""
_LIMB_REACH_METRES = 0.9
"""A pin on any other joint agrees with the course if it is this near."""
_MOVING_SPEED = 0.4
"""Metres a second. A motion that ends faster than this is carried on at its speed."""
_LAST_MOMENT_SECONDS = 0.2
_STRIDE_SECONDS = 1.0
"""Over which the sway of a walker's hips averages out."""
_SHORTEST_WAY_METRES = 0.5
"""A shorter way to a pin says nothing about the way that the body faces there."""


@dataclass(frozen=True)
class Setting:
    """What a course is laid in."""

    fps: float
    loop: bool
    after: Motion | None
    model: TextModel

    @property
    def frames_shared(self) -> int:
        """How far before its first frame a block's leg starts: at least one of the model's frames."""
        return math.ceil(self.fps / self.model.fps)


def steers(block: Block) -> bool:
    """Whether it has a quantity that the model cannot be left to meet."""
    is_diagonal = bool((block.bearing or 0) % 90)
    has_a_quantity = any((block.metres, block.speed, block.pace, block.footsteps, block.degrees))
    return has_a_quantity or is_diagonal or keeps_running(block)


def _users_goals(directions: Sequence[Direction], frames: int, setting: Setting) -> Goals:
    pins = [direction for direction in directions if isinstance(direction, Pin | KeyPose)]
    for route in directions:
        if isinstance(route, Route):
            pins += route.pins(frames, setting.fps, setting.loop)
    return Goals.of(pins)


def _start(goals: Goals, after: Motion | None, fps: float) -> Standing:
    if after is not None:
        last_step = after.root[-1] - after.root[max(len(after) - 2, 0)]
        last_stride = after.headings[-round(_STRIDE_SECONDS * after.fps) :]
        heading = np.unwrap(last_stride).mean() if _ends_moving(after) else last_stride[-1]
        return Standing((after.root[-1] + last_step * after.fps / fps) * HORIZONTAL, float(heading))
    return Standing(starting_place(goals), starting_heading(goals, 0.0))


def _ends_moving(motion: Motion | None) -> bool:
    if motion is None:
        return False
    last = motion.root[-max(2, round(_LAST_MOMENT_SECONDS * motion.fps)) :, XZ]
    return bool(np.linalg.norm(last[-1] - last[0]) * motion.fps > _MOVING_SPEED * max(len(last) - 1, 1))


def _spans(blocks: Sequence[Block], setting: Setting) -> list[Span]:
    """Neighbours share a frame. It lies in the earlier block, whose window must know where it is to end."""
    edges = (np.cumsum([block.seconds or 0 for block in blocks]) * setting.fps).round().astype(int)
    ends = (edges - setting.frames_shared).clip(0)
    ends[-1] = edges[-1] - 1
    starts = [0, *ends[:-1].tolist()]
    rests = rests_of(blocks, setting.loop, _ends_moving(setting.after))
    fills_a_loop = setting.loop and len(blocks) == 1
    return [
        Span(start, end, setting.fps, ends_at_rest, fills_a_loop)
        for start, end, ends_at_rest in zip(starts, ends.tolist(), rests, strict=True)
    ]


def _last_frames_in_charge(blocks: Sequence[Block], spans: Sequence[Span]) -> list[int]:
    """For each block, the last frame whose pins it has to reach: a gait takes the body to the next block's too."""
    last_frames = []
    reached = spans[-1].end
    for block, span in zip(reversed(blocks), reversed(spans), strict=True):
        travels = block.bearing is not None or bool(block.metres or block.speed)
        last_frames.append(reached if travels else span.end)
        if travels:
            reached = span.start
    return last_frames[::-1]


def _agrees(leg: Leg, span: Span, goals: Goals) -> bool:
    """Whether the user's goals can be met on this leg, or from where it ends."""
    during = goals[goals.frame <= span.end]
    if (during.on_pelvis & (during.fixes_heading | during.fixes_x_or_z)).any():
        return False
    placed = goals[goals.fixes_xz]
    off = np.linalg.norm(placed.position[:, XZ] - leg.places_at(placed.frame, span)[:, XZ], axis=1)
    return bool((off <= np.where(placed.on_pelvis, _SAME_PLACE_METRES, _LIMB_REACH_METRES)).all())


def _standing_at(goals: Goals, start: Standing, otherwise: Standing) -> Standing:
    """Where the user's goals leave the body, and facing which way."""
    placed = goals[goals.fixes_xz]
    placed = placed[np.lexsort((-placed.joint, placed.frame))]
    place, heading = otherwise.place, otherwise.heading
    if len(placed):
        place = placed.position[-1] * HORIZONTAL
        earlier = np.vstack([start.place, placed.position * HORIZONTAL])
        far_enough = earlier[np.linalg.norm(earlier - place, axis=1) > _SHORTEST_WAY_METRES]
        if len(far_enough):
            x, _, z = place - far_enough[-1]
            heading = float(np.arctan2(x, z))
    facing = goals[goals.fixes_heading]
    if len(facing) and facing.frame.max() >= placed.frame.max(initial=0):
        heading = float(quaternions.heading(facing.rotation[facing.frame.argmax()]))
    return Standing(place, heading)


def _giving_way(block: Block, follows_a_curve: bool) -> Block:
    """The block with a note that the pins set its way. A speed still times a curve."""
    is_only_a_speed = not (block.metres or block.footsteps or block.degrees)
    if not steers(block) or keeps_running(block) or (follows_a_curve and is_only_a_speed):
        return block
    note = (
        f'The pins and paths decide where "{sentence_of(block)}" goes, so its own quantities are not kept to.'
    )
    return replace(block, notes=(*block.notes, note))


def _with_turns_that_close(blocks: Sequence[Block]) -> Sequence[Block]:
    """The blocks of a loop, less their turns unless those add up to whole ones."""
    if sum(block.degrees or 0 for block in blocks) % WHOLE_TURN == 0:
        return blocks
    note = "A loop ends facing as it began, so turns that do not add up to a whole one are not kept to."
    return [
        replace(block, degrees=None, notes=(*block.notes, note)) if block.degrees else block
        for block in blocks
    ]


def lay_course(
    blocks: Sequence[Block], directions: Sequence[Direction], setting: Setting, paced_curves: bool
) -> tuple[list[Block], list[Direction]]:
    """The blocks, and the directions that their quantities add. `paced_curves` says that speeds timed the user's."""
    if setting.loop:
        blocks = _with_turns_that_close(blocks)
    steered = [number for number, block in enumerate(blocks) if steers(block)]
    if not steered:
        return list(blocks), []
    spans = _spans(blocks, setting)
    goals = _users_goals(directions, spans[-1].end + 1, setting)
    last_frames = _last_frames_in_charge(blocks, spans)

    standing = _start(goals, setting.after, setting.fps)
    laid = list(blocks)
    added: list[Direction] = []
    for number in range(steered[-1] + 1):
        block, span = blocks[number], spans[number]
        to_meet = goals[(goals.frame > span.start) & (goals.frame <= last_frames[number])]
        leg = leg_of(block, span, standing, setting.model) if span.end > span.start else None
        if leg and _agrees(leg, span, to_meet):
            laid[number] = leg.block
            added += leg.directions
            standing = leg.end
        else:
            laid[number] = _giving_way(block, paced_curves)
            left_alone = free_end(block, standing, setting.model) if number < steered[-1] else standing
            standing = _standing_at(to_meet, standing, left_alone)
    following = steered[-1] + 1
    if following < len(blocks) and not (goals.frame > spans[steered[-1]].start).any():
        added += staying_put(blocks[following], spans[following], standing)
    if setting.after is not None or (goals.frame == 0).any():  # The first pose is given.
        added = [
            direction for direction in added if not (isinstance(direction, Pin) and direction.frame == 0)
        ]
    return laid, added
