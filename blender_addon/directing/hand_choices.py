"""The menu of a hand's shapes, for the settings of a shot, a block and a pin."""

import bpy

from ..engine.bundle import wire

AUTOMATIC = "auto"

_AUTOMATIC_ITEM = (AUTOMATIC, "Automatic", "The shape that suits the action", 0)
_NO_FINGERS_ITEM = (wire.hands.NO_FINGERS, "No Keys", "The fingers are not animated", 1)

_FIRST_SHAPE_NUMBER = 2
"""Files store a choice by its number, so a new shape goes at the end of the list."""

_SHAPE_ITEMS = [
    (shape, shape.title(), look, number)
    for number, (shape, look) in enumerate(wire.hands.SHAPES.items(), _FIRST_SHAPE_NUMBER)
]


def shape_property(name: str, of_a_whole_shot: bool = False) -> object:
    """The definition of a setting. Only a whole shot can go without fingers."""
    items = [_AUTOMATIC_ITEM, *_SHAPE_ITEMS, *([_NO_FINGERS_ITEM] if of_a_whole_shot else [])]
    return bpy.props.EnumProperty(
        name=name, description="The shape of the fingers", items=items, override={"LIBRARY_OVERRIDABLE"}
    )
