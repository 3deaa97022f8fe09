"""From prompts and pins in the scene to actions: generating, blocks, variations and live update."""

import bpy

from . import blocks, live, pin_operators, timeline_strips, variations
from .examples import Examples, UseExample
from .frame_range import FitFrameRange
from .generate import Generate
from .panels import BlockList, BlocksPanel, GeneratePanel, OptionsPanel, RegeneratePanel, WarningsPanel
from .pin_panel import PinList, PinsPanel
from .pins import PinSettings
from .regenerate import RangeSettings, Regenerate
from .settings import ShotSettings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (
        *(
            ShotSettings,
            PinSettings,
            RangeSettings,
            Generate,
            Regenerate,
            FitFrameRange,
            Examples,
            UseExample,
        ),
        *(*pin_operators.CLASSES, *blocks.CLASSES, *variations.CLASSES),
        *(
            GeneratePanel,
            OptionsPanel,
            BlockList,
            BlocksPanel,
            RegeneratePanel,
            WarningsPanel,
            PinList,
            PinsPanel,
        ),
    )
)
_STORED = (
    (bpy.types.Scene, "motionwright_shot", bpy.props.PointerProperty(type=ShotSettings)),
    (bpy.types.Scene, "motionwright_range", bpy.props.PointerProperty(type=RangeSettings)),
    (bpy.types.Scene, "motionwright_choice", bpy.props.PointerProperty(type=variations.Choice)),
    (bpy.types.Object, "motionwright_pin", bpy.props.PointerProperty(type=PinSettings)),
    (
        bpy.types.Object,
        "motionwright_blocks",
        bpy.props.CollectionProperty(type=blocks.Block, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"}),
    ),
)


def register() -> None:
    _register_classes()
    for owner, name, definition in _STORED:
        setattr(owner, name, definition)
    live.register()
    timeline_strips.register()


def unregister() -> None:
    timeline_strips.unregister()
    live.unregister()
    for owner, name, _ in _STORED:
        delattr(owner, name)
    _unregister_classes()
