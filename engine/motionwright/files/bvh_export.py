"""New BVH files, Y up and in metres: of the body, resting in its T-pose, or of a rig's deforming bones."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ..body import quaternions
from ..body.motion import Motion
from ..body.skeleton import JOINTS, PARENTS
from ..rigs.channels import to_euler
from ..rigs.character import Character
from ..rigs.matrices import apply, carry, rotation_of, transposed
from ..rigs.sampled import Sampled
from ..rigs.stage import Y_UP_TO_Z_UP
from .bvh import Bvh, Joint

_POSITIONS, _ROTATIONS = ["Xposition", "Yposition", "Zposition"], ["Zrotation", "Xrotation", "Yrotation"]
_ENDS = {10: (0, 0, 0.06), 11: (0, 0, 0.06), 15: (0, 0.18, 0), 20: (0.16, 0, 0), 21: (-0.16, 0, 0)}


def _bvh(
    names: Sequence[str],
    parents: Sequence[int],
    ends: Float[np.ndarray, "joints 3"],
    places: Float[np.ndarray, "frames joints 3"],
    turns: Float[np.ndarray, "frames joints 4"],
    fps: float,
) -> Bvh:
    """Joint 0 is the root. Its offset is zero, so programs that add it to the channels agree with the others."""
    joints: list[Joint] = []
    angles, columns = np.degrees(to_euler(turns, "YXZ"))[..., [2, 0, 1]], []

    def add(joint: int, parent: int) -> None:
        children, index = np.flatnonzero(np.equal(parents, joint)).tolist(), len(joints)
        moves = not joint or bool(np.ptp(places[:, joint], axis=0).max() > 1e-5)
        offset, end = places[0, joint] * bool(joint), None if children else ends[joint]
        joints.append(
            Joint("_".join(names[joint].split()), parent, offset, _POSITIONS * moves + _ROTATIONS, end)
        )
        columns.extend([places[:, joint]] * moves + [angles[:, joint]])
        for child in children:
            add(child, index)

    add(0, -1)
    return Bvh(joints, np.hstack(columns), fps)


def write_bvh(motion: Motion, path: Path) -> None:
    places = np.broadcast_to(motion.offsets, (len(motion), 22, 3)).copy()
    places[:, 0] = motion.root
    ends = np.array([_ENDS.get(joint, (0, 0, 0)) for joint in range(22)])
    _bvh(JOINTS, PARENTS, ends, places, motion.rotations, motion.fps).write(path)


def write_rig_bvh(character: Character, pose: Sampled, path: Path) -> None:
    """From evaluated bones. Any that does not hang from the hips on the rig does so here."""
    armature, hips = character.armature, character.physique.bones["pelvis"]
    above = armature.lineage(hips)
    bones = [
        hips,
        *(bone for bone in armature.below(-1) if bone not in above and not armature.has("helper", bone)),
    ]
    numbers = {bone: number for number, bone in enumerate(bones)}
    parents = [[0, *(numbers[b] for b in armature.lineage(bone)[:-1] if b in numbers)][-1] for bone in bones]
    at_rest = Y_UP_TO_Z_UP.T @ character.stage.world
    posed = pose.in_space_of(Y_UP_TO_Z_UP, bones)
    world = rotation_of(posed) @ transposed(rotation_of(at_rest @ armature.rest[bones]))
    back, heads = transposed(world[:, parents]), posed[..., :3, 3]
    places, turns = apply(back, heads - heads[:, parents]), back @ world
    places[:, 0], turns[:, 0] = heads[:, 0], world[:, 0]
    ends = carry(at_rest, armature.tails[bones]) - carry(at_rest, armature.heads[bones])
    names = [armature.names[bone] for bone in bones]
    _bvh(names, [-1, *parents[1:]], ends, places, quaternions.from_matrix(turns), pose.fps).write(path)
