import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from motionwright import MotionwrightError
from motionwright.cli.main import app
from motionwright.files.formats import read_motion


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_every_kind_of_output_holds_the_engines_clip(run, engine, tmp_path):
    run(
        "generate",
        "wave",
        "--seconds=1",
        "--seed=3",
        "--fps=24",
        *(f"-oöß a.{kind}" for kind in ("bvh", "npz", "gif", "png")),
    )
    expected = engine.generate("wave", 1, 3, fps=24).positions
    for kind in ("bvh", "npz"):
        assert abs(read_motion(tmp_path / f"öß a.{kind}").positions - expected).max() < 1e-3
    with Image.open(tmp_path / "öß a.gif") as animation:
        assert animation.n_frames == 20
    assert len(np.unique(np.asarray(Image.open(tmp_path / "öß a.png")))) > 20


def test_a_request_file_directs_the_shot_and_misses_are_printed(run, tmp_path):
    pins = [
        {"joint": "right_wrist", "frame": 30, "position": [-0.3, 1.2, 1.5]},
        {"joint": "head", "frame": 50, "position": [0, 9, 2], "name": "Moon"},
    ]
    blocks = [{"prompt": "walk", "seconds": 2}, {"prompt": "stand still", "seconds": 1}]
    (tmp_path / "shot.json").write_text(json.dumps({"version": 1, "pins": pins, "blocks": blocks}))
    result = run("generate", "--pins=shot.json", "--variations=2", "-oshot.npz")
    assert "Moon is missed by" in result.stderr
    for seed in (0, 1):
        motion = read_motion(tmp_path / f"shot_{seed}.npz")
        assert len(motion) == 60
        assert motion.positions[30, 21] == pytest.approx((-0.3, 1.2, 1.5), abs=1e-3)


def test_regenerate_changes_only_its_range(run, tmp_path):
    run("generate", "walk", "--seconds=3", "-oa.npz")
    run("regenerate", "a.npz", "wave", "--start=20", "--end=40", "--part=upper_body", "-ob.npz")
    before, after = (read_motion(tmp_path / name).positions for name in ("a.npz", "b.npz"))
    assert np.flatnonzero(abs(after - before).max((1, 2)) > 1e-4).tolist() == list(range(20, 41))


def test_an_unknown_suffix_is_refused(run):
    with pytest.raises(MotionwrightError, match=r"must end in one of \.bvh"):
        run("generate", "walk", "-oa.mp4")


def test_a_file_is_not_overwritten_and_the_error_is_one_line(tmp_path):
    (tmp_path / "a.bvh").write_text("mine")
    command = [sys.executable, "-m", "motionwright", "generate", "walk", "-o", tmp_path / "a.bvh"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1
    assert "already exists" in result.stderr
    assert len(result.stderr.splitlines()) == 1
    assert (tmp_path / "a.bvh").read_text() == "mine"
