"""A rig's volumes, from the points of its surface. They are fitted once for each rig."""

from functools import lru_cache

import numpy as np

from ..body.skeleton import HUMAN, JOINT_COUNT
from ..body.volume_fitting import SkinPoints, fit_volumes
from ..body.volumes import Volumes
from .armature import RIGS_KEPT
from .calibration import Calibration
from .keying.binding import find_controls
from .matrices import apply, transform_point


@lru_cache(RIGS_KEPT)
def volumes_of(calibration: Calibration) -> Volumes | None:
    """None for a rig whose body moves no mesh."""
    armature = calibration.armature
    surface = armature.surface
    if surface is None:
        return None
    controls = find_controls(calibration, ())
    joints = np.array([controls.part_of(bone) for bone in range(len(armature))])[surface.bones]
    is_on_body = (joints >= 0) & (joints < JOINT_COUNT)
    # What hangs from an arm that has a skin of its own is a sword or a shield.
    is_on_arm = np.isin(joints, HUMAN.elbows + HUMAN.wrists)
    is_held = surface.is_rigid & is_on_arm & (is_on_arm & ~surface.is_rigid).any()
    is_kept = is_on_body & ~is_held
    if not is_kept.any():
        return None

    joints = joints[is_kept]
    T_neutral_rest = calibration.neutral @ armature.inverse_rest
    neutral = transform_point(T_neutral_rest[surface.bones[is_kept]], surface.points[is_kept].astype(float))
    from_joints = apply(calibration.t_pose.R_tpose_neutral[joints], neutral - calibration.points[joints])
    offsets = calibration.t_pose.offsets / calibration.size
    in_t_pose = (HUMAN.lineage @ offsets)[joints] + from_joints / calibration.size
    return fit_volumes(offsets, SkinPoints(in_t_pose, joints))
