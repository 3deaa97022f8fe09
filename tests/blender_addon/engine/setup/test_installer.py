import sys
import time

import bpy
import pytest

from blender_addon.engine import storage
from blender_addon.engine.environment import Python, engine_python
from blender_addon.engine.settings import preferences
from blender_addon.engine.setup import preflight, torch_build
from builders.disks import disk_full_after
from builders.wheels import write_wheel


def test_the_buttons_install_offline_into_a_private_folder_and_remove_it(computer):
    assert not bpy.app.online_access
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.motionwright.set_up()
    preferences().wheels = str(computer.wheels.parent)
    with pytest.raises(RuntimeError, match="no wheels in"):
        bpy.ops.motionwright.set_up()
    assert engine_python() is None

    preferences().wheels = str(computer.wheels)
    assert bpy.ops.motionwright.set_up() == {"FINISHED"}
    assert engine_python() == Python(sys.executable, storage.ready_packages())
    assert computer.folders_left() == [storage.ready_packages()]
    assert "Successfully installed torch-2.13.0" in storage.log_file().read_text("utf-8")
    assert computer.web.requests == []

    users_own = storage.root() / "py3 notes"
    users_own.mkdir()
    for name in ("..", users_own.name):
        with pytest.raises(RuntimeError, match="no such engine"):
            bpy.ops.motionwright.remove_engine(folder=name)
    assert bpy.ops.motionwright.remove_engine() == {"FINISHED"}
    assert (engine_python(), list(storage.root().iterdir())) == (None, [users_own])


@pytest.mark.one_blender
def test_a_cancelled_set_up_leaves_the_working_one(computer):
    assert computer.set_up(computer.wheels) is None
    working = storage.ready_packages()
    for stage in ("Installing", "Checking the engine"):
        job = computer.start(computer.wheels)
        while job.label != stage:
            assert job.advance() or not job.done
            time.sleep(0.005)
        assert "Another Blender" in computer.set_up(computer.wheels)
        job.cancel()
        assert computer.folders_left() == [storage.ready_packages()] == [working]


@pytest.mark.one_blender
def test_a_failed_check_names_the_doctors_first_fault_and_its_cure(computer):
    faults = (
        "WRONG  torch  [WinError 1114] Error loading c10.dll\\nWRONG  device  another\\nSomething is wrong"
    )
    computer.engine.write_text(f"print('{faults}'); raise SystemExit(1)", "utf-8")
    error = computer.set_up(computer.wheels)
    assert "Visual C++ Redistributable" in error
    assert error.endswith("torch [WinError 1114] Error loading c10.dll")
    assert "Processor" not in error
    assert (engine_python(), computer.folders_left()) == (None, [])


@pytest.mark.one_blender
@pytest.mark.parametrize(
    ("doctor", "note"),
    [
        ("print('note   generation   The GPU failed.')", "The GPU failed."),
        ("import os, sys; sys.argv[-1] == 'cpu' or os._exit(3)", "will use the processor"),
    ],
)
def test_a_gpu_that_fails_or_crashes_leaves_an_engine_for_the_processor(computer, doctor, note):
    computer.engine.write_text(doctor, "utf-8")
    assert computer.set_up(computer.wheels) is None
    assert note in computer.notes[0]
    assert engine_python()


def test_too_little_space_is_refused_before_anything_is_fetched(computer, monkeypatch):
    monkeypatch.setattr(torch_build, "CPU", torch_build.TorchBuild("cpu", 1, 1e18))
    assert "of free space" in computer.set_up()
    assert computer.web.requests == []


def test_paths_too_long_for_windows_are_refused_before_fetching_or_unpacking(computer, monkeypatch, tmp_path):
    monkeypatch.setattr(preflight, "has_short_paths", lambda: True)
    deep = write_wheel(tmp_path / "deep", "torch", "2.13.0", module="deep/" * 50 + "torch.py")
    assert "longer than Windows allows" in computer.set_up(deep.parent)
    monkeypatch.setenv("MOTIONWRIGHT_HOME", str(tmp_path / ("long" * 25)))
    assert "MOTIONWRIGHT_HOME" in computer.set_up()
    assert computer.web.requests == []


@pytest.mark.one_blender
def test_a_disk_that_fills_up_is_named(computer, tmp_path):
    big = write_wheel(tmp_path / "big", "torch", "2.13.0", "#" * 3_000_000)
    with disk_full_after(2_000_000):
        error = computer.set_up(big.parent)
    assert "The disk is full" in error
    assert (engine_python(), computer.folders_left()) == (None, [])
