"""Many takes or prompts onto one or many rigs."""

import bpy

from ..registration import Part
from .export_actions import ActionChoice, ExportActions
from .operators import GenerateList, PromptRow, Retarget, RetargetActions
from .panel import BatchPanel

_FOLDER = bpy.props.StringProperty(
    name="Export Folder", description="Where exported actions go", subtype="DIR_PATH"
)

PART = Part(
    classes=[Retarget, RetargetActions, PromptRow, GenerateList, ActionChoice, ExportActions, BatchPanel],
    stored=[(bpy.types.Scene, "motionwright_folder", _FOLDER)],
)
