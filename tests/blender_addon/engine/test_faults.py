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


def test_a_killed_engine(during):
    during(0.1, client.process.child.process.kill)
    with pytest.raises(RuntimeError, match="stopped unexpectedly"):
        generate(seconds=8)


def test_unusable_requests():
    with pytest.raises(RuntimeError, match="too long"):
        generate(prompt="very " * 60 + "slowly")
    with pytest.raises(RuntimeError, match="seconds"):
        generate(seconds=0.001)


def test_a_full_disk_or_an_interrupt_during_export_spares_the_earlier_file(tmp_path, monkeypatch):
    def export():
        return bpy.ops.motionwright.export_actions(directory=str(tmp_path), overwrite=True)

    def interrupt(*_):
        raise KeyboardInterrupt

    earlier = tmp_path / "bow.fbx"
    earlier.write_bytes(b"earlier")
    with (
        disk_full_after(200_000),
        pytest.raises(RuntimeError, match=r"could not be exported.*File too large"),
    ):
        export()
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="KeyboardInterrupt"):
        patch.setattr(Path, "replace", interrupt)
        export()
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == {earlier: b"earlier"}
    assert export() == {"FINISHED"}
    assert earlier.stat().st_size > 200_000


def test_an_export_by_the_hidden_blender_can_be_cancelled_or_fail(tmp_path, monkeypatch):
    def export():
        return bpy.ops.motionwright.export_actions(directory=str(tmp_path), overwrite=True)

    def cancel_once_it_has_begun(seconds):
        if any(tmp_path.glob(".partial-*")):
            bpy.ops.motionwright.cancel()

    monkeypatch.setattr("blender_addon.batch.copies.has_window", lambda: True)
    earlier = tmp_path / "bow.fbx"
    earlier.write_bytes(b"earlier")
    with monkeypatch.context() as patch:
        patch.setattr(client, "wait", cancel_once_it_has_begun)
        assert export() == {"CANCELLED"}
    with disk_full_after(200_000), pytest.raises(RuntimeError, match="Free some space"):
        export()
    bpy.ops.motionwright.detect_bones()  # The engine has dealt with the cancellation by the time it answers.
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == {earlier: b"earlier"}
    assert export() == {"FINISHED"}
    assert earlier.stat().st_size > 200_000
