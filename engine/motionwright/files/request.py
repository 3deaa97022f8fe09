"""Request files: the pins, key poses, routes and blocks of a shot, as JSON. A bare list is read as pins."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ..directing.blocks import Block
from ..directing.paths import Route
from ..errors import InputError
from ..pins.pin import KeyPose, Pin
from .formats import read_motion

FORMAT, MAX_BYTES = 1, 64 << 20

_Numbers = list[float] | list[list[float]]


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Pin(_Entry):
    joint: str
    frame: int
    position: _Numbers | None = None
    rotation: _Numbers | None = None
    until: int | None = None
    axes: str = "xyz"
    rotation_axes: str = "xyz"
    name: str = ""


class _KeyPose(_Entry):
    frame: int
    file: str
    """A motion file, from the request file's folder."""
    file_frame: int = 0
    placed: bool = True
    joints: list[str] | None = None
    name: str = ""


class _Route(_Entry):
    points: list[list[float]]
    frames: list[int] | None = None
    headings: list[float | None] | None = None
    start: int = 0
    end: int | None = None


class _Block(_Entry):
    prompt: str
    seconds: float | None = None
    seed: int | None = None


class _Versioned(BaseModel):
    version: int = FORMAT


class _File(_Versioned, _Entry):
    blocks: list[_Block] = []
    pins: list[_Pin] = []
    key_poses: list[_KeyPose] = []
    routes: list[_Route] = []


@dataclass(frozen=True)
class Request:
    blocks: list[Block]
    pins: list[Pin | KeyPose | Route]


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


def read_request(path: Path | None) -> Request:
    if path is None:
        return Request([], [])
    content = _parse(path)
    pins = [Pin(**dict(pin)) for pin in content.pins]
    routes = [Route(**dict(route), name=f"Route {n + 1}") for n, route in enumerate(content.routes)]
    return Request(
        [Block(**dict(b)) for b in content.blocks],
        [*pins, *_key_poses(content.key_poses, path.parent), *routes],
    )
