"""A character from an FBX in text or of version 6, as binary FBX 7.4, which every Blender can import.

It keeps the models, meshes, skins, materials and textures. Takes are not needed of a rig, and are left out.
Blender's importer insists on the exact type of each value, which the text form does not record.
"""

import base64
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from .binary import HEADER, MAGIC, binary_bytes, object_name
from .document import Fbx, FbxObject, ObjectId, Properties
from .records import Record
from .tree import skin_joints

_FIRST_IMPORTABLE_VERSION = 7100

_VECTOR = ("Vector3D", "Vector", float)
_NUMBER = ("double", "Number", float)
_INTEGER = ("int", "Integer", int)
_CHOICE = ("enum", "", int)
_PROPERTY_TYPES = {
    **dict.fromkeys(
        ("Lcl Translation", "Lcl Rotation", "Lcl Scaling", "PreRotation", "PostRotation"), _VECTOR
    ),
    **dict.fromkeys(("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"), _VECTOR),
    **dict.fromkeys(("GeometricTranslation", "GeometricRotation", "GeometricScaling"), _VECTOR),
    **dict.fromkeys(
        ("UpAxis", "UpAxisSign", "FrontAxis", "FrontAxisSign", "CoordAxis", "CoordAxisSign"), _INTEGER
    ),
    **dict.fromkeys(("RotationOrder", "InheritType"), _CHOICE),
    **dict.fromkeys(("UnitScaleFactor", "DeformPercent"), _NUMBER),
    "RotationActive": ("bool", "", int),
    "DiffuseColor": ("ColorRGB", "Color", float),
}
"""The properties that are kept, each with FBX's two words for its type, and Python's type."""

_ARRAY_TYPES = {
    **dict.fromkeys(("Vertices", "Normals", "UV", "Colors", "Weights", "FullWeights"), np.float64),
    **dict.fromkeys(("Matrix", "Transform", "TransformLink", "TransformAssociateModel"), np.float64),
    **dict.fromkeys(("PolygonVertexIndex", "NormalsIndex", "UVIndex", "ColorIndex", "Materials"), np.int32),
    "Indexes": np.int32,
}
_LAYERS = ("LayerElementNormal", "LayerElementUV", "LayerElementColor", "LayerElementMaterial")
_WORDS = ("Name", "MappingInformationType", "ReferenceInformationType")

_KINDS = ("Model", "Geometry", "Material", "Texture", "Video", "Deformer", "Pose")
_SUBDEFORMERS = ("Cluster", "BlendShapeChannel")

_DEFAULT_AXES: Properties = {"UpAxis": [1], "FrontAxis": [2], "CoordAxis": [0]}
"""Y is up and Z the front, unless the file says otherwise."""

_SCENE_ROOT = np.int64(0)


def is_old(path: Path) -> bool:
    """Whether the file is text, or too old for the importer that every Blender has."""
    with path.open("rb") as file:
        start = file.read(HEADER.size)
    if len(start) < HEADER.size or not start.startswith(MAGIC):
        return True
    _, version = HEADER.unpack(start)
    return bool(version < _FIRST_IMPORTABLE_VERSION)


def modern_fbx(fbx: Fbx, folder: Path) -> bytes:
    """`folder` is the old file's, in which its textures are looked for."""
    kept = [entry for entry in fbx.objects.values() if entry.kind in _KINDS]
    ids = {entry.id: np.int64(number) for number, entry in enumerate(kept, 1)}
    joints = skin_joints(fbx)
    objects = [_object(entry, ids, folder, is_joint=entry in joints) for entry in kept]
    connections = list(_connections(fbx, ids))

    # FBX 6 keeps a mesh inside its model, and connects the skin to the model.
    for model in fbx.of_kind("Model"):
        if model.record["Vertices"].values:
            geometry = np.int64(len(objects) + 1)
            name = object_name(model.name, "Geometry")
            objects.append(Record("Geometry", [geometry, name, "Mesh"], list(_contents(model.record))))
            connections.append(Record("C", ["OO", geometry, ids[model.id]]))
            connections += [
                Record("C", ["OO", ids[skin.id], geometry]) for skin, _, _ in fbx.into(model, "Deformer")
            ]

    return binary_bytes(
        [
            Record("GlobalSettings", children=[_properties(_DEFAULT_AXES | fbx.settings)]),
            Record("Objects", children=objects),
            Record("Connections", children=connections),
        ]
    )


def _object(entry: FbxObject, ids: dict[ObjectId, np.int64], folder: Path, is_joint: bool) -> Record:
    children = [_properties(entry.properties)]
    if entry.kind in ("Geometry", "Deformer"):
        children += _contents(entry.record)
    elif entry.kind in ("Texture", "Video"):
        children += _image(entry.record, folder)
    elif entry.kind == "Pose":
        for node in entry.record.all("PoseNode"):
            if node["Node"].value() in ids:
                node_id = Record("Node", [ids[node["Node"].value()]])
                children.append(Record("PoseNode", children=[node_id, *_contents(node)]))
    class_name = "SubDeformer" if entry.subtype in _SUBDEFORMERS else entry.kind
    subtype = "LimbNode" if is_joint and entry.subtype != "Mesh" else entry.subtype
    return Record(entry.kind, [ids[entry.id], object_name(entry.name, class_name), subtype], children)


def _properties(properties: Properties) -> Record:
    entries = []
    for name in sorted(properties.keys() & _PROPERTY_TYPES.keys()):
        kind, label, convert = _PROPERTY_TYPES[name]
        entries.append(Record("P", [name, kind, label, "", *map(convert, properties[name])]))
    return Record("Properties70", children=entries)


def _contents(record: Record) -> Iterator[Record]:
    """The arrays of a mesh, a cluster or a pose, and the layers of a mesh."""
    for child in record.children:
        if child.name in _ARRAY_TYPES and child.values:
            yield Record(child.name, [np.nan_to_num(child.array()).astype(_ARRAY_TYPES[child.name])])
        elif child.name in _LAYERS:
            words = [Record(name, [str(child[name].value(""))]) for name in _WORDS]
            yield Record(child.name, [int(child.value(0))], [*words, *_contents(child)])


def _image(record: Record, folder: Path) -> Iterator[Record]:
    """The image's full path, since the new file lies elsewhere, and its bytes if they are embedded."""
    relative = PureWindowsPath(record["RelativeFilename"].value("")).as_posix()
    as_written = record["FileName"].value() or record["Filename"].value("")
    yield Record("FileName", [str(folder / relative) if (folder / relative).is_file() else as_written])
    if content := b"".join(map(_embedded_bytes, record["Content"].values)):
        yield Record("Content", [content])


def _embedded_bytes(piece: Any) -> bytes:
    return piece if isinstance(piece, bytes) else base64.b64decode(piece)


def _connections(fbx: Fbx, ids: dict[ObjectId, np.int64]) -> Iterator[Record]:
    children = set()
    for source, target, driven_property in fbx.connections:
        if source.id not in ids or target.id not in ids:
            continue
        if source.kind == "Texture" and target.kind == "Model":
            yield from _texture_of_fbx_6(fbx, source, target, ids)
        elif driven_property:
            yield Record("C", ["OP", ids[source.id], ids[target.id], driven_property])
        elif not (source.kind == "Deformer" and target.kind == "Model"):
            yield Record("C", ["OO", ids[source.id], ids[target.id]])
            if target.kind == "Model":
                children.add(source)
    for model in fbx.of_kind("Model"):
        if model not in children:
            yield Record("C", ["OO", ids[model.id], _SCENE_ROOT])


def _texture_of_fbx_6(
    fbx: Fbx, texture: FbxObject, model: FbxObject, ids: dict[ObjectId, np.int64]
) -> Iterator[Record]:
    """FBX 6 connects textures to the model. Each colours the material that has the same place in the list."""
    textures = [link.source for link in fbx.into(model, "Texture")]
    materials = [link.source for link in fbx.into(model, "Material")]
    if (place := textures.index(texture)) < len(materials):
        yield Record("C", ["OP", ids[texture.id], ids[materials[place].id], "DiffuseColor"])
