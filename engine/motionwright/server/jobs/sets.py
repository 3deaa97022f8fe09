"""Keeping the sets that Blender has sent, and placing them and their seats around a character."""

from collections import OrderedDict

import numpy as np

from ...directing.directions import Direction
from ...engine import Engine
from ...errors import InputError
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.matrices import Y_UP_TO_Z_UP, origin_of
from ...sets.seat import Seat
from ...sets.set import Set
from ...wire import sets as wire
from . import served

_SETS_KEPT = 3
"""Enough to flip between a few without sending them again. A million triangles take about 50 MB."""

_loaded: OrderedDict[str, Set] = OrderedDict()
"""By key, the one that was used last at the end."""


def ask(engine: Engine, request: wire.KeyRequest, progress: Progress) -> wire.KeyReply:
    is_loaded = request["key"] in _loaded
    if is_loaded:
        _loaded.move_to_end(request["key"])
    return {"is_loaded": is_loaded}


def load(engine: Engine, request: wire.LoadRequest, progress: Progress) -> wire.KeyReply:
    if request["vertices"].shape[1:] != (3,):
        raise InputError("The vertices of a set must have shape (n, 3).")
    x, y, z = request["vertices"].T
    _loaded[request["key"]] = Set([(np.column_stack([x, z, -y]), request["triangles"])])
    while len(_loaded) > _SETS_KEPT:
        _loaded.popitem(last=False)
    return {"is_loaded": True}


def _placed_set(character: Character, pin: wire.SetPin) -> Set:
    if pin["key"] not in _loaded:
        raise InputError("The engine was restarted while the set was on its way. Try again.")
    T_read_engine = np.linalg.pinv(pin["world"]) @ character.space.T_world_engine
    return _loaded[pin["key"]].placed(Y_UP_TO_Z_UP.T @ T_read_engine)


def _seat(character: Character, pin: wire.SeatPin) -> Seat:
    name = f'The seat "{pin["name"]}"'
    if len(pin["triangles"]):
        return Seat.of([(character.to_engine(pin["vertices"]), pin["triangles"])], name=name)
    middle = character.to_engine(origin_of(pin["world"]))
    x, _, z = character.to_engine(origin_of(pin["world"]) - pin["world"][:3, 1]) - middle
    return Seat(middle, float(np.degrees(np.arctan2(x, z))), name=name)


def surroundings(character: Character, pins: list[wire.SetPin | wire.SeatPin]) -> list[Direction]:
    """The set and the seat in the character's own space."""
    return [_placed_set(character, pin) if pin["kind"] == "set" else _seat(character, pin) for pin in pins]


JOBS = served(wire.ASK, ask) | served(wire.LOAD, load)
