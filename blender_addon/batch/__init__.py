"""Many takes or prompts onto one or many rigs."""

import bpy

from .export_actions import ExportActions
from .operators import GenerateList, Retarget, RetargetActions
from .panel import BatchPanel

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (Retarget, RetargetActions, GenerateList, ExportActions, BatchPanel)
)


def register() -> None:
    _register_classes()
    bpy.types.Scene.motionwright_folder = bpy.props.StringProperty(
        name="Export Folder", description="Where exported actions go", subtype="DIR_PATH"
    )


def unregister() -> None:
    del bpy.types.Scene.motionwright_folder
    _unregister_classes()
