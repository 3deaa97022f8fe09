"""The set and the seat that are chosen in the sidebar, or named in an operator's call."""

from dataclasses import dataclass
from typing import Self

import bpy

from ..errors import UserError
from ..stored_settings import Versioned

_SET = "A collection whose floors, stairs and obstacles the character walks through"
_SEAT = 'What the character sits on for "sit": furniture, or an empty on the seat that faces its own -Y'

OPERATOR_PROPERTIES = {
    "set": bpy.props.StringProperty(name="Set", description=_SET, options={"SKIP_SAVE", "HIDDEN"}),
    "seat": bpy.props.StringProperty(name="Seat", description=_SEAT, options={"SKIP_SAVE", "HIDDEN"}),
}
"""For an operator's `__annotations__`. Each takes a name, and an empty one is none at all."""


def _can_be_a_seat(_settings: bpy.types.PropertyGroup, thing: bpy.types.Object) -> bool:
    return thing.type not in ("ARMATURE", "CAMERA", "LIGHT")


class SetSettings(Versioned, bpy.types.PropertyGroup):
    collection: bpy.props.PointerProperty(name="Set", description=_SET, type=bpy.types.Collection)
    seat: bpy.props.PointerProperty(
        name="Seat", description=_SEAT, type=bpy.types.Object, poll=_can_be_a_seat
    )


@dataclass(frozen=True)
class SetChoice:
    """Names only, so that it outlives an undo. None stands for whatever the sidebar has at the time."""

    collection_name: str | None = None
    seat_name: str | None = None

    @classmethod
    def of(cls, operator: bpy.types.Operator) -> Self:
        given = [
            name in operator.properties.bl_rna.properties and operator.was_given(name)
            for name in ("set", "seat")
        ]
        return cls(operator.set if given[0] else None, operator.seat if given[1] else None)

    def collection(self, scene: bpy.types.Scene) -> bpy.types.Collection | None:
        name = self.collection_name
        if name is None:
            return scene.motionwright_scenery.collection
        if name == scene.collection.name and name not in bpy.data.collections:
            return scene.collection
        if name and name not in bpy.data.collections:
            raise UserError(f'There is no collection called "{name}" to be the set.')
        return bpy.data.collections.get(name)

    def seat(self, scene: bpy.types.Scene) -> bpy.types.Object | None:
        name = self.seat_name
        if name is None:
            # Deleting an object in the viewport leaves it in any setting that points to it.
            seat = scene.motionwright_scenery.seat
            return seat if seat and scene in seat.users_scene else None
        if name and name not in scene.objects:
            raise UserError(f'The scene has no object called "{name}" to be the seat.')
        return scene.objects.get(name)


AS_IN_THE_SIDEBAR = SetChoice()
