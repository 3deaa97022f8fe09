"""Planning where each foot goes: still while planted, rolling from heel to toe, on its pins, above the floor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.arrays import cross, unit
from ..body.easing import EXACT, FIRM, eased_onto, freedom, runs, smoothest, smoothstep
from ..body.motion import Motion
from ..body.skeleton import ANKLES, FORWARD, TOES, UP
from ..pins.goals import Goals

Floor = Callable[[Float[np.ndarray, "*b 3"]], Float[np.ndarray, "*b"]]
"""The floor's height under each point."""

_EASE_SECONDS, _TURN_EASE_SECONDS, _LIFT_EASE_SECONDS = 0.15, 0.07, 0.06
_HEEL_BEHIND, _HEEL_SINK = 0.055, 0.008
_HEEL_STRIKE_SECONDS, _HEEL_STRIKE_PITCH = 0.3, np.radians(9.5)
_ROLLING_SPEED, _LEVELLING_SPEED = np.radians(28), np.radians(60)
_DRAG_SPEEDS, _LIFT_OFF_SECONDS = (0.15, 0.6), 0.05
_FLAT_WITHIN, _LEVEL_WITHIN, _STEEPEST_RAMP = np.radians([1, 25, 25])


def level_floor(points: Float[np.ndarray, "*b 3"]) -> Float[np.ndarray, "*b"]:
    return np.zeros(points.shape[:-1])


@dataclass(frozen=True)
class Ground:
    floor: Floor = level_floor
    clearance: float = 0.0
    """How far above its rest height a swinging toe is kept. The heel is kept a third as high."""
    toe_length: float | None = None
    """From the toe joint to the tip of the shoe, where it is known."""


@dataclass(frozen=True)
class Footing:
    ankles: Float[np.ndarray, "frames 2 3"]
    rotations: Float[np.ndarray, "frames 2 4"]
    """Of the feet, in world axes."""
    contacts: Bool[np.ndarray, "frames 2 2"]
    """By side, then heel and toe."""
    pinned: Bool[np.ndarray, "frames 2"]
    reach: Float[np.ndarray, "frames 2"]
    """How far each ankle may be from its hip without the knee snapping straight."""

    @property
    def held(self) -> Bool[np.ndarray, "frames 2"]:
        return self.contacts.any(-1) | self.pinned


def pitch(rotations: Float[np.ndarray, "*b 4"]) -> Float[np.ndarray, "*b"]:
    """Positive with the toes up."""
    return np.arcsin(quaternions.rotate(rotations, FORWARD)[..., 1].clip(-1, 1))


def pitched(rotations: Float[np.ndarray, "*b 4"], rise: Float[np.ndarray, "*b"]) -> Float[np.ndarray, "*b 4"]:
    """The toes raised by this angle. The top of the foot tells the way for one that points straight down."""
    ahead = quaternions.rotate(rotations, FORWARD + 0.2 * UP)
    return quaternions.turned(rotations, unit(cross(ahead, UP)) * rise[..., None])


@dataclass(frozen=True)
class _Foot:
    """One foot as the motion has it, with what is asked of it."""

    motion: Motion
    side: int
    heel: Bool[np.ndarray, " frames"]
    toe: Bool[np.ndarray, " frames"]
    goals: Goals
    ground: Ground

    @property
    def ankle(self) -> Float[np.ndarray, "frames 3"]:
        return self.motion.positions[:, ANKLES[self.side]]

    @property
    def ball(self) -> Float[np.ndarray, "*frames 3"]:
        """From the ankle to the toe joint, at rest."""
        return self.motion.offsets[..., TOES[self.side], :]

    @cached_property
    def slope(self) -> Float[np.ndarray, " frames"]:
        """The floor's, along the foot. The edge of a step is no ramp."""
        toe = self.motion.positions[:, TOES[self.side]]
        slope = np.arctan2(
            self.ground.floor(toe) - self.ground.floor(self.ankle),
            np.linalg.norm(self.ball[..., ::2], axis=-1),
        )
        return slope * (abs(slope) < _STEEPEST_RAMP)

    def _flat_stances(
        self, source: Float[np.ndarray, "frames 4"], stances: list[slice]
    ) -> Float[np.ndarray, "stances 4"]:
        """The mean rotation of each, levelled unless that is too large a turn for so short a time."""
        sums = np.r_[np.zeros((1, 4)), quaternions.continuous(source[:, None])[:, 0].cumsum(0)]
        starts, stops = np.array([(run.start, run.stop) for run in stances], int).reshape(-1, 2).T
        means = unit(sums[stops] - sums[starts])
        tops = quaternions.rotate(means, UP)
        level = quaternions.multiply(quaternions.between(tops, UP + 0 * tops), means)
        allowed = np.minimum(_LEVEL_WITHIN, _LEVELLING_SPEED * (stops - starts + 1) / self.motion.fps)
        return np.where((tops[:, 1] > np.cos(allowed))[:, None], level, means)

    def rotations(self) -> Float[np.ndarray, "frames 4"]:
        """Still and level while heel and toe are both down; pitched about the one that is down otherwise."""
        source, slope = self.motion.world_rotations[:, ANKLES[self.side]], self.slope
        goals = self.goals[(self.goals.joint == ANKLES[self.side]) & self.goals.rotation_axes.any(1)]
        wanted, pinned, flat = source.copy(), np.zeros(len(source), bool), self.heel & self.toe
        if len(goals):
            wanted[goals.frame], pinned[goals.frame] = goals.turned(self.motion), True
        stances = runs(flat)
        slopes = slope[[(run.start + run.stop) // 2 for run in stances]]
        for run, still in zip(stances, pitched(self._flat_stances(source, stances), slopes), strict=True):
            wanted[run] = _through(wanted[run], pinned[run]) if pinned[run].any() else still
        rotations = self._eased(source, wanted, flat | pinned)

        now = pitch(rotations) - slope
        angle = np.where(self.toe, np.minimum(now, 0), np.maximum(now, 0))
        for run in runs(self.heel & ~self.toe):
            if run.stop - run.start < _HEEL_STRIKE_SECONDS * self.motion.fps:
                angle[run] = np.minimum(angle[run], _HEEL_STRIKE_PITCH)
        wanted = pitched(rotations, (angle - now) * ~(flat | pinned))
        return self._eased(rotations, wanted, self.heel | self.toe | pinned)

    def _eased(self, rotations: np.ndarray, wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
        ease = _TURN_EASE_SECONDS * self.motion.fps
        return eased_onto(rotations[:, None], wanted[:, None], known[:, None], ease)[:, 0]

    def ankles(self, rotations: Float[np.ndarray, "frames 4"]) -> Float[np.ndarray, "frames 3"]:
        """The ankle's path, shifted as smoothly as can be so that the part of the foot that is down stands still."""
        ankle, ball, fps = self.ankle, quaternions.rotate(rotations, self.ball), self.motion.fps
        on_heel, on_toe = self.heel[1:] & self.heel[:-1], self.toe[1:] & self.toe[:-1]
        undo = -np.diff(ankle, axis=0) - np.diff(ball, axis=0) * on_toe[:, None]
        locks = FIRM * (on_heel | on_toe)

        goals = self.goals[self.goals.position_axes.any(1)]
        levers = (
            goals.offset
            + (goals.joint == TOES[self.side])[:, None] * np.broadcast_to(self.ball, ball.shape)[goals.frame]
        )
        misses = goals.position - ankle[goals.frame] - quaternions.rotate(rotations[goals.frame], levers)
        # Pins on x or z alone are met along their own axes, so the whole path is planned in those.
        one_way = goals.position_axes[:, 0] != goals.position_axes[:, 2]
        axes = goals.basis[one_way.argmax()] if one_way.any() else np.eye(3)
        values, weights = np.zeros((3, len(ankle))), np.zeros((3, len(ankle)))
        row, axis = np.nonzero(goals.position_axes)
        values[axis, goals.frame[row]], weights[axis, goals.frame[row]] = (misses @ axes.T)[row, axis], EXACT
        across = smoothest(
            _EASE_SECONDS * fps, values[::2, :, None], weights[::2], (undo @ axes.T).T[::2, :, None], locks
        )
        ankle = ankle + across[..., 0].T @ axes[::2]
        ankle[:, 1] += self._lifts(ankle, rotations, ball, values[1], weights[1] > 0, undo[:, 1], locks)
        return ankle

    def _swinging(self, toe: Float[np.ndarray, "frames 3"]) -> Float[np.ndarray, " frames"]:
        """From 0 for a toe that is planted or slow to 1 for one that would drag."""
        fps, (slow, fast) = self.motion.fps, _DRAG_SPEEDS
        speed = np.pad(np.linalg.norm(np.diff(toe[:, ::2], axis=0), axis=1) * fps, 1)
        airborne = freedom((self.heel | self.toe)[:, None], _LIFT_OFF_SECONDS * fps)[:, 0]
        return smoothstep((np.maximum(speed[1:], speed[:-1]) - slow) / (fast - slow)) * airborne

    def _lifts(
        self,
        ankle: np.ndarray,
        rotations: np.ndarray,
        ball: np.ndarray,
        asked: np.ndarray,
        pinned: np.ndarray,
        undo: np.ndarray,
        locks: np.ndarray,
    ) -> Float[np.ndarray, " frames"]:
        """The change in the ankle's height: down onto the floor while planted, and never through it."""
        ankle_rest, toe_rest = self.motion.rest_positions[[ANKLES[self.side], TOES[self.side]], 1]
        heel = quaternions.rotate(rotations, np.array([0, -ankle_rest, -_HEEL_BEHIND]))[:, 1]
        under_ankle, under_toe = self.ground.floor(ankle), self.ground.floor(ankle + ball)
        upright = quaternions.rotate(rotations, UP)[:, 1].clip(0.6, 1)
        for_heel = under_ankle + np.maximum(-heel - _HEEL_SINK, ankle_rest * np.where(self.heel, 1, upright))
        for_toe = under_toe + toe_rest - ball[:, 1]
        clear = self.ground.clearance * self._swinging(ankle + ball)
        lowest = np.maximum(for_heel + clear / 3, for_toe + clear) - ankle[:, 1]

        resting, locks = self.heel | self.toe, locks.copy()
        for run in runs(resting):
            raised = (pinned[run] & (abs(asked[run] - lowest[run]) > 0.002)).any()
            resting[run] = not raised  # a foot pinned on a box stays up there for the whole step
            locks[run.start : run.stop - 1] *= raised
        ease = (_EASE_SECONDS if pinned.any() else _LIFT_EASE_SECONDS) * self.motion.fps
        values = np.where(pinned, asked, lowest)
        weights = np.where(pinned, EXACT, FIRM * resting)
        for _ in range(3):
            lifts = smoothest(ease, values[:, None], weights, undo[:, None], locks)[:, 0]
            sunk = (lifts < lowest - 0.001) & (weights == 0)
            if not sunk.any():
                break
            weights[sunk] = 10 / ease**3 + 1
        return np.where(pinned, asked, np.maximum(lifts, lowest))


def _through(rotations: Float[np.ndarray, "frames 4"], known: Bool[np.ndarray, " frames"]) -> np.ndarray:
    """The known rotations, with straight lines between them."""
    keys = quaternions.continuous(rotations[known, None])[:, 0]
    return unit(
        np.column_stack([np.interp(np.arange(len(known)), np.flatnonzero(known), key) for key in keys.T])
    )


def rolling(motion: Motion, contacts: Bool[np.ndarray, "frames 4"]) -> Bool[np.ndarray, "frames 4"]:
    """The contacts, with the heel let go as soon as it starts to rise and the toe held only once it is down.

    Holding a foot flat while the body rolls over it would stretch the knee straight and pull the hips down.
    """
    contacts, angles = contacts.copy(), pitch(motion.world_rotations[:, ANKLES])
    moving = abs(np.diff(angles, axis=0)) * motion.fps > _ROLLING_SPEED
    for side in (0, 1):
        heel, toe = contacts[:, 2 * side], contacts[:, 2 * side + 1]
        for run in runs(heel & toe):
            still = run.start + np.flatnonzero(~moving[run.start : run.stop - 1, side])
            flattest = run.start + abs(angles[run, side]).argmin()
            first, last = (still[0], still[-1] + 1) if len(still) else (flattest, flattest)
            for edge, flat in ((slice(run.start, first), first), (slice(last + 1, run.stop), last)):
                tilt = angles[edge, side] - angles[flat, side]
                heel[edge], toe[edge] = tilt >= 0, tilt <= 0
    return contacts


def plan_feet(
    motion: Motion,
    contacts: Bool[np.ndarray, "frames 4"],
    goals: Goals,
    ground: Ground,
    reach: Float[np.ndarray, "frames 2"],
) -> Footing:
    """`goals` are those on ankles and toes."""
    contacts = rolling(motion, contacts)
    ankles, rotations, touching, pinned = [], [], [], np.zeros((len(motion), 2), bool)
    for side in (0, 1):
        own = goals[np.isin(goals.joint, (ANKLES[side], TOES[side]))]
        foot = _Foot(motion, side, contacts[:, 2 * side], contacts[:, 2 * side + 1], own, ground)
        rotations.append(foot.rotations())
        ankles.append(foot.ankles(rotations[-1]))
        tilt = pitch(rotations[-1]) - foot.slope
        touching.append(
            np.column_stack([foot.heel & (tilt > -_FLAT_WITHIN), foot.toe & (tilt < _FLAT_WITHIN)])
        )
        pinned[own.frame[own.position_axes.any(1)], side] = True
    return Footing(np.stack(ankles, 1), np.stack(rotations, 1), np.stack(touching, 1), pinned, reach)
