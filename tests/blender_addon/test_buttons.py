import bpy
import pytest


@pytest.mark.parametrize("active", ["skin", "parent"])
def test_buttons_find_the_armature_from_what_is_selected(mannequin, scene, active):
    mannequin.parent = bpy.data.objects.new("Imported", None)
    scene.collection.objects.link(mannequin.parent)
    bpy.context.view_layer.objects.active = mannequin.children[0] if active == "skin" else mannequin.parent
    bpy.ops.motionwright.generate_list(prompts="walk", seconds=1)
    bpy.ops.motionwright.detect_bones()
    assert mannequin.animation_data.action.name == "walk" and mannequin.motionwright_map_pelvis == "hips"


def test_an_empty_that_holds_two_characters_names_neither(scene):
    scene.collection.objects.link(group := bpy.data.objects.new("Crowd", None))
    for _ in range(2):
        bpy.ops.motionwright.add_character()
        bpy.context.object.parent = group
    bpy.context.view_layer.objects.active = group
    with pytest.raises(RuntimeError, match="Select a character"):
        bpy.ops.motionwright.generate(prompt="walk")


def test_every_grey_button_says_why():
    for name in dir(bpy.ops.motionwright):
        operator = getattr(bpy.ops.motionwright, name)
        if not operator.poll():
            with pytest.raises(RuntimeError) as refusal:
                operator()
            assert "context is incorrect" not in str(refusal.value), name
