"""Checking a message that has arrived against its `TypedDict`. Blender has no pydantic to do it.

A declaration may use `str`, `int`, `float`, `bool`, `None`, `np.ndarray`, `Any`, `Literal`, unions, `list`,
`dict`, `Sequence` and other `TypedDict`s. The members of a union of `TypedDict`s are told apart by a `kind`
field where they have one.
"""

from collections.abc import Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

from .protocol import ProtocolError

MessageT = TypeVar("MessageT")

_WORDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    NoneType: "null",
    np.ndarray: "an array",
    list: "a list",
    dict: "an object",
}
_LONGEST_QUOTE = 60
"""Characters of a wrong value that an error repeats."""

_fields_of = cache(get_type_hints)


class _Mismatch(Exception):
    """`path` gathers the keys that lead to the wrong value, innermost first."""

    def __init__(self, problem: str) -> None:
        self.problem = problem
        self.path: list[str | int] = []


def checked(message: object, declared: type[MessageT], what: str) -> MessageT:
    """The message itself. Raises `ProtocolError`, naming the field, if it is not as declared."""
    try:
        _check(message, declared)
    except _Mismatch as mismatch:
        field = ".".join(str(key)[:_LONGEST_QUOTE] for key in reversed(mismatch.path))
        raise ProtocolError(f"{what} is not valid: {field or 'it'} {mismatch.problem}.") from None
    return cast(MessageT, message)


def _check(value: Any, declared: Any) -> None:
    origin = get_origin(declared)
    arguments = get_args(declared)
    if declared is Any:
        return
    if is_typeddict(declared):
        _check_fields(value, declared)
    elif origin in (Union, UnionType):
        _check_union(value, arguments)
    elif origin is Literal:
        if not isinstance(value, str | int) or value not in arguments:
            raise _Mismatch(f"must be {' or '.join(map(repr, arguments))}, not {_quoted(value)}")
    elif origin in (list, Sequence):
        _check_type(value, list)
        for index, item in enumerate(value):
            _check_part(index, item, arguments[0])
    elif origin is dict:
        _check_type(value, dict)
        for key, item in value.items():
            _check_part(key, item, arguments[1])
    else:
        _check_type(value, declared)


def _check_type(value: object, declared: type) -> None:
    """JSON does not tell 2.0 from 2, so a whole number passes for any number. True and false do not."""
    if type(value) is not declared and not (declared is float and type(value) is int):
        raise _Mismatch(f"must be {_WORDS[declared]}, not {_quoted(value)}")


def _check_part(key: str | int, value: object, declared: Any) -> None:
    try:
        _check(value, declared)
    except _Mismatch as mismatch:
        mismatch.path.append(key)
        raise


def _check_fields(value: Any, declared: Any) -> None:
    _check_type(value, dict)
    fields = _fields_of(declared)
    if missing := declared.__required_keys__ - value.keys():
        raise _Mismatch(f"lacks {', '.join(sorted(missing))}")
    for key, item in value.items():
        if key not in fields:
            raise _Mismatch(f"has the unknown field {_quoted(key)}")
        _check_part(key, item, fields[key])


def _check_union(value: object, members: tuple[Any, ...]) -> None:
    """Of all the members' complaints, the one about the most deeply nested field is the most telling."""
    of_its_kind = [member for member in members if _is_of_kind(value, member)]
    mismatches = []
    for member in of_its_kind or members:
        try:
            return _check(value, member)
        except _Mismatch as mismatch:
            mismatches.append(mismatch)
    raise max(mismatches, key=lambda mismatch: len(mismatch.path))


def _is_of_kind(value: object, member: Any) -> bool:
    if not (is_typeddict(member) and isinstance(value, dict) and isinstance(value.get("kind"), str)):
        return False
    return value["kind"] in get_args(_fields_of(member).get("kind"))


def _quoted(value: object) -> str:
    if isinstance(value, list | dict | np.ndarray):
        return _WORDS[type(value)]
    return repr(value)[:_LONGEST_QUOTE]
