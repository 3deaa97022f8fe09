"""A click runs over many ticks, between which the user may press Esc or go on working."""

from types import SimpleNamespace

import bpy
import pytest

from blender_addon.actions import scrubbing
from blender_addon.engine import job_operator, jobs, status
from builders.scene_states import add_layer, settings_of, stack_of, tweak

pytestmark = pytest.mark.one_blender

ops = bpy.ops.motionwright


@pytest.fixture
def click(monkeypatch):
    """Starts an operator as a click does, and returns what sends it an event. Each tick does one step."""
    monkeypatch.setattr(jobs, "_WORK_SECONDS", 0)
    monkeypatch.setattr(scrubbing, "_SPELL_SECONDS", 0)
    monkeypatch.setattr(scrubbing, "_SPELL_TO_SET_UP", 0)

    def click(button, **settings):
        started = []
        with monkeypatch.context() as patch:
            patch.setattr(job_operator, "was_clicked", lambda operator: not started.append(operator))
            assert button("INVOKE_DEFAULT", **settings) == {"RUNNING_MODAL"}
        return lambda kind: started[0].modal(bpy.context, SimpleNamespace(type=kind, value="PRESS"))

    return click


def tick_until(send, is_reached):
    while not is_reached():
        assert send("TIMER") == {"PASS_THROUGH"}
        jobs.client.wait(0.001)


def tick_to_the_end(send):
    while (result := send("TIMER")) == {"PASS_THROUGH"}:
        jobs.client.wait(0.001)
    return result


@pytest.fixture
def pinned(mannequin):
    ops.generate(prompt="stand still", seconds=1)
    ops.add_pin(bone="hand.R", frame=8, until=14, location=(-0.3, -0.3, 1.2))
    return mannequin


def everything(armature):
    return settings_of(armature), stack_of(armature), bpy.data.actions.keys()


@pytest.mark.parametrize("arrange", [lambda armature: tweak(armature, 1), add_layer], ids=["tweak", "layer"])
@pytest.mark.parametrize("moment", ["reading", "writing", "measuring"])
@pytest.mark.parametrize("job", ["generate", "regenerate"])
def test_escape_leaves_the_scene_as_it_was(pinned, click, arrange, moment, job):
    arrange(pinned)
    before = everything(pinned)
    if job == "generate":
        send = click(ops.generate, prompt="wave", seconds=0.7, variations=2)
    else:
        send = click(ops.regenerate, prompt="wave", frame_start=4, frame_end=18)
    is_reached = {
        "reading": lambda: job == "generate" or bpy.context.scene.frame_current != 1,
        "writing": lambda: bpy.data.actions.keys() != before[2],
        "measuring": lambda: stack_of(pinned) != before[1],
    }
    tick_until(send, is_reached[moment])
    assert send("ESC") == {"CANCELLED"}
    assert everything(pinned) == before


@pytest.mark.parametrize("moment", ["reading", "measuring"])
def test_deleting_the_character_meanwhile_ends_the_job_with_a_message(pinned, click, moment):
    action = pinned.animation_data.action
    send = click(ops.regenerate, prompt="wave", frame_start=4, frame_end=18)
    if moment == "reading":
        tick_until(send, lambda: bpy.context.scene.frame_current != 1)
    else:
        tick_until(send, lambda: pinned.animation_data.action != action)
    bpy.data.objects.remove(pinned)
    assert tick_to_the_end(send) == {"CANCELLED"}
    assert "deleted" in status.shown.error
    assert list(bpy.data.actions) == [action] and bpy.context.scene.frame_current == 1


def test_a_pin_that_is_moved_meanwhile_is_named_as_missed(pinned, click):
    send = click(ops.generate, prompt="wave", seconds=1)
    tick_until(send, lambda: len(bpy.data.actions) == 2)
    bpy.data.objects["Pin hand.R"].location.z += 0.1
    assert tick_to_the_end(send) == {"FINISHED"}
    assert "Pin hand.R is missed by 10.0 cm" in bpy.context.scene.motionwright_shot.warnings
