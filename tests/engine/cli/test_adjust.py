import pytest
from typer.testing import CliRunner

from motionwright.cli.main import app
from motionwright.files.formats import read_motion, write_motion


def test_the_command_gives_what_the_engine_does(engine, raw_walk, tmp_path):
    source, result = tmp_path / "walk.npz", tmp_path / "adjusted.npz"
    write_motion(raw_walk, source)
    options = ["--speed=1.5", "--lean=-5", "--mirror", "--trim", "10", "70"]
    CliRunner().invoke(app, ["adjust", str(source), "-o", str(result), *options], catch_exceptions=False)
    expected = engine.adjust(read_motion(source), speed=1.5, lean=-5, mirror=True, trim=(10, 70))
    assert read_motion(result).positions == pytest.approx(expected.positions, abs=1e-4)
