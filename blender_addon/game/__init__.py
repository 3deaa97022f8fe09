"""A game's move set: a list that is saved with the scene, and makes its clips for any character."""

import bpy

from ..registration import Part
from .moves import MoveRow, MoveSetSettings
from .operators import AddMove, Locomotion, MakeSet, OpenSet, RemoveMove, SaveSet, ShiftMove
from .panel import GameSetPanel, MoveList

PART = Part(
    classes=[
        MoveRow,
        MoveSetSettings,
        AddMove,
        RemoveMove,
        ShiftMove,
        Locomotion,
        MakeSet,
        SaveSet,
        OpenSet,
        MoveList,
        GameSetPanel,
    ],
    stored=[(bpy.types.Scene, "motionwright_move_set", bpy.props.PointerProperty(type=MoveSetSettings))],
)
