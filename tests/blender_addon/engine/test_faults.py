"""The real buttons, with a fault at each stage. Each leaves the scene as it was."""

from pathlib import Path

import bpy
import pytest

from blender_addon.engine.jobs import client, running
from builders.disks import disk_full_after


def generate(**settings):
    return bpy.ops.motionwright.generate(**{"prompt": "walk", "seconds": 1, **settings})


def snapshot():
    scene = bpy.context.scene
    poses = [bone.matrix_basis.copy() for bone in bpy.data.objects["Mannequin"].pose.bones]
    return bpy.data.actions.keys(), bpy.data.objects.keys(), scene.frame_current, scene.frame_end, poses


@pytest.fixture(autouse=True)
def nothing_lost(mannequin):
    generate(prompt="bow")
    before = snapshot()
    yield
    assert snapshot() == before
    assert mannequin.animation_data.action.name == before[0][0]
    assert generate() == {"FINISHED"}


@pytest.fixture
def during(monkeypatch):
    """Does something once, while the operator waits and the engine has got at least this far."""

    def arrange(progress, action):
        def wait(seconds):
            if running[0].progress >= progress:
                monkeypatch.undo()
                action()
            type(client).wait(client, seconds)

        monkeypatch.setattr(client, "wait", wait)

    return arrange


@pytest.mark.parametrize("progress", [0, 0.3])
def test_cancelling(during, progress):
    during(progress, bpy.ops.motionwright.cancel)
    assert generate(seconds=8) == {"CANCELLED"}


@pytest.mark.one_blender
def test_a_killed_engine(during):
    during(0.1, client.process.child.process.kill)
    with pytest.raises(RuntimeError, match="stopped unexpectedly"):
        generate(seconds=8)


def test_unusable_requests():
    with pytest.raises(RuntimeError, match="at most 100000 characters"):
        generate(prompt="very " * 20_000 + "slowly")
    with pytest.raises(RuntimeError, match="seconds"):
        generate(seconds=0.001)


class Exporting:
    """Exports that would overwrite an earlier file."""

    def __init__(self, folder):
        self.folder = folder
        self.earlier = folder / "bow.fbx"
        self.earlier.write_bytes(b"earlier")

    def export(self):
        return bpy.ops.motionwright.export_actions(directory=str(self.folder), overwrite=True)

    def export_until_it_has_begun(self, monkeypatch, action):
        def wait(seconds):
            if any(self.folder.glob(".partial-*")):
                action()
            type(client).wait(client, seconds)

        with monkeypatch.context() as patch:
            patch.setattr(client, "wait", wait)
            return self.export()

    def assert_spared_and_then_replaced(self):
        assert self.earlier.read_bytes() == b"earlier"
        assert self.export() == {"FINISHED"}
        assert self.earlier.stat().st_size > 200_000


@pytest.fixture
def exporting(tmp_path):
    return Exporting(tmp_path)


@pytest.fixture
def hidden_blender(monkeypatch):
    monkeypatch.setattr("blender_addon.batch.copies.has_window", lambda: True)


def test_an_interrupted_export_spares_the_earlier_file(exporting, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="KeyboardInterrupt"):
        patch.setattr(Path, "replace", interrupt)
        exporting.export()
    assert list(exporting.folder.iterdir()) == [exporting.earlier]
    exporting.assert_spared_and_then_replaced()


def test_a_full_disk_spares_the_earlier_file(exporting, either_blender):
    with disk_full_after(200_000), pytest.raises(RuntimeError, match=r"File too large|Free some space"):
        exporting.export()
    assert list(exporting.folder.iterdir()) == [exporting.earlier]
    exporting.assert_spared_and_then_replaced()


@pytest.mark.one_blender
def test_an_export_by_the_hidden_blender_can_be_cancelled(exporting, hidden_blender, monkeypatch):
    assert exporting.export_until_it_has_begun(monkeypatch, bpy.ops.motionwright.cancel) == {"CANCELLED"}
    bpy.ops.motionwright.detect_bones()  # The engine has dealt with the cancellation by the time it answers.
    assert list(exporting.folder.iterdir()) == [exporting.earlier]
    exporting.assert_spared_and_then_replaced()


@pytest.mark.one_blender
def test_an_engine_killed_while_the_hidden_blender_exports(exporting, hidden_blender, monkeypatch):
    with pytest.raises(RuntimeError, match="stopped unexpectedly"):
        exporting.export_until_it_has_begun(monkeypatch, client.process.child.process.kill)
    exporting.assert_spared_and_then_replaced()
