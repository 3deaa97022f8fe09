import json
from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from builders.fingers import degrees_from
from builders.outlines import ARM, figure, write_bvh
from motionwright import HandShape
from motionwright.body import quaternions
from motionwright.cli.main import app
from motionwright.files.bvh import Bvh
from motionwright.files.bvh_takes import BvhTake
from motionwright.files.formats import read_motion, write_motion
from motionwright.files.smpl import write_smpl

THUMB = """
    {thumb}1.{{S}} 2 -1 3
     {thumb}2.{{S}} 3 -1 2
      End 3 -1 2"""
CHAIN = """
    {name}1.{{S}} 9 0 {z}
     {name}2.{{S}} 4 -1 0
      End 4 -2 0"""


@pytest.fixture(scope="module")
def with_hands(engine, raw_walk):
    return engine.add_hands(raw_walk[:30], pins=[HandShape("left", "point", 10), HandShape("right", "fist")])


def add_hands(*arguments):
    return CliRunner().invoke(app, ["add-hands", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("name", "write"), [("a.bvh", write_motion), ("a.npz", write_motion), ("b.npz", write_smpl)]
)
def test_fingers_are_read_back_as_they_were_written(with_hands, tmp_path, name, write):
    write(with_hands, tmp_path / name)
    assert abs(quaternions.difference(read_motion(tmp_path / name).hands, with_hands.hands)).max() < 1e-3


def test_a_bvh_has_joints_only_for_the_fingers_that_have_a_pose(with_hands, tmp_path):
    hands = with_hands.hands.copy()
    hands[:, 0] = hands[:, 1, 4] = np.nan
    write_motion(replace(with_hands, hands=hands), tmp_path / "a.bvh")
    again = read_motion(tmp_path / "a.bvh")
    assert np.array_equal(np.isnan(again.hands), np.isnan(hands))
    assert again.positions[..., 1] == pytest.approx(with_hands.positions[..., 1], abs=1e-4)


@pytest.mark.parametrize("width", [72, 156, 165])
def test_the_command_puts_fingers_into_a_copy_of_smpl_parameters(tmp_path, width):
    poses = np.zeros((6, width))
    poses[:, 66:72] = 0.25 * (width != 156)
    np.savez(tmp_path / "a.npz", poses=poses, trans=np.zeros((6, 3)), mocap_framerate=30, betas=np.ones(10))
    add_hands(tmp_path / "a.npz", "-o", tmp_path / "b.npz", "--left=grip", "--right=grip")
    assert degrees_from(read_motion(tmp_path / "b.npz").hands, "grip").max() < 0.01
    with np.load(tmp_path / "b.npz") as file:
        assert file["poses"].shape == (6, width) and file["betas"].sum() == 10
        assert file["poses"][:, :66] == pytest.approx(0, abs=1e-6)
        assert width == 156 or file["poses"][:, 66:72] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("hand", "counts"),
    [
        (THUMB.format(thumb="thumb") + CHAIN.format(name="fingers", z=0), [2, 2, 0, 0, 0]),
        (THUMB.format(thumb="Finger0") + CHAIN.format(name="Finger1", z=0), [2, 2, 0, 0, 0]),
        (CHAIN.format(name="mitten", z=0), [0, 2, 0, 0, 0]),
        (
            THUMB.format(thumb="thumb")
            + CHAIN.format(name="index", z=2)
            + CHAIN.format(name="fingers", z=-1),
            [2, 2, 2, 0, 0],
        ),
        (THUMB.format(thumb="weapon") + CHAIN.format(name="socket", z=0), [0] * 5),
    ],
)
def test_a_capture_keeps_its_mittens_and_gets_a_skeleton_with_fingers_if_it_has_none(tmp_path, hand, counts):
    source = write_bvh(tmp_path / "a.bvh", figure(arm=ARM + hand))
    assert (BvhTake.read(source).character.calibration.fingers[1] >= 0).sum(-1).tolist() == counts
    (tmp_path / "pins.json").write_text(json.dumps({"hands": [{"hand": "both", "shape": "fist"}]}))
    add_hands(source, "-o", tmp_path / "b.bvh", "--pins", tmp_path / "pins.json")
    names = [[joint.name for joint in Bvh.read(path).joints] for path in (source, tmp_path / "b.bvh")]
    assert (names[0] == names[1]) == any(counts)
    second_phalanges = read_motion(tmp_path / "b.bvh").hands[:, :, 1, 1]
    assert (quaternions.rotate(second_phalanges, np.array([1.0, 0, 0]))[..., 0] < -0.8).all()
