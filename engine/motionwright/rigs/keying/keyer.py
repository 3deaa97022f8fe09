"""The channels that put a rig's controls where the parts of the body take them."""

from collections.abc import Collection

import numpy as np

from ...body import quaternions
from ...body.skeleton import HEAD, TOES, WRISTS
from ..channels import LOCATION, SCALE, Channel, rotation_channels, without_constant_keys
from ..joints import LIMB_OF_LOWER
from ..matrices import Matrix, compose, inverted, linear_of, origin_of, scale_of
from ..samples import Samples
from .bone_poses import BoneMatrices, BonePoses, Displacements, bone_poses
from .controls import ROOT, Controls
from .posing import Poser

TIPS = {HEAD, *WRISTS, *TOES}
"""Joints whose scale moves no other joint, so the user's is left alone."""

_LOCATION_NOISE_METRES = 1e-5
"""What single precision leaves in a location that does not really change."""
_SCALE_NOISE = 1e-4
"""The same for a scale."""
_LEAST_CHANGE = 1e-4
"""A bone's matrix that differs by less is unchanged."""


def control_bases(controls: Controls, displacements: Displacements) -> BoneMatrices:
    """The channels of every control, with all other bones in the neutral pose."""
    wanted = bone_poses(controls, displacements)
    keyed = [bone for bone in (*wanted.final, *wanted.poles) if controls.is_control(bone)]
    poser = Poser(
        controls.armature, _known_poses(controls, wanted, keyed), controls.calibration.neutral_basis
    )
    return _bases(poser, wanted, keyed)


def idle_bases(controls: Controls, keyed: Collection[int], animated: Collection[int]) -> BoneMatrices:
    """Neutral channels for the other controls that bear on the body or are `animated`, so no old pose shows."""
    idle = controls.armature.upstream(controls.bindings).union(animated).difference(keyed)
    return {
        bone: controls.calibration.neutral_basis(bone)[None]
        for bone in sorted(idle)
        if controls.is_control(bone)
    }


def changed_bases(
    controls: Controls, new: Displacements, old: Displacements, parts: Collection[int], over: Samples
) -> BoneMatrices:
    """The channels of the controls of `parts`, and of any that must follow, with other bones as they were sampled."""
    armature = controls.armature
    keyed = _changed_controls(controls, new, old, parts)
    wanted = bone_poses(controls, new)
    for bone in controls.followers.intersection(keyed):
        # A weapon or the like may have its own animation, which it keeps.
        part = controls.bindings[bone].part
        if over.has(bone):
            wanted.final[bone] = new[part] @ inverted(old[part]) @ over.matrix(bone)

    known = _known_poses(controls, wanted, keyed)
    for bone in armature.upstream(keyed):
        if over.has(bone) and armature.upstream([bone]).isdisjoint(keyed):
            known[bone] = over.matrix(bone)

    def sampled_basis(bone: int) -> Matrix:
        return over.basis(bone) if over.has(bone) else controls.calibration.neutral_basis(bone)

    return _bases(Poser(armature, known, sampled_basis), wanted, keyed)


def _changed_controls(
    controls: Controls, new: Displacements, old: Displacements, parts: Collection[int]
) -> list[int]:
    part_of = controls.keyed_parts
    new_bases = control_bases(controls, new)
    old_bases = control_bases(controls, old)
    changed = {
        bone
        for bone, basis in new_bases.items()
        if part_of[bone] in parts or abs(basis - old_bases[bone]).max() > _LEAST_CHANGE
    }
    # The controls of a limb with IK only make sense together.
    for lower in {pole.lower for pole in controls.poles} | controls.hinges.keys():
        limb = {bone for bone in new_bases if part_of[bone] in LIMB_OF_LOWER[lower]}
        if limb & changed:
            changed |= limb
    return sorted(bone for bone in changed if part_of[bone] != ROOT)


def _known_poses(controls: Controls, wanted: BonePoses, keyed: list[int]) -> BoneMatrices:
    """The poses that need no evaluating: those that keys will set, and those that IK will."""
    settled = controls.ik_solved.union(keyed)
    return {bone: pose for bone, pose in wanted.final.items() if bone in settled}


def _bases(poser: Poser, wanted: BonePoses, keyed: list[int]) -> BoneMatrices:
    bases = {}
    for bone in keyed:
        if bone in wanted.poles:
            pose = compose(linear_of(poser.pose(bone)), wanted.poles[bone])
        else:
            pose = wanted.before_ik.get(bone, wanted.final[bone])
        bases[bone] = poser.basis_for(bone, pose)
    return bases


def bone_channels(controls: Controls, bases: BoneMatrices, with_constant_scale: bool) -> list[Channel]:
    """Each bone's location, rotation and scale, in its own rotation mode."""
    if not bases:
        return []
    armature = controls.armature
    bones = list(bases)
    matrices = np.stack(np.broadcast_arrays(*bases.values()), axis=1)
    sizes = scale_of(matrices)
    turns = quaternions.from_matrix(linear_of(matrices) / sizes[..., None, :])
    rotations = rotation_channels(bones, turns, [armature.rotation_mode(bone) for bone in bones])
    locations = without_constant_keys(
        origin_of(matrices).copy(), _LOCATION_NOISE_METRES * controls.calibration.size
    )
    scales = without_constant_keys(sizes, _SCALE_NOISE)

    # These are enlarged on purpose, by as much as stretchy IK will shrink them.
    enlarged = {hinge.start_bone for hinge in controls.hinges.values()}
    channels = []
    for bone, location, rotation, scale in zip(bones, locations, rotations, scales, strict=True):
        if not armature.has("connected", bone):
            channels.append(Channel(bone, LOCATION, location))
        channels.append(rotation)
        if (
            len(scale) > 1
            or bone in enlarged
            or (with_constant_scale and controls.bound_part(bone) not in TIPS)
        ):
            channels.append(Channel(bone, SCALE, scale))
    return channels
