"""Actions before and after Blender 4.4, which gave them slots. No other module knows the difference."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import bpy

_HAS_SLOTS = bpy.app.version >= (4, 4)

GROUPS_SILENCE_CURVES = not _HAS_SLOTS
"""Whether an active action's curve is silent when only its group is muted."""

CurveHolder = Any
"""What has `fcurves` and `groups`: an action before Blender 4.4, and one slot's channelbag since."""

ActionUser: TypeAlias = bpy.types.AnimData | bpy.types.NlaStrip
"""What has an `action` and, since Blender 4.4, an `action_slot`."""


def action_of(thing: bpy.types.Object) -> bpy.types.Action | None:
    """The active action. In tweak mode that is the tweaked strip's."""
    return thing.animation_data.action if thing.animation_data else None


def curves_in(action: bpy.types.Action, thing: bpy.types.Object, create: bool = False) -> CurveHolder:
    """What holds the object's curves in the action. None if there is nothing, unless `create` is set."""
    if not _HAS_SLOTS:
        return action
    slot = _slot_for(action, thing)
    if not create:
        has_strip = action.layers and action.layers[0].strips
        return action.layers[0].strips[0].channelbag(slot) if slot and has_strip else None
    slot = slot or action.slots.new("OBJECT", thing.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def fcurves_of(thing: bpy.types.Object, action: bpy.types.Action | None = None) -> list[bpy.types.FCurve]:
    """The object's curves in its active action, unless another is given."""
    action = action or action_of(thing)
    holder = curves_in(action, thing) if action else None
    return list(holder.fcurves) if holder else []


def is_shared(action: bpy.types.Action) -> bool:
    """Whether the action also holds the curves of something else."""
    return _HAS_SLOTS and len(action.slots) > 1


def slot_of(user: ActionUser | None) -> str:
    """The identifier of the slot that is played. Empty if there is none."""
    slot = getattr(user, "action_slot", None)
    return slot.identifier if slot else ""


def is_active(thing: bpy.types.Object, action: bpy.types.Action) -> bool:
    """Whether it is the object's active action, with a slot to play."""
    return action_of(thing) == action and (not _HAS_SLOTS or bool(slot_of(thing.animation_data)))


def bind(user: ActionUser, armature: bpy.types.Object, slot: str = "") -> None:
    """Gives animation data or an NLA strip its slot, without which it plays nothing."""
    if _HAS_SLOTS and user.action:
        user.action_slot = user.action.slots.get(slot) or _slot_for(user.action, armature)


def give_action(
    user: ActionUser, armature: bpy.types.Object, action: bpy.types.Action | None, slot: str = ""
) -> None:
    """The slot is chosen first, while the one that was played until now can still guide the choice."""
    if _HAS_SLOTS and action and not slot:
        slot = getattr(_slot_for(action, armature), "identifier", "")
    user.action = action
    bind(user, armature, slot)


def assign(armature: bpy.types.Object, action: bpy.types.Action | None, slot: str = "") -> None:
    """Makes it the active action, which ends tweak mode."""
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode = False
    give_action(data, armature, action, slot)


def _slot_for(action: bpy.types.Action, thing: bpy.types.Object) -> Any:
    """The action's slot that is named like one which the object plays or, failing that, the likeliest."""
    slots = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]
    if len(slots) <= 1:
        return slots[0] if slots else None

    users_of_this_action_first = sorted(_action_users(thing), key=lambda user: user.action != action)
    for user in users_of_this_action_first:
        if slot := action.slots.get(slot_of(user)):
            return slot
    return max(slots, key=lambda slot: (slot.name_display == thing.name, _bone_curve_count(action, slot)))


def _action_users(thing: bpy.types.Object) -> Iterator[ActionUser]:
    if data := thing.animation_data:
        yield data
        for track in data.nla_tracks:
            yield from track.strips


def _bone_curve_count(action: bpy.types.Action, slot: Any) -> int:
    bags = [strip.channelbag(slot) for layer in action.layers for strip in layer.strips]
    return sum(curve.data_path.startswith("pose.") for bag in bags if bag for curve in bag.fcurves)
