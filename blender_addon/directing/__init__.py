"""From prompts and pins in the scene to actions: generating, blocks, variations and live update."""

import bpy
from bpy.props import CollectionProperty, PointerProperty

from ..registration import Part
from . import block_operators, known_actions, panels, pin_operators, pin_panel, route_operators, variations
from .blocks import Block
from .frame_range import FitFrameRange
from .generate import Generate
from .partner_panel import PartnersPanel
from .pins import PinSettings
from .regenerate import RangeSettings, Regenerate
from .settings import ShotSettings
from .timeline_strips import draw_strips

_BLOCKS = CollectionProperty(type=Block, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})

PART = Part(
    classes=[
        ShotSettings,
        PinSettings,
        RangeSettings,
        Block,
        Generate,
        Regenerate,
        FitFrameRange,
        *known_actions.CLASSES,
        *pin_operators.CLASSES,
        *route_operators.CLASSES,
        *block_operators.CLASSES,
        *variations.CLASSES,
        *panels.CLASSES,
        PartnersPanel,
        *pin_panel.CLASSES,
    ],
    stored=[
        (bpy.types.Scene, "motionwright_shot", PointerProperty(type=ShotSettings)),
        (bpy.types.Scene, "motionwright_range", PointerProperty(type=RangeSettings)),
        (bpy.types.Scene, "motionwright_choice", PointerProperty(type=variations.Choice)),
        (bpy.types.Object, "motionwright_pin", PointerProperty(type=PinSettings)),
        (bpy.types.Object, "motionwright_blocks", _BLOCKS),
    ],
    handlers=[(bpy.app.handlers.depsgraph_update_post, pin_panel.follow_selection)],
    timeline_overlays=[draw_strips],
)
