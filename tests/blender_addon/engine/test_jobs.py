"""What the user may do to the scene while a job waits for the engine."""

import subprocess

import bpy
import pytest

from blender_addon.engine.bundle import wire
from blender_addon.engine.jobs import Job, ask, client, running


def move(armature):
    yield from ask(wire.engine.WARM, {})
    armature.location.x = 2
    return "Moved."


@pytest.fixture
def job(mannequin):
    """In the middle of its request."""

    def steps():
        yield from ask(wire.engine.WARM, {})
        yield None
        return (yield from move(mannequin))

    job = Job(steps(), "Moving", mannequin)
    job.advance()
    assert not job.done
    yield job
    bpy.ops.motionwright.add_character()
    again = Job(move(bpy.context.object), "Moving again")
    again.wait()
    assert (again.outcome, bpy.context.object.location.x, running) == ("Moved.", 2, [])


def moved():
    return [thing.name for thing in bpy.data.objects if thing.location.x]


def test_renaming_or_selecting_something_else_changes_nothing(job, mannequin):
    mannequin.name = 'Zoë "2"'
    bpy.ops.motionwright.add_character()
    job.wait()
    assert moved() == ['Zoë "2"']


@pytest.mark.parametrize("how", ["removed", "unlinked"])
def test_deleting_the_armature_ends_the_job(job, mannequin, scene, how):
    (bpy.data.objects.remove if how == "removed" else scene.collection.objects.unlink)(mannequin)
    job.wait()
    assert "was deleted" in job.error
    assert not moved()


def test_edit_mode_ends_the_job(job):
    bpy.ops.object.mode_set(mode="EDIT")
    job.wait()
    assert "Edit Mode" in job.error


def test_undo_ends_the_job_before_its_data_is_freed(job):
    bpy.ops.ed.undo_push()
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert job.cancelled
    assert not moved()


def test_opening_a_file_ends_the_job_but_not_one_that_needs_no_scene(job, tmp_path):
    aloof = Job((None for _ in range(2)), "Setting up", uses_scene=False)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not job.done
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert job.cancelled
    assert not moved()
    aloof.wait()
    assert not aloof.cancelled


def test_the_cancel_button_stops_the_job(job):
    bpy.ops.motionwright.cancel()
    assert job.cancelled
    assert not moved()


def test_a_fault_in_the_steps_is_raised_and_frees_the_buttons():
    job = Job((1 / 0 for _ in range(1)), "Dividing")
    with pytest.raises(ZeroDivisionError):
        job.wait()
    assert not running


def test_asking_whether_buttons_work_starts_no_process(mannequin, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    before = client.process
    assert any([getattr(bpy.ops.motionwright, name).poll() for name in dir(bpy.ops.motionwright)])  # noqa: C419
    assert client.process is before
