"""The text ("ASCII") form of FBX.

Model: 100, "Model::Hips", "LimbNode" {     ; a record with three values, and children
    KeyTime: *3 { a: 0,1,2 }                ; an array, in FBX 7
}
"""

import math
import re

import numpy as np

from .records import Record, decoded

_TOKEN = re.compile(rb'"(?P<text>[^"]*)"|;.*|(?<![\w|-])(?P<name>[A-Za-z_][\w|-]*+):|(?P<brace>[{}])')
"""Text in quotes, a comment, a record's name or a brace. All that lies between these is bare values."""

_ARRAY_CONTENT = "a"


def read_text(data: bytes) -> tuple[Record, int]:
    """The file's records under a nameless one, and its version."""
    top = Record("")
    open_records = [top]
    latest = Record("")
    position = 0
    for token in _TOKEN.finditer(data):
        _add_bare_values(latest, data[position : token.start()])
        position = token.end()
        if token["text"] is not None:
            latest.values.append(decoded(token["text"]).replace("&quot;", '"'))
        elif token["name"]:
            latest = Record(token["name"].decode())
            open_records[-1].children.append(latest)
        elif token["brace"] == b"{":
            open_records.append(latest)
        elif token["brace"] == b"}":
            _lift_array(open_records.pop())
    if open_records != [top]:
        raise ValueError("it is cut short")
    return top, int(top["FBXHeaderExtension"]["FBXVersion"].value(0))


def _add_bare_values(record: Record, text: bytes) -> None:
    words = text.replace(b",", b" ").split()
    if record.name == _ARRAY_CONTENT:
        record.values += words
    else:
        record.values += map(_bare_value, words)


def _bare_value(word: bytes) -> int | float | str:
    """A number, or a letter such as those between the keys of FBX 6."""
    if word.lstrip(b"-").isdigit():
        return int(word)
    return decoded(word) if word.isalpha() and len(word) == 1 else _number(word)


def _number(word: bytes) -> float:
    """NaN for the many ways that programs have of writing it, such as "-1.#IND"."""
    try:
        return float(word)
    except ValueError:
        return math.nan


def _lift_array(record: Record) -> None:
    """Makes an array the record's one value, as it is in the binary form."""
    if [child.name for child in record.children] == [_ARRAY_CONTENT]:
        words = record.children.pop().values
        record.values = [np.fromiter(map(_number, words), float, len(words))]
