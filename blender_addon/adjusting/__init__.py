"""A director's notes on the action that plays: sliders, more takes like it, and keys that are easy to edit."""

import bpy
from bpy.props import PointerProperty

from ..directing import kept_edits
from ..registration import Part
from . import operators, originals, panel, sliders
from .more_like import LikeSettings, MoreLikeThis
from .records import AdjustmentRecord

PART = Part(
    classes=[
        AdjustmentRecord,
        LikeSettings,
        sliders.Sliders,
        MoreLikeThis,
        *operators.CLASSES,
        *kept_edits.CLASSES,
        *panel.CLASSES,
    ],
    stored=[
        (bpy.types.Action, "motionwright_adjustment", PointerProperty(type=AdjustmentRecord)),
        (bpy.types.Scene, "motionwright_like", PointerProperty(type=LikeSettings)),
        (bpy.types.WindowManager, "motionwright_adjust", PointerProperty(type=sliders.Sliders)),
    ],
    handlers=[
        (event, forget)
        for event in (bpy.app.handlers.load_pre, bpy.app.handlers.undo_pre, bpy.app.handlers.redo_pre)
        for forget in (originals.forget, sliders.forget)
    ],
    on_removal=[originals.forget, sliders.stop],
)
