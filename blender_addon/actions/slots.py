"""Actions before and after Blender 4.4, which gave them slots. No other module knows the difference."""

from typing import Any

import bpy

_HAS_SLOTS = bpy.app.version >= (4, 4)


def _slot(action: bpy.types.Action, armature: bpy.types.Object) -> Any:
    """The one named like the slot that the armature plays or, failing that, the likeliest."""
    data = armature.animation_data
    if data and data.action_slot and data.action_slot.identifier in action.slots:
        return action.slots[data.action_slot.identifier]
    slots = [slot for slot in action.slots if slot.target_id_type in ("OBJECT", "UNSPECIFIED")]

    def bone_curves(slot: Any) -> int:
        bags = [strip.channelbag(slot) for layer in action.layers for strip in layer.strips]
        return sum(curve.data_path.startswith("pose.") for bag in bags if bag for curve in bag.fcurves)

    if len(slots) > 1:
        return max(slots, key=lambda slot: (slot.name_display == armature.name, bone_curves(slot)))
    return slots[0] if slots else None


def curves_in(action: bpy.types.Action, armature: bpy.types.Object, create: bool = False) -> Any:
    """What holds the armature's `fcurves` and `groups` in the action. None if there is nothing, unless `create`."""
    if not _HAS_SLOTS:
        return action
    slot = _slot(action, armature)
    if not (create or (slot and action.layers and action.layers[0].strips)):
        return None
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot or action.slots.new("OBJECT", armature.name), ensure=create)


def action_of(armature: bpy.types.Object) -> bpy.types.Action | None:
    return armature.animation_data.action if armature.animation_data else None


def fcurves_of(armature: bpy.types.Object, action: bpy.types.Action | None = None) -> list[bpy.types.FCurve]:
    """Of the action that the armature plays, unless another is given."""
    action = action or action_of(armature)
    holder = curves_in(action, armature) if action else None
    return list(holder.fcurves) if holder else []


def bind(player: Any, armature: bpy.types.Object, slot_name: str | None = None) -> None:
    """Gives animation data or an NLA strip its slot, without which it plays nothing."""
    if _HAS_SLOTS and player.action:
        player.action_slot = player.action.slots.get(slot_name or "") or _slot(player.action, armature)


def slot_name(armature: bpy.types.Object) -> str | None:
    slot = getattr(armature.animation_data, "action_slot", None)
    return slot.identifier if slot else None


def assign(armature: bpy.types.Object, action: bpy.types.Action | None, slot: str | None = None) -> None:
    data = armature.animation_data or armature.animation_data_create()
    data.use_tweak_mode = False
    data.action = action
    bind(data, armature, slot)
