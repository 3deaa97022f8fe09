"""Footfalls and impacts as an action's own markers, which the Action editor shows and exports carry as events."""

import bpy

from ..engine.bundle import wire

_OWN_NAMES = ("footfall.L", "footfall.R", "strike.L", "strike.R", "kick.L", "kick.R", "impact")
"""A marker of any other name is the user's."""


def write_markers(action: bpy.types.Action, curves: wire.rig.Curves, first_frame: float) -> None:
    """Marks the events of curves that start at `first_frame`, in place of those that their frames had."""
    if "events" not in curves:
        return
    first = round(first_frame)
    markers = action.pose_markers
    for index in reversed(range(len(markers))):
        if markers[index].name in _OWN_NAMES and first <= markers[index].frame < first + curves["frames"]:
            markers.remove(markers[index])
    for event in curves["events"]:
        markers.new(event["name"]).frame = first + event["frame"]
