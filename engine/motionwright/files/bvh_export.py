"""New BVH files, Y up: of the body, resting in its T-pose, or of a rig's deforming bones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import HandPoses, Motion
from ..body.skeleton import JOINTS, PELVIS, SIDES
from ..errors import InputError
from ..hands.anatomy import DIRECTIONS, FINGERS, KNUCKLES, LENGTHS, POINT_MIRRORS, separated
from ..rigs.armature import Armature
from ..rigs.channels import to_euler
from ..rigs.character import Character
from ..rigs.matrices import Y_UP_TO_Z_UP, apply, rotation_of, transform_point, transposed
from ..rigs.samples import Samples
from .bvh import Bvh, Joint

END_SITES = {
    "left_foot": (0.0, 0.0, 0.06),
    "right_foot": (0.0, 0.0, 0.06),
    "head": (0.0, 0.18, 0.0),
    "left_wrist": (0.16, 0.0, 0.0),
    "right_wrist": (-0.16, 0.0, 0.0),
}
"""In metres, from the body's last joints to the tips of its toes, head and hands."""

_POSITION_CHANNELS = ["Xposition", "Yposition", "Zposition"]

_ROTATION_ORDER = "ZXY"
"""The commonest order of channels, which lists the last rotation to be applied first."""

_LEAST_MOVE_METRES = 1e-5
"""A joint that keeps its place in its parent to within this needs no position channels."""

_CENTIMETRES_IN_A_METRE = 100


@dataclass(frozen=True, eq=False)
class _Animation:
    """Joints in their parents' frames, in metres. The first is the root."""

    names: Sequence[str]
    parents: Sequence[int]
    ends: Float[np.ndarray, "joints 3"]
    places: Float[np.ndarray, "frames joints 3"]
    rotations: Float[np.ndarray, "frames joints 4"]
    fps: float

    def children(self, joint: int) -> list[int]:
        return [child for child, parent in enumerate(self.parents) if parent == joint]

    def depth_first(self, joint: int = 0) -> list[int]:
        return [joint, *(below for child in self.children(joint) for below in self.depth_first(child))]

    def to_bvh(self, centimetres: bool) -> Bvh:
        """The root's offset is zero, so that programs which add it to the channels agree with the others."""
        scale = _CENTIMETRES_IN_A_METRE if centimetres else 1
        angles = np.degrees(to_euler(self.rotations, _ROTATION_ORDER[::-1]))
        angles = angles[..., ["XYZ".index(axis) for axis in _ROTATION_ORDER]]
        order = self.depth_first()
        joints = []
        columns = []
        for index in order:
            is_root = self.parents[index] < 0
            joint = Joint(
                name="_".join(self.names[index].split()),
                parent=-1 if is_root else order.index(self.parents[index]),
                offset=np.zeros(3) if is_root else scale * self.places[0, index],
                end=None if self.children(index) else scale * self.ends[index],
            )
            if is_root or np.ptp(self.places[:, index], axis=0).max() > _LEAST_MOVE_METRES:
                joint.channels += _POSITION_CHANNELS
                columns.append(scale * self.places[:, index])
            joint.channels += [f"{axis}rotation" for axis in _ROTATION_ORDER]
            columns.append(angles[:, index])
            joints.append(joint)
        return Bvh(joints, np.hstack(columns), self.fps)


def _with_fingers(body: _Animation, hands: HandPoses, wrists: list[int]) -> _Animation:
    """The body with the standard hand's joints, for each phalanx that has a pose on some frame."""
    own_turns = separated(hands)
    has_pose = np.isfinite(own_turns[..., 0])
    is_written = np.logical_and.accumulate(has_pose.any(0), axis=-1)
    steps = (DIRECTIONS[:, None] * LENGTHS[..., None]) * POINT_MIRRORS[:, None, None]
    knuckles = KNUCKLES[:, None] * POINT_MIRRORS[:, None, None]
    offsets = np.concatenate([knuckles, steps[:, :, :-1]], axis=2)[is_written]

    names = list(body.names)
    parents = list(body.parents)
    for side, finger, phalanx in np.argwhere(is_written):
        parents.append(len(names) - 1 if phalanx else wrists[side])
        names.append(f"{SIDES[side]}_{FINGERS[finger]}{phalanx + 1}")
    rotations = np.where(has_pose[..., None], own_turns, quaternions.IDENTITY)[:, is_written]
    return _Animation(
        names,
        parents,
        np.vstack([body.ends, steps[is_written]]),
        np.hstack([body.places, np.broadcast_to(offsets, (len(hands), *offsets.shape))]),
        np.hstack([body.rotations, rotations]),
        body.fps,
    )


def is_own_skeleton(bvh: Bvh) -> bool:
    """Whether `write_bvh` wrote it, with fingers or without."""
    names = {joint.name for joint in bvh.joints}
    ends = {
        joint.name: joint.end for joint in bvh.joints if joint.end is not None and joint.name in END_SITES
    }
    if not names >= set(JOINTS) or "head" not in ends:
        return False
    scale = ends["head"][1] / END_SITES["head"][1]
    return all(np.allclose(end, scale * np.array(END_SITES[name])) for name, end in ends.items())


def write_bvh(motion: Motion, path: Path, centimetres: bool = False) -> None:
    if motion.has_gaps:
        raise InputError("BVH cannot hold a motion with gaps. Repair it first, or write an NPZ.")
    skeleton = motion.skeleton
    places = np.broadcast_to(motion.offsets, (len(motion), len(skeleton), 3)).copy()
    places[:, PELVIS] = motion.root
    ends = np.array([END_SITES.get(name, np.zeros(3)) for name in skeleton.names])
    animation = _Animation(skeleton.names, skeleton.parents, ends, places, motion.rotations, motion.fps)
    if motion.hands is not None:
        animation = _with_fingers(animation, motion.hands, skeleton.wrists)
    animation.to_bvh(centimetres).write(path)


def _deforming_tree(armature: Armature, hips: int) -> tuple[list[int], list[int]]:
    """The bones to write, hips first, and each one's parent among them. Loose bones hang from the hips."""
    hips_and_above = armature.lineage(hips)
    others = [bone for bone in armature.below(-1) if bone not in hips_and_above]
    bones = [hips, *(bone for bone in others if not armature.has("helper", bone))]
    numbers = {bone: number for number, bone in enumerate(bones)}
    parents = [-1]
    for bone in bones[1:]:
        written_ancestors = [numbers[above] for above in armature.lineage(bone)[:-1] if above in numbers]
        parents.append(written_ancestors[-1] if written_ancestors else 0)
    return bones, parents


def write_rig_bvh(character: Character, samples: Samples, path: Path, centimetres: bool = False) -> None:
    """From evaluated bones. Every joint rests with the file's axes, as BVH requires."""
    armature = character.armature
    bones, parents = _deforming_tree(armature, character.calibration.bones["pelvis"])
    T_file_armature = Y_UP_TO_Z_UP.T @ character.T_world_armature
    T_file_rest = T_file_armature @ armature.rest[bones]
    T_file_bone = samples.in_space_of(Y_UP_TO_Z_UP, bones)
    turns = rotation_of(T_file_bone) @ transposed(rotation_of(T_file_rest))
    heads = T_file_bone[..., :3, 3]

    into_parent = transposed(turns[:, parents])
    places = apply(into_parent, heads - heads[:, parents])
    local_turns = into_parent @ turns
    places[:, 0] = heads[:, 0]
    local_turns[:, 0] = turns[:, 0]

    ends = transform_point(T_file_armature, armature.tails[bones]) - T_file_rest[:, :3, 3]
    names = [armature.names[bone] for bone in bones]
    animation = _Animation(names, parents, ends, places, quaternions.from_matrix(local_turns), samples.fps)
    animation.to_bvh(centimetres).write(path)
