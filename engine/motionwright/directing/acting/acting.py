"""A sampled take made to act out its script, with the goals that keep it so through the finish."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool

from ...body import quaternions
from ...body.easing import freedom
from ...body.motion import Motion
from ...body.skeleton import HEAD, NECK, PELVIS
from ...finishing.fitting import Body
from ...pins.goals import Goals
from ...pins.look_at import LookAt
from ...pins.pin import check_within
from ...solve.extras import MakeConditions
from ...solve.key_poses import set_key_poses
from .abrupt import with_abrupt_starts
from .head_turns import with_head_as
from .level_eyes import with_level_eyes
from .looking import with_looks
from .props.carrying import with_hold
from .props.hold import Hold
from .script import HINT, Script

Mask = Bool[np.ndarray, "frames joints"]

_FREEING_SECONDS = 0.4
"""The time over which a change fades in beside a frame that must stay as it is."""
_GLANCE_SECONDS = 0.4
"""How long before the hand arrives the eyes are on a prop."""
_GLANCE_SHARE = 0.5
"""How much of the way to it the face turns. The eyes go the rest."""


def _except_where_fixed(changed: Motion, original: Motion, fixed: Mask) -> Motion:
    """The changed motion, eased onto the original wherever that is fixed."""
    if changed is original or not fixed.any():
        return changed
    share = freedom(fixed, _FREEING_SECONDS * original.fps)[..., None]
    eased = replace(
        changed,
        root=original.root + share[:, PELVIS] * (changed.root - original.root),
        rotations=quaternions.slerp(original.rotations, changed.rotations, share),
    )
    return eased.patched(original, fixed, fixed[:, PELVIS])


def _turned_by_pins(goals: Goals, shape: tuple[int, ...]) -> Mask:
    is_turned = np.zeros(shape, bool)
    turns = goals[goals.rotation_axes.any(1)]
    is_turned[turns.frame, turns.joint] = True
    return is_turned


def _held_gaze(motion: Motion, look: LookAt, fixed: Mask) -> Goals:
    """Goals that keep the face as it is during a look, however the solve bends the spine."""
    is_held = np.zeros_like(fixed)
    is_held[look.frame : look.last + 1, HEAD] = True
    return Goals.of_motion(motion, is_held & ~fixed, np.zeros((len(motion), 3), bool), look.label)


def _glances(holds: Sequence[Hold], fps: float) -> list[LookAt]:
    """Looks at each prop as the hand nears it, and at the place where it is put down."""
    glances = []
    for hold in holds:
        for frame, displacement in ((hold.frame, hold.taken_from), (hold.until, hold.left_at)):
            if displacement is not None:
                first = max(frame - round(_GLANCE_SECONDS * fps), 0)
                glances.append(LookAt(displacement.point(hold.grips.shape.points.mean(0)), first, frame))
    return glances


class Acted(NamedTuple):
    """What to hand to `finish`."""

    motion: Motion
    goals: Goals
    conditions: Sequence[MakeConditions]


def _with_timing(motion: Motion, goals: Goals, script: Script, frozen: Mask) -> Motion:
    """The take with its abrupt starts, and with each strike exactly as it was planned."""
    timed = with_abrupt_starts(motion, script, goals)
    if len(hints := goals[goals.label == HINT]):
        timed = set_key_poses(timed, hints).motion
    return _except_where_fixed(timed, motion, frozen)


def _with_gaze(motion: Motion, script: Script, fixed: Mask) -> Motion:
    """The take with level eyes, its glances at props and its looks. The neck makes up for a spine that is fixed."""
    looking = with_level_eyes(motion, script)
    looking = with_looks(looking, _glances(script.of_kind(Hold), motion.fps), _GLANCE_SHARE)
    looking = with_looks(looking, script.of_kind(LookAt))
    allowed = _except_where_fixed(looking, motion, fixed)
    if allowed is looking:
        return looking
    return _except_where_fixed(with_head_as(allowed, looking.world_rotations[:, HEAD]), allowed, fixed)


def acted(motion: Motion, goals: Goals, script: Script, body: Body, frozen: Mask | None = None) -> Acted:
    """The take, ready to finish. It must be on the `body`, on the ground and at the output rate."""
    check_within(script.cues, len(motion))
    frozen = np.zeros(motion.rotations.shape[:2], bool) if frozen is None else frozen
    motion = _with_timing(motion, goals, script, frozen)
    goals = goals[goals.label != HINT]

    is_turned = _turned_by_pins(goals, frozen.shape)
    fixed = frozen | is_turned
    fixed[:, NECK] |= fixed[:, HEAD]
    motion = _with_gaze(motion, script, fixed)
    added = [_held_gaze(motion, look, fixed) for look in script.of_kind(LookAt)]

    conditions = []
    is_in_key_pose = is_turned & is_turned[:, motion.skeleton.parent_or_self]
    is_keyed = frozen | is_in_key_pose
    for hold in script.of_kind(Hold):
        posed, its_goals, its_conditions = with_hold(motion, goals, script, hold)
        motion = _except_where_fixed(posed, motion, is_keyed)
        is_free = freedom(is_keyed, _FREEING_SECONDS * motion.fps) == 1
        added.append(its_goals[is_free[its_goals.frame, its_goals.joint]])
        conditions.append(its_conditions)
    return Acted(motion, Goals.joined([goals, *added]) if added else goals, conditions)
