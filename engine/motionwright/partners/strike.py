"""A blow that lands at full speed, and the recoil that takes the one who is hit out of the fist's way."""

from dataclasses import dataclass, replace

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, unit
from ..body.easing import bump
from ..body.motion import Motion
from ..body.skeleton import HORIZONTAL, HUMAN, SIDES, UP
from ..directing.directions import Direction
from ..hands.hand_shape import HandShape
from ..solve.conditions.touching import BodyPoint, Link
from .beat import FOLLOWER, LEAD, Beat, Contact, Phases, Spacing, TimedBlock
from .partner import Pair, Point

_TARGETS = (
    ("head", (0, -0.45, 1)),
    ("chest", (0, 0, 1)),
    ("belly", (0, 0, 1)),
    ("hips", (0, 0, 1)),
    ("left_thigh", (0, 0, 1)),
)
"""Parts with a direction from their centres, the jaw first. The first that is not too high is struck."""
_HIGHEST_SHARE = 0.65
"""Of the arm's length, how far over its shoulder a fist strikes."""
_KNUCKLE_SHARE = 0.55
"""Of the way from the wrist to the fingertips."""
_REACH_SHARE = 1.1
"""From the striker's pelvis to the target, in arm lengths. The shoulder comes forward with the blow."""
_LEAST_ROOM_SHARE = 0.4
"""Of the arm's length, between the striker's own front and the target."""
_WIND_UP_SECONDS = 0.5
"""How long before it lands a blow is started. A longer block would hold a second one."""
_BLINK_SECONDS = 0.3
"""How long before the blow the one who is hit is let off looking, so that the head is free to fly back."""
_FOLLOW_THROUGH_SECONDS = 0.25
"""The fist goes on for at most this long."""
_LEAST_RECOIL_METRES = 0.12
"""Even a blow that stops short snaps the head back by this much."""
_SNAP_SECONDS = 0.06
"""The time constant of that snap."""
_RECOVERY_SECONDS = 0.9
_RECOIL_SHARES = {"spine1": 0.15, "spine2": 0.2, "spine3": 0.2, "neck": 0.3, "head": 0.15}
"""Of the whole bend. Only the joints below the part that is struck take theirs."""
_LARGEST_RECOIL = np.radians(55)


def _target(partners: Pair, side: int) -> tuple[int, Point]:
    """The joint that is struck, and the point on its skin."""
    striker, struck = partners
    highest = striker.level_of(striker.shoulder(side)) + _HIGHEST_SHARE * striker.arm_length(side)
    for part, direction in _TARGETS:
        hull = struck.volumes.hulls[part]
        point = hull.surface_towards(hull.half_size * direction)
        if struck.level_of(struck.joints[hull.joint] + point) <= highest:
            break
    return hull.joint, point


def _recoil_metres(lead_of_fist: Float[np.ndarray, " frames"], fps: float) -> Float[np.ndarray, " frames"]:
    """How far the target is thrown back on each frame from the blow on, given how far the fist would be inside it."""
    seconds = np.arange(len(lead_of_fist)) / fps
    needed = np.maximum.accumulate(np.where(seconds <= _FOLLOW_THROUGH_SECONDS, lead_of_fist, 0).clip(0))
    snap = max(needed[-1], _LEAST_RECOIL_METRES) * (1 - np.exp(-seconds / _SNAP_SECONDS))
    recovered = (seconds - _FOLLOW_THROUGH_SECONDS / 2).clip(0) / _RECOVERY_SECONDS
    return np.maximum(needed, snap) * bump(recovered)


def _bent_back(motion: Motion, target: BodyPoint, frames: slice, way: Point, metres: np.ndarray) -> Motion:
    """The motion with its spine bent so that the target moves this far this way on these frames."""
    shares = {HUMAN.index(name): share for name, share in _RECOIL_SHARES.items()}
    joints = [joint for joint in shares if HUMAN.lineage[target.joint, joint]]
    if not joints:
        return motion
    weights = np.array([shares[joint] for joint in joints])
    axis = unit(cross(UP, way))
    levers = target.track([motion] * 2)[frames.start] - motion.positions[frames.start, joints]
    metres_a_radian = max(float(weights @ (cross(axis, levers) @ way)), np.finfo(float).eps)
    radians = (metres / metres_a_radian).clip(max=_LARGEST_RECOIL)

    parents = motion.world_rotations[frames][:, np.take(HUMAN.parents, joints)]
    turns = quaternions.rotate(quaternions.inverse(parents), (radians[:, None] * weights)[..., None] * axis)
    rotations = motion.rotations.copy()
    rotations[frames, joints] = quaternions.turned(rotations[frames, joints], turns)
    return replace(motion, rotations=rotations)


@dataclass(frozen=True)
class Strike(Contact):
    shape: str

    def spacing(self, partners: Pair, side: int) -> Spacing:
        striker, struck = partners
        joint, point = _target(partners, side)
        arm = striker.arm_length(side)
        reach = max(_REACH_SHARE * arm, striker.front + _LEAST_ROOM_SHARE * arm)
        return Spacing(reach + max(struck.scale * (struck.joints[joint] + point)[2], struck.front))

    def _points(self, beat: Beat) -> tuple[BodyPoint, BodyPoint]:
        knuckles = beat.partners[LEAD].along_hand(beat.side, _KNUCKLE_SHARE)
        joint, point = _target(beat.partners, beat.side)
        return (
            BodyPoint(beat.actors[LEAD], HUMAN.wrists[beat.side], tuple(knuckles)),
            BodyPoint(beat.actors[FOLLOWER], joint, tuple(point)),
        )

    def blocks(self, beat: Beat, role: int, phases: tuple[Phases, Phases]) -> list[TimedBlock]:
        """The blow is thrown before it lands, and the reaction starts on that very frame."""
        if role == LEAD:
            thrown = beat.frame_at(beat.contact.start, -_WIND_UP_SECONDS)
            return beat.timed(phases[role], range(thrown, beat.contact.stop))
        waiting, (reaction, frames), *later = beat.timed(phases[role], beat.contact)
        return [waiting, (replace(reaction, abrupt=True), frames), *later]

    def directions(self, beat: Beat, role: int) -> list[Direction]:
        fist, target = self._points(beat)
        hit = beat.contact.start
        place = beat.partners[FOLLOWER].joints[target.joint] + target.offset
        if role == FOLLOWER:
            return [beat.pin(role, target.joint, hit, place, np.array(target.offset))]
        blow = beat.pin(role, fist.joint, hit, beat.seen_by(role, place), np.array(fist.offset))
        return [
            replace(blow, impact=True),
            HandShape(SIDES[beat.side], self.shape, beat.frames.start, beat.frames[-1]),
        ]

    def links(self, beat: Beat, frame_count: int) -> list[Link]:
        return [Link(*self._points(beat), np.arange(frame_count) == beat.contact.start, beat.label)]

    def frames_in_place(self, beat: Beat, role: int) -> list[int]:
        """The striker steps in as far as its own blow needs, and the other is knocked off its place."""
        return [beat.frames.start] if role == LEAD else [beat.frames.start, beat.contact.start]

    def frames_of_looking(self, beat: Beat, role: int) -> list[range]:
        if role == LEAD:
            return [beat.frames]
        return [range(beat.frames.start, beat.frame_at(beat.contact.start, -_BLINK_SECONDS))]

    def reacted(self, beat: Beat, motions: list[Motion]) -> list[Motion]:
        fist, target = self._points(beat)
        striker, struck = (partner.placement for partner in beat.partners)
        hit = beat.contact.start
        fists = struck.from_scene(striker.to_scene(fist.track(motions)))
        way = unit((fists[hit] - fists[max(hit - 1, 0)]) * HORIZONTAL)
        after = slice(hit, None)
        past_target = (fists - target.track(motions))[after] @ way
        metres = _recoil_metres(past_target - past_target[0], beat.fps)
        reacted = list(motions)
        reacted[target.actor] = _bent_back(motions[target.actor], target, after, way, metres)
        return reacted
