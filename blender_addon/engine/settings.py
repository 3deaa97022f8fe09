"""Reading the add-on's preferences. `blender_addon/preferences.py` declares and draws them."""

from pathlib import Path

import bpy

ADDON = __package__.rpartition(".")[0]
"""The add-on's module, such as `bl_ext.user_default.motionwright`."""


def preferences() -> bpy.types.AddonPreferences:
    return bpy.context.preferences.addons[ADDON].preferences


def wheels_folder() -> Path | None:
    """The folder that the user chose to set up from, in place of the internet."""
    folder = preferences().wheels
    return Path(bpy.path.abspath(folder)).absolute() if folder else None
