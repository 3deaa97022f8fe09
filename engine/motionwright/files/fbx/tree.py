"""An FBX file as a tree of nodes with animations.

A model's matrix under its parent is, from the last applied to the first: its translation, rotation offset and
rotation pivot; its pre-rotation, rotation and inverse post-rotation; and its scaling about the scaling pivot.
"""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...rigs.channels import from_euler
from ...rigs.matrices import Matrix, Vector, apply, compose
from ...wire.takes import Up
from ..node_trees import Animation, NodeTree, Seconds, numbered_apart, world_pose
from .document import Fbx, FbxObject, matrix_in
from .takes import ROTATION, SCALING, TRANSLATION, Layer, Take, read_takes

JOINT_SUBTYPES = ("LimbNode", "Limb")

_ROTATION_ORDERS = ("XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX", "XYZ")
"""By the number in "RotationOrder". The axis named first is applied first. The last entry is "spheric"."""

_IGNORES_PARENT_SCALE = 2
"""The "InheritType" of Maya's joints, whose place follows their parent's scale and whose size does not."""

_RATES_BY_TIME_MODE = {
    1: 120,
    2: 100,
    3: 60,
    4: 50,
    5: 48,
    6: 30,
    7: 30,
    8: 30000 / 1001,
    9: 30000 / 1001,
    10: 25,
    11: 24,
    13: 24000 / 1001,
    15: 96,
    16: 72,
    17: 60000 / 1001,
    18: 120000 / 1001,
}
_CUSTOM_TIME_MODE = 14

_NO_ROTATION = np.array([1.0, 0, 0, 0])


@dataclass(frozen=True, eq=False)
class _Channels:
    """What animation changes of a model, on one frame or on many."""

    translation: Vector
    rotation: Float[np.ndarray, "*b 4"]
    scaling: Vector


def read_fbx_tree(path: Path) -> NodeTree:
    fbx = Fbx.read(path)
    models = fbx.of_kind("Model")
    nodes = {model: node for node, model in enumerate(models)}
    parents = [-1] * len(models)
    for child, parent, driven_property in fbx.connections:
        if child in nodes and parent in nodes and not driven_property:
            parents[nodes[child]] = nodes[parent]
    joints = {model for model in models if model.subtype in JOINT_SUBTYPES} | skin_joints(fbx).keys()
    return NodeTree(
        names=numbered_apart([model.name for model in models]),
        parents=parents,
        joints={nodes[model] for model in joints},
        rest_poses=_rest_poses(fbx, models, parents),
        animations=[_animation(take, models, parents) for take in read_takes(fbx)],
        up=_up_axis(fbx),
        fps=_frame_rate(fbx),
    )


def skin_joints(fbx: Fbx) -> dict[FbxObject, FbxObject]:
    """The models that deform a skin, each with one of its clusters of weights."""
    clusters = [deformer for deformer in fbx.of_kind("Deformer") if deformer.subtype == "Cluster"]
    return {link.source: cluster for cluster in clusters for link in fbx.into(cluster, "Model")}


def _up_axis(fbx: Fbx) -> Up:
    (axis,) = fbx.settings.get("UpAxis", [1])
    (sign,) = fbx.settings.get("UpAxisSign", [1])
    axes: tuple[Up, ...] = ("-x", "-y", "-z") if sign < 0 else ("x", "y", "z")
    return axes[int(axis)]


def _frame_rate(fbx: Fbx) -> float | None:
    (mode,) = fbx.settings.get("TimeMode", [0])
    if mode == _CUSTOM_TIME_MODE:
        (rate,) = fbx.settings.get("CustomFrameRate", [0])
    else:
        rate = _RATES_BY_TIME_MODE.get(mode) or fbx.top["Version5"]["Settings"]["FrameRate"].value(0)
    return float(rate) if float(rate) > 0 else None


def _rest_poses(
    fbx: Fbx, models: list[FbxObject], parents: list[int]
) -> list[Float[np.ndarray, "nodes 4 4"]]:
    """The bind pose if there is one, the pose that the file is left in, and the one with no rotations.

    A file with no skin seldom has a bind pose. Its models are then as they were left, often on a frame of the
    take, while Maya and MotionBuilder keep the rest pose in the pre-rotations.
    """
    bound = _bind_matrices(fbx)
    known = {node: bound[model] for node, model in enumerate(models) if model in bound}
    as_left = [_own_channels(model) for model in models]
    unrotated = [
        replace(channels, rotation=_NO_ROTATION) if model.subtype in JOINT_SUBTYPES else channels
        for model, channels in zip(models, as_left, strict=True)
    ]

    def local_matrices(pose: list[_Channels]) -> list[Matrix]:
        return [
            _local_matrix(model, channels, pose[parent].scaling if parent >= 0 else np.ones(3))
            for model, channels, parent in zip(models, pose, parents, strict=True)
        ]

    local_as_left = local_matrices(as_left)
    poses = [world_pose(parents, local_as_left), world_pose(parents, local_matrices(unrotated))]
    return [world_pose(parents, local_as_left, known), *poses] if known else poses


def _bind_matrices(fbx: Fbx) -> dict[FbxObject, Matrix]:
    """World matrices. Those of the skin's clusters are the ones that deform it, so they overrule a stored pose."""
    matrices = {}
    for pose in fbx.of_kind("Pose"):
        for entry in pose.record.all("PoseNode") if pose.subtype == "BindPose" else ():
            if entry["Node"].value() in fbx.objects and entry["Matrix"].values:
                matrices[fbx.objects[entry["Node"].value()]] = matrix_in(entry["Matrix"])
    for model, cluster in skin_joints(fbx).items():
        if cluster.record["TransformLink"].values:
            matrices[model] = matrix_in(cluster.record["TransformLink"])
    return matrices


def _rotation(model: FbxObject, degrees: Vector) -> Float[np.ndarray, "*b 4"]:
    order = int(model.number("RotationOrder", 0)) if model.number("RotationActive", 0) else 0
    return from_euler(np.radians(degrees), _ROTATION_ORDERS[order])


def _own_channels(model: FbxObject) -> _Channels:
    return _Channels(
        model.vector(TRANSLATION), _rotation(model, model.vector(ROTATION)), model.vector(SCALING, 1)
    )


def _local_matrix(model: FbxObject, channels: _Channels, parent_scaling: Vector) -> Matrix:
    rotation = quaternions.to_matrix(channels.rotation)
    if model.number("RotationActive", 0):
        pre_rotation = quaternions.to_matrix(from_euler(np.radians(model.vector("PreRotation")), "XYZ"))
        post_rotation = quaternions.to_matrix(from_euler(np.radians(model.vector("PostRotation")), "XYZ"))
        rotation = pre_rotation @ rotation @ post_rotation.T

    rotation_pivot = model.vector("RotationPivot")
    scaled_origin = model.vector("ScalingOffset") + model.vector("ScalingPivot") * (1 - channels.scaling)
    rotated_origin = rotation_pivot + apply(rotation, scaled_origin - rotation_pivot)
    translation = channels.translation + model.vector("RotationOffset") + rotated_origin

    linear = rotation * channels.scaling[..., None, :]
    if model.number("InheritType", 0) == _IGNORES_PARENT_SCALE:
        linear = linear / np.where(parent_scaling == 0, 1, parent_scaling)[..., None]
    return compose(linear, translation)


def _animation(take: Take, models: list[FbxObject], parents: list[int]) -> Animation:
    key_times = {}
    for node, model in enumerate(models):
        tracks = [track for layer in take.layers for track in layer.tracks.get(model, {}).values()]
        if times := [curve.times for track in tracks for curve in track.curves.values()]:
            key_times[node] = times
    return Animation(
        take.name, key_times, partial(_animated_matrix, take, models, parents), take.stated_seconds
    )


def _animated_matrix(
    take: Take, models: list[FbxObject], parents: list[int], node: int, times: Seconds
) -> Matrix:
    model = models[node]
    parent_scaling = np.ones(3)
    if parents[node] >= 0 and model.number("InheritType", 0) == _IGNORES_PARENT_SCALE:
        parent_scaling = _layered(take.layers, models[parents[node]], SCALING, times)
    channels = _Channels(
        translation=_layered(take.layers, model, TRANSLATION, times),
        rotation=_layered_rotation(take.layers, model, times),
        scaling=_layered(take.layers, model, SCALING, times),
    )
    return _local_matrix(model, channels, parent_scaling)


def _layered(layers: list[Layer], model: FbxObject, name: str, times: Seconds) -> Vector:
    """A model's translation, scaling or Euler angles, through all the layers."""
    neutral = 1.0 if name == SCALING else 0.0
    own = model.vector(name, neutral)
    values = own
    for layer in layers:
        if not (track := layer.tracks.get(model, {}).get(name)):
            continue
        if not layer.is_additive:
            values = values + layer.weight * (track.at(times, own) - values)
        elif name == SCALING:
            values = values * (1 + layer.weight * (track.at(times, np.ones(3)) - 1))
        else:
            values = values + layer.weight * track.at(times, np.zeros(3))
    return values


def _layered_rotation(layers: list[Layer], model: FbxObject, times: Seconds) -> Float[np.ndarray, "*b 4"]:
    multiplied = [layer for layer in layers if layer.is_additive and not layer.adds_euler_angles]
    by_angle = [layer for layer in layers if layer not in multiplied]
    rotation = _rotation(model, _layered(by_angle, model, ROTATION, times))
    for layer in multiplied:
        if track := layer.tracks.get(model, {}).get(ROTATION):
            added = quaternions.log(_rotation(model, track.at(times, np.zeros(3))))
            rotation = quaternions.multiply(rotation, quaternions.exp(layer.weight * added))
    return rotation
