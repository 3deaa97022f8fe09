"""Repairing actions and poses: detection, ranges, denoising, completion, natural IK and fitting files."""

import bpy

from ..registration import Part
from . import faults, panel, poses, ranges
from .fitting import FitFile
from .settings import Fault, RepairSettings

PART = Part(
    classes=[
        Fault,
        RepairSettings,
        *ranges.CLASSES,
        *faults.CLASSES,
        *poses.CLASSES,
        FitFile,
        *panel.CLASSES,
    ],
    stored=[(bpy.types.Scene, "motionwright_repair", bpy.props.PointerProperty(type=RepairSettings))],
    timeline_overlays=[faults.draw_in_timeline],
)
