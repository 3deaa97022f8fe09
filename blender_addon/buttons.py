"""What every operator shares: the character that it acts on, a reason for being grey, and errors as messages."""

from collections.abc import Iterable

import bpy

from .errors import UserError


def character_of(context: bpy.types.Context) -> bpy.types.Object:
    """The active armature, or the one that the active object belongs to or holds. None if there is none."""
    active = context.active_object
    if active is None or active.type == "ARMATURE":
        return active
    if armature := active.motionwright_pin.armature or active.find_armature():
        return armature
    # Importers often leave active the empty that the armature hangs from.
    below = active.children_recursive if active.type == "EMPTY" else ()
    armatures = [thing for thing in below if thing.type == "ARMATURE"]
    return armatures[0] if len(armatures) == 1 else None


class Button(bpy.types.Operator):
    """Subclasses write `act`, which may raise `UserError` before it changes anything."""

    bl_options = {"UNDO"}
    needs_character = True

    def act(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        """Why this button cannot be pressed now. It is asked only once nothing is `lacking`."""
        return None

    @classmethod
    def lacking(cls, context: bpy.types.Context) -> str | None:
        """What every button of this kind needs and does not have now."""
        if not cls.needs_character:
            return None
        armature = character_of(context)
        if armature is None:
            return 'Select a character\'s armature, or press "Add character".'
        return "Leave Edit Mode first." if armature.mode == "EDIT" else None

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = cls.lacking(context) or cls.obstacle(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.act(context)
        except (UserError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def was_given(self, name: str) -> bool:
        """Whether this call set the property. What Blender remembers from the last one does not count."""
        return self.properties.is_property_set(name)

    def warn(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.report({"WARNING"}, line)
