"""Set files: a game's moves as JSON, which the Game Set panel and `motionwright set` share."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from ..errors import InputError
from ..game.moves import Move, check_set
from ..saving import whole_file

FORMAT = 1
MAX_BYTES = 4 << 20
"""Room for the most moves that a set may have, each with a long description."""


class _Versioned(BaseModel):
    version: int


class _File(_Versioned):
    model_config = ConfigDict(extra="forbid")
    moves: list[Move]


def read_move_set(path: str | Path) -> list[Move]:
    path = Path(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_BYTES >> 20} MB for a set.")
    try:
        data = json.loads(path.read_bytes())
        version = _Versioned.model_validate(data).version
        if version > FORMAT:
            raise InputError(f"{path.name} was saved by a newer Motionwright. Upgrade to use it.")
        moves = _File.model_validate(data).moves
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path.name} is not a set: {place}: {first['msg']}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not a set, because it is not JSON: {error}.") from error
    check_set(moves)
    return moves


def write_move_set(moves: Sequence[Move], path: str | Path, overwrite: bool = False) -> None:
    check_set(moves)
    text = json.dumps({"version": FORMAT, "moves": list(map(asdict, moves))}, indent=2, ensure_ascii=False)
    with whole_file(Path(path), overwrite) as scratch:
        scratch.write_text(text + "\n", encoding="utf-8")
