"""What the panels of the "Motionwright" tab share. List a base before `bpy.types.Panel`.

`bl_order` runs: engine 0, generate 20, pins 25, rig 30, batch 40, repair 50.
"""

import textwrap

import bpy

_MARGIN_PIXELS = 60
"""Of the region's width, what the tabs and the panel's padding take. Pixels are at an interface scale of 1."""

_ICON_PIXELS = 25

_LETTER_PIXELS = 5.9
"""The mean width of a letter of English in Blender's font, with a little to spare."""

_FEWEST_LETTERS = 12
"""A line in a very narrow sidebar is cut off rather than broken after every word."""

_LINE_HEIGHT = 0.8
"""As a share of a button's height."""


class SidebarPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motionwright"


class ClosedPanel(SidebarPanel):
    """For all that is off the common path. With a `bl_parent_id` it is a sub-panel."""

    bl_options = {"DEFAULT_CLOSED"}


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str = "NONE") -> None:
    """Draws a label that wraps to the width of the region."""
    has_icon = icon != "NONE"
    pixels = context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS
    if has_icon:
        pixels -= _ICON_PIXELS
    letters = max(_FEWEST_LETTERS, int(pixels / _LETTER_PIXELS))

    column = layout.column(align=True)
    column.scale_y = _LINE_HEIGHT
    for line in textwrap.wrap(text, letters):
        column.label(text=line, icon=icon, translate=False)
        if has_icon:
            icon = "BLANK1"
