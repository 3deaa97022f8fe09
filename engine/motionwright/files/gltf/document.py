"""A glTF file's JSON, and the arrays that its accessors stand for."""

import base64
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np
from jaxtyping import Float

from ...errors import InputError
from ...wire import glb

Json = dict[str, Any]

_COMPONENTS = {5120: "<i1", 5121: "<u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

_MAX_ROWS = 10_000_000
"""An accessor needs no bytes behind it, so its count could otherwise ask for any amount of memory."""


@dataclass(frozen=True, eq=False)
class Gltf:
    """A damaged file raises `LookupError`, `ValueError`, `TypeError` or `struct.error`."""

    path: Path
    json: Json
    binary_chunk: memoryview
    _buffers: dict[int, memoryview] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        data = memoryview(path.read_bytes())
        is_binary = data[: len(glb.MAGIC)] == glb.MAGIC
        text, binary_chunk = glb.chunks(data) if is_binary else (data, memoryview(b""))
        content = json.loads(bytes(text).rstrip(b"\0"))
        version = str(content["asset"]["version"])
        if not version.startswith("2"):
            raise InputError(f"{path.name} is glTF {version[:10]}. Convert it to glTF 2.0.")
        return cls(path, content, binary_chunk)

    def array(self, index: int) -> Float[np.ndarray, "rows width"]:
        """The values of an accessor."""
        accessor = self.json["accessors"][index]
        dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
        width = _WIDTHS[accessor["type"]]
        if accessor["count"] > _MAX_ROWS:
            raise InputError(f"{self.path.name} has a curve of more than {_MAX_ROWS:,} keys. Split the take.")
        if "bufferView" in accessor:
            values = self._rows(accessor, accessor["count"], width, dtype).astype(float)
        else:
            values = np.zeros((accessor["count"], width))
        if sparse := accessor.get("sparse"):
            index_dtype = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._rows(sparse["indices"], sparse["count"], 1, index_dtype)[:, 0]
            values[rows] = self._rows(sparse["values"], sparse["count"], width, dtype)
        if accessor.get("normalized"):
            values = (values / np.iinfo(dtype).max).clip(min=-1)
        return values

    def _rows(self, place: Json, count: int, width: int, dtype: np.dtype) -> np.ndarray:
        view = self.json["bufferViews"][place["bufferView"]]
        if any("meshopt" in extension for extension in view.get("extensions", ())):
            raise InputError(
                f"{self.path.name} is compressed with meshopt. Save it again without compression."
            )
        offset = view.get("byteOffset", 0) + place.get("byteOffset", 0)
        stride = view.get("byteStride") or width * dtype.itemsize
        return np.ndarray(
            (count, width), dtype, self._buffer(view["buffer"]), offset, (stride, dtype.itemsize)
        )

    def _buffer(self, index: int) -> memoryview:
        if index not in self._buffers:
            uri = self.json["buffers"][index].get("uri")
            self._buffers[index] = self.binary_chunk if uri is None else memoryview(self._fetch(uri))
        return self._buffers[index]

    def _fetch(self, uri: str) -> bytes:
        """Bytes written in the JSON itself, or those of a file beside it. Nothing is downloaded."""
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        path = self.path.parent / unquote(uri)
        if not path.is_file():
            raise InputError(
                f"{self.path.name} keeps its data in {unquote(uri)[:200]}, which is not beside it."
            )
        return path.read_bytes()
