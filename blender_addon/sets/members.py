"""Which objects are scenery: not the character, nothing that it wears or holds, and no helper."""

from collections.abc import Iterable

import bpy


def _belongs_to(thing: bpy.types.Object, armature: bpy.types.Object, props: set[bpy.types.Object]) -> bool:
    """Whether the object, or one that it hangs from, is the character, a pin or a prop, or follows the character."""
    while thing:
        if thing == armature or thing in props or thing.motionwright_pin.armature:
            return True
        if any(modifier.type == "ARMATURE" and modifier.object == armature for modifier in thing.modifiers):
            return True
        if any(_carries(constraint, armature) for constraint in thing.constraints):
            return True
        thing = thing.parent
    return False


def _carries(constraint: bpy.types.Constraint, armature: bpy.types.Object) -> bool:
    if constraint.type == "ARMATURE":
        return any(target.target == armature for target in constraint.targets)
    return (
        constraint.type in ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS") and constraint.target == armature
    )


def _cutters(things: Iterable[bpy.types.Object]) -> set[bpy.types.Object]:
    """The objects that only cut holes in these, such as a doorway."""
    cutters: set[bpy.types.Object] = set()
    for modifier in (modifier for thing in things for modifier in thing.modifiers):
        if modifier.type == "BOOLEAN" and modifier.operation != "UNION" and modifier.show_viewport:
            is_collection = modifier.operand_type == "COLLECTION"
            cutters.update(
                modifier.collection.all_objects
                if is_collection and modifier.collection
                else [modifier.object]
            )
    return cutters


def scenery_among(things: Iterable[bpy.types.Object], armature: bpy.types.Object) -> list[bpy.types.Object]:
    """Those that count. Hidden ones do not, unless all are hidden, as stand-ins for a heavy set may be."""
    things = list(things)
    props = {
        thing.motionwright_pin.prop for thing in bpy.context.scene.objects if thing.motionwright_pin.enabled
    }
    cutters = _cutters(things)
    scenery = [thing for thing in things if thing not in cutters and not _belongs_to(thing, armature, props)]
    return [thing for thing in scenery if thing.visible_get()] or scenery
