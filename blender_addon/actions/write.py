"""The engine's curves as a new action. The user's own actions are never changed."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..engine.bundle import wire
from ..errors import UserError
from .cycles import make_cycle
from .hand_edits import record_keys
from .keys import HANDLE_TYPES, channel_fcurves, key_points
from .markers import write_markers
from .slots import CurveHolder, curves_in
from .stepwise import Stepwise
from .travel import record_travel


def check_animatable(armature: bpy.types.Object) -> None:
    override = armature.override_library
    if armature.library or (override and override.is_system_override):
        raise UserError(
            f"{armature.name} is linked from another file and cannot be animated. "
            "Make an editable override of it first (Object > Library Override > Make)."
        )


@contextmanager
def unfinished(action: bpy.types.Action) -> Iterator[bpy.types.Action]:
    """Removed if the block fails or is cancelled, and otherwise saved whether or not anything plays it."""
    action.use_fake_user = True
    try:
        yield action
    except BaseException:
        bpy.data.actions.remove(action)
        raise


def building(
    armature: bpy.types.Object, name: str, curves: wire.rig.Curves, first_frame: float, share: float = 1.0
) -> Stepwise[bpy.types.Action]:
    """A new action, which is not played yet. It yields `share` after each channel."""
    check_animatable(armature)
    with unfinished(bpy.data.actions.new(name)) as action:
        yield from write_curves(armature, action, curves, first_frame, share)
        record_keys(armature, action)
    return action


def write_curves(
    armature: bpy.types.Object,
    action: bpy.types.Action,
    curves: wire.rig.Curves,
    first_frame: float,
    share: float = 1.0,
) -> Stepwise[None]:
    """Gives a whole clip to an action that has none of its channels yet. It yields `share` after each."""
    holder = curves_in(action, armature, create=True)
    for channel in curves["channels"]:
        _write_channel(holder, channel, first_frame, curves["cyclic"])
        yield share
    write_markers(action, curves, first_frame)
    record_travel(action, curves, first_frame)
    if curves["cyclic"]:
        action.use_frame_range = True
        action.use_cyclic = True
        action.frame_range = (first_frame, first_frame + curves["frames"] - 1)


def _write_channel(
    holder: CurveHolder, channel: wire.rig.CurveChannel, first_frame: float, cyclic: bool
) -> None:
    values = channel["values"]
    times = first_frame + (np.arange(len(values)) if channel["times"] is None else channel["times"])
    attributes = {"co": key_points(times, values)}
    if channel["slopes"] is not None:
        attributes |= _handles(times, values, channel["slopes"])

    for column, curve in enumerate(channel_fcurves(holder, channel)):
        is_unused = channel["slopes"] is not None and not (
            values[:, column].any() or channel["slopes"][..., column].any()
        )
        count = 1 if is_unused else len(times)
        curve.keyframe_points.add(count)
        for attribute, columns in attributes.items():
            curve.keyframe_points.foreach_set(
                attribute, columns[column].reshape(len(times), -1)[:count].ravel()
            )
        if cyclic and count > 1:
            make_cycle(curve)
        curve.update()


def _handles(times: np.ndarray, values: np.ndarray, slopes: np.ndarray) -> dict[str, np.ndarray]:
    """The keys' handle attributes, by name. A third of the way to the next key makes each segment a cubic in time."""
    thirds = np.pad(np.diff(times), 1, "edge") / 3
    slopes_in, slopes_out = slopes.swapaxes(0, 1)
    types = np.where(slopes_in == slopes_out, HANDLE_TYPES["ALIGNED"], HANDLE_TYPES["FREE"])
    attributes = {}
    for side, slope, reach in (
        ("handle_left", slopes_in, -thirds[:-1]),
        ("handle_right", slopes_out, thirds[1:]),
    ):
        attributes[f"{side}_type"] = np.ascontiguousarray(types.T, np.int32)
        attributes[side] = key_points(times + reach, values + slope * reach[:, None])
    return attributes
