"""The plan of the prompt: shown in the sidebar, corrected there, and sent in place of the prompt."""

import bpy

from ..registration import Part
from . import operators, panel, reading
from .stored import Plan, PlanStep

PART = Part(
    classes=[PlanStep, Plan, *operators.CLASSES, *panel.CLASSES],
    stored=[(bpy.types.Scene, "motionwright_plan", bpy.props.PointerProperty(type=Plan))],
    on_removal=[reading.stop_following],
)
