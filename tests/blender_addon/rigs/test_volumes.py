"""The arms against the character's own mesh, measured on what Blender makes of it."""

import bpy
import numpy as np
import pytest

from blender_addon.rigs.describe import describe_rig
from builders.watching import bone_head

ops = bpy.ops.motionwright


def wear_barrel(armature, radius):
    """Half of one, which a Mirror modifier completes, hung from the chest."""
    bpy.ops.mesh.primitive_cylinder_add(radius=radius, depth=0.55, location=(0, 0, 1.1))
    barrel = bpy.context.object
    for vertex in barrel.data.vertices:
        vertex.co.x = max(vertex.co.x, 0)
    barrel.modifiers.new("Mirror", "MIRROR")
    place = barrel.matrix_world.copy()
    barrel.parent, barrel.parent_type, barrel.parent_bone = armature, "BONE", "spine"
    barrel.matrix_world = place
    barrel.select_set(False)
    bpy.context.view_layer.objects.active = armature
    return barrel


def hands_from_spine(armature):
    ops.generate(prompt="stand idle", seconds=1)
    spine = np.array(bone_head(armature, "spine", 12))
    return [np.linalg.norm((bone_head(armature, hand, 12) - spine)[:2]) for hand in ("hand.L", "hand.R")]


def test_the_arms_keep_out_of_armour_unless_told_not_to(mannequin):
    wear_barrel(mannequin, 0.32)
    assert min(hands_from_spine(mannequin)) > 0.33
    mannequin.motionwright_keeps_clear = False
    assert max(hands_from_spine(mannequin)) < 0.3


@pytest.mark.one_blender
def test_arm_spacing_swings_the_arms_out(mannequin):
    plain = hands_from_spine(mannequin)
    mannequin.motionwright_arm_spacing = np.radians(25)
    assert min(np.subtract(hands_from_spine(mannequin), plain)) > 0.12


@pytest.mark.one_blender
def test_the_surface_is_read_again_only_when_the_meshes_change(mannequin):
    barrel = wear_barrel(mannequin, 0.32)
    first = describe_rig(mannequin)["surface"]
    mannequin.location = (3, 1, 0)
    mannequin.pose.bones["spine"].rotation_quaternion = (1, 0.3, 0, 0)
    bpy.context.view_layer.update()
    assert describe_rig(mannequin)["surface"] is first
    barrel.scale *= 1.5
    bpy.context.view_layer.update()
    assert describe_rig(mannequin)["surface"] is not first
    barrel.hide_render = True
    assert not describe_rig(mannequin)["surface"]["is_rigid"].any()
