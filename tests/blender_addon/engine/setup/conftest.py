"""Set-up with the real pip and tiny wheels. `test_extension.py` sets up the real libraries."""

import os
import shutil
from dataclasses import replace

import pytest

from blender_addon.engine import bundle, status, storage
from blender_addon.engine.jobs import Job
from blender_addon.engine.settings import preferences
from blender_addon.engine.setup import housekeeping, installer, torch_build
from build_steps.extension import pip_wheel
from builders.web import web_server
from builders.wheels import write_wheel


class Computer:
    """It has a one-line engine that needs a one-line torch, and can reach one web server."""

    def __init__(self, folder, web):
        self.web = web
        self.wheels = write_wheel(folder / "my wheels Ёж", "torch", "2.13.0").parent
        self.engine = folder / "engine/motionwright.py"
        self.engine.parent.mkdir()
        self.engine.write_text("import torch", "utf-8")

    def start(self, wheels=None):
        return Job(installer.install("auto", wheels), "Set up", uses_scene=False)

    def set_up(self, wheels=None):
        """The error, if any. The notes are left in `notes`."""
        job = self.start(wheels)
        job.wait()
        self.notes = job.outcome
        return job.error

    def wait_for_deletions(self):
        for deleter in housekeeping.deleters:
            deleter.process.wait()

    def folders_left(self):
        self.wait_for_deletions()
        return sorted(folder for folder in storage.home().glob("*") if folder.is_dir())

    def installed_torch(self):
        return next(storage.ready_packages().glob("torch-*.dist-info")).stem


@pytest.fixture
def computer(monkeypatch, tmp_path, tmp_path_factory):
    pip_wheel()
    with web_server(tmp_path / "web") as web:
        computer = Computer(tmp_path, web)
        monkeypatch.setattr(bundle, "ENGINE", computer.engine.parent)
        monkeypatch.setattr(bundle, "requirements", lambda: ["torch>=2.11,<3"])
        monkeypatch.setattr(torch_build, "INDEXES", f"{web.url}/pytorch")
        monkeypatch.setattr(torch_build, "nvidia_smi", lambda: None)
        for build in ("CPU", "CUDA_13"):
            monkeypatch.setattr(torch_build, build, replace(getattr(torch_build, build), disk_bytes=1))
        for name in list(os.environ):
            if name.startswith("PIP_") or name.lower().endswith("_proxy") or name == "MOTIONWRIGHT_PYTHON":
                monkeypatch.delenv(name)
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"{web.url}/mirror")
        monkeypatch.setenv("MOTIONWRIGHT_HOME", str(tmp_path_factory.mktemp("Zoë")))
        monkeypatch.setenv("PATH", "")
        monkeypatch.setattr(status, "restart", lambda: None)
        yield computer
    preferences().wheels = ""
    status.shown.notes = []
    computer.wait_for_deletions()
    shutil.rmtree(storage.former_root(), ignore_errors=True)
