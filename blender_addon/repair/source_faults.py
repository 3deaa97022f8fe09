"""The faults of the take that an action was made from. Retargeting and planting hide some from a later search."""

from __future__ import annotations

import json

import bpy

from ..engine.bundle import wire

_PROPERTY = "motionwright_source_faults"


def remember(action: bpy.types.Action, faults: list[wire.repair.Fault]) -> None:
    """Stores faults whose frames count from the action's first key, in place of any that it had."""
    if faults:
        action[_PROPERTY] = json.dumps({"frames": _keyed_length(action), "faults": faults})
    elif _PROPERTY in action:
        del action[_PROPERTY]


def remembered(action: bpy.types.Action) -> list[wire.repair.Fault]:
    """The stored faults. There are none once the keys were cut or retimed, since their frames no longer hold."""
    if _PROPERTY not in action:
        return []
    stored = json.loads(action[_PROPERTY])
    return stored["faults"] if stored["frames"] == _keyed_length(action) else []


def _keyed_length(action: bpy.types.Action) -> int:
    first, last = action.curve_frame_range
    return round(last - first) + 1
