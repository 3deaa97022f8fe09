"""What the top of the sidebar and the preferences show in each state of the engine."""

import bpy
import pytest

from blender_addon.engine import panel, status, storage
from blender_addon.engine.bundle import wire
from blender_addon.engine.jobs import Job, ask, client
from blender_addon.engine.settings import preferences
from builders.panels import CheckedLayout, Forwarding, window_context


def drawn(cls, properties=None):
    layout = CheckedLayout(window_context())
    layout.draw(cls, properties)
    return layout.drawn


def sidebar():
    return " ".join(drawn(panel.EnginePanel))


def in_preferences():
    return drawn(type(preferences()), preferences())


@pytest.mark.one_blender
def test_the_engine_is_called_ready_only_once_it_has_done_a_job():
    status.restart()
    failed = Job(ask(wire.engine.WARM, {"model": "no such model"}), "Starting")
    failed.wait()
    assert failed.error and client.process.child.running
    assert "Engine ready" not in sidebar()

    warming = Job(status._warming("direct"), "Starting the engine")
    assert "Starting the engine" in sidebar() and "motionwright.cancel" in in_preferences()
    warming.wait()
    assert "Engine ready (" in sidebar()


def test_notes_and_errors_stay_in_view(monkeypatch):
    monkeypatch.setattr(status.shown, "notes", ["Update the driver."])
    monkeypatch.setattr(status.shown, "error", "The disk is full.")
    assert "Update the driver. The disk is full." in sidebar()
    monkeypatch.setattr(client, "avoids_gpu", True)
    assert status.AFTER_CRASH in sidebar()


def test_online_access_is_offered_only_where_it_can_be_switched_on(monkeypatch):
    monkeypatch.delenv("MOTIONWRIGHT_PYTHON")
    assert "use_online_access" in sidebar()
    monkeypatch.setattr(panel, "bpy", Forwarding(bpy, app=Forwarding(bpy.app, online_access_override=True)))
    assert "use_online_access" not in sidebar() and "--offline-mode" in sidebar()


def test_the_preferences_offer_to_remove_the_libraries_of_each_python(monkeypatch, tmp_path):
    monkeypatch.setenv("MOTIONWRIGHT_HOME", str(tmp_path))
    assert "motionwright.remove_engine" not in in_preferences()
    for home in (storage.home(), storage.home("py39")):
        (home / "downloads").mkdir(parents=True)
    storage.home("py38").mkdir()
    assert in_preferences().count("motionwright.remove_engine") == 2
    assert f"This Blender: {storage.home()}" in in_preferences()
