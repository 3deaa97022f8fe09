"""From a rig's sampled bones to a motion of the body."""

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.kinematics import local_rotations
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HIPS, HUMAN, JOINT_COUNT, JOINTS, KNEES, PARENTS, PELVIS, TOES
from .calibration import Calibration
from .engine_space import EngineSpace
from .hands import read_hands
from .joints import JointPoints, joint_points
from .matrices import Poses, origin_of, rotation_of, transform_point, transposed
from .samples import Samples

_LEAST_STRETCH_METRES = 1e-4
"""Joints that keep their distances to within this are rigid, and share one set of offsets."""


def motion_of_bones(
    calibration: Calibration, space: EngineSpace, offsets: Float[np.ndarray, "joints 3"], samples: Samples
) -> Motion:
    """The motion in the engine's space, for a body that has these `offsets` at rest."""
    poses = samples.in_space_of(space.T_world_armature, list(calibration.joint_bones.values()))
    columns = {JOINTS[joint]: column for column, joint in enumerate(calibration.joint_bones)}
    points = transform_point(np.linalg.inv(space.T_armature_engine), joint_points(origin_of(poses), columns))
    world_rotations = _world_rotations(calibration, space, poses)
    return Motion(
        root=points[:, PELVIS],
        rotations=quaternions.continuous(local_rotations(world_rotations)),
        fps=samples.fps,
        offsets=_offsets(calibration, offsets, points, world_rotations),
        hands=read_hands(calibration, samples),
    )


def _world_rotations(
    calibration: Calibration, space: EngineSpace, poses: Poses
) -> Float[np.ndarray, "frames joints 4"]:
    """Each joint's turn from the T-pose, given the `poses` of the mapped bones. A missing joint's is its parent's."""
    joints = list(calibration.joint_bones)
    bones = list(calibration.joint_bones.values())
    R_tpose_bone = calibration.t_pose.R_tpose_neutral[joints] @ rotation_of(calibration.neutral[bones])
    R_engine_tpose = space.R_armature_engine.T @ rotation_of(poses) @ transposed(R_tpose_bone)

    rotations = np.zeros((len(poses), JOINT_COUNT, 4))
    rotations[:, joints] = quaternions.from_matrix(R_engine_tpose)
    for joint in range(JOINT_COUNT):
        if joint not in calibration.joint_bones:
            rotations[:, joint] = rotations[:, PARENTS[joint]]
    return rotations


def _offsets(
    calibration: Calibration,
    at_rest: Float[np.ndarray, "joints 3"],
    points: JointPoints,
    world_rotations: Float[np.ndarray, "frames joints 4"],
) -> Float[np.ndarray, "*frames joints 3"]:
    """The offsets `at_rest`; or one set for each frame, if the rig bends or stretches between two joints."""
    parents = HUMAN.parent_or_self
    offsets = quaternions.rotate(
        quaternions.inverse(world_rotations[:, parents]), points - points[:, parents]
    )
    unmeasured = [PELVIS, *(toe for toe in TOES if toe not in calibration.joint_bones)]
    offsets[:, unmeasured] = at_rest[unmeasured]
    if not abs(offsets - at_rest).max() > _LEAST_STRETCH_METRES:
        return at_rest
    # Legs that stretch take the pelvis up with them, so that the ankles stand as high as ever.
    sinking = (offsets - at_rest)[:, HIPS + KNEES + ANKLES, 1].sum(1) / len(HIPS)
    offsets[:, PELVIS, 1] -= sinking
    return offsets
