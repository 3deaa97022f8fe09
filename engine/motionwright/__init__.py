"""Generate, direct, repair and retarget humanoid motion.

Names load on first use, so commands that need no network never import torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import torch_settings

if TYPE_CHECKING:
    from .body.events import events_of
    from .body.motion import Motion
    from .directing.acting.props.results import prop_track
    from .directing.blocks import Block
    from .directing.paths import Route
    from .engine import Engine
    from .errors import MotionwrightError
    from .files.set_files import read_move_set, write_move_set
    from .game.moves import Move
    from .hands.hand_shape import HandShape
    from .pins.look_at import LookAt
    from .pins.pin import KeyPose, Pin
    from .pins.prop import Handle, Prop
    from .sets.seat import Seat
    from .sets.set import Set

torch_settings.apply()

__all__ = [
    "Block",
    "Engine",
    "HandShape",
    "Handle",
    "KeyPose",
    "LookAt",
    "Motion",
    "MotionwrightError",
    "Move",
    "Pin",
    "Prop",
    "Route",
    "Seat",
    "Set",
    "events_of",
    "prop_track",
    "read_move_set",
    "write_move_set",
]

_MODULES = {
    "Block": ".directing.blocks",
    "Engine": ".engine",
    "HandShape": ".hands.hand_shape",
    "Handle": ".pins.prop",
    "KeyPose": ".pins.pin",
    "LookAt": ".pins.look_at",
    "Motion": ".body.motion",
    "MotionwrightError": ".errors",
    "Move": ".game.moves",
    "Pin": ".pins.pin",
    "Prop": ".pins.prop",
    "Route": ".directing.paths",
    "Seat": ".sets.seat",
    "Set": ".sets.set",
    "prop_track": ".directing.acting.props.results",
    "events_of": ".body.events",
    "read_move_set": ".files.set_files",
    "write_move_set": ".files.set_files",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
