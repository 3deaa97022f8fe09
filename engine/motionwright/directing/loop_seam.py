"""Closing a take into a cycle. The take runs on past the cycle's end by an overlap, which fades into its start."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, UP
from ..body.splicing import chained, crossfaded
from ..body.twisting import chest_headings, mean_heading, twisted
from ..pins.goals import Goals
from .pose_distance import pose_distances
from .window_sampler import WindowSampler
from .windows import LEAD_IN_SECONDS

OVERLAP_SECONDS = 0.4

_SEAMLESS_METRES = 0.045
"""Ends whose poses differ by less are blended; others are bridged by new motion."""
_UNSEEN_TURN = 0.25
"""Radians that can be taken out of any cycle without being seen."""
_UNSEEN_TURNING_SPEED = 0.24
"""And this many more for each second that the cycle lasts."""
_BRIDGE_SECONDS = 1.5
_STANDING_METRES = 0.3
"""A cycle that travels less is meant to stay where it is."""
_STRAIGHT_WITHIN = np.radians(36)
"""A cycle that travels this near to an axis is meant to follow it. A model's sidestep strays by up to 30 degrees."""
_LARGEST_TWIST = np.radians(30)
"""By which the chest of a body that goes sideways is turned back to the front."""
_QUARTER_TURN = np.pi / 2


def _net_turn(take: Motion, frames: int) -> float:
    """The turn over one cycle, the shorter way round."""
    turn = take.headings[frames] - take.headings[0]
    return float((turn + np.pi) % (2 * np.pi) - np.pi)


def _is_seamless(take: Motion, frames: int) -> bool:
    ends = chained([take[:2], take[frames : frames + 2]])
    if pose_distances(ends, slice(1))[0, 2] >= _SEAMLESS_METRES:
        return False
    return abs(_net_turn(take, frames)) < _UNSEEN_TURN + _UNSEEN_TURNING_SPEED * frames / take.fps


def bridge_to_start(
    take: Motion, frames: int, sampler: WindowSampler, prompt: str, seed: int, goals: Goals
) -> Motion:
    """The take with its last part made again to arrive at its first poses, if its ends differ."""
    lead = sampler.model.frames(LEAD_IN_SECONDS)
    if frames < 2 * lead or _is_seamless(take, frames):
        return take
    first = max(frames - sampler.model.frames(_BRIDGE_SECONDS) - lead, frames // 3)
    lead_in = take[first : first + lead]
    own_goals = goals[goals.frame >= first + lead]
    on_the_way = Goals.joined(
        [own_goals[own_goals.frame < frames], own_goals[(own_goals.frame >= frames) & own_goals.fixes_xz]]
    ).during(first, len(take))
    arrival = sampler.goals_repeating(take[: len(take) - frames], root_axes="y").delayed(frames - first)
    bridge_goals = Goals.joined([sampler.goals_repeating(lead_in), on_the_way, arrival])
    (bridge,) = sampler.sample(prompt, len(take) - first, [seed], [bridge_goals])
    return chained([take[:first], crossfaded(lead_in, bridge[:lead]), bridge[lead:]])


def _share_of_cycle(take: Motion, frames: int) -> Float[np.ndarray, "frames 1"]:
    return np.arange(len(take))[:, None] / frames


def without_net_turn(take: Motion, frames: int) -> Motion:
    """The take with its turn over a cycle taken out evenly, so that the next cycle sets off the same way."""
    turns = -_net_turn(take, frames) * _share_of_cycle(take, frames)[:, 0]
    steps = quaternions.rotate(quaternions.yaw(turns[1:]), np.diff(take.root, axis=0))
    return replace(take.turned_about_root(turns), root=np.r_[take.root[:1], steps].cumsum(0))


def _with_matching_ends(take: Motion, frames: int) -> Motion:
    """The take with what its ends still differ by made up at a steady rate, which accelerates nothing."""
    end = take[frames:]
    start = take[: len(end)]
    turns = quaternions.difference(end.rotations, start.rotations).mean(0)
    rise = (start.root - end.root).mean(0) * UP
    share = _share_of_cycle(take, frames)
    return replace(
        take,
        root=take.root + share * rise,
        rotations=quaternions.turned(take.rotations, share[..., None] * turns),
    )


def with_stride(loop: Motion, stride: Float[np.ndarray, " 3"]) -> Motion:
    """The loop with its pace changed evenly, so that a cycle travels this far."""
    assert loop.stride is not None
    return replace(
        loop, root=loop.root + _share_of_cycle(loop, len(loop)) * (stride - loop.stride), stride=stride
    )


def close_loop(take: Motion, frames: int) -> Motion:
    """A loop of `frames`, with the overlap faded into its start."""
    take = _with_matching_ends(take, frames)
    overlap = take[frames:]
    stride = (overlap.root - take.root[: len(overlap)]).mean(0) * HORIZONTAL
    fade = min(len(overlap), frames)
    pieces = [crossfaded(overlap[:fade].moved(shift=-stride), take[:fade])]
    if frames > fade:
        pieces.append(take[fade:frames])
    loop = replace(chained(pieces), stride=stride)
    return with_stride(loop, np.zeros(3)) if np.linalg.norm(stride) < _STANDING_METRES else loop


def along_an_axis(loop: Motion) -> Motion:
    """The loop from the origin, and exactly along an axis if it nearly follows one.

    Going sideways, the hips may turn towards the travel, but the chest faces the front.
    """
    assert loop.stride is not None
    x, _, z = loop.stride
    course = np.arctan2(x, z)
    quarter_turns = round(course / _QUARTER_TURN)
    off_axis = course - quarter_turns * _QUARTER_TURN
    if abs(off_axis) > _STRAIGHT_WITHIN:
        return loop.centred()
    loop = loop.centred().moved(-off_axis)
    is_sideways = abs(quarter_turns) == 1
    if not is_sideways:
        return loop
    return twisted(loop, -np.clip(mean_heading(chest_headings(loop)), -_LARGEST_TWIST, _LARGEST_TWIST))
