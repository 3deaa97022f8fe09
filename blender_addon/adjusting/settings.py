"""The settings of an adjustment, which the sliders and the operator share."""

from collections.abc import Callable
from functools import partial

import bpy

from ..engine.bundle import wire
from ..stored_settings import Settings

Definition = Callable[..., object]
"""Makes a property, given any further options of Blender's."""


def _amount(
    key: str, name: str, description: str, usual: tuple[float, float], precision: int = 2
) -> Definition:
    """A number whose slider spans the `usual` values. Any that the engine takes can be typed."""
    amount = wire.adjust.AMOUNTS[key]
    soft_min, soft_max = usual
    return partial(
        bpy.props.FloatProperty,
        name=name,
        description=description,
        default=amount.neutral,
        min=amount.least,
        max=amount.most,
        soft_min=soft_min,
        soft_max=soft_max,
        precision=precision,
    )


DEFINITIONS: dict[str, Definition] = {
    "speed": _amount("speed", "Speed", "Times as fast. Blocks and pins keep their moments", (0.25, 2)),
    "size": _amount("size", "Size", "Times as large a movement. The travel stays", (0, 2)),
    "energy": _amount("energy", "Energy", "Above 1, fast moves snap and holds last longer", (0, 2)),
    "stride": _amount("stride", "Stride", "Times as long a step, and so as far a travel", (0.5, 1.5)),
    "lean": _amount("lean", "Lean", "Degrees forward", (-30, 30), 0),
    "crouch": _amount("crouch", "Crouch", "Metres lower, on a character of human size", (0, 0.4)),
    "arm_spacing": _amount("arm_spacing", "Arm Spacing", "Degrees away from the sides", (-20, 60), 0),
    "head_height": _amount("head_height", "Head Height", "Degrees by which the head is lifted", (-45, 30), 0),
    "travel_speed": _amount(
        "travel_speed",
        "Travel Speed",
        "Metres a second, by quicker and longer steps. At 0 it is left free",
        (0, 6),
    ),
    "mirror": partial(bpy.props.BoolProperty, name="Mirror", description="Exchange left and right"),
    "trim_start": partial(
        bpy.props.IntProperty, name="Trim Start", description="How many frames to cut from the start", min=0
    ),
    "trim_end": partial(
        bpy.props.IntProperty, name="Trim End", description="How many frames to cut from the end", min=0
    ),
    "use_range": partial(bpy.props.BoolProperty, name="Range", description="Change only some of the frames"),
    "frame_start": partial(
        bpy.props.IntProperty,
        name="From",
        description="The first frame to change, as the original counts them",
    ),
    "frame_end": partial(
        bpy.props.IntProperty, name="To", description="The last frame to change, as the original counts them"
    ),
}

UNCHANGED: Settings = {name: float(amount.neutral) for name, amount in wire.adjust.AMOUNTS.items()} | {
    "mirror": False,
    "trim_start": 0,
    "trim_end": 0,
}
"""The values that give the original back, whatever the range."""


def changes_nothing(settings: Settings) -> bool:
    return all(settings[name] == value for name, value in UNCHANGED.items())
