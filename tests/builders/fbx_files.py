"""FBX files of a `scene_files.Skeleton`, of version 6 or 7, as text or binary. Only numpy."""

import struct
import zlib

import numpy as np

from builders.scene_files import euler_degrees

TICKS_A_SECOND = 46_186_158_000


class Letter(str):
    """A value that FBX writes without quotes."""


class Fbx:
    """A file in the making. A record is a tuple: a name, values and children. Objects go by "Class::name"."""

    def __init__(self, version=7400, fps_mode=11, up_axis=1):
        self.version = version
        self.objects = []
        self.connections = []
        self.takes = []
        self._ids = {}
        axes = {
            "UpAxis": up_axis,
            "UpAxisSign": 1,
            "FrontAxis": 3 - up_axis,
            "FrontAxisSign": 3 - 2 * up_axis,
        }
        self.settings = ("GlobalSettings", [], [self._properties(axes | {"TimeMode": fps_mode})])

    @property
    def is_old(self):
        return self.version < 7000

    def _id(self, name):
        if self.is_old:
            return name
        return np.int64(0 if name == "Model::Scene" else self._ids.setdefault(name, len(self._ids) + 1000))

    def _properties(self, properties):
        records = []
        for name, value in properties.items():
            values = [float(number) for number in value] if np.ndim(value) else [value]
            kind = ("Vector3D", "Vector") if np.ndim(value) else ("double", "Number")
            if isinstance(value, int):
                kind = (
                    ("enum", "")
                    if name in ("TimeMode", "RotationOrder", "InheritType")
                    else ("int", "Integer")
                )
                kind = ("bool", "") if name == "RotationActive" else kind
            words = [kind[0], ""] if self.is_old else [*kind, ""]
            records.append(("Property" if self.is_old else "P", [name, *words, *values], []))
        return ("Properties60" if self.is_old else "Properties70", [], records)

    def array(self, name, values):
        values = np.ravel(values)
        return (name, values.tolist() if self.is_old else [values], [])

    def add(self, kind, name, subtype, properties=None, children=()):
        identity = [name] if self.is_old else [self._id(name), name]
        self.objects.append((kind, [*identity, subtype], [self._properties(properties or {}), *children]))

    def connect(self, source, target, driven=None):
        values = ["OP" if driven else "OO", self._id(source), self._id(target), *filter(None, [driven])]
        self.connections.append(("Connect" if self.is_old else "C", values, []))

    def add_model(self, name, parent, subtype, properties):
        self.add("Model", f"Model::{name}", subtype, properties)
        self.connect(f"Model::{name}", f"Model::{parent or 'Scene'}")
        if subtype == "LimbNode" and not self.is_old:
            self.add(
                "NodeAttribute", f"NodeAttribute::{name}", subtype, children=[("TypeFlags", ["Skeleton"], [])]
            )
            self.connect(f"NodeAttribute::{name}", f"Model::{name}")

    def add_skeleton(self, skeleton, subtypes=None, left_on_frame=None, joint_orients=False):
        """With `joint_orients`, the rest pose is in the pre-rotations, as in Maya."""
        rest_rotations, rest_places = skeleton.local(rest=True)
        self._orients = (
            rest_rotations[0] if joint_orients else np.tile(np.eye(3), (len(rest_places[0]), 1, 1))
        )
        rotations, places = skeleton.local(rest=left_on_frame is None)
        angles = euler_degrees(self._orients.swapaxes(1, 2) @ rotations[left_on_frame or 0])
        for node, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
            properties = {"Lcl Translation": places[left_on_frame or 0, node], "Lcl Rotation": angles[node]}
            properties |= {"RotationActive": 1, "PreRotation": euler_degrees(self._orients[node])}
            subtype = subtypes[node] if subtypes else "LimbNode"
            self.add_model(name, skeleton.names[parent] if parent >= 0 else None, subtype, properties)
        return self

    def add_skin(self, skeleton):
        """A triangle on each bone, bound in the rest pose."""
        corners = skeleton.rest_places[:, None] + 3 * np.eye(3)
        indices = np.arange(3 * len(corners), dtype=np.int32).reshape(-1, 3)
        polygons = np.where([False, False, True], ~indices, indices)
        mesh = [self.array("Vertices", corners), self.array("PolygonVertexIndex", polygons)]
        self.add("Model", "Model::Body", "Mesh", children=mesh if self.is_old else ())
        self.connect("Model::Body", "Model::Scene")
        if not self.is_old:
            self.add("Geometry", "Geometry::Body", "Mesh", children=mesh)
            self.connect("Geometry::Body", "Model::Body")
        self.add("Deformer", "Deformer::Skin", "Skin")
        self.connect("Deformer::Skin", "Model::Body" if self.is_old else "Geometry::Body")
        for node, name in enumerate(skeleton.names):
            bind = np.eye(4)
            bind[:3] = np.column_stack([skeleton.rest_rotations[node], skeleton.rest_places[node]])
            arrays = {"Indexes": indices[node], "Weights": np.ones(3)}
            arrays |= {"Transform": np.linalg.inv(bind).T, "TransformLink": bind.T}
            self.add(
                "Deformer", f"SubDeformer::{name}", "Cluster", None, [self.array(*a) for a in arrays.items()]
            )
            self.connect(f"SubDeformer::{name}", "Deformer::Skin")
            self.connect(f"Model::{name}", f"SubDeformer::{name}")
        return self

    def add_take(self, name, skeleton):
        rotations, places = skeleton.local()
        angles = euler_degrees(self._orients.swapaxes(1, 2) @ rotations)
        tracks = {}
        for node, model in enumerate(skeleton.names):
            tracks[model] = {"Lcl Translation": places[:, node], "Lcl Rotation": angles[:, node]}
        return self.add_tracks(name, np.arange(len(places)) / skeleton.fps, tracks)

    def add_tracks(self, take, seconds, tracks, layer="BaseLayer", slope=None, stated_seconds=0):
        """`tracks` has, by model and property, three values for each key. They are cubic if given a `slope`."""
        ticks = (np.array(seconds) * TICKS_A_SECOND).round().astype(np.int64)
        if self.is_old:
            models = [self._listed_model(name, ticks, own, slope) for name, own in tracks.items()]
            self.takes.append(("Take", [take], models))
            return self
        stack = f"AnimStack::{take}"
        layer = f"AnimLayer::{take} {layer}"
        if stack not in self._ids:
            self.add("AnimationStack", stack, "", {"LocalStop": np.int64(stated_seconds * TICKS_A_SECOND)})
        self.add("AnimationLayer", layer, "")
        self.connect(layer, stack)
        for model, own in tracks.items():
            for driven, values in own.items():
                self._add_curve_node(
                    f"AnimCurveNode::{len(self._ids)}", layer, model, driven, ticks, values, slope
                )
        return self

    def _add_curve_node(self, name, layer, model, driven, ticks, values, slope):
        self.add("AnimationCurveNode", name, "")
        self.connect(name, layer)
        self.connect(name, f"Model::{model}", driven)
        for axis, column in zip("XYZ", np.transpose(values), strict=True):
            arrays = {
                "KeyTime": ticks,
                "KeyValueFloat": column.astype(np.float32),
                "KeyAttrFlags": np.int32([0x4 if slope is None else 0x408]),
                "KeyAttrDataFloat": np.float32([slope or 0, slope or 0, 0, 0]),
                "KeyAttrRefCount": np.int32([len(ticks)]),
            }
            curve = f"AnimCurve::{len(self._ids)}"
            self.add("AnimationCurve", curve, "", children=[self.array(*entry) for entry in arrays.items()])
            self.connect(curve, name, f"d|{axis}")

    def _listed_model(self, name, ticks, tracks, slope):
        mode = [Letter("L")] if slope is None else [Letter("U"), Letter("s"), slope, slope, Letter("n")]
        channels = []
        for driven, values in tracks.items():
            axes = []
            for axis, column in zip("XYZ", np.transpose(values), strict=True):
                keys = [
                    x for tick, value in zip(ticks, column, strict=True) for x in (tick, float(value), *mode)
                ]
                fields = {
                    "Default": [float(column[0])],
                    "KeyVer": [4005],
                    "KeyCount": [len(ticks)],
                    "Key": keys,
                }
                axes.append(("Channel", [axis], [(field, content, []) for field, content in fields.items()]))
            channels.append(("Channel", [driven.removeprefix("Lcl ")[0]], axes))
        return ("Model", [f"Model::{name}"], [("Channel", ["Transform"], channels)])

    def write(self, path, text=False):
        header = ("FBXHeaderExtension", [], [("FBXVersion", [self.version], [])])
        records = [header] if self.is_old else [header, self.settings]
        records.append(("Objects", [], [*self.objects, self.settings] if self.is_old else self.objects))
        records += [("Connections", [], self.connections), ("Takes", [], self.takes)]
        if text:
            version = f"{self.version // 1000}.{self.version // 100 % 10}.0"
            path.write_bytes("\r\n".join([f"; FBX {version} project file", *_lines(records)]).encode())
        else:
            start = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", self.version)
            path.write_bytes(
                start + _packed(records, len(start), "<QQQB" if self.version >= 7500 else "<IIIB")
            )
        return path


def _lines(records):
    for name, values, children in records:
        if values and isinstance(values[0], np.ndarray):
            numbers = values[0].view(np.int32) if name == "KeyAttrDataFloat" else values[0]
            yield from (f"{name}: *{len(numbers)} {{", "a: " + ",\r\n".join(map(str, numbers.tolist())), "}")
            continue
        line = f"{name}: " + ",".join(f'"{value}"' if type(value) is str else str(value) for value in values)
        yield from [line + " {", *_lines(children), "}"] if children or not values else [line]


def _packed(records, offset, layout):
    data = b""
    for name, values, children in records:
        content = b"".join(map(_packed_value, values))
        start = offset + len(data) + struct.calcsize(layout) + len(name) + len(content)
        nested = _packed(children, start, layout) if children else b""
        data += struct.pack(layout, start + len(nested), len(values), len(content), len(name))
        data += name.encode() + content + nested
    return data + bytes(struct.calcsize(layout))


def _packed_value(value):
    if isinstance(value, Letter):
        return b"C" + value.encode()
    if isinstance(value, str):
        text = "\0\x01".join(value.split("::")[::-1]).encode()
        return b"S" + struct.pack("<I", len(text)) + text
    if isinstance(value, np.ndarray):
        letter = {"int32": b"i", "int64": b"l", "float32": b"f", "float64": b"d"}[value.dtype.name]
        deflated = zlib.compress(value.tobytes())
        return letter + struct.pack("<III", len(value), 1, len(deflated)) + deflated
    if isinstance(value, np.int64):
        return b"L" + struct.pack("<q", value)
    return b"I" + struct.pack("<i", value) if isinstance(value, int) else b"D" + struct.pack("<d", value)
