import pytest
import typer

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
