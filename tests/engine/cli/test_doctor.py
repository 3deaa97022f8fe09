import os
import subprocess
import sys

import pytest
import typer

from builders.graphics_cards import failing_card
from motionwright.cli.doctor import doctor
from motionwright.networks import checkpoint


def test_a_sound_installation_reports_its_device_and_versions(capsys):
    doctor("cpu")
    report = {line.split()[1]: line for line in capsys.readouterr().out.splitlines()}
    assert all(line.startswith("ok") for line in report.values())
    assert "cpu" in report["device"]
    assert {"python", "torch", "weights", "generation"} <= set(report)


def test_damaged_weights_and_a_missing_device_are_named(capsys, monkeypatch, tmp_path):
    (tmp_path / "direct.safetensors").write_bytes(b"half a download")
    monkeypatch.setattr(checkpoint, "WEIGHTS", tmp_path)
    with pytest.raises(typer.Exit):
        doctor("cuda:99")
    report = capsys.readouterr().out
    assert "direct.safetensors is damaged" in report
    assert "'cuda:99' is not available" in report


def test_a_failing_card_is_a_note_and_no_fault(capsys, monkeypatch, engine):
    failing_card(monkeypatch, engine.model(), NotImplementedError("no kernel"))
    doctor("auto")
    assert "note   generation   The graphics card failed (no kernel)" in capsys.readouterr().out


def test_a_library_that_does_not_load_is_the_first_fault_even_where_output_is_not_unicode(tmp_path):
    (tmp_path / "torch.py").write_text("raise OSError('[WinError 1114] Ёж\\nc10.dll')", "utf-8")
    paths = os.pathsep.join([str(tmp_path), *filter(None, sys.path)])
    variables = os.environ | {"PYTHONPATH": paths, "PYTHONIOENCODING": "cp1252"}
    run = subprocess.run([sys.executable, "-m", "motionwright", "doctor"], env=variables, capture_output=True)
    faults = [line for line in run.stdout.splitlines() if line.startswith(b"WRONG")]
    assert run.returncode == 1
    assert faults[0] == rb"WRONG  torch        [WinError 1114] \u0401\u0436 c10.dll"
