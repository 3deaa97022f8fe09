"""Where every riding bone must be, given how each part of the body has moved from the stance."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import cross, dot, length, unit
from ..body.skeleton import ELBOWS, PARENTS, WRISTS
from .controls import END_OF, FIRST_FINGER, Controls, Pole
from .fingers import HandPoses
from .matrices import (
    Matrix,
    Rotation,
    Vector,
    Z,
    across,
    angle_about,
    apply,
    carry,
    compose,
    quaternion_of,
    ramp,
    rotation_of,
    spin,
    swing,
    transposed,
)
from .physique import Physique

Moves = dict[int, Float[np.ndarray, "frames 4 4"]]
"""By part, or by bone."""


def about(linear: Rotation, pivot: Vector, place: Vector) -> Matrix:
    """Turns about `pivot`, and takes it to `place`."""
    return compose(linear, place - apply(linear, pivot))


def finger_moves(physique: Physique, moves: Moves, hands: HandPoses) -> Moves:
    turns = transposed(physique.t_pose.turns[WRISTS])[:, None, None] @ quaternions.to_matrix(hands)
    turns, heads = turns @ physique.t_pose.finger_turns, physique.stance[physique.fingers, :3, 3]
    in_hand = [np.eye(4)]
    for phalanx in range(3):
        in_hand.append(
            about(turns[:, :, :, phalanx], heads[:, :, phalanx], carry(in_hand[-1], heads[:, :, phalanx]))
        )
    return {
        FIRST_FINGER + number: moves[WRISTS[side]] @ in_hand[phalanx + 1][:, side, finger]
        for number, (side, finger, phalanx) in enumerate(np.ndindex(2, 5, 3))
    }


def _hinged(physique: Physique, moves: Moves, lower: int, axis: Vector) -> Moves:
    """The limb bent about `axis` alone, with its ends where they were.

    The upper bone twists to keep the middle joint in place too, except where the limb is so nearly straight
    that the twist would be erratic.
    """
    upper, rest = PARENTS[lower], physique.points[[PARENTS[lower], lower, END_OF[lower]]]
    first, second = np.diff(rest, axis=0)
    top, middle, end = (
        carry(moves[part], point) for part, point in zip((upper, lower, lower), rest, strict=True)
    )
    linear = moves[upper][:, :3, :3]
    growth = length(linear[..., 0])
    flexion = physique.t_pose.turns[upper].T @ (Z if lower in ELBOWS else -Z)
    axis = axis * np.sign(cross(first, flexion) @ axis or 1)

    flat_first, flat_second = across(first, axis), across(second, axis)
    alignment = (dot(end - top, end - top) / growth**2 - first @ first - second @ second) / 2
    cosine = (alignment - (first @ axis) * (second @ axis)) / (length(flat_first) * length(flat_second))
    bend = spin(axis * (np.arccos(cosine.clip(-1, 1)) - angle_about(axis, first, second)))

    line = unit(end - top)
    linear = swing(apply(linear, first + apply(bend, second)), line) @ linear
    bulge, wanted = across(apply(linear, first), line), across(middle - top, line)
    clear = ramp(dot(wanted, unit(bulge)) / length(middle - top), 0, 0.09)
    linear = spin(line * angle_about(line, bulge, wanted) * clear) @ linear
    moved = about(linear, rest[0], top)
    return {upper: moved, lower: moved @ about(bend, rest[1], rest[1])}


def _twisted(physique: Physique, moves: Moves, bone: int, lower: int) -> Matrix:
    """Turned about the line to the wrist or ankle, which therefore stays in place."""
    head, (start, end) = physique.stance[bone, :3, 3], physique.points[[lower, END_OF[lower]]]
    share = np.clip((head - start) @ (end - start) / np.square(end - start).sum(), 0, 1)
    axis = unit(end - (head if share < 0.9 else start))
    turn = quaternion_of(transposed(moves[lower][:, :3, :3]) @ moves[END_OF[lower]][:, :3, :3])
    twist = 2 * np.arctan2(turn[:, 1:] @ axis * np.copysign(1, turn[:, 0]), abs(turn[:, 0]))
    # The share fades towards a half turn, where the twist changes sign.
    twist *= share * ramp(abs(twist), np.pi, 2.2)
    return moves[lower] @ about(spin(axis * twist[:, None]), head, head) @ physique.stance[bone]


def _pole_position(physique: Physique, moves: Moves, top: Matrix, pole: Pole) -> Vector:
    """In the plane where Blender's solver finds the chain already facing it, so that it turns nothing."""
    axes, start = rotation_of(top), top[:, :3, 3]
    end = carry(moves[pole.lower], physique.points[END_OF[pole.lower]])
    facing = axes[..., 0] * np.cos(pole.angle) + axes[..., 2] * np.sin(pole.angle)
    reach = length(top[:, :3, 0]) * np.linalg.norm(physique.t_pose.offsets[pole.lower]) * 1.5
    return (start + end) / 2 + unit(across(facing, unit(end - start))) * reach


def bone_goals(controls: Controls, moves: Moves) -> tuple[Moves, dict[int, Vector]]:
    """The matrices of the riders, and the positions of the poles."""
    physique, hinged = controls.physique, dict(moves)
    for lower, axis in controls.hinges.items():
        hinged |= _hinged(physique, moves, lower, axis)
    goals = {
        bone: (moves if bone in controls.tweaks else hinged)[rider.part] @ rider.matrix
        for bone, rider in controls.riders.items()
    }
    goals |= {bone: _twisted(physique, hinged, bone, lower) for bone, lower in controls.twists.items()}
    return goals, {
        pole.control: _pole_position(physique, hinged, goals[pole.top], pole) for pole in controls.poles
    }
