"""What Live Update watches of a pin's target and of its prop."""

import bpy

from ..actions.contents import checksum
from ..actions.slots import action_of
from ..props.own_state import own_action, own_channels

_SETTINGS = ("impact", "target_bone", "hand", "upright", "two_handed", "use_place")
_DECIMALS = 4
"""A prop's place is read back from its keys, in single precision."""


def cue_state(pin: bpy.types.PropertyGroup) -> list[object]:
    """A value that changes when the user changes any of these, and not when the scene plays."""
    state: list[object] = [getattr(pin, name) for name in _SETTINGS]
    if pin.prop:
        state += [pin.prop.name, *_prop_state(pin.prop)]
    state += [handle and handle.matrix_basis.copy() for handle in (pin.handle, pin.second_handle)]
    thing = pin.target
    while thing and thing != pin.armature:
        action = action_of(thing)
        state += [thing.name, checksum(thing, action) if action else thing.matrix_basis.copy()]
        thing = thing.parent
    return state


def _prop_state(prop: bpy.types.Object) -> list[object]:
    if action := own_action(prop):
        return [checksum(prop, action)]
    return [round(value, _DECIMALS) for values in own_channels(prop).values() for value in values]
