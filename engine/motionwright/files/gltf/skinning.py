"""Making a skeleton of a glTF file that has no skin. Blender would import its nodes as empties."""

import json
from pathlib import Path
from urllib.parse import quote, unquote

from ...wire.glb import glb_bytes
from ..node_trees import NodeTree
from .document import Gltf, Json


def with_a_skin(gltf: Gltf, tree: NodeTree) -> bytes:
    """A .glb in which the largest tree's nodes are joints. Its meshes then ride on them, as rigid parts."""
    nodes = gltf.json.get("nodes", [])
    largest = tree.skeletons()[0]
    joints = [node for node in largest if "mesh" not in nodes[node] or nodes[node].get("children")]
    content = gltf.json | {
        "nodes": [node | {"name": name} for node, name in zip(nodes, tree.names, strict=True)],
        "skins": [{"joints": joints}] if joints else [],
    }
    for kind in ("buffers", "images"):
        content[kind] = [_with_full_path(entry, gltf.path.parent) for entry in content.get(kind, ())]
    return glb_bytes(json.dumps(content).encode(), bytes(gltf.binary_chunk))


def _with_full_path(entry: Json, folder: Path) -> Json:
    """The new file lies elsewhere, and must still find those beside the old one."""
    if "uri" not in entry or entry["uri"].startswith("data:"):
        return entry
    return entry | {"uri": quote((folder / unquote(entry["uri"])).absolute().as_posix(), safe="/:")}
