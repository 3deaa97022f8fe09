"""What the panels of the "Motionwright" tab share. List a base before `bpy.types.Panel`.

`bl_order` runs: engine 0, generate 20, rig 30, batch 40, repair 50.
"""

import textwrap

import bpy


class SidebarPanel:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Motionwright"


class ClosedPanel(SidebarPanel):
    """For all that is off the common path. With a `bl_parent_id` it is a sub-panel."""

    bl_options = {"DEFAULT_CLOSED"}


def paragraph(layout: bpy.types.UILayout, context: bpy.types.Context, text: str, icon: str = "NONE") -> None:
    """A label that wraps to the width of the region."""
    pixels = context.region.width / context.preferences.system.ui_scale - (60 if icon == "NONE" else 85)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(12, int(pixels / 5.9)))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)
