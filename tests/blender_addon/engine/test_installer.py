"""Set-up with real pip and tiny wheels on disk. `test_extension.py` sets up the real libraries."""

import os
import shutil
import sys
import time
import zipfile

import bpy
import pytest

from blender_addon.engine import bundle, environment, installer, torch_build
from blender_addon.engine.environment import engine_python, home, ready_packages
from blender_addon.engine.jobs import Job
from blender_addon.preferences import preferences
from builders.disks import disk_full_after

posix = pytest.mark.skipif(os.name == "nt", reason="needs a shell script")


def write_wheel(folder, name, version, code=""):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        wheel.writestr(f"{name}.py", code)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(autouse=True)
def wheels(monkeypatch, tmp_path):
    """A one-line engine that needs a one-line torch, and a pip that knows of no source but folders."""
    folder = tmp_path / "my wheels Ёж"
    write_wheel(folder, "torch", "2.13.0")
    (tmp_path / "engine").mkdir()
    (tmp_path / "engine/motionwright.py").write_text("import torch")
    monkeypatch.setattr(bundle, "ENGINE", tmp_path / "engine")
    monkeypatch.setattr(bundle, "requirements", lambda: ["torch>=2.11"])
    monkeypatch.setattr(torch_build, "INDEXES", (tmp_path / "indexes").as_uri())
    monkeypatch.setattr(torch_build, "nvidia_smi", lambda: None)
    for build in ("CPU", "CUDA_13"):
        monkeypatch.setattr(
            torch_build, build, torch_build.TorchBuild(getattr(torch_build, build).name, 1, 1)
        )
    for name in [name for name in os.environ if name.startswith("PIP_")] + ["MOTIONWRIGHT_PYTHON"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "mirror").as_uri())
    monkeypatch.setenv("PATH", "")
    yield folder
    preferences().wheels = ""
    folders_left()
    shutil.rmtree(home(), ignore_errors=True)


def publish(index, version):
    write_wheel(index / "torch", "torch", version)
    (index / "torch/index.html").write_text(f'<a href="torch-{version}-py3-none-any.whl">torch</a>')


def start(wheels):
    return Job(installer.install("auto", wheels), "Set up", uses_scene=False)


def set_up(wheels):
    job = start(wheels)
    job.wait()
    return job.error


def folders_left():
    for sweeper in installer._sweepers:
        sweeper.process.wait()
    return [folder for folder in home().glob("*") if folder.is_dir()]


def installed_torch():
    return next(ready_packages().glob("torch-*.dist-info")).stem


def test_the_button_installs_offline_into_a_private_folder(wheels, monkeypatch):
    assert not bpy.app.online_access
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.motionwright.set_up()
    preferences().wheels = str(wheels.parent)
    with pytest.raises(RuntimeError, match="no wheels in"):
        bpy.ops.motionwright.set_up()
    assert engine_python() is None

    preferences().wheels = str(wheels)
    assert bpy.ops.motionwright.set_up() == {"FINISHED"}
    assert engine_python() == environment.Python(sys.executable, ready_packages())
    assert folders_left() == [ready_packages()]
    assert "Successfully installed torch-2.13.0" in installer.log_file().read_text()

    monkeypatch.setattr(bundle, "requirements", lambda: ["torch>=3"])
    assert engine_python() is None, "an upgrade that needs other libraries asks for set-up again"


@posix
def test_the_download_takes_the_build_for_the_card_over_a_newer_one(tmp_path, monkeypatch):
    tool = tmp_path / "nvidia-smi"
    tool.write_text("#!/bin/sh\necho '12.0, 590.1'")
    tool.chmod(0o755)
    monkeypatch.setattr(torch_build, "nvidia_smi", lambda: str(tool))
    publish(tmp_path / "indexes/cu130", "2.12.0+cu130")
    publish(tmp_path / "mirror", "2.13.0")
    assert set_up(None) is None
    assert installed_torch() == "torch-2.12.0+cu130"


def test_with_no_source_in_reach_it_says_so_and_a_mirror_is_enough(tmp_path):
    assert "Check the internet connection" in set_up(None)
    assert (engine_python(), folders_left()) == (None, [])
    publish(tmp_path / "mirror", "2.13.0")
    assert set_up(None) is None


def test_a_failed_or_cancelled_set_up_leaves_the_working_one(wheels, tmp_path):
    assert set_up(wheels) is None
    working = ready_packages()
    write_wheel(tmp_path / "broken", "torch", "2.13.0", "raise ImportError('half a library')")
    assert "half a library" in set_up(tmp_path / "broken")
    for stage in ("Installing", "Checking the engine"):
        job = start(wheels)
        while job.label != stage:
            assert job.advance() or not job.done
            time.sleep(0.005)
        assert "Another Blender" in set_up(wheels)
        job.cancel()
        assert folders_left() == [ready_packages()] == [working]


def test_what_a_crash_left_is_never_ready(wheels):
    (home() / "abc123/torch").mkdir(parents=True)
    for remains in ("", '{"folder": "abc123"', '{"folder": "abc123"}', "[]"):
        (home() / "ready.json").write_text(remains)
        assert engine_python() is None


def test_too_little_space_is_refused_before_anything_is_fetched(wheels, monkeypatch):
    monkeypatch.setattr(torch_build, "CPU", torch_build.TorchBuild("cpu", 1, 1e18))
    assert "of free space" in set_up(wheels)


def test_a_disk_that_fills_up_is_named(tmp_path):
    write_wheel(tmp_path / "big", "torch", "2.13.0", "#" * 3_000_000)
    with disk_full_after(2_000_000):
        error = set_up(tmp_path / "big")
    assert "The disk is full" in error
    assert (engine_python(), folders_left()) == (None, [])
