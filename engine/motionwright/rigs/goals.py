"""Where every riding bone must be, given how each part of the body has moved from the stance."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.arrays import length, unit
from ..body.skeleton import PARENTS, WRISTS
from .controls import END_OF, FIRST_FINGER, Controls, Pole
from .fingers import HandPoses
from .hinges import hinged
from .matrices import (
    Matrix,
    Vector,
    about,
    across,
    carry,
    quaternion_of,
    ramp,
    rotation_of,
    spin,
    times,
    transposed,
)
from .physique import Physique

Moves = dict[int, Float[np.ndarray, "frames 4 4"]]
"""By part, or by bone."""


@dataclass(frozen=True)
class Goals:
    matrices: Moves
    """Of the riders, once IK has run."""
    starts: Moves
    """Of the controls that IK moves on from."""
    poles: dict[int, Vector]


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


def bone_goals(controls: Controls, moves: Moves) -> Goals:
    physique, bent, starts = controls.physique, dict(moves), {}
    for lower, hinge in controls.hinges.items():
        limb = hinged(physique, moves[PARENTS[lower]], moves[lower], lower, hinge)
        bent |= {PARENTS[lower]: limb.upper, lower: limb.lower}
        if hinge.starter in controls.riders:
            starts[hinge.starter] = limb.start @ controls.riders[hinge.starter].matrix
    matrices = {
        bone: times((moves if bone in controls.tweaks else bent)[rider.part], rider.matrix)
        for bone, rider in controls.riders.items()
    }
    matrices |= {bone: _twisted(physique, bent, bone, lower) for bone, lower in controls.twists.items()}
    poles = {
        pole.control: _pole_position(physique, bent, matrices[pole.top], pole) for pole in controls.poles
    }
    return Goals(matrices, starts, poles)
