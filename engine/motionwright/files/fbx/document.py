"""An FBX file's objects, their properties and their connections, alike for FBX 6 and 7.

FBX 7 identifies an object by a number, and FBX 6 by its class and name, as in "Model::Hips".
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ...errors import InputError
from ...rigs.matrices import Matrix
from .binary import MAGIC, read_binary
from .records import Record
from .text import read_text

Properties = dict[str, list[Any]]
ObjectId = int | str

_OLDEST_VERSION = 6000
"""Older files have no table of connections. They date from before 2005."""

_FIRST_NUMBERED_VERSION = 7000


@dataclass(frozen=True, eq=False)
class FbxObject:
    id: ObjectId
    kind: str
    """The name of its record, such as "Model" or "Deformer"."""
    name: str
    subtype: str
    """Such as "LimbNode" for a model, or "Cluster" for a deformer."""
    record: Record
    properties: Properties

    def number(self, name: str, default: float) -> float:
        return float(self.properties.get(name, [default])[0])

    def vector(self, name: str, default: float = 0.0) -> np.ndarray:
        return np.array(self.properties.get(name, [default] * 3)[:3], float)


class Connection(NamedTuple):
    source: FbxObject
    target: FbxObject
    property: str
    """The target's property that the source drives. Empty if the source simply belongs to the target."""


@dataclass(frozen=True, eq=False)
class Fbx:
    """A damaged file raises `LookupError`, `ValueError`, `TypeError`, `struct.error` or `zlib.error`."""

    top: Record
    version: int
    is_text: bool

    @classmethod
    def read(cls, path: Path) -> Self:
        data = path.read_bytes()
        is_text = not data.startswith(MAGIC)
        top, version = read_text(data) if is_text else read_binary(data)
        if not version:
            raise InputError(f"{path.name} is not an FBX file.")
        if version < _OLDEST_VERSION:
            raise InputError(
                f"{path.name} is FBX {version / 1000:g}, and the oldest that can be read is FBX 6. "
                "Save it again from the program that made it, or with Autodesk's FBX Converter."
            )
        return cls(top, version, is_text)

    @property
    def is_version_6(self) -> bool:
        return self.version < _FIRST_NUMBERED_VERSION

    @cached_property
    def settings(self) -> Properties:
        holder = self.top["Objects"] if self.is_version_6 else self.top
        return properties_of(holder["GlobalSettings"])

    @cached_property
    def objects(self) -> dict[ObjectId, FbxObject]:
        defaults = {
            definition.value(): properties_of(definition["PropertyTemplate"])
            for definition in self.top["Definitions"].all("ObjectType")
        }
        objects = {}
        for record in self.top["Objects"].children:
            values = [record.value(), *record.values] if self.is_version_6 else record.values
            if len(values) < 3:
                continue
            object_id, class_and_name, subtype = values[:3]
            name = str(class_and_name).split("::", 1)[-1]
            properties = defaults.get(record.name, {}) | properties_of(record)
            objects[object_id] = FbxObject(object_id, record.name, name, str(subtype), record, properties)
        return objects

    def of_kind(self, kind: str) -> list[FbxObject]:
        return [entry for entry in self.objects.values() if entry.kind == kind]

    @cached_property
    def connections(self) -> list[Connection]:
        """Those between two of the file's objects. The scene's root is not one."""
        connections = []
        for record in self.top["Connections"].children:
            if record.value() not in ("OO", "OP"):
                continue
            _, source, target, *driven = record.values
            if source in self.objects and target in self.objects:
                connections.append(Connection(self.objects[source], self.objects[target], "".join(driven)))
        return connections

    @cached_property
    def _by_target(self) -> dict[FbxObject, list[Connection]]:
        by_target = defaultdict(list)
        for connection in self.connections:
            by_target[connection.target].append(connection)
        return by_target

    def into(self, target: FbxObject, kind: str) -> list[Connection]:
        """The connections from objects of this kind to `target`."""
        return [entry for entry in self._by_target.get(target, ()) if entry.source.kind == kind]


def properties_of(record: Record) -> Properties:
    """The values of each property, without the words that give its type: three in FBX 7, and two in FBX 6."""
    properties = {entry.value(): entry.values[3:] for entry in record["Properties60"].children}
    properties |= {entry.value(): entry.values[4:] for entry in record["Properties70"].children}
    return {name: values for name, values in properties.items() if values}


def matrix_in(record: Record) -> Matrix:
    """FBX lists a matrix column by column."""
    return record.array().astype(float).reshape(4, 4).T
