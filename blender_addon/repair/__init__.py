"""Repairing actions and poses: detection, ranges, denoising, completion, natural IK and fitting files."""

import bpy

from . import faults, fitting, panel, poses, ranges
from .settings import Fault, RepairSettings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (Fault, RepairSettings, *ranges.CLASSES, *faults.CLASSES, *poses.CLASSES, fitting.FitFile, *panel.CLASSES)
)
_handles: list[object] = []


def register() -> None:
    _register_classes()
    bpy.types.Scene.motionwright_repair = bpy.props.PointerProperty(type=RepairSettings)
    editor = bpy.types.SpaceDopeSheetEditor
    _handles.append(editor.draw_handler_add(faults.draw_in_timeline, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
    del bpy.types.Scene.motionwright_repair
    _unregister_classes()
