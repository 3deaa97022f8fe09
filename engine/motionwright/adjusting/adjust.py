"""`adjust`: a take with a director's notes applied, its pins met and its feet planted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ..body.arm_spacing import with_arm_spacing
from ..body.contacts import contacts_of
from ..body.easing import freedom
from ..body.floor import grounded
from ..body.motion import Motion
from ..body.proportions import Offsets
from ..body.skeleton import HORIZONTAL
from ..body.travel import step_lengths
from ..directing.directions import Direction, check_directions, goals_and_scene
from ..directing.shot import MAX_FRAMES
from ..directing.terrain import ground_under
from ..errors import InputError
from ..finishing.finish import CAPTURED, finish
from ..finishing.fitting import Body, as_body, as_it_is
from ..pins.goals import Goals
from ..repair.cycles import Unrolled
from ..solve.scene import Scene
from .adjustment import Adjustment
from .feet import Feet
from .pace import at_travel_speed
from .posture import with_head_lifted, with_stance
from .sides import mirror_image, with_sides_exchanged
from .size import hip_shifts, with_turns_scaled
from .timing import SourceFrames, played_at, source_frames

Shares = Float[np.ndarray, " frames"]
"""How much of the adjustment each frame gets, from 0 to 1."""

_EASE_SECONDS = 0.3
"""How long the changes take to set in at the start of a range, and to fade at its end."""
_MOST_EASE_SHARE = 0.4
"""Of a short range, so that its middle gets all of the change."""


@dataclass(frozen=True)
class Adjusted:
    motion: Motion
    source_frames: SourceFrames
    """The frame of the given motion that each of its frames shows."""


def _shares(motion: Motion, changed: slice) -> Shares:
    is_outside = np.ones(len(motion), bool)
    is_outside[changed] = False
    ease_frames = min(_EASE_SECONDS * motion.fps, _MOST_EASE_SHARE * (changed.stop - changed.start))
    unrolled = Unrolled(motion)
    return freedom(is_outside[unrolled.frames, None], ease_frames)[unrolled.middle, 0]


def _with_poses_changed(motion: Motion, adjustment: Adjustment, shares: Shares, scene: Scene) -> Motion:
    """An open motion with the trunk and arms changed, and then the legs bent to where the feet go."""
    share = shares[:, None]
    changed = motion
    if adjustment.changes_legs:
        feet = Feet(motion)
        size = 1 + (adjustment.size - 1) * share
        stride = 1 + (adjustment.stride - 1) * share
        if adjustment.size != 1:
            changed = with_turns_scaled(changed, size, feet.upright)
            changed = changed.moved(shift=hip_shifts(motion, size, feet.footing) * feet.upright)
        standing = share * feet.upright
        changed = with_stance(changed, np.radians(adjustment.lean) * standing, adjustment.crouch * standing)
        changed = changed.moved(shift=feet.path_shifts(stride))
        changed = feet.under(changed, feet.ankles(stride, size), share, scene)
    changed = with_head_lifted(changed, np.radians(adjustment.head_height) * share)
    return with_arm_spacing(changed, np.radians(adjustment.arm_spacing) * share)


def _rolled_up(cycles: Motion, loop: Motion, middle: slice) -> Motion:
    """The middle cycle of a loop that was changed as an open motion, starting as far along as the loop did."""
    stride = cycles.root[middle.stop] - cycles.root[middle.start]
    cycle = replace(cycles[middle], stride=stride, misses=loop.misses)
    mean_shift = (cycle.root - loop.root).mean(0) - (stride - loop.stride) / 2
    return cycle.moved(shift=-mean_shift * HORIZONTAL)


def _reposed(
    motion: Motion, adjustment: Adjustment, shares: Shares, scene: Scene, exchanged_on: Offsets | None
) -> Motion:
    """The motion with its poses changed and, given its offsets at rest, its sides exchanged along its path."""
    unrolled = Unrolled(motion)
    changed = unrolled.motion
    shares = shares[unrolled.frames]
    if exchanged_on is not None:
        changed = with_sides_exchanged(changed, exchanged_on, shares[:, None])
    changed = _with_poses_changed(changed, adjustment, shares, scene)
    return changed if motion.stride is None else _rolled_up(changed, motion, unrolled.middle)


def _finished(motion: Motion, body: Body | None, goals: Goals, scene: Scene, shares: Shares) -> Motion:
    frozen = np.tile(shares[:, None] == 0, len(motion.skeleton))
    return finish(motion, CAPTURED, as_it_is(motion, body), goals, scene, frozen)


def adjust(
    motion: Motion, adjustment: Adjustment, directions: Sequence[Direction] = (), body: Body | None = None
) -> Adjusted:
    """The adjusted motion. The directions are on the frames of the given one, and keep their moments in it.

    `body` is the rig's `Character` that the motion was read from, if there is one.
    """
    check_directions(directions)
    motion.check_no_gaps()
    at_rest = as_body(body or motion.offsets).offsets
    goals, scene = goals_and_scene(directions, len(motion), motion.fps, at_rest, motion.stride is not None)
    kept = adjustment.kept_frames(len(motion))
    shares = _shares(motion, adjustment.changed_frames(len(motion)))[kept]
    goals = goals.during(kept.start, kept.stop)
    motion = motion[kept]
    if len(motion) / adjustment.speed > MAX_FRAMES:
        raise InputError(f"At that speed the motion would have more than {MAX_FRAMES:,} frames.")

    keeps_path = bool(len(goals)) or shares.min() < 1
    exchanges_sides = adjustment.mirror and keeps_path
    if adjustment.mirror and not keeps_path:
        motion = mirror_image(motion, at_rest)
    if adjustment.travel_speed:
        adjustment = at_travel_speed(adjustment, step_lengths(motion), shares, motion)
    frames = source_frames(motion, adjustment, shares)
    changes_poses = adjustment.changes_poses or exchanges_sides
    if not (changes_poses or len(goals)):
        return Adjusted(played_at(motion, frames), kept.start + frames)

    lift = np.zeros(3)
    if scene.is_level:
        motion, lift = grounded(motion)
        scene = ground_under(motion)
    motion = replace(motion, contacts=contacts_of(motion))
    if changes_poses:
        motion = _reposed(motion, adjustment, shares, scene, at_rest if exchanges_sides else None)
    motion = played_at(motion, frames)
    goals = goals.moved(shift=-lift).at(frames)
    if changes_poses or goals.misses(motion):
        motion = _finished(motion, body, goals, scene, np.interp(frames, np.arange(len(shares)), shares))
    return Adjusted(motion.moved(shift=lift), kept.start + frames)
