"""The plain data in a pickle, read without running it.

A pickle is a program for a stack machine, which Python's own reader lets import and call anything. This reader
only follows its steps on a stack of its own. Arrays and tensors are rebuilt here from their bytes, by the rows of
`_BUILDERS`; whatever else the file names stays an inert `Unbuilt` record. Nothing is imported, and nothing called.
"""

import io
import math
import pickletools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_TENSOR_TYPES = {
    "torch.FloatStorage": "<f4",
    "torch.DoubleStorage": "<f8",
    "torch.HalfStorage": "<f2",
    "torch.LongStorage": "<i8",
    "torch.IntStorage": "<i4",
    "torch.BoolStorage": "?",
}

_PLAIN_KINDS = "biufSU"
"""Of numpy's types: booleans, integers, floats and text."""

_WITHOUT_EFFECT = {"PROTO", "FRAME", "STOP", "READONLY_BUFFER"}
_LITERALS = {
    *("INT", "BININT", "BININT1", "BININT2", "LONG", "LONG1", "LONG4", "FLOAT", "BINFLOAT"),
    *("STRING", "BINSTRING", "SHORT_BINSTRING", "UNICODE", "BINUNICODE", "SHORT_BINUNICODE", "BINUNICODE8"),
    *("BINBYTES", "SHORT_BINBYTES", "BINBYTES8", "BYTEARRAY8"),
}
"""Steps whose argument is a number, text or bytes to push."""

_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False}
_EMPTY = {"EMPTY_DICT": dict, "EMPTY_LIST": list, "EMPTY_TUPLE": tuple, "EMPTY_SET": list}
_TUPLE_LENGTHS = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}

_STORAGE_PREAMBLE = 3
"""Pickles before the one that describes a tensor's storage: torch's mark, version and machine."""

_MOST_REPEATED_VALUES = 10_000_000
"""A tensor may repeat its storage's values, as a shape does for each frame, but not until memory runs out."""

LoadStorage = Callable[[str, int], bytes]
"""The bytes of a tensor's storage, from its key and their number."""


@dataclass(eq=False)
class Unbuilt:
    """An object that the pickle asks to have made."""

    kind: str
    """The dotted name of its class, or of the function that would make it."""
    arguments: tuple = ()
    state: Any = None
    built: Any = None
    """The array that it turned out to be, once its state was known."""


def _as_bytes(data: bytes | bytearray | str) -> bytes | bytearray:
    """Python 2 pickled bytes as text."""
    return data.encode("latin-1") if isinstance(data, str) else data


def _dtype(record: Unbuilt) -> np.dtype:
    """The type that a record of `numpy.dtype` describes, from its code and byte order alone."""
    code = record.arguments[0]
    byte_order = record.state[1]
    return np.dtype(object) if code.startswith("O") else np.dtype(str(code)).newbyteorder(byte_order)


def _array(data: Any, dtype: np.dtype, shape: tuple[int, ...], order: str) -> Any:
    """An array of plain values. One of objects becomes their list, or the object itself if it has no axes."""
    if dtype.kind == "O":
        return data if shape else data[0]
    if dtype.kind not in _PLAIN_KINDS:
        return None
    return np.frombuffer(_as_bytes(data), dtype).reshape(shape, order="F" if order == "F" else "C")


def _tensor(storage: Any, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: Any) -> Any:
    if not isinstance(storage, np.ndarray) or math.prod(shape) > max(len(storage), _MOST_REPEATED_VALUES):
        return None
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage.data, offset * size, [step * size for step in strides])


def _lone_storage(data: bytes) -> Any:
    """The storage of a tensor that was pickled outside `torch.save`. Its bytes come last."""
    stream = io.BytesIO(data)
    for _ in range(_STORAGE_PREAMBLE):
        read_pickle(stream)
    return read_pickle(stream, lambda _key, size: data[len(data) - size :])


_BUILDERS: dict[str, Callable[..., Any]] = {
    "collections.OrderedDict": lambda *_: {},
    "collections.defaultdict": lambda *_: {},
    "_codecs.encode": lambda text, _encoding: _as_bytes(text),
    "numpy.core.multiarray.scalar": lambda dtype, data: _array(data, _dtype(dtype), (), "C"),
    "numpy.core.numeric._frombuffer": lambda data, dtype, shape, order: _array(
        data, _dtype(dtype), shape, order
    ),
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch.storage._load_from_bytes": _lone_storage,
}
"""What stands in for the functions that pickles of plain data name."""


class _Machine:
    """Pickle's stack machine, less its power to import and call."""

    def __init__(self, stream: io.BytesIO, load_storage: LoadStorage | None) -> None:
        self._stream = stream
        self._load_storage = load_storage
        self._stack: list[Any] = []
        self._marks: list[int] = []
        self._memo: dict[int, Any] = {}

    def run(self) -> Any:
        for opcode, argument, _position in pickletools.genops(self._stream):
            self._step(opcode.name, argument)
        return self._stack.pop()

    def _pop(self, count: int) -> list[Any]:
        return [self._stack.pop() for _ in range(count)][::-1]

    def _pop_to_mark(self) -> list[Any]:
        return self._pop(len(self._stack) - self._marks.pop())

    def _step(self, name: str, argument: Any) -> None:
        """Follows one step that rearranges the stack, or pushes what any other step makes."""
        if name in _WITHOUT_EFFECT:
            return
        if name == "MARK":
            self._marks.append(len(self._stack))
        elif name == "MEMOIZE":
            self._memo[len(self._memo)] = self._stack[-1]
        elif name in ("PUT", "BINPUT", "LONG_BINPUT"):
            self._memo[argument] = self._stack[-1]
        elif name == "POP":
            self._pop(1)
        elif name == "POP_MARK":
            self._pop_to_mark()
        elif name in ("APPEND", "APPENDS", "ADDITEMS"):
            items = self._pop(1) if name == "APPEND" else self._pop_to_mark()
            if isinstance(self._stack[-1], list):
                self._stack[-1] += items
        elif name in ("SETITEM", "SETITEMS"):
            self._set_items(self._pop(2) if name == "SETITEM" else self._pop_to_mark())
        else:
            self._stack.append(self._value(name, argument))

    def _set_items(self, items: list[Any]) -> None:
        if isinstance(self._stack[-1], Unbuilt):  # a subclass of dict
            self._stack[-1].built = {}
            self._stack[-1] = self._stack[-1].built
        for key, value in zip(items[::2], items[1::2], strict=True):
            key = key.item() if isinstance(key, np.ndarray) else key
            if isinstance(key, str | int):
                self._stack[-1][key] = value

    def _value(self, name: str, argument: Any) -> Any:
        """What this step leaves on the stack."""
        if name in _LITERALS:
            return argument
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name in _EMPTY:
            return _EMPTY[name]()
        if name in _TUPLE_LENGTHS:
            return tuple(self._pop(_TUPLE_LENGTHS[name]))
        match name:
            case "GET" | "BINGET" | "LONG_BINGET":
                value = self._memo[argument]
                return value.built if isinstance(value, Unbuilt) and value.built is not None else value
            case "TUPLE" | "FROZENSET":
                return tuple(self._pop_to_mark())
            case "LIST":
                return self._pop_to_mark()
            case "DICT":
                items = self._pop_to_mark()
                self._stack.append({})
                self._set_items(items)
                return self._stack.pop()
            case "GLOBAL":
                return _named(*argument.split(" ", 1))
            case "STACK_GLOBAL":
                return _named(*self._pop(2))
            case "REDUCE" | "NEWOBJ":
                maker, arguments = self._pop(2)
                builder = _BUILDERS.get(maker.kind)
                return builder(*arguments) if builder else Unbuilt(maker.kind, arguments)
            case "BUILD":
                return self._with_state(*self._pop(2))
            case "BINPERSID":
                return self._storage(self._stack.pop())
        raise ValueError(f"it has a step, {name}, that plain data does not need")

    def _storage(self, description: tuple) -> np.ndarray | None:
        _, kind, key, _device, count, *_ = description
        if not self._load_storage or kind.kind not in _TENSOR_TYPES:
            return None
        dtype = np.dtype(_TENSOR_TYPES[kind.kind])
        return np.frombuffer(self._load_storage(key, int(count) * dtype.itemsize), dtype)

    def _with_state(self, record: Any, state: Any) -> Any:
        if not isinstance(record, Unbuilt):
            return record
        record.state = state
        if record.kind == "numpy.core.multiarray._reconstruct":
            _version, shape, dtype, is_fortran, data = state
            record.built = _array(data, _dtype(dtype), shape, "F" if is_fortran else "C")
        elif record.kind.endswith("joblib.numpy_pickle.NumpyArrayWrapper"):
            record.built = self._joblib_array(state)
        return record if record.built is None else record.built

    def _joblib_array(self, state: dict) -> Any:
        """joblib writes an array's bytes into the stream, straight after its description."""
        dtype = _dtype(state["dtype"])
        if dtype.kind == "O":
            return read_pickle(self._stream)
        if state.get("numpy_array_alignment_bytes"):
            (padding,) = self._stream.read(1)
            self._stream.read(padding)
        size = math.prod(map(int, state["shape"])) * dtype.itemsize
        return _array(self._stream.read(size), dtype, state["shape"], state["order"])


def _named(module: str, name: str) -> Unbuilt:
    """A record of a class or function. numpy 2 renamed its `core`."""
    return Unbuilt(f"{module.replace('numpy._core', 'numpy.core')}.{name}")


def read_pickle(stream: io.BytesIO, load_storage: LoadStorage | None = None) -> Any:
    """Dicts, lists, text, numbers, arrays and `Unbuilt` records. A damaged pickle raises ValueError."""
    try:
        return _Machine(stream, load_storage).run()
    except (
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
        SyntaxError,
        MemoryError,
    ) as error:
        raise ValueError(f"its pickle is damaged: {error}") from error
