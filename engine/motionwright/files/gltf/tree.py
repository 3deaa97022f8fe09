"""A glTF file as a tree of nodes with animations."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from jaxtyping import Float

from ...body import quaternions
from ...body.arrays import unit
from ...rigs.matrices import Matrix, compose
from ..bone_maps import vrm_bone_map
from ..interpolation import hermite, locate
from ..node_trees import Animation, NodeTree, Seconds, numbered_apart, world_pose
from .document import Gltf, Json

_DEFAULTS = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
"""The properties that move a node. glTF writes a quaternion as xyzw."""

_XYZW_TO_WXYZ = [3, 0, 1, 2]

_ROUNDING = 1e-3
"""How far two matrices of the same pose may differ, after being stored in 32 bits and inverted."""

_MOST_DIFFERENCE = 0.6
"""Between a joint as bound and as left: a turn of about 45 degrees. More is taken for other axes or units."""


@dataclass(frozen=True, eq=False)
class _Track:
    """The keys of one property of one node."""

    times: Seconds
    values: Float[np.ndarray, "rows width"]
    """A row for each key. A cubic spline has three: the slope in, the value and the slope out."""
    interpolation: str
    is_rotation: bool

    def at(self, times: Seconds) -> Float[np.ndarray, "times width"]:
        before, after, share = locate(self.times, times)
        share = share[:, None]
        if self.interpolation == "CUBICSPLINE":
            slopes_in, values, slopes_out = self.values.reshape(len(self.times), 3, -1).swapaxes(0, 1)
            gap = (self.times[after] - self.times[before])[:, None]
            return hermite(
                values[before], slopes_out[before] * gap, values[after], slopes_in[after] * gap, share
            )
        start = self.values[before]
        end = self.values[after]
        if self.interpolation == "STEP":
            return start
        if self.is_rotation:
            return _as_xyzw(quaternions.slerp(_as_wxyz(start), _as_wxyz(end), share))
        return start + share * (end - start)


def _as_wxyz(xyzw: np.ndarray) -> np.ndarray:
    return unit(xyzw[..., _XYZW_TO_WXYZ])


def _as_xyzw(wxyz: np.ndarray) -> np.ndarray:
    return np.roll(wxyz, -1, axis=-1)


def read_gltf_tree(path: Path) -> NodeTree:
    return gltf_tree(Gltf.read(path))


def gltf_tree(gltf: Gltf) -> NodeTree:
    nodes = gltf.json.get("nodes", [])
    names = numbered_apart([str(node.get("name") or f"Node_{index}") for index, node in enumerate(nodes)])
    parents = [-1] * len(nodes)
    for index, node in enumerate(nodes):
        for child in node.get("children", ()):
            parents[child] = index
    return NodeTree(
        names=names,
        parents=parents,
        joints={joint for skin in gltf.json.get("skins", ()) for joint in skin["joints"]},
        rest_poses=_rest_poses(gltf, parents),
        animations=[_animation(gltf, entry) for entry in gltf.json.get("animations", ())],
        up="y",
        bone_map=vrm_bone_map(gltf.json | {"nodes": [{"name": name} for name in names]}),
    )


def _local_matrix(node: Json, animated: dict[str, np.ndarray] | None = None) -> Matrix:
    """A node's matrix under its parent, with any `animated` values in place of its own."""
    if "matrix" in node and not animated:
        return np.array(node["matrix"], float).reshape(4, 4).T
    values = {name: np.array(node.get(name, default), float) for name, default in _DEFAULTS.items()}
    values |= animated or {}
    rotation = quaternions.to_matrix(_as_wxyz(values["rotation"]))
    return compose(rotation * values["scale"][..., None, :], values["translation"])


def _rest_poses(gltf: Gltf, parents: list[int]) -> list[Float[np.ndarray, "nodes 4 4"]]:
    """The pose that the skin was bound in, and the one that the nodes are left in."""
    local_as_left = [_local_matrix(node) for node in gltf.json.get("nodes", ())]
    as_left = world_pose(parents, local_as_left)
    local_as_bound = list(local_as_left)
    T_mesh_top: dict[int, Matrix] = {}
    for skin in gltf.json.get("skins", ()):
        T_mesh_joint = _bind_matrices(gltf, skin)
        for joint, bind in T_mesh_joint.items():
            if parents[joint] in T_mesh_joint:
                local_as_bound[joint] = np.linalg.pinv(T_mesh_joint[parents[joint]]) @ bind
            else:
                T_mesh_top.setdefault(joint, bind)
    if np.allclose(local_as_bound, local_as_left, atol=_ROUNDING):
        return [as_left]
    tops = {top: _bound_in_world(gltf, top, bind, as_left) for top, bind in T_mesh_top.items()}
    topmost = {top: matrix for top, matrix in tops.items() if not _hangs_from_any(top, tops, parents)}
    return [world_pose(parents, local_as_bound, topmost), as_left]


def _bind_matrices(gltf: Gltf, skin: Json) -> dict[int, Matrix]:
    """Each joint as it was bound, in its mesh's own space."""
    if "inverseBindMatrices" not in skin:
        return {}
    inverses = gltf.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    return dict(zip(skin["joints"], np.linalg.pinv(inverses), strict=False))


def _hangs_from_any(node: int, others: Collection[int], parents: list[int]) -> bool:
    for _ in parents:  # A damaged file may have a node that is its own ancestor.
        node = parents[node]
        if node < 0 or node in others:
            break
    return node in others


def _bound_in_world(
    gltf: Gltf, joint: int, T_mesh_joint: Matrix, as_left: Float[np.ndarray, "nodes 4 4"]
) -> Matrix:
    """A skin's top joint as it was bound, or else as it is left.

    The file does not say what a mesh's space is. Exporters use the world's, or that of the mesh's node.
    """
    skinned = [node for node, entry in enumerate(gltf.json["nodes"]) if "skin" in entry]
    candidates = [T_world_mesh @ T_mesh_joint for T_world_mesh in (np.eye(4), *as_left[skinned])]
    left = as_left[joint, :3, :3]

    def difference(matrix: Matrix) -> float:
        return float(np.linalg.norm(matrix[:3, :3] - left) / np.linalg.norm(left))

    nearest = min(candidates, key=difference)
    return nearest if difference(nearest) < _MOST_DIFFERENCE else as_left[joint]


def _animation(gltf: Gltf, entry: Json) -> Animation:
    array = cache(gltf.array)  # Most tracks share their times.
    tracks: dict[int, dict[str, _Track]] = {}
    for channel in entry.get("channels", ()):
        target = channel["target"]
        if "node" not in target or target["path"] not in _DEFAULTS:
            continue
        sampler = entry["samplers"][channel["sampler"]]
        track = _Track(
            times=array(sampler["input"])[:, 0],
            values=array(sampler["output"]),
            interpolation=sampler.get("interpolation", "LINEAR"),
            is_rotation=target["path"] == "rotation",
        )
        if len(track.times):
            tracks.setdefault(target["node"], {})[target["path"]] = track
    return Animation(
        name=str(entry.get("name", "")),
        key_times={node: [track.times for track in own.values()] for node, own in tracks.items()},
        T_parent_node=partial(_animated_matrix, gltf, tracks),
    )


def _animated_matrix(gltf: Gltf, tracks: dict[int, dict[str, _Track]], node: int, times: Seconds) -> Matrix:
    animated = {name: track.at(times) for name, track in tracks.get(node, {}).items()}
    return _local_matrix(gltf.json["nodes"][node], animated)
