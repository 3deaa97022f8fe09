"""The character's prompt blocks and pins, drawn along the bottom of the Timeline and the Dope Sheet."""

import blf
import bpy

from ..buttons import character_of
from ..timeline_boxes import draw_box, frame_x
from .pins import last_frame, pins_of

_COLOURS = ((0.25, 0.45, 0.65, 0.75), (0.3, 0.55, 0.5, 0.75))
_PIN_COLOUR = (0.95, 0.6, 0.2, 0.9)
_BOTTOM, _HEIGHT, _PIN_HEIGHT, _FONT = 14, 18, 5, 0


def draw_strips() -> None:
    context = bpy.context
    armature, scale = character_of(context), context.preferences.system.ui_scale
    if armature is None:
        return
    bottom, top = _BOTTOM * scale, (_BOTTOM + _HEIGHT) * scale

    blf.size(_FONT, 11 * scale)
    blf.color(_FONT, 1, 1, 1, 1)
    for number, block in enumerate(armature.motionwright_blocks):
        left, right, text = frame_x(block.frame_start), frame_x(block.frame_end + 1) - 1, block.prompt[:80]
        draw_box(left, right, bottom, top, _COLOURS[number % 2])
        while text and blf.dimensions(_FONT, text)[0] > right - left - 8 * scale:
            text = text[:-1]
        blf.position(_FONT, left + 4 * scale, bottom + 5 * scale, 0)
        blf.draw(_FONT, text)
    for pin in (o.motionwright_pin for o in pins_of(context.scene, armature) if o.motionwright_pin.enabled):
        left, right = frame_x(pin.frame) - 2 * scale, frame_x(last_frame(pin)) + 2 * scale
        draw_box(left, right, top, top + _PIN_HEIGHT * scale, _PIN_COLOUR)
