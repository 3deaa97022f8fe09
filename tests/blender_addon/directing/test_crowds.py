from itertools import combinations

import bpy
import numpy as np
import pytest

from builders.watching import bone_head

ops = bpy.ops.motionwright
pytestmark = pytest.mark.one_blender


@pytest.fixture
def crowd(scene):
    armatures = []
    for number in range(3):
        ops.add_character()
        armatures.append(bpy.context.active_object)
        armatures[-1].location.x = 2 * number
    for armature in armatures:
        armature.select_set(True)
    return armatures


def test_each_of_a_crowd_walks_out_of_step_with_the_others(crowd):
    ops.generate(prompt="walk", loop=True)
    strides = [
        [
            bone_head(armature, "foot.L", frame)[1] - bone_head(armature, "foot.R", frame)[1]
            for frame in range(1, 20, 2)
        ]
        for armature in crowd
    ]
    assert len({armature.animation_data.action for armature in crowd}) == len(crowd)
    assert all(np.abs(np.subtract(*pair)).max() > 0.15 for pair in combinations(strides, 2))


def test_if_one_of_a_crowd_fails_none_has_changed(crowd):
    bpy.context.view_layer.objects.active = crowd[1]
    ops.add_pin(bone="head", frame=5)
    bpy.data.objects["Pin head"].motionwright_pin.position_axes = (False, False, False)
    bpy.context.view_layer.objects.active = crowd[0]
    with pytest.raises(RuntimeError, match="no axis"):
        ops.generate(prompt="idle", seconds=1)
    assert not bpy.data.actions and not any(armature.animation_data for armature in crowd)
