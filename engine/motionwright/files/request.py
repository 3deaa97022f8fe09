"""Request files: the pins, key poses, routes and blocks of a shot, as JSON. A bare list is read as pins."""

import json
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from ..directing.blocks import Block
from ..directing.paths import Route
from ..errors import InputError
from ..hands.hand_shape import HandShape
from ..pins.look_at import LookAt
from ..pins.pin import KeyPose, Pin
from ..sets.seat import Seat
from ..sets.set import Set
from .formats import read_motion
from .obj import read_obj

FORMAT = 1
MAX_BYTES = 64 << 20

_Numbers = list[float] | list[list[float]]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _entry_for(python_type: type, **json_types: Any) -> Any:
    """The entry that has the fields and defaults of a dataclass. `json_types` stand in for its arrays."""
    entry_fields: dict[str, Any] = {
        field.name: (
            json_types.get(field.name, field.type),
            ... if field.default is MISSING else field.default,
        )
        for field in fields(python_type)
    }
    return create_model(python_type.__name__, __base__=_Entry, **entry_fields)


_Block: Any = _entry_for(Block)
_Pin: Any = _entry_for(Pin, position=_Numbers | None, rotation=_Numbers | None, offset=list[float])
_HandShape: Any = _entry_for(HandShape)
_LookAt: Any = _entry_for(LookAt, target=_Numbers)
_Route: Any = _entry_for(Route, points=list[list[float]])


class _KeyPose(_Entry):
    frame: int
    file: str
    """A motion file, from the request file's folder."""
    file_frame: int = 0
    placed: bool = True
    joints: list[str] | None = None
    name: str = ""


class _Seat(_Entry):
    file: str | None = None
    """An OBJ file of the furniture, from the request file's folder, in place of a position and a heading."""
    position: list[float] = []
    heading: float | None = None
    frame: int | None = None
    until: int | None = None
    name: str = "The seat"


class _Versioned(BaseModel):
    version: int = FORMAT


class _File(_Versioned, _Entry):
    blocks: list[_Block] = []
    pins: list[_Pin] = []
    key_poses: list[_KeyPose] = []
    routes: list[_Route] = []
    hands: list[_HandShape] = []
    looks: list[_LookAt] = []
    set: str | None = None
    """An OBJ file, from the request file's folder."""
    seats: list[_Seat] = []


@dataclass(frozen=True)
class RequestFile:
    blocks: list[Block]
    pins: list[Pin | KeyPose | Route | HandShape | LookAt | Set | Seat]


def _parse(path: Path) -> _File:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES >> 20} MB for a request file.")
    try:
        content = json.loads(path.read_bytes())
        content = {"pins": content} if isinstance(content, list) else content
        if _Versioned.model_validate(content).version > FORMAT:
            raise InputError(f"{path} is from a newer Motionwright. Upgrade to use it.")
        return _File.model_validate(content)
    except InputError:
        raise
    except ValidationError as error:
        first = error.errors()[0]
        # pydantic also lists the member of a union that it tried, as "list[float]".
        place = ".".join(str(step) for step in first["loc"] if "[" not in str(step))
        raise InputError(f"{path}: {place or 'the top level'}: {first['msg']}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def _key_poses(entries: list[_KeyPose], folder: Path) -> list[KeyPose]:
    motions = {file: read_motion(folder / file) for file in {entry.file for entry in entries}}
    keys = []
    for entry in entries:
        motion = motions[entry.file]
        if not -len(motion) <= entry.file_frame < len(motion):
            raise InputError(
                f"{entry.file} has {len(motion)} frames, so there is no frame {entry.file_frame}."
            )
        keys.append(KeyPose(entry.frame, motion[[entry.file_frame]], entry.placed, entry.joints, entry.name))
    return keys


def _surroundings(content: _File, folder: Path) -> list[Set | Seat]:
    seats = [
        Seat.of(read_obj(folder / seat.file), seat.frame, seat.until, seat.name)
        if seat.file
        else Seat(**seat.model_dump(exclude={"file"}))
        for seat in content.seats
    ]
    return [Set(read_obj(folder / content.set)), *seats] if content.set else [*seats]


def read_request(path: Path | None) -> RequestFile:
    if path is None:
        return RequestFile([], [])
    content = _parse(path)
    pins = [Pin(**dict(pin)) for pin in content.pins]
    routes = [
        Route(**{"name": f"Route {number}"} | route.model_dump(exclude_unset=True))
        for number, route in enumerate(content.routes, 1)
    ]
    blocks = [Block(**dict(block)) for block in content.blocks]
    looks = [LookAt(**dict(look)) for look in content.looks]
    hands = [HandShape(**dict(shape)) for shape in content.hands]
    return RequestFile(
        blocks,
        [
            *pins,
            *_key_poses(content.key_poses, path.parent),
            *routes,
            *hands,
            *looks,
            *_surroundings(content, path.parent),
        ],
    )
