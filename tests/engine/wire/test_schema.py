from typing import Literal, NotRequired, TypedDict

import numpy as np
import pytest

from motionwright.wire.protocol import ProtocolError
from motionwright.wire.schema import checked


class Point(TypedDict):
    kind: Literal["point"]
    frame: int


class Curve(TypedDict):
    kind: Literal["curve"]
    points: np.ndarray


class Request(TypedDict):
    seconds: float | None
    pins: list[Point | Curve]
    names: NotRequired[dict[str, str]]


def test_a_message_as_declared_passes_unchanged():
    message = {"seconds": 2, "pins": [{"kind": "point", "frame": 3}, {"kind": "curve", "points": np.eye(3)}]}
    assert checked(message, Request, "The request") is message


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"seconds": "long"}, "seconds must be a number, not 'long'"),
        ({"seconds": True}, "seconds must be a number, not True"),
        ({"pins": [{"kind": "curve"}]}, "pins.0 lacks points"),
        ({"pins": [{"kind": "point", "frame": 1.5}]}, "pins.0.frame must be a whole number"),
        ({"pins": [{"kind": "pose", "frame": 1}]}, "pins.0.kind must be 'point'"),
        ({"names": {"hips": 3}}, "names.hips must be text"),
        ({"colour": 1}, "it has the unknown field 'colour'"),
    ],
)
def test_a_wrong_field_is_named(change, complaint):
    with pytest.raises(ProtocolError, match=complaint):
        checked({"seconds": None, "pins": []} | change, Request, "The request")
