import json

import numpy as np
import pytest
from typer.testing import CliRunner

from builders.captures import before_camera, error, filmed, mask_of, twisted
from motionwright.cli.main import app
from motionwright.errors import InputError
from motionwright.files.bvh import Bvh
from motionwright.files.formats import read_motion, write_motion


def run(*arguments):
    return CliRunner().invoke(app, ["repair", *map(str, arguments)], catch_exceptions=False).output


@pytest.fixture
def flipped(raw_walk, tmp_path):
    write_motion(
        twisted(raw_walk, mask_of(raw_walk, ["left_hip"], slice(30, 45)), (0, 3, 0)), tmp_path / "a.bvh"
    )
    return tmp_path / "a.bvh"


def test_faults_are_listed_and_then_repaired(flipped, raw_walk, tmp_path):
    assert run(flipped) == "Frames 30-44: flip in left_hip\n"
    run(flipped, "-o", tmp_path / "b.bvh")
    assert run(tmp_path / "b.bvh") == "No faults found.\n"
    assert error(read_motion(tmp_path / "b.bvh"), raw_walk) < 0.01


def test_a_take_comes_back_on_its_own_skeleton_with_the_other_frames_as_they_were(shared, tmp_path):
    source = shared / "takes/Male1_A5_PickUpBox.bvh"
    run(source, "--hide", "left_arm:40-70", "-o", tmp_path / "b.bvh")
    old, new = Bvh.read(source), Bvh.read(tmp_path / "b.bvh")
    assert [(j.name, j.channels) for j in old.joints] == [(j.name, j.channels) for j in new.joints]
    changed = abs((new.values - old.values + 180) % 360 - 180) > 0.01
    assert np.flatnonzero(changed.any(1)).tolist() == list(range(40, 71)) and changed.any(0).sum() <= 12


def test_positions_to_smpl_parameters_and_on_through_denoising(raw_walk, tmp_path):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).normal(raw_walk.positions[:40], 0.02))
    run(tmp_path / "a.npy", "--smpl", "-o", tmp_path / "b.npz")
    run(tmp_path / "b.npz", "--denoise", "-o", tmp_path / "c.npz")
    assert (
        "poses" in np.load(tmp_path / "c.npz")
        and error(read_motion(tmp_path / "c.npz"), raw_walk[:40]) < 0.02
    )


def test_keypoints(raw_stand, tmp_path):
    keypoints = filmed(before_camera(raw_stand[:1]), "COCO")
    (tmp_path / "a.json").write_text(json.dumps([{"keypoints": keypoints.ravel().tolist()}]), "utf-8")
    run(tmp_path / "a.json", "--image-size", 1280, 720, "--focal", 1000, "-o", tmp_path / "b.npz")
    assert error(read_motion(tmp_path / "b.npz"), raw_stand[:1]) < 0.08


@pytest.mark.parametrize(
    ("hide", "words"),
    [("legs:5-500", "not a range"), ("legs 5", "as in"), ("tail", "tail"), ("all", "nothing to go by")],
)
def test_bad_ranges_are_named_and_nothing_is_written(flipped, tmp_path, hide, words):
    with pytest.raises(InputError, match=words):
        run(flipped, "--hide", hide, "-o", tmp_path / "b.bvh")
    assert not (tmp_path / "b.bvh").exists()


def test_the_source_is_not_overwritten(flipped):
    with pytest.raises(InputError, match="already exists"):
        run(flipped, "-o", flipped)


def test_a_skeleton_that_is_no_humanoid(tmp_path):
    joint = "{ OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation "
    text = f"HIERARCHY ROOT a {joint} JOINT b {joint} End Site {{ OFFSET 0 1 0 }} }} }}"
    (tmp_path / "worm.bvh").write_text(f"{text}\nMOTION\nFrames: 1\nFrame Time: 0.1\n0 0 0 0 0 0\n", "utf-8")
    with pytest.raises(InputError, match="humanoid"):
        run(tmp_path / "worm.bvh")
