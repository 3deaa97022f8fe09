"""A made-up take as a tree of nodes, and glTF files of it. Only numpy."""

import json
import struct
from dataclasses import dataclass, field, replace

import numpy as np

from builders.takes import NAMES, OFFSETS, PARENTS

VRM_PARTS = {"Hips": "hips", "Spine": "spine", "Spine1": "chest", "Neck": "neck", "Head": "head"} | {
    side + own: side.lower() + part
    for side in ("Left", "Right")
    for own, part in {
        "Shoulder": "Shoulder",
        "Arm": "UpperArm",
        "ForeArm": "LowerArm",
        "Hand": "Hand",
        "UpLeg": "UpperLeg",
        "Leg": "LowerLeg",
        "Foot": "Foot",
        "ToeBase": "Toes",
    }.items()
}


@dataclass
class Skeleton:
    """Nodes with a world rotation and place on each frame, and in a rest pose. In centimetres, Y up."""

    names: list
    parents: list
    rotations: np.ndarray
    places: np.ndarray
    rest_rotations: np.ndarray
    rest_places: np.ndarray
    fps: float

    @classmethod
    def of(cls, take):
        rest = [np.array([0, 97.0, 0])]
        for offset, parent in zip(OFFSETS[1:], PARENTS[1:], strict=True):
            rest.append(rest[parent] + offset)
        unturned = np.tile(np.eye(3), (len(NAMES), 1, 1))
        return cls(list(NAMES), list(PARENTS), take.world, take.positions, unturned, np.array(rest), take.fps)

    def with_bones_along_x(self):
        """Each bone's X points at its first child, the head's up, and any other last bone's as its parent's does."""
        axes = []
        for node, parent in enumerate(self.parents):
            if node in self.parents:
                x = self.rest_places[self.parents.index(node)] - self.rest_places[node]
            else:
                x = np.array([0, 1.0, 0]) if self.names[node] == "Head" else axes[parent][:, 0].copy()
            x /= np.linalg.norm(x)
            z = np.cross(x, (0, 0, 1))
            z /= np.linalg.norm(z)
            axes.append(np.column_stack([x, np.cross(z, x), z]))
        return replace(self, rotations=self.rotations @ np.array(axes), rest_rotations=np.array(axes))

    def local(self, rest=False):
        """Rotations (frames, nodes, 3, 3) and places (frames, nodes, 3) under the parents."""
        rotations = self.rest_rotations[None] if rest else self.rotations
        places = self.rest_places[None] if rest else self.places
        is_top = np.array(self.parents) < 0
        into_parent = np.where(is_top[:, None, None], np.eye(3), rotations[:, self.parents].swapaxes(2, 3))
        reach = places - np.where(is_top[:, None], 0, places[:, self.parents])
        return into_parent @ rotations, np.einsum("fnij,fnj->fni", into_parent, reach)


def euler_degrees(matrices):
    """About X, then Y, then Z."""
    x = np.arctan2(matrices[..., 2, 1], matrices[..., 2, 2])
    y = np.arctan2(-matrices[..., 2, 0], np.hypot(matrices[..., 0, 0], matrices[..., 1, 0]))
    z = np.arctan2(matrices[..., 1, 0], matrices[..., 0, 0])
    locked = np.hypot(matrices[..., 0, 0], matrices[..., 1, 0]) < 1e-9
    x = np.where(locked, np.arctan2(-matrices[..., 1, 2], matrices[..., 1, 1]), x)
    return np.degrees(np.stack([x, y, np.where(locked, 0, z)], -1))


def _xyzw(matrices):
    half = np.radians(euler_degrees(matrices)) / 2
    cx, cy, cz = np.moveaxis(np.cos(half), -1, 0)
    sx, sy, sz = np.moveaxis(np.sin(half), -1, 0)
    parts = [sx * cy * cz - cx * sy * sz, cx * sy * cz + sx * cy * sz, cx * cy * sz - sx * sy * cz]
    return np.stack([*parts, cx * cy * cz + sx * sy * sz], -1)


@dataclass
class Gltf:
    json: dict
    buffer: bytearray = field(default_factory=bytearray)

    @classmethod
    def of(cls, skeleton):
        """In metres, with no skin and no animation."""
        rotations, places = skeleton.local(rest=True)
        nodes = [
            {"name": name, "translation": (place / 100).tolist(), "rotation": rotation.tolist()}
            for name, place, rotation in zip(skeleton.names, places[0], _xyzw(rotations[0]), strict=True)
        ]
        for node, parent in enumerate(skeleton.parents[1:], 1):
            nodes[parent].setdefault("children", []).append(node)
        return cls({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes})

    def accessor(self, values):
        """Shorts are stored as normalised."""
        is_short = values.dtype == np.int16
        content = values.tobytes() if is_short else values.astype("<f4").tobytes()
        views = self.json.setdefault("bufferViews", [])
        views.append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(content)})
        self.buffer += content
        kind = "SCALAR" if values.ndim == 1 else {16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        entry = {"bufferView": len(views) - 1, "count": len(values), "type": kind}
        entry |= {"componentType": 5122, "normalized": True} if is_short else {"componentType": 5126}
        self.json.setdefault("accessors", []).append(entry)
        return len(self.json["accessors"]) - 1

    def add_tracks(self, name, tracks, interpolation="LINEAR"):
        """Each track is a node, a path, times and values."""
        samplers = [
            {"input": self.accessor(times), "output": self.accessor(values), "interpolation": interpolation}
            for _, _, times, values in tracks
        ]
        channels = [
            {"sampler": index, "target": {"node": node, "path": path}}
            for index, (node, path, _, _) in enumerate(tracks)
        ]
        self.json.setdefault("animations", []).append(
            {"name": name, "samplers": samplers, "channels": channels}
        )
        return self

    def add_take(self, name, skeleton, quantised=False):
        rotations, places = skeleton.local()
        times = np.arange(len(places)) / skeleton.fps
        turns = (_xyzw(rotations) * 32767).round().astype(np.int16) if quantised else _xyzw(rotations)
        tracks = [(node, "rotation", times, turns[:, node]) for node in range(len(skeleton.names))]
        return self.add_tracks(name, [(0, "translation", times, places[:, 0] / 100), *tracks])

    def with_skin(self, bound=None):
        """It is bound in the rest pose of the skeleton `bound`, if one is given."""
        self.json["skins"] = [{"joints": list(range(len(self.json["nodes"])))}]
        if bound:
            matrices = np.tile(np.eye(4), (len(bound.names), 1, 1))
            matrices[:, :3] = np.dstack([bound.rest_rotations, bound.rest_places / 100])
            inverses = np.linalg.inv(matrices).swapaxes(1, 2).reshape(-1, 16)
            self.json["skins"][0]["inverseBindMatrices"] = self.accessor(inverses)
        return self

    def with_humanoid(self, extension, parts=VRM_PARTS):
        """Declares the bones as VRM does, and takes their telling names away."""
        nodes = {parts[name]: node for node, name in enumerate(NAMES) if name in parts}
        if extension == "VRM":
            bones = [{"bone": part, "node": node} for part, node in nodes.items()]
        else:
            bones = {part: {"node": node} for part, node in nodes.items()}
        self.json["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}
        for number, node in enumerate(self.json["nodes"]):
            node["name"] = f"n{number}"
        return self

    def write(self, path):
        content = dict(self.json)
        if self.buffer:
            content["buffers"] = [{"byteLength": len(self.buffer)}]
        if path.suffix == ".gltf":
            content["buffers"][0]["uri"] = "the%20keys.bin"
            (path.parent / "the keys.bin").write_bytes(self.buffer)
            path.write_text(json.dumps(content), "utf-8")
            return path
        text = json.dumps(content).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text
        if self.buffer:
            body += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
        return path
