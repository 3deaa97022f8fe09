"""Downloading from indexes on this computer that are laid out like PyTorch's and like a studio's mirror."""

import os

import pytest

from blender_addon.engine import bundle, storage
from blender_addon.engine.environment import engine_python
from blender_addon.engine.setup import torch_build, wheels
from builders.wheels import publish


def with_card(monkeypatch, card):
    choose = torch_build.choose_build
    monkeypatch.setattr(torch_build, "choose_build", lambda system, machine, _: choose(system, machine, card))


def starts_of(computer, wheel):
    """The byte from which each request for this file asked."""
    return [start for name, start in computer.web.requests if name == wheel.name]


def test_a_broken_download_goes_on_where_it_stopped_even_in_a_later_set_up(computer, monkeypatch):
    monkeypatch.setattr(wheels, "_PERSISTENCE", ["--resume-retries=1"])
    torch = publish(
        computer.web.folder / "pytorch/cpu", "torch", "2.12.0+cpu", code="#" * 700_000, requires=["sympy"]
    )
    sympy = publish(computer.web.folder / "mirror", "sympy", "1.0")
    publish(computer.web.folder / "mirror", "geoopt", "0.5", requires=["torch"])
    monkeypatch.setattr(bundle, "requirements", lambda: ["geoopt>=0.5,<1", "torch>=2.11,<3"])
    publish(computer.web.folder / "mirror", "torch", "2.13.0")
    computer.web.drops_after[torch.name] = 300_000

    assert "goes on where this stopped" in computer.set_up()
    assert engine_python() is None
    assert computer.set_up() is None
    assert [start for start in starts_of(computer, torch) if start] == [300_000, 600_000]
    assert starts_of(computer, sympy) == [0]
    assert not any(name.startswith("torch-2.13") for name, _ in computer.web.requests)
    assert computer.installed_torch() == "torch-2.12.0+cpu"
    assert computer.folders_left() == [storage.ready_packages()]


@pytest.mark.one_blender
@pytest.mark.skipif(os.name == "nt", reason="needs a shell script")
def test_it_asks_the_driver_for_the_card_and_keeps_the_download_if_the_check_fails(
    computer, tmp_path, monkeypatch
):
    program = tmp_path / "nvidia-smi"
    program.write_text("#!/bin/sh\necho '12.0, 590.1'", "utf-8")
    program.chmod(0o755)
    monkeypatch.setattr(torch_build, "nvidia_smi", lambda: program)
    torch = publish(computer.web.folder / "pytorch/cu130", "torch", "2.12.0+cu130")
    computer.engine.write_text("raise ImportError('half a library')", "utf-8")
    assert "half a library" in computer.set_up()
    computer.engine.write_text("import torch", "utf-8")
    assert computer.set_up() is None
    assert (computer.installed_torch(), computer.notes) == ("torch-2.12.0+cu130", [])
    assert starts_of(computer, torch) == [0]


@pytest.mark.one_blender
def test_the_mirror_serves_if_pytorchs_index_answers_and_its_files_do_not(computer, monkeypatch):
    with_card(monkeypatch, "6.1, 581.29")
    publish(computer.web.folder / "pytorch/cu126", "torch", "2.12.0+cu126").unlink()
    publish(computer.web.folder / "mirror", "torch", "2.13.0")
    assert computer.set_up() is None
    assert computer.installed_torch() == "torch-2.13.0"
    assert "card may go unused" in computer.notes[0]


@pytest.mark.one_blender
def test_a_damaged_download_is_named_and_fetched_anew(computer, monkeypatch):
    torch = publish(computer.web.folder / "pytorch/cpu", "torch", "2.12.0", code="#" * 1000)
    damaged = wheels.folder_for(torch_build.CPU) / f"{torch.name}.part"
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(b"x" * 500)
    assert "arrived damaged" in computer.set_up()
    assert computer.set_up() is None


@pytest.mark.one_blender
@pytest.mark.parametrize(("scheme", "advice"), [("http", "Check the internet"), ("https", "certificate")])
def test_a_source_that_is_out_of_reach_is_named(computer, monkeypatch, scheme, advice):
    monkeypatch.setattr(wheels, "_PERSISTENCE", ["--retries=0"])
    monkeypatch.setenv("PIP_INDEX_URL", computer.web.url.replace("http", scheme))
    assert advice in computer.set_up()
    assert engine_python() is None
