"""Checking a clip against its rig: skin under the floor, limits that its keys pass, and what Blender must confirm."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...body.motion import Motion
from ..constraints import Limit, title_of
from ..engine_space import EngineSpace
from ..matrices import Matrix, inverted, origin_of, quaternion_of, scale_of, times, transform_point
from .bone_poses import BoneMatrices, Displacements
from .controls import Controls, is_on_body
from .rotation_limits import limited

_DEEPEST_SKIN_METRES = 0.07
"""The edge of a rolling shoe, or flesh that bears weight, goes nearly this deep and looks right."""
_HUMAN_HEIGHT = 1.8
"""That depth grows for a character that is taller on legs of human length, as one with a huge head is."""
_MOST_FRAMES = 600
"""Of a long take, this many are looked at, spread evenly."""
_LIMIT_SLACK_RADIANS = np.radians(1)
"""A bone that is held back by less looks no different."""
_LIMIT_SLACK_METRES = 0.002
"""The same for a location."""
_JOINT_SLACK_METRES = 0.03
"""A knee that IK bends about one axis can be over half this far out."""
_SKIN_SLACK_METRES = 0.15
"""Corrective bones, skirts and the like are meant to move a little by themselves."""


class ExpectedHeads(NamedTuple):
    """Where some bones should be on a clip's last frame, in the armature's space."""

    bones: list[int]
    heads: Float[np.ndarray, "bones 3"]
    tolerances: Float[np.ndarray, " bones"]


def expected_heads(controls: Controls, displacements: Displacements) -> ExpectedHeads | None:
    """The heads of the joints and of the bones with skin. None if the keys alone decide where they are."""
    armature = controls.armature
    calibration = controls.calibration
    if controls.is_foreseen:
        return None
    slack = {bone: _SKIN_SLACK_METRES for bone in armature.skin.centres if is_on_body(controls.part_of(bone))}
    slack |= dict.fromkeys(calibration.joint_bones.values(), _JOINT_SLACK_METRES)
    bones = list(slack)
    last = np.array([displacements[controls.part_of(bone)][-1] for bone in bones])
    heads = transform_point(last, origin_of(calibration.neutral[bones]))
    metre = calibration.size * scale_of(last[0])[0]
    return ExpectedHeads(bones, heads, metre * np.array(list(slack.values())))


def skin_under_floor(
    controls: Controls, space: EngineSpace, motion: Motion, displacements: Displacements
) -> list[str]:
    """A note on the skin that goes deepest under the floor, if any goes far. Each point moves with one bone."""
    skin = controls.armature.skin
    if not controls.skin_by_part or not controls.calibration.neutral_is_rest:
        return []
    step = 1 + len(motion) // _MOST_FRAMES
    height_of = inverted(space.T_armature_engine)[1]
    points = np.column_stack([skin.points, np.ones(len(skin.points))])
    depths = np.zeros((len(motion.root[::step]), len(points)))
    for part, numbers in controls.skin_by_part.items():
        depths[:, numbers] = -(height_of @ displacements[part][::step]) @ points[numbers].T

    # Joints go under the level of the start only where the floor does, as down a stair.
    depths += motion.positions[::step, :, 1].min(1, keepdims=True).clip(max=0)
    # A cloak or a tail that already reaches through the floor at rest is the artist's choice.
    resting_heights = points @ (height_of @ space.root_displacement)
    deepest = _DEEPEST_SKIN_METRES * max(1, resting_heights.max() / _HUMAN_HEIGHT)
    depths[:, resting_heights < -deepest / 2] = 0

    row, point = np.unravel_index(depths.argmax(), depths.shape)
    if depths[row, point] < deepest:
        return []
    return [
        f"The skin on {controls.armature.names[skin.bones[point]]} goes about "
        f"{100 * depths[row, point] * space.scale:.0f} cm under the floor, "
        f"{row * step / motion.fps:.1f} seconds into the clip."
    ]


def _passes(limit: Limit, matrices: Matrix, metre: float) -> bool:
    if limit.kind == "LIMIT_ROTATION":
        _, excess = limited(quaternion_of(matrices), limit)
        return bool(excess.max() > _LIMIT_SLACK_RADIANS)
    location = origin_of(matrices)
    return bool(abs(location - location.clip(limit.low, limit.high)).max() > _LIMIT_SLACK_METRES * metre)


def limits_passed(
    controls: Controls, space: EngineSpace, bases: BoneMatrices, displacements: Displacements
) -> list[str]:
    """A note for each Limit constraint that will hold a bone back from its keys."""
    notes = []
    for limit in controls.armature.limits:
        binding = controls.bindings.get(limit.bone)
        if binding is None or limit.bone not in bases or controls.is_moved_by_ik(limit.bone):
            continue
        metre = controls.calibration.size
        matrices = (
            bases[limit.bone]
            if limit.space == "LOCAL"
            else times(displacements[binding.part], binding.neutral)
        )
        if limit.space == "WORLD":
            matrices = space.T_world_armature @ matrices
            metre = space.scale
        if _passes(limit, matrices, metre):
            notes.append(
                f"The {title_of(limit.kind)} constraint on {controls.armature.names[limit.bone]} holds it back "
                "from its keys. Mute it to see the whole motion."
            )
    return notes
