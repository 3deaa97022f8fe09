import bpy
import numpy as np
import pytest

from blender_addon.engine.job_operator import JobOperator
from blender_addon.engine.jobs import Request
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
        reply = yield Request("engine.echo", {"to": [np.array([1.0, 2.0, 3.0])]})
        yield 0.5
        mannequin.location = reply["to"][0]

    assert run(steps) == {"FINISHED"}
    assert tuple(mannequin.location) == (1, 2, 3)


def test_an_engine_error_can_be_caught_or_ends_the_job_with_its_message(run, mannequin):
    def steps():
        try:
            yield Request("engine.dance", {})
        except EngineError:
            yield Request("engine.sing", {})

    with pytest.raises(RuntimeError, match=r"no job called 'engine\.sing'"):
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
