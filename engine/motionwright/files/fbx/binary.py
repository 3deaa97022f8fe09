"""The binary form of FBX.

A record is its end's offset, its count of values, their length in bytes, its name, the values, and its children,
which an all-zero record ends. Each value starts with a letter that gives its type.
"""

import struct
import zlib
from typing import Any

import numpy as np

from .records import Record, decoded

MAGIC = b"Kaydara FBX Binary  \0"
HEADER = struct.Struct(f"<{len(MAGIC)}s2xI")
"""The magic and the version."""

WRITTEN_VERSION = 7400

_FIRST_WIDE_VERSION = 7500
"""From here on, a record's offsets have 64 bits."""

_NARROW_RECORD = struct.Struct("<IIIB")
_WIDE_RECORD = struct.Struct("<QQQB")
_ARRAY_HEADER = struct.Struct("<III")
"""The count, whether the bytes are deflated, and their length."""

_LENGTH = struct.Struct("<I")
_SCALARS = {
    letter: struct.Struct(f"<{code}")
    for letter, code in {
        "Z": "b",
        "B": "B",
        "C": "B",
        "Y": "h",
        "I": "i",
        "L": "q",
        "F": "f",
        "D": "d",
    }.items()
}
_ARRAYS = {"b": "<u1", "c": "<u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}

_NAME_THEN_CLASS = "\0\x01"
"""Joins "Hips" to "Model" where the text form has "Model::Hips"."""

_MAX_ARRAY_BYTES = 2 << 30
"""All arrays together, once inflated. A small file could otherwise ask for any amount of memory."""


def read_binary(data: bytes) -> tuple[Record, int]:
    """The file's records under a nameless one, and its version. Names are as in the text form."""
    _, version = HEADER.unpack_from(data)
    reader = _Reader(data, version)
    return Record("", children=reader.records(until=len(data))), version


class _Reader:
    def __init__(self, data: bytes, version: int) -> None:
        self._data = data
        self._position = HEADER.size
        self._record_header = _WIDE_RECORD if version >= _FIRST_WIDE_VERSION else _NARROW_RECORD
        self._array_bytes = 0

    def records(self, until: int) -> list[Record]:
        records = []
        while self._position < until:
            end, value_count, _, name_length = self._unpack(self._record_header)
            if end == 0:
                break
            if not self._position <= end <= len(self._data):
                raise ValueError("it is cut short")
            name = decoded(self._take(name_length))
            values = [self._value() for _ in range(value_count)]
            records.append(Record(name, values, self.records(until=end)))
            self._position = max(self._position, end)
        return records

    def _take(self, length: int) -> bytes:
        self._position += length
        return self._data[self._position - length : self._position]

    def _unpack(self, layout: struct.Struct) -> tuple[Any, ...]:
        return layout.unpack(self._take(layout.size))

    def _value(self) -> Any:
        letter = self._take(1).decode("latin-1")
        if letter in _SCALARS:
            (number,) = self._unpack(_SCALARS[letter])
            is_letter = letter == "C" and chr(number).isalpha()
            return chr(number) if is_letter else number
        if letter in _ARRAYS:
            return self._array(np.dtype(_ARRAYS[letter]))
        if letter not in ("S", "R"):
            raise ValueError(f"it has a value of the unknown type {letter!r}")
        content = self._take(*self._unpack(_LENGTH))
        if letter == "R":
            return content
        return "::".join(decoded(content).split(_NAME_THEN_CLASS)[::-1])

    def _array(self, dtype: np.dtype) -> np.ndarray:
        count, is_deflated, length = self._unpack(_ARRAY_HEADER)
        size = count * dtype.itemsize
        self._array_bytes += size
        if self._array_bytes > _MAX_ARRAY_BYTES:
            raise ValueError(f"its arrays hold more than {_MAX_ARRAY_BYTES >> 30} GB")
        content = self._take(length)
        if is_deflated and size:
            content = zlib.decompressobj().decompress(content, size)
        return np.frombuffer(content, dtype, count)


def binary_bytes(records: list[Record]) -> bytes:
    """A whole file. An `int` is written with 32 bits, and a `np.int64`, as an object's id must be, with 64."""
    data = bytearray(MAGIC + b"\x1a\0" + _LENGTH.pack(WRITTEN_VERSION))
    _write_records(data, records)
    return bytes(data)


def object_name(name: str, class_name: str) -> str:
    """An object's name and class, joined as `binary_bytes` must be given them."""
    return name + _NAME_THEN_CLASS + class_name


def _write_records(data: bytearray, records: list[Record]) -> None:
    for record in records:
        start = len(data)
        name = record.name.encode()
        values = b"".join(map(_value_bytes, record.values))
        data += bytes(_NARROW_RECORD.size) + name + values
        if record.children or not record.values:
            _write_records(data, record.children)
        _NARROW_RECORD.pack_into(data, start, len(data), len(record.values), len(values), len(name))
    data += bytes(_NARROW_RECORD.size)


def _value_bytes(value: Any) -> bytes:
    if isinstance(value, np.ndarray):
        letter = next(letter for letter, dtype in _ARRAYS.items() if value.dtype == dtype)
        return letter.encode() + _ARRAY_HEADER.pack(len(value), False, value.nbytes) + value.tobytes()
    if isinstance(value, str):
        return b"S" + _LENGTH.pack(len(value.encode())) + value.encode()
    if isinstance(value, bytes):
        return b"R" + _LENGTH.pack(len(value)) + value
    letter = "L" if isinstance(value, np.int64) else "I" if isinstance(value, int) else "D"
    return letter.encode() + _SCALARS[letter].pack(value)
