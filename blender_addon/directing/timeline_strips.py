"""The character's prompt blocks and pins, drawn along the bottom of the Timeline and the Dope Sheet."""

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from .pins import character_of, last_frame, pins_of

_COLOURS = ((0.25, 0.45, 0.65, 0.75), (0.3, 0.55, 0.5, 0.75))
_PIN_COLOUR = (0.95, 0.6, 0.2, 0.9)
_BOTTOM, _HEIGHT, _PIN_HEIGHT, _FONT = 14, 18, 5, 0
_handles: list[object] = []


def box(left: float, right: float, bottom: float, top: float, colour: tuple[float, ...]) -> None:
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.uniform_float("color", colour)
    gpu.state.blend_set("ALPHA")
    corners = [(left, bottom), (right, bottom), (left, top), (right, top)]
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)


def _draw() -> None:
    context = bpy.context
    armature, scale = character_of(context), context.preferences.system.ui_scale
    if armature is None:
        return
    bottom, top = _BOTTOM * scale, (_BOTTOM + _HEIGHT) * scale

    def x(frame: float) -> float:
        return context.region.view2d.view_to_region(frame, 0, clip=False)[0]

    blf.size(_FONT, 11 * scale)
    blf.color(_FONT, 1, 1, 1, 1)
    for number, block in enumerate(armature.motionwright_blocks):
        left, right, text = x(block.frame_start), x(block.frame_end + 1) - 1, block.prompt[:80]
        box(left, right, bottom, top, _COLOURS[number % 2])
        while text and blf.dimensions(_FONT, text)[0] > right - left - 8 * scale:
            text = text[:-1]
        blf.position(_FONT, left + 4 * scale, bottom + 5 * scale, 0)
        blf.draw(_FONT, text)
    for pin in (o.motionwright_pin for o in pins_of(context.scene, armature) if o.motionwright_pin.enabled):
        box(
            x(pin.frame) - 2 * scale,
            x(last_frame(pin)) + 2 * scale,
            top,
            top + _PIN_HEIGHT * scale,
            _PIN_COLOUR,
        )
    gpu.state.blend_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceDopeSheetEditor.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceDopeSheetEditor.draw_handler_remove(_handles.pop(), "WINDOW")
