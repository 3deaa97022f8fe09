"""The character's prompt blocks and pins, drawn along the bottom of the Timeline and the Dope Sheet.

Sizes are in pixels at an interface scale of 1.
"""

from itertools import cycle

import blf
import bpy

from ..buttons import character_of
from ..timeline_boxes import draw_box, frame_x
from .pins import enabled_pins, last_frame

_BLOCK_COLOURS = ((0.25, 0.45, 0.65, 0.75), (0.3, 0.55, 0.5, 0.75))
"""Taken in turn, so that neighbours differ."""

_PIN_COLOUR = (0.95, 0.6, 0.2, 0.9)
_GRIP_COLOUR = (1.0, 1.0, 1.0, 0.3)
_TEXT_COLOUR = (1.0, 1.0, 1.0, 1.0)

_BOTTOM = 14
"""Just above the scroll bar."""

_BLOCK_HEIGHT = 18
_PIN_HEIGHT = 5

_GRIP_WIDTH = 5
"""How near to a block's end a click takes hold of that. The end is drawn lighter over this width."""

_PIN_OVERHANG = 2
"""On each side, so that a pin on one frame has a width."""

_FONT = 0
"""Blender's default."""

_FONT_SIZE = 11
_TEXT_INSET = 4
_TEXT_BASELINE = 5

_MOST_LETTERS = 80
"""A label is shortened a letter at a time until it fits, so a very long one is cut first."""


def draw_strips() -> None:
    context = bpy.context
    armature = character_of(context)
    if armature is None:
        return
    scale = context.preferences.system.ui_scale
    bottom = _BOTTOM * scale
    top = bottom + _BLOCK_HEIGHT * scale

    blf.size(_FONT, _FONT_SIZE * scale)
    blf.color(_FONT, *_TEXT_COLOUR)
    for block, colour in zip(armature.motionwright_blocks, cycle(_BLOCK_COLOURS)):
        left = frame_x(block.frame_start)
        right = frame_x(block.frame_end + 1) - 1
        draw_box(left, right, bottom, top, colour)
        draw_box(max(left, right - _GRIP_WIDTH * scale), right, bottom, top, _GRIP_COLOUR)
        blf.position(_FONT, left + _TEXT_INSET * scale, bottom + _TEXT_BASELINE * scale, 0)
        blf.draw(_FONT, _fitted(block.prompt, right - left - 2 * _TEXT_INSET * scale))

    for pin_object in enabled_pins(context.scene, armature):
        pin = pin_object.motionwright_pin
        left = frame_x(pin.frame) - _PIN_OVERHANG * scale
        right = frame_x(last_frame(pin)) + _PIN_OVERHANG * scale
        draw_box(left, right, top, top + _PIN_HEIGHT * scale, _PIN_COLOUR)


def block_at(armature: bpy.types.Object, x: float, y: float) -> tuple[int, str] | None:
    """The index of the block under this pixel of the region, and whether that is its END, its START or the WHOLE."""
    scale = bpy.context.preferences.system.ui_scale
    if not _BOTTOM <= y / scale <= _BOTTOM + _BLOCK_HEIGHT:
        return None
    blocks = armature.motionwright_blocks
    edges = [(frame_x(block.frame_start), frame_x(block.frame_end + 1)) for block in blocks]
    for part, side in (("END", 1), ("START", 0)):
        for index, its_edges in enumerate(edges):
            if abs(x - its_edges[side]) <= _GRIP_WIDTH * scale:
                return index, part
    return next(((index, "WHOLE") for index, (left, right) in enumerate(edges) if left <= x <= right), None)


def _fitted(text: str, width: float) -> str:
    """As much of the text as fits the width."""
    text = text[:_MOST_LETTERS]
    while text and blf.dimensions(_FONT, text)[0] > width:
        text = text[:-1]
    return text
