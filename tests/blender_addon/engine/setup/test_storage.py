"""What earlier set-ups, earlier releases and crashes have left on the disk."""

import errno
import json
import re
from pathlib import Path

import pytest

from blender_addon.engine import bundle, storage
from blender_addon.engine.environment import engine_python
from blender_addon.engine.setup import housekeeping

LIBRARIES_OF_0_2 = (
    "geoopt-0.5.1 jaxtyping-0.3.11 numpy-2.4.6 pillow-13.1.0 pydantic-2.14.4 rich-15.0.0 safetensors-0.8.0 "
    "scipy-1.17.1 threadpoolctl-3.8.0 tokenizers-0.23.3 torch-2.13.0+cu130 transformers-5.27.1 typer-0.36.0"
)

real_requirements = bundle.requirements


@pytest.fixture
def former(computer, monkeypatch):
    """Makes a home as release 0.2.0 left it among Blender's settings, and returns its packages."""
    monkeypatch.setattr(bundle, "requirements", real_requirements)

    def make(python=None, libraries=LIBRARIES_OF_0_2):
        home = storage.former_root() / (python or storage.home().name.removesuffix("-arm"))
        for library in libraries.split():
            (home / "a1b2c3" / f"{library}.dist-info").mkdir(parents=True)
        record = {
            "format": 1,
            "requirements": ["torch>=2.11,<2.14", "transformers>=4.45"],
            "folder": "a1b2c3",
        }
        (home / "ready.json").write_text(json.dumps(record), "utf-8")
        return home / "a1b2c3"

    storage.installed_versions.cache_clear()
    return make


def test_the_libraries_of_0_2_are_moved_to_the_shared_place_whatever_their_python(computer, former):
    identity = former().stat().st_ino
    former("py39")
    former("py38", libraries="torch-1.0")
    housekeeping.adopt_former_homes()
    computer.wait_for_deletions()
    assert storage.ready_packages().parent == storage.home()
    assert storage.ready_packages().stat().st_ino == identity
    assert storage.usable_packages(storage.home("py39"))
    assert not storage.home("py38").exists()
    assert list(storage.former_root().iterdir()) == []


def test_a_second_copy_of_them_is_deleted(computer, former):
    former()
    housekeeping.adopt_former_homes()
    computer.wait_for_deletions()
    shared = storage.ready_packages()
    copy = former()
    housekeeping.adopt_former_homes()
    assert computer.folders_left() == [storage.ready_packages()] == [shared]
    assert not copy.exists()


def test_on_another_disk_they_serve_where_they_are(computer, former, monkeypatch):
    def rename(*_):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    packages = former()
    monkeypatch.setattr(Path, "rename", rename)
    housekeeping.adopt_former_homes()
    computer.wait_for_deletions()
    assert storage.ready_packages() == packages


@pytest.mark.parametrize("needed", ["torch>=2.14", "torch>=2,<2.13", "smplx>=0.1"])
def test_a_release_that_needs_other_libraries_asks_for_set_up(former, monkeypatch, needed):
    former()
    assert engine_python()
    monkeypatch.setattr(bundle, "requirements", lambda: [needed])
    assert engine_python() is None


def test_every_requirement_has_two_bounds_of_the_kind_that_is_checked():
    """Without the upper one, a library's next major release would break every set-up from that day on."""
    assert [
        line for line in bundle.requirements() if not re.fullmatch(r"[a-z-]+>=[\d.]+,<[\d.]+", line)
    ] == []


def test_what_a_crash_left_is_never_ready(computer):
    (storage.home() / "abcd/torch-2.13.0.dist-info").mkdir(parents=True)
    for remains in (
        "",
        '{"format": 1, "folder": "abcd"',
        '{"folder": "abcd"}',
        "[]",
        '{"format": 1, "folder": ""}',
    ):
        (storage.home() / "ready.json").write_text(remains, "utf-8")
        assert engine_python() is None


def test_a_home_that_cannot_be_changed_is_named_and_stops_no_start(computer, former):
    packages = former()
    (storage.home() / "lock").mkdir(parents=True)
    housekeeping.adopt_former_homes()
    assert storage.ready_packages() == packages
    assert "cannot be changed" in computer.set_up(computer.wheels)
