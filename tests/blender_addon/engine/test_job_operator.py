from types import SimpleNamespace

import bpy
import pytest

from blender_addon.engine import job_operator, status
from blender_addon.engine.bundle import wire
from blender_addon.engine.job_operator import JobOperator
from blender_addon.engine.jobs import ask, client, running
from blender_addon.errors import EngineError


@pytest.fixture
def run():
    """Runs a generator function as the steps of a real operator."""

    class TEST_OT_job(JobOperator):
        bl_idname = "test.job"
        bl_label = "Job"

    def run(steps):
        TEST_OT_job.steps = lambda self, context: steps()
        return bpy.ops.test.job()

    bpy.utils.register_class(TEST_OT_job)
    yield run
    bpy.utils.unregister_class(TEST_OT_job)


def test_a_script_blocks_until_the_reply_is_used(run, mannequin):
    def steps():
        reply = yield from ask(wire.engine.WARM, {})
        yield 0.5
        mannequin.name = reply["device"]

    assert run(steps) == {"FINISHED"}
    assert mannequin.name in ("cpu", "cuda", "mps")


def test_an_engine_error_can_be_caught_or_ends_the_job_with_its_message(run, mannequin):
    def steps():
        try:
            yield from ask(wire.engine.WARM, {"model": "dance"})
        except EngineError:
            yield from ask(wire.engine.WARM, {"model": "sing"})

    with pytest.raises(RuntimeError, match="'sing' is neither"):
        run(steps)


def test_a_disabled_button_says_why(run, monkeypatch):
    with pytest.raises(RuntimeError, match="Select a character's armature"):
        run(None)
    monkeypatch.delenv("MOTIONWRIGHT_PYTHON")
    with pytest.raises(RuntimeError, match="Set up engine"):
        run(None)


def test_one_button_runs_at_a_time(run, mannequin):
    def steps():
        with pytest.raises(RuntimeError, match="is busy"):
            bpy.ops.motionwright.generate(prompt="walk")
        yield 1.0

    assert run(steps) == {"FINISHED"}
    assert not bpy.data.actions


class Clicked:
    """Generate as a click starts it. The module has no event loop, so the events are handed to it here."""

    def __init__(self, monkeypatch, **settings):
        def was_clicked(operator):
            self.operator = operator
            return True

        with monkeypatch.context() as patch:
            patch.setattr(job_operator, "was_clicked", was_clicked)
            patch.setattr(
                client, "poll", lambda: None
            )  # Or a quick answer could end the job within the click.
            assert bpy.ops.motionwright.generate("INVOKE_DEFAULT", **settings) == {"RUNNING_MODAL"}

    def send(self, kind, value="NOTHING"):
        return self.operator.modal(bpy.context, SimpleNamespace(type=kind, value=value))

    def tick_to_the_end(self):
        while (result := self.send("TIMER")) == {"PASS_THROUGH"}:
            client.wait(0.01)
        return result


def test_a_click_leaves_blender_free_and_ends_with_the_action(mannequin, monkeypatch):
    click = Clicked(monkeypatch, prompt="walk", seconds=1)
    assert click.send("MOUSEMOVE") == click.send("ESC", "RELEASE") == {"PASS_THROUGH"}
    assert (len(running), len(job_operator._timers), len(bpy.data.actions)) == (1, 1, 0)
    assert click.tick_to_the_end() == {"FINISHED"}
    assert mannequin.animation_data.action.name == "walk"
    assert (running, job_operator._timers) == ([], [])


def test_escape_cancels_and_leaves_nothing(mannequin, monkeypatch):
    click = Clicked(monkeypatch, prompt="walk", seconds=8)
    click.send("TIMER")
    assert click.send("ESC", "PRESS") == {"CANCELLED"}
    assert (running, job_operator._timers, len(bpy.data.actions), status.shown.error) == ([], [], 0, None)


def test_the_error_of_a_click_stays_in_view_until_the_next_job(mannequin, monkeypatch):
    click = Clicked(monkeypatch, prompt="walk", seconds=0.001)
    assert click.tick_to_the_end() == {"CANCELLED"}
    assert "seconds" in status.shown.error
    bpy.ops.motionwright.generate(prompt="walk", seconds=1)
    assert status.shown.error is None


def test_opening_a_file_cancels_a_click_and_removes_its_timer(mannequin, monkeypatch):
    Clicked(monkeypatch, prompt="walk", seconds=8)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert (running, job_operator._timers) == ([], [])
