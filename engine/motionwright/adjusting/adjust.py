"""`adjust`: a take with a director's notes applied, its pins met and its feet planted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ..body.arm_spacing import with_arm_spacing
from ..body.easing import freedom
from ..body.motion import Motion
from ..body.proportions import Offsets
from ..directing.directions import Direction
from ..directing.shot import MAX_FRAMES
from ..errors import InputError
from ..finishing.fitting import Body, as_body
from ..pins.goals import Goals
from ..repair.cycles import Unrolled
from ..solve.scene import Scene
from .adjustment import Adjustment
from .feet import Feet
from .pace import at_travel_speed
from .posture import with_head_lifted, with_stance
from .sides import mirror_image, with_sides_exchanged
from .size import hip_shifts, with_turns_scaled
from .source import Source, goals_to_hold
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
    goals: Goals
    """Those of the directions, on its own frames."""


def _shares(motion: Motion, changed: slice) -> Shares:
    is_outside = np.ones(len(motion), bool)
    is_outside[changed] = False
    ease_frames = min(_EASE_SECONDS * motion.fps, _MOST_EASE_SHARE * (changed.stop - changed.start))
    unrolled = Unrolled(motion)
    return freedom(is_outside[unrolled.frames, None], ease_frames)[unrolled.middle, 0]


def _with_poses_changed(
    motion: Motion, adjustment: Adjustment, shares: Shares, scene: Scene, first: int
) -> Motion:
    """An open motion with the trunk and arms changed, and then the legs bent to where the feet go."""
    share = shares[:, None]
    changed = motion
    if adjustment.changes_legs:
        feet = Feet(motion, first)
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


def _reposed(
    motion: Motion, adjustment: Adjustment, shares: Shares, scene: Scene, exchanged_on: Offsets | None
) -> Motion:
    """The motion with its poses changed and, given its offsets at rest, its sides exchanged along its path."""
    unrolled = Unrolled(motion)
    middle = unrolled.middle
    changed = unrolled.motion
    shares = shares[unrolled.frames]
    if exchanged_on is not None:
        changed = with_sides_exchanged(changed, exchanged_on, shares[:, None])
    changed = _with_poses_changed(changed, adjustment, shares, scene, middle.start)
    if motion.stride is None:
        return changed
    stride = changed.root[middle.stop] - changed.root[middle.start]
    return replace(changed[middle], stride=stride, misses=motion.misses)


def adjust(
    motion: Motion, adjustment: Adjustment, directions: Sequence[Direction] = (), body: Body | None = None
) -> Adjusted:
    """The adjusted motion. The directions are on the frames of the given one, and keep their moments in it.

    `body` is the rig's `Character` that the motion was read from, if there is one.
    """
    kept = adjustment.kept_frames(len(motion))
    shares = _shares(motion, adjustment.changed_frames(len(motion)))[kept]
    if len(shares) / adjustment.speed > MAX_FRAMES:
        raise InputError(f"At that speed the motion would have more than {MAX_FRAMES:,} frames.")
    motion.check_no_gaps()

    at_rest = as_body(body or motion.offsets).offsets
    asked, _ground = goals_to_hold(motion, directions, body)
    exchanges_sides = adjustment.mirror and bool(len(asked) or shares.min() < 1)
    if adjustment.mirror and not exchanges_sides:
        motion = mirror_image(motion, at_rest)
    if adjustment.travel_speed:
        adjustment = at_travel_speed(adjustment, motion[kept], shares)
    frames = source_frames(motion[kept], adjustment, shares)
    goals = asked.during(kept.start, kept.stop).at(frames)
    if not (adjustment.changes_poses or adjustment.changes_timing or exchanges_sides):
        return Adjusted(played_at(motion[kept], frames), kept.start + frames, goals)

    source = Source.of(motion, directions, body)
    reposed = _reposed(
        source.motion[kept], adjustment, shares, source.scene, at_rest if exchanges_sides else None
    )
    is_unchanged = np.interp(frames, np.arange(len(shares)), shares) == 0
    frozen = np.tile(is_unchanged[:, None], len(motion.skeleton))
    if not (adjustment.changes_legs or adjustment.changes_timing or exchanges_sides):
        frozen |= motion.skeleton.mask(["lower_body"])
    finished = source.finished(
        played_at(reposed, frames), goals, frozen, keeps_clear=adjustment.changes_poses
    )
    return Adjusted(finished, kept.start + frames, goals)
