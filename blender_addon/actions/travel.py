"""How far and how fast an action travels, as the engine measured it. It is kept with the action."""

from dataclasses import dataclass

import bpy
import numpy as np

from ..engine.bundle import wire

_STORED = "motionwright_travel"
"""The action's custom property. It holds the "steps" from frame to frame, and the "first" of those frames."""


@dataclass(frozen=True)
class Travel:
    distance: float
    """In Blender's units, along the path. An action that is keyed in place would travel this far."""
    frames: int


def record_travel(action: bpy.types.Action, curves: wire.rig.Curves, first_frame: float) -> None:
    """Notes the travel of curves that are the whole of the action."""
    if "steps" in curves and len(curves["steps"]):
        action[_STORED] = {"first": round(first_frame), "steps": curves["steps"].astype(float).tolist()}
    else:
        action.pop(_STORED, None)


def splice_travel(action: bpy.types.Action, curves: wire.rig.Curves, first_frame: int) -> None:
    """Notes the travel of curves that replace some of the action's frames, or follow them."""
    if "steps" not in curves or _STORED not in action:
        return
    steps = list(action[_STORED]["steps"])
    start = first_frame - action[_STORED]["first"]
    if not 0 <= start <= len(steps) + 1:
        del action[_STORED]
        return
    new_steps = curves["steps"].tolist()
    step_onto_them = new_steps[:1] if start > len(steps) else []
    action[_STORED]["steps"] = steps[:start] + step_onto_them + new_steps + steps[start + len(new_steps) :]


def travel_of(action: bpy.types.Action) -> Travel | None:
    """None for an action that was not measured, or whose length has been changed by hand."""
    if _STORED not in action:
        return None
    steps = np.array(action[_STORED]["steps"])
    first, last = action.frame_range
    return Travel(float(steps.sum()), len(steps)) if round(last - first) == len(steps) else None
