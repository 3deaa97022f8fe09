import bpy
import numpy as np
import pytest

from benchmarks.pairs import MANNEQUIN, add_rig, select
from builders.watching import bone_head

ops = bpy.ops.motionwright


@pytest.fixture
def pair(scene):
    first = add_rig(MANNEQUIN, (0, 0, 0))
    second = add_rig(MANNEQUIN, (1.2, 0.5, 0), scale=1.2)
    second.rotation_euler.z = 2
    bpy.context.view_layer.update()
    select(first, second)
    return first, second


def test_two_selected_characters_meet_and_their_objects_stay(pair):
    places = [armature.matrix_world.copy() for armature in pair]
    assert ops.generate(prompt="they give each other a high five") == {"FINISHED"}
    first, second = (np.array(bone_head(armature, "hand.R", 23)) for armature in pair)
    assert np.linalg.norm(first - second) < 0.1
    assert first[2] > 1.5
    assert [armature.matrix_world for armature in pair] == places
    assert bpy.context.scene.motionwright_shot.warnings == ""


@pytest.mark.one_blender
def test_the_prompt_may_name_who_leads(pair):
    pair[0].name, pair[1].name = "Ann", "Bob"
    ops.generate(prompt="Bob punches Ann")
    assert np.linalg.norm(np.subtract(bone_head(pair[1], "hand.R", 27), bone_head(pair[0], "head", 27))) < 0.3


@pytest.mark.one_blender
def test_a_refusal_changes_neither(scene, pair):
    with pytest.raises(RuntimeError, match="too short"):
        ops.generate(prompt="hug", seconds=0.5)
    scene.motionwright_keys.root_motion = "in_place"
    with pytest.raises(RuntimeError, match="In Place"):
        ops.generate(prompt="hug")
    assert not bpy.data.actions
