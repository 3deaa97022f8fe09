"""The faults of the take that an action was made from. Retargeting and planting hide some from a later search.

They are stored on the action with frames that count from its first key, so they hold when all keys are moved.
"""

from __future__ import annotations

import json

import bpy

from ..engine.bundle import wire

_PROPERTY = "motionwright_source_faults"


def remember(action: bpy.types.Action, faults: list[wire.repair.Fault]) -> None:
    """Stores faults whose frames count from the action's first key, in place of any that it had."""
    if faults:
        action[_PROPERTY] = json.dumps({"frames": len(_keyed(action)), "faults": faults})
    elif _PROPERTY in action:
        del action[_PROPERTY]


def remembered(action: bpy.types.Action, origin: int) -> list[wire.repair.Fault]:
    """The stored faults, with frames that count from the action's frame `origin`.

    There are none once the keys were cut or retimed, since their frames no longer hold.
    """
    if _PROPERTY not in action:
        return []
    stored = json.loads(action[_PROPERTY])
    keyed = _keyed(action)
    if stored["frames"] != len(keyed):
        return []
    delay = keyed[0] - origin
    return [
        fault | {"start": fault["start"] + delay, "end": fault["end"] + delay} for fault in stored["faults"]
    ]


def forget(action: bpy.types.Action, repaired: list[range], joints: list[str]) -> None:
    """Drops the faults of these joints that lie within these ranges of the action's frames."""
    first_key = _keyed(action)[0]

    def is_repaired(fault: wire.repair.Fault) -> bool:
        ends = (first_key + fault["start"], first_key + fault["end"])
        is_covered = any(all(end in frames for end in ends) for frames in repaired)
        return is_covered and not set(fault["joints"]).isdisjoint(joints)

    remember(action, [fault for fault in remembered(action, first_key) if not is_repaired(fault)])


def _keyed(action: bpy.types.Action) -> range:
    first, last = action.curve_frame_range
    return range(round(first), round(last) + 1)
