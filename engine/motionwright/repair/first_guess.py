"""Rotations from joint positions in closed form: near enough for an optimiser to start from."""

from dataclasses import replace

import numpy as np
from jaxtyping import Bool, Float

from ..body import quaternions
from ..body.arrays import cross, dot, unit
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import (
    ANKLES,
    ELBOWS,
    HEAD,
    HIPS,
    JOINT_COUNT,
    KNEES,
    NECK,
    PARENTS,
    PELVIS,
    SHOULDERS,
    TOES,
    WRISTS,
    joint_index,
)

_LOWER_BACK = joint_index("spine1")
_UPPER_BACK = joint_index("spine3")
_TORSO = {
    **dict.fromkeys([PELVIS, *HIPS], 4.0),
    _LOWER_BACK: 2.0,
    **dict.fromkeys([joint_index("spine2"), _UPPER_BACK, NECK], 1.0),
    **dict.fromkeys(SHOULDERS, 0.5),
}
"""The joints that tell the pelvis's rotation, and how well."""
_CHEST = dict.fromkeys([_LOWER_BACK, _UPPER_BACK, NECK, HEAD, *SHOULDERS], 1.0)
"""Those that tell the chest's. The whole bend of the back is put in its lowest joint."""
_WHOLE_BODY = dict.fromkeys(range(JOINT_COUNT), 1.0)
_CHILD = {PARENTS[joint]: joint for joint in KNEES + ANKLES + TOES + ELBOWS + WRISTS}
"""The joint at the far end of each limb bone."""
_FEWEST_FOR_A_TURN = 3
_STRAIGHT_RADIANS = 0.3
"""A limb that is bent by less than about this says little about its twist."""

Turns = Float[np.ndarray, "frames 4"]
Positions = Float[np.ndarray, "frames joints 3"]


def rigid_turn(
    model: Float[np.ndarray, "*#b n 3"], seen: Float[np.ndarray, "*#b n 3"], weights: Float[np.ndarray, " n"]
) -> Float[np.ndarray, "*b 4"]:
    """The rotation that best lays one set of points on another, by Kabsch's method."""
    model = model - np.average(model, -2, weights, keepdims=True)
    seen = seen - np.average(seen, -2, weights, keepdims=True)
    u, _, vt = np.linalg.svd((seen * weights[:, None]).swapaxes(-1, -2) @ model)
    u[..., 2] *= np.linalg.det(u @ vt)[..., None]
    return quaternions.from_matrix(u @ vt)


def _is_seen(positions: Positions) -> Bool[np.ndarray, " joints"]:
    return ~np.isnan(positions[0, :, 0])


def _laid_on(positions: Positions, typical: Motion, weights: dict[int, float]) -> Turns | None:
    """The turn that lays these joints of the typical pose on their positions, if enough of them are seen."""
    joints = [joint for joint in weights if _is_seen(positions)[joint]]
    if len(joints) < _FEWEST_FOR_A_TURN:
        return None
    joint_weights = np.array([weights[joint] for joint in joints])
    return rigid_turn(typical.positions[0, joints], positions[:, joints], joint_weights)


def _pointed_at_child(turns: Turns, joint: int, positions: Positions, typical: Motion) -> Turns:
    """A limb bone's world rotation swung onto its child, and for an upper bone twisted to line up its hinge."""
    child = _CHILD[joint]
    bone = unit(positions[:, child] - positions[:, joint])
    swing = quaternions.between(quaternions.rotate(turns, typical.offsets[child]), bone)
    turns = quaternions.multiply(swing, turns)
    if joint not in HIPS + SHOULDERS or not _is_seen(positions)[_CHILD[child]]:
        return turns
    end = _CHILD[child]
    lower_bone = quaternions.rotate(
        quaternions.multiply(turns, typical.rotations[0, child]), typical.offsets[end]
    )
    hinge = unit(cross(bone, lower_bone))
    seen_hinge = cross(bone, unit(positions[:, end] - positions[:, child]))
    twist = np.arctan2(dot(bone, cross(hinge, seen_hinge)), dot(hinge, seen_hinge) + _STRAIGHT_RADIANS)
    return quaternions.turned(turns, bone * twist)


def first_guess(positions: Positions, typical: Motion) -> Motion:
    """A motion near these positions, of which at least three joints are seen and the rest are NaN throughout.

    `typical` is one upright pose. It supplies the body, the twists and the joints that are not seen.
    """
    seen = _is_seen(positions)
    pelvis = _laid_on(positions, typical, _TORSO)
    if pelvis is None:
        pelvis = _laid_on(positions, typical, _WHOLE_BODY)
    assert pelvis is not None
    chest = _laid_on(positions, typical, _CHEST)

    world = [pelvis]
    for joint in range(1, JOINT_COUNT):
        turns = quaternions.multiply(world[PARENTS[joint]], typical.rotations[0, joint])
        if joint == _LOWER_BACK and chest is not None:
            turns = quaternions.multiply(chest, typical.world_rotations[0, joint])
        if joint in _CHILD and seen[joint] and seen[_CHILD[joint]]:
            turns = _pointed_at_child(turns, joint, positions, typical)
        world.append(turns)

    at_origin = replace(
        typical, root=np.zeros((len(positions), 3)), rotations=local_rotations(np.stack(world, 1))
    )
    anchors = [joint for joint in _TORSO if seen[joint]] or np.flatnonzero(seen).tolist()
    return at_origin.moved(shift=(positions - at_origin.positions)[:, anchors].mean(1))
