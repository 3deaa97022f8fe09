"""The line that each joint's part of the body lies along, for telling which part a stray bone belongs to."""

import numpy as np
from jaxtyping import Float

from ...body.skeleton import ANKLES, HEAD, JOINT_COUNT, OFFSETS, PARENTS, PELVIS, TOES, WRISTS
from ..calibration import Calibration
from ..joints import CHEST, NEXT_JOINT, SPINE, joint_points
from ..matrices import apply, transposed

_TIPS = {
    HEAD: (0, 0.2, 0),
    WRISTS[0]: (0.18, 0, 0),
    WRISTS[1]: (-0.18, 0, 0),
    TOES[0]: (0, 0, 0.07),
    TOES[1]: (0, 0, 0.07),
}
"""From each joint with no child to the end of its part, in the T-pose and at human scale."""

RADII = np.full(JOINT_COUNT, 0.05)
"""How thick each joint's part usually is, at human scale."""
RADII[[PELVIS, *SPINE]] = 0.13
RADII[HEAD] = 0.1


def body_segments(
    calibration: Calibration,
) -> tuple[Float[np.ndarray, "joints 3"], Float[np.ndarray, "joints 3"]]:
    """Where each joint's segment starts and ends in the rest pose."""
    starts = joint_points(calibration.armature.heads, calibration.bones)
    only_child = {PARENTS[joint]: joint for joint in range(JOINT_COUNT)}
    children = only_child | {PELVIS: SPINE[0], CHEST: NEXT_JOINT[CHEST]}
    tips = dict(_TIPS)
    for ankle, toe in zip(ANKLES, TOES, strict=True):
        if toe not in calibration.joint_bones:
            tips[ankle] = tuple(OFFSETS[toe])

    ends = starts[[children.get(joint, joint) for joint in range(JOINT_COUNT)]]
    R_neutral_tpose = transposed(calibration.t_pose.R_tpose_neutral[list(tips)])
    ends[list(tips)] = (
        starts[list(tips)] + apply(R_neutral_tpose, np.array(list(tips.values()))) * calibration.size
    )
    return starts, ends
