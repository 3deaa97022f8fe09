"""Real Blender with the add-on enabled from the checkout, one warm engine and an empty scene each test."""

import atexit
import os
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

# Set before bpy loads, so that no test reads or writes the developer's own Blender settings.
USER_FOLDER = tempfile.TemporaryDirectory(prefix="motionwright-blender-")
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name
os.environ["MOTIONWRIGHT_HOME"] = str(Path(USER_FOLDER.name, "home"))
os.environ.setdefault(
    "MOTIONWRIGHT_PYTHON", str(ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
)

import bpy  # noqa: E402

import addon_utils  # noqa: E402  # isort: skip


def pytest_sessionfinish(session):
    """Skip the bpy module's own shutdown, which crashes on 4.2 once Rigify has been loaded."""

    def leave():
        sys.stdout.flush()
        os._exit(session.exitstatus)

    atexit.register(leave)


@bpy.app.handlers.persistent
def point_the_context_at_the_new_scene(*_):
    """In Blender 4.2, reading `context.layer_collection` makes the scene the owner of `bpy.context` for good.

    Rigify reads it. Once another file is open that scene is freed, and the glTF importer, which sets a property
    through the context, writes into freed memory. Reading it again makes the new scene the owner.
    """
    return bpy.context.layer_collection


bpy.app.handlers.load_post.append(point_the_context_at_the_new_scene)


def fail(error):
    raise error


@pytest.fixture(scope="session", autouse=True)
def addon():
    """Left registered at exit, an add-on crashes or hangs the bpy module."""
    yield addon_utils.enable("blender_addon", default_set=True, handle_error=fail)
    for name in ("blender_addon", "rigify"):
        if name in bpy.context.preferences.addons:
            addon_utils.disable(name, default_set=True, handle_error=fail)
    USER_FOLDER.cleanup()


@pytest.fixture(autouse=True)
def scene(addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.fixture
def mannequin(scene):
    """The armature of "Add character", active."""
    bpy.ops.motionwright.add_character()
    return bpy.context.active_object


@pytest.fixture(params=["this Blender", "the hidden Blender"])
def either_blender(request, monkeypatch):
    """Exporting and sampling go to the hidden one only where there is a window, which the module never has."""
    monkeypatch.setattr("blender_addon.batch.copies.has_window", lambda: request.param != "this Blender")
