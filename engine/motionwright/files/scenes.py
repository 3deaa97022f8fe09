"""The animations in FBX, glTF and VRMA files, as motion. Reading them needs no Blender."""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..body import quaternions
from ..body.arrays import unit
from ..body.motion import Motion
from ..body.skeleton import ANKLES, HEAD, HIPS, PELVIS, SHOULDERS, WRISTS
from ..errors import InputError, MotionwrightError
from ..rigs.armature import Armature
from ..rigs.joints import joint_points
from ..rigs.mapping import map_bones
from ..rigs.matrices import Poses, Y, compose, degrees_between, rotation_of
from ..rigs.reading import Reading
from ..rigs.rest_pose import asymmetry
from ..rigs.takes import read_skeleton
from .fbx.tree import read_fbx_tree
from .frame_times import frame_times
from .gltf.tree import read_gltf_tree
from .node_trees import Animation, NodeTree, Seconds, numbered_apart

_READERS = {".fbx": read_fbx_tree, ".glb": read_gltf_tree, ".gltf": read_gltf_tree, ".vrma": read_gltf_tree}
SCENE_SUFFIXES = tuple(_READERS)

MAX_BYTES = 1 << 30
"""Meshes and textures share the file with the motion, so this is twice the limit of a BVH."""

MAX_JOINT_POSES = 10_000_000
"""Frames times joints in one animation: 25 minutes of a body with fingers at 100 frames a second."""

_MOST_ASYMMETRY = 0.1
"""How far a joint of a rest pose may be from its twin's mirror image, as a share of the thigh's length."""

_ASYMMETRY_STEP = 0.01
"""Poses whose asymmetry is within this are as good as each other. A frame of an idle is further off."""

_MOST_LEAN_DEGREES = 20
"""How far the trunk of a rest pose may lean from the line of its legs."""


def read_scene(path: Path, reading: Reading) -> dict[str, Motion]:
    """Each animation of the file's largest skeleton.

    A lone animation is named after the file, and several after the file and themselves.
    """
    with refusing_damage(path):
        tree = _READERS[path.suffix.lower()](path)
    nodes, *other_skeletons = tree.skeletons()
    animations = [animation for animation in tree.animations if animation.key_times.keys() & set(nodes)]
    if not animations:
        raise InputError(f"{path.name} holds no animation of a skeleton.")
    notes = [_note_on_skeletons(tree, nodes, other_skeletons)] if other_skeletons else []

    motions = {}
    armature = None
    for label, animation in zip(_labels(path, animations), animations, strict=True):
        with refusing_damage(path):
            times, fps = frame_times(animation, nodes, tree.fps, MAX_JOINT_POSES // len(nodes))
            poses = _rigid(_world_poses(tree, nodes, animation, times))
        armature = armature or _armature(path.name, tree, nodes, poses)
        bone_map = _bone_map_within(tree, armature)
        motion = read_skeleton(armature, poses, fps, reading, tree.up, bone_map)
        motions[label] = motion.with_notes(*notes)
    return motions


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong while the file is parsed into an error that names it."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 20:,} MB.")
    try:
        with np.errstate(all="ignore"):
            yield
    except MotionwrightError:
        raise
    except (
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        RecursionError,
        struct.error,
        zlib.error,
    ) as error:
        raise InputError(f"{path.name} is damaged and cannot be read ({str(error)[:200]}).") from error


def _labels(path: Path, animations: list[Animation]) -> list[str]:
    """Blender names a take after its armature too, as in "Armature|Walk"."""
    if len(animations) == 1:
        return [path.stem]
    own_names = [animation.name.rpartition("|")[2] for animation in animations]
    return numbered_apart([f"{path.stem} {name or number}" for number, name in enumerate(own_names, 1)])


def _note_on_skeletons(tree: NodeTree, nodes: list[int], others: list[list[int]]) -> str:
    own_nodes = [node for node in nodes if not any(node in other for other in others)]
    return (
        f"The file holds {len(others) + 1} skeletons. Only the one under {tree.names[own_nodes[0]]} was read."
    )


def _bone_map_within(tree: NodeTree, armature: Armature) -> dict[str, str] | None:
    return {joint: name for joint, name in tree.bone_map.items() if name in armature.indices} or None


def _parents_among(tree: NodeTree, nodes: list[int]) -> list[int]:
    bones = {node: bone for bone, node in enumerate(nodes)}
    return [bones.get(tree.parents[node], -1) for node in nodes]


def _world_poses(tree: NodeTree, nodes: list[int], animation: Animation, times: Seconds) -> Poses:
    poses = np.empty((len(times), len(nodes), 4, 4))
    for bone, parent in enumerate(_parents_among(tree, nodes)):
        T_parent_bone = animation.T_parent_node(nodes[bone], times)
        poses[:, bone] = poses[:, parent] @ T_parent_bone if parent >= 0 else T_parent_bone
    if not np.isfinite(poses).all():
        raise ValueError("some of its keys are not numbers")
    return poses


def _rigid(matrices: Poses) -> Poses:
    """The same places and rotations with no scale, shear or mirroring."""
    linear = rotation_of(matrices)
    linear = np.where(np.linalg.det(linear)[..., None, None] < 0, -linear, linear)
    return compose(quaternions.to_matrix(quaternions.from_matrix(linear)), matrices[..., :3, 3])


def _armature(name: str, tree: NodeTree, nodes: list[int], poses: Poses) -> Armature:
    """The skeleton in the best of the file's possible rest poses or, if none looks like one, in the likeliest."""
    names = [tree.names[node] for node in nodes]
    parents = _parents_among(tree, nodes)
    candidates = []
    for world_matrices in tree.rest_poses:
        if np.isfinite(world_matrices[nodes]).all():
            rest = _sized_as(poses[0], parents, _rigid(world_matrices[nodes]))
            candidates.append(Armature(name, names, parents, rest, tails=rest[:, :3, 3]))
    if not candidates:
        raise InputError(f"{name} has bones whose rest position is not a number.")
    bones = map_bones(candidates[0], Y, _bone_map_within(tree, candidates[0]), poses[0])
    return min(candidates, key=lambda armature: _crookedness(joint_points(armature.heads, bones)))


def _sized_as(pose: np.ndarray, parents: list[int], rest: np.ndarray) -> np.ndarray:
    """`rest` scaled to the pose's bone lengths. A skin is often bound in other units than it is animated in."""
    children = [bone for bone, parent in enumerate(parents) if parent >= 0]
    their_parents = [parents[bone] for bone in children]
    posed = np.linalg.norm(pose[children, :3, 3] - pose[their_parents, :3, 3], axis=1)
    resting = np.linalg.norm(rest[children, :3, 3] - rest[their_parents, :3, 3], axis=1)
    has_length = (posed > 0) & (resting > 0)
    scale = np.median(posed[has_length] / resting[has_length]) if has_length.any() else 1
    return compose(rest[:, :3, :3], rest[:, :3, 3] * scale)


def _crookedness(points: np.ndarray) -> float:
    """How uneven a T-pose or an A-pose is, in steps that rounding does not reach. Infinite for any other pose."""
    left = unit(points[HIPS[0]] - points[HIPS[1]])
    between_hips = points[HIPS].mean(0)
    legs = between_hips - points[ANKLES].mean(0)
    sideways = (points - between_hips) @ left
    is_straight = degrees_between(legs, points[HEAD] - points[PELVIS]) < _MOST_LEAN_DEGREES
    has_arms_out = sideways[WRISTS[0]] > sideways[SHOULDERS[0]] > 0
    if not (is_straight and has_arms_out and asymmetry(points) < _MOST_ASYMMETRY):
        return math.inf
    return asymmetry(points) // _ASYMMETRY_STEP
