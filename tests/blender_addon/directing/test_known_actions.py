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


def test_a_browsed_action_becomes_the_prompt(scene):
    assert "punch" in actions_of("Fighting")
    bpy.ops.motionwright.use_example(prompt="punch")
    assert scene.motionwright_shot.prompt == "punch"
