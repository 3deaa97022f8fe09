"""The prompt field's suggestions, and the menus of known actions."""

import bpy

from blender_addon.directing.known_actions import actions_of, suggestions


def test_what_was_typed_comes_first_and_only_its_last_action_is_completed():
    typed, *completed = suggestions(None, None, "walk, then swo")
    assert typed == "walk, then swo"
    assert completed
    assert all(text.startswith("walk, then ") and "swo" in text for text in completed)


def test_a_prompt_that_blender_would_cut_is_not_offered_back():
    assert suggestions(None, None, "walk " * 60) == []


def test_a_browsed_action_replaces_the_prompt_or_follows_it(scene):
    assert "punch" in actions_of("Fighting")
    scene.motionwright_shot.prompt = "any words of the user's own"
    bpy.ops.motionwright.use_example(prompt="walk")
    bpy.ops.motionwright.use_example(prompt="punch", follows=True)
    assert scene.motionwright_shot.prompt == "walk, then punch"
