"""Choosing the shapes of the hands, and adding fingers to an action that has none."""

import bpy

from ..registration import Part
from .add_hands import AddHands, HandSettings
from .panel import HandsPanel

PART = Part(
    classes=[HandSettings, AddHands, HandsPanel],
    stored=[(bpy.types.Scene, "motionwright_hands", bpy.props.PointerProperty(type=HandSettings))],
)
