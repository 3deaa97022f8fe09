"""The prompt field's suggestions, and the menus of known actions."""

import bpy

from blender_addon.directing.known_actions import actions_of, suggestions


def test_only_the_last_action_is_completed():
    completions = suggestions("walk, then swo")
    assert len(completions) > 4
    assert all("swo" in name and text == f"walk, then {name}" for name, text in completions.items())


def test_nothing_is_suggested_for_a_known_name_or_for_no_word():
    assert suggestions("jump, then Walk") == suggestions("jump, then ") == {}


def test_a_browsed_action_becomes_the_prompt(scene):
    assert "punch" in actions_of("Fighting")
    bpy.ops.motionwright.use_example(prompt="punch")
    assert scene.motionwright_shot.prompt == "punch"
