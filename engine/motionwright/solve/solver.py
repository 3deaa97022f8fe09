"""The one solve on the character's own body, at the output rate.

Key poses are set, the feet are planned around their pins and contacts, the body is bent onto the other pins
while the legs still reach that plan, and the legs are fitted to it. So pins and feet never undo each other.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from jaxtyping import Bool

from ..body import quaternions
from ..body.contacts import contacts_of
from ..body.easing import EXACT, eased_onto, freedom, smoothest
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HIPS, KNEES, TOES
from ..pins.goals import Goals
from ..pins.pin import KeyPose, Pin, check_within
from ..threads import one_blas_thread
from .feet import Ground, plan_feet
from .legs import crouched, easy_reach, footed
from .newton import GIVE
from .posing import EASE_SECONDS, ROOT_SHIFT, posed
from .reaching import reached
from .travel import travelled

_FREEING_SECONDS, _LOOP_MARGIN_SECONDS = 0.3, (2.0, 20.0)


def solve(
    motion: Motion,
    pins: Sequence[Pin | KeyPose] = (),
    *,
    plant: bool = True,
    frozen: Bool[np.ndarray, "frames 22"] | None = None,
    toe_length: float | None = None,
) -> Motion:
    """`frozen` marks local rotations to leave alone; with the pelvis, the root's position is left too."""
    check_within(pins, len(motion))
    goals = Goals.of(pins)
    solved = solve_goals(motion, goals, Ground(toe_length=toe_length) if plant else None, frozen)
    return replace(solved, misses=goals.misses(solved))


@one_blas_thread()
def solve_goals(
    motion: Motion, goals: Goals, ground: Ground | None, frozen: np.ndarray | None = None
) -> Motion:
    """With no ground, the feet are not planted."""
    motion.check_no_gaps()
    frozen = np.zeros((len(motion), 22), bool) if frozen is None else frozen
    if motion.stride is None:
        return _solve_open(motion, goals, ground, frozen)

    # A loop is solved as the middle of several cycles, so that its seam is a frame like any other.
    frames = len(motion)
    margin = round(np.clip(2 * frames / motion.fps, *_LOOP_MARGIN_SECONDS) * motion.fps)
    index = np.arange(-margin, frames + margin)
    cycles = np.unique(index // frames) if len(goals) else []
    repeated = Goals.joined([goals.moved(shift=n * motion.stride).delayed(n * frames) for n in cycles])
    repeated = repeated.during(-margin, frames + margin)
    solved = _solve_open(motion.cycled(index), repeated, ground, frozen[index % frames], travel=False)
    return replace(solved[margin:-margin], stride=motion.stride, notes=motion.notes)


def _solve_open(
    motion: Motion, goals: Goals, ground: Ground | None, frozen: np.ndarray, travel: bool = True
) -> Motion:
    original = motion
    if travel:
        # Only strides that the body already takes are stretched: someone standing leans instead.
        pace = np.linalg.norm(np.diff(motion.root[:, ::2], axis=0), axis=1) * motion.fps
        motion = travelled(motion, goals, 0.1 * (pace + 0.01) / motion.fps**0.5, frozen[:, 0])
    motion, goals, fixed = posed(motion, goals)
    fixed |= frozen[:, [*range(22), 0]]
    motion = motion.patched(original, frozen, frozen[:, 0])
    give = GIVE * freedom(fixed, _FREEING_SECONDS * motion.fps)[..., None]
    if ground:
        planted = _planted(motion, contacts_of(original), goals, fixed, give, ground)
        motion = planted.patched(motion, fixed[:, :22], fixed[:, ROOT_SHIFT])
    elif len(goals):
        motion = reached(motion, goals, give, None)
    return replace(motion, rotations=quaternions.continuous(motion.rotations))


def _feet_as_they_are(
    motion: Motion, placed: Bool[np.ndarray, "frames 2"], turned: Bool[np.ndarray, "frames 2"]
) -> Goals:
    mask = np.zeros((len(motion), 22), bool)
    mask[:, ANKLES] = placed
    return replace(Goals.of_positions(motion, mask), rotation_axes=turned[placed, None].repeat(3, 1))


def _planted(
    motion: Motion, contacts: np.ndarray, goals: Goals, fixed: np.ndarray, give: np.ndarray, ground: Ground
) -> Motion:
    on_feet, on_legs = np.isin(goals.joint, ANKLES + TOES), np.isin(goals.joint, HIPS + KNEES)
    kneeling = np.zeros((len(motion), 2), bool)
    if on_legs.any():
        # A pinned knee or thigh decides where the foot can go, so the leg is put there first.
        motion = reached(motion, goals[on_legs | on_feet], give, None)
        kneeling[goals.frame[on_legs], np.isin(goals.joint[on_legs], (HIPS[1], KNEES[1])).astype(int)] = True
    stiff = fixed[:, HIPS] & fixed[:, KNEES]
    given = _feet_as_they_are(motion, stiff | kneeling, fixed[:, ANKLES] & stiff)
    footing = plan_feet(motion, contacts, Goals.joined([given, goals[on_feet]]), ground, easy_reach(motion))

    motion = crouched(motion, footing, give[:, ROOT_SHIFT, 1] / GIVE[ROOT_SHIFT, 1])
    body_goals = goals[~on_feet]
    if on_legs.any():
        body_goals = Goals.joined([body_goals, given[kneeling[given.frame, given.joint - ANKLES[0]]]])
    motion = reached(motion, body_goals, give, footing)
    if on_legs.any():
        strays = (motion.positions[:, ANKLES] - footing.ankles).swapaxes(0, 1)
        strays = smoothest(EASE_SECONDS * motion.fps, strays, EXACT * kneeling.T).swapaxes(0, 1)
        footing = replace(footing, ankles=footing.ankles + strays)
    return _with_toe_goals(footed(motion, footing, ground), goals[on_feet])


def _with_toe_goals(motion: Motion, goals: Goals) -> Motion:
    """A toe's rotation moves no other joint, so it is set last."""
    goals = goals[np.isin(goals.joint, TOES) & goals.rotation_axes.any(1)]
    if not len(goals):
        return motion
    world, at = motion.world_rotations, (goals.frame, goals.joint)
    feet = world[goals.frame, goals.joint - TOES[0] + ANKLES[0]]
    wanted, mask = motion.rotations.copy(), np.zeros((len(motion), 22), bool)
    wanted[at], mask[at] = quaternions.multiply(quaternions.inverse(feet), goals.turned(motion)), True
    return replace(motion, rotations=eased_onto(motion.rotations, wanted, mask, EASE_SECONDS * motion.fps))
