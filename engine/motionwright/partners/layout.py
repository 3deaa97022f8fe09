"""Where and when two characters do their actions: the stances, the walk to them, and the frames of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..body import quaternions
from ..body.placement import Placement
from ..body.skeleton import FORWARD, HORIZONTAL, LEFT
from ..directing.blocks import Block
from ..errors import InputError
from ..words.steps import MAX_SECONDS, check_seconds
from .beat import Beat, Spacing
from .interactions import Interaction
from .partner import Pair, Point
from .reading import Action, Together

_SPEEDS = {"walk": 1.1, "run": 2.6}
"""In metres a second."""
_STOPPING_SECONDS = 0.4
"""What starting and stopping add to a walk."""
_SHORTEST_WALK_METRES = 0.5
"""Two who are nearer than this to their stances start on them."""
_SAME_PLACE_METRES = 0.05
"""Two who stand this close have no line between them, so the first one's facing gives it."""
_LEAST_TIME_SHARE = 0.5
"""An interaction cannot be done in less than this share of its usual time."""


class Shared(NamedTuple):
    interaction: Interaction
    beat: Beat


class Own(NamedTuple):
    """An action that each does alone."""

    block: Block
    frames: range


@dataclass(frozen=True)
class Layout:
    starts: tuple[Placement, Placement]
    """Where each stands and faces on the first frame."""
    gait: str
    walk: range
    """The frames on which they go to each other."""
    actions: list[Shared | Own]
    frame_count: int

    @property
    def beats(self) -> list[Shared]:
        return [action for action in self.actions if isinstance(action, Shared)]


def _origin(placement: Placement) -> Point:
    return np.array(placement.origin, float)


def _heading_of(way: Point) -> float:
    return float(np.arctan2(way[0], way[2]))


def _stances(pair: Pair, spacing: Spacing) -> tuple[Placement, Placement]:
    """The two face to face on the line between them. Each goes as far as the other, in its own strides."""
    first, second = (partner.placement for partner in pair)
    between = (_origin(second) - _origin(first)) * HORIZONTAL
    is_apart = np.linalg.norm(between) > _SAME_PLACE_METRES * first.scale
    heading = _heading_of(between) if is_apart else first.heading
    wanted = quaternions.rotate(
        quaternions.yaw(np.float64(heading)), spacing.ahead * FORWARD - spacing.to_the_right * LEFT
    )
    closing = (between - wanted) / (first.scale + second.scale)
    return (
        Placement(heading, tuple(_origin(first) + first.scale * closing), first.scale),
        Placement(heading + np.pi, tuple(_origin(second) - second.scale * closing), second.scale),
    )


def _roles(together: Together) -> tuple[int, int]:
    return (1, 0) if together.is_reversed else (0, 1)


def _stances_for(pair: Pair, together: Together) -> tuple[Placement, Placement]:
    """In the order of the pair."""
    lead, follower = _roles(together)
    return _stances(pair, together.interaction.contact.spacing((pair[lead], pair[follower]), together.side))


def _stepped_back(stance: Placement, metres: float) -> Placement:
    return Placement(stance.heading, tuple(stance.to_scene(-metres * FORWARD)), stance.scale)


def _usual_seconds(action: Action) -> np.ndarray:
    """Before, during and after the contact. An action that is done alone is all "during"."""
    if isinstance(action, Block):
        return np.array([0, action.seconds, 0], float)
    seconds = np.array(action.interaction.seconds)
    return seconds if action.seconds is None else _fitted(seconds[None], [action], action.seconds)[0]


def _fitted(seconds: np.ndarray, actions: Sequence[Action], total: float) -> np.ndarray:
    """Each action's three lengths, changed to fill this time. What can be held is held for longer."""
    spare = total - seconds.sum()
    if total < _LEAST_TIME_SHARE * seconds.sum() and not all(_is_all_held(action) for action in actions):
        raise InputError(
            f"{total:g} seconds is too short for these two. They need at least {_LEAST_TIME_SHARE * seconds.sum():.1f}."
        )
    if spare <= 0:
        return seconds * total / seconds.sum()
    is_held = np.array([isinstance(action, Block) or action.interaction.is_held for action in actions])
    longer = seconds.copy()
    if is_held.any():
        longer[is_held, 1] += spare * seconds[is_held, 1] / seconds[is_held, 1].sum()
    else:
        longer[-1, -1] += spare
    return longer


def _is_all_held(action: Action) -> bool:
    """Whether it has no beginning and end to get through, so that it can be as short as asked."""
    return isinstance(action, Block) or action.interaction.seconds[1] == sum(action.interaction.seconds)


def _walk(
    pair: Pair, goals: Sequence[Placement], speed: float, spare_seconds: float
) -> tuple[list[Placement], float]:
    """Where the two start and how long they walk. With too little time to spare they start part of the way along."""
    ways = [_origin(goal) - _origin(partner.placement) for partner, goal in zip(pair, goals, strict=True)]
    first_goal = goals[0]
    metres_ahead = float(first_goal.directions_from_scene(ways[0]) @ FORWARD) / first_goal.scale
    walked = min(metres_ahead, (spare_seconds - _STOPPING_SECONDS) * speed)
    if walked < _SHORTEST_WALK_METRES:
        return list(goals), 0.0
    starts = [
        Placement(_heading_of(way), tuple(_origin(goal) - way * walked / metres_ahead), goal.scale)
        for way, goal in zip(ways, goals, strict=True)
    ]
    return starts, walked / speed + _STOPPING_SECONDS


def _beat(pair: Pair, together: Together, edges: Sequence[int], fps: float) -> Beat:
    """`edges` are the frames on which it starts, touches, lets go and has ended."""
    start, touch, release, stop = edges
    lead, follower = _roles(together)
    stances = _stances_for(pair, together)
    if stop <= start:
        raise InputError(f"{together.interaction.label} would have no frames at {fps:g} a second.")
    touch = min(touch, stop - 1)
    return Beat(
        label=together.interaction.label,
        partners=(pair[lead], pair[follower]),
        actors=(lead, follower),
        stances=(stances[lead], stances[follower]),
        side=together.side,
        frames=range(start, stop),
        contact=range(touch, max(release, touch + 1)),
        fps=fps,
    )


def lay_out(pair: Pair, actions: Sequence[Action], seconds: float | None, fps: float) -> Layout:
    if seconds is not None:
        check_seconds(seconds)
    lengths = np.array([_usual_seconds(action) for action in actions])
    first = next(action for action in actions if isinstance(action, Together))
    goals = [_stepped_back(stance, first.interaction.step_metres) for stance in _stances_for(pair, first)]
    least_seconds = lengths.sum() * (_LEAST_TIME_SHARE if all(map(_is_all_held, actions)) else 1)
    gait = "run" if first.is_hurried else "walk"
    starts, walk_seconds = _walk(
        pair, goals, _SPEEDS[gait], np.inf if seconds is None else seconds - least_seconds
    )
    if walk_seconds > MAX_SECONDS:
        raise InputError(
            "The two are too far apart to walk to each other. Move them closer, or give a length."
        )
    if seconds is not None:
        lengths = _fitted(lengths, actions, seconds - walk_seconds)
    check_seconds(walk_seconds + lengths.sum())

    edges = np.rint((walk_seconds + np.r_[0, lengths.cumsum()]) * fps).astype(int).tolist()
    laid_out: list[Shared | Own] = []
    for number, action in enumerate(actions):
        its_edges = edges[3 * number : 3 * number + 4]
        if isinstance(action, Block):
            laid_out.append(Own(action, range(its_edges[0], its_edges[-1])))
        else:
            laid_out.append(Shared(action.interaction, _beat(pair, action, its_edges, fps)))
    return Layout((starts[0], starts[1]), gait, range(edges[0]), laid_out, edges[-1])
