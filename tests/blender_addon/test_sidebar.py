import subprocess
import sys
from pathlib import Path

import bpy

ROOT = Path(__file__).parents[2]


def described(setting):
    choices = getattr(setting, "enum_items", None)
    return setting.description or (choices and all(choice.description for choice in choices))


def test_every_button_and_setting_has_a_tooltip():
    operators = [getattr(bpy.ops.motionwright, name).get_rna_type() for name in dir(bpy.ops.motionwright)]
    owners = bpy.types.PropertyGroup.__subclasses__() + bpy.types.AddonPreferences.__subclasses__()
    groups = [owner.bl_rna for owner in owners if owner.__module__.startswith("blender_addon.")]
    assert operators
    assert groups
    assert [operator.identifier for operator in operators if "undocumented" in operator.description] == []
    bare = [
        f"{owner.identifier}.{setting.identifier}"
        for owner in operators + groups
        for setting in owner.properties
        # A setting with no name of its own is bookkeeping that no panel shows.
        if setting.is_runtime and setting.name != setting.identifier and not described(setting)
    ]
    assert bare == []


def test_a_script_that_imports_the_add_on_can_end():
    """Whatever keeps the bpy module alive past shutdown, such as a cache of the `typing` module, hangs it."""
    ended = subprocess.run([sys.executable, "-c", "import bpy, blender_addon"], cwd=ROOT, timeout=120)
    assert ended.returncode == 0
