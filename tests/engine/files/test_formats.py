import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from motionwright import Motion
from motionwright.body import quaternions
from motionwright.body.skeleton import HUMAN, JOINTS, OFFSETS, Skeleton
from motionwright.errors import InputError
from motionwright.files.bvh import Bvh
from motionwright.files.formats import read_motion, write_motion


@pytest.fixture
def motion():
    rng = np.random.default_rng(0)
    return Motion(
        rng.normal(size=(9, 3)) * 0.1 + (0, 0.97, 0),
        quaternions.exp(rng.normal(size=(9, 22, 3)) * 0.3),
        29.97,
    )


def test_bvh_round_trip_and_its_rest_is_the_t_pose(motion, tmp_path):
    write_motion(motion, tmp_path / "clip.BVH")
    again, joints = read_motion(tmp_path / "clip.BVH"), Bvh.read(tmp_path / "clip.BVH").joints
    assert again.positions == pytest.approx(motion.positions, abs=1e-5) and again.fps == pytest.approx(29.97)
    assert quaternions.difference(again.rotations, motion.rotations) == pytest.approx(0, abs=1e-5)
    for joint in joints[1:]:
        assert joint.offset == pytest.approx(OFFSETS[JOINTS.index(joint.name)])


def test_npz_keeps_everything(motion, tmp_path):
    motion = replace(
        motion, contacts=np.eye(9, 4, dtype=bool), offsets=OFFSETS * 1.1, stride=np.array([0, 0, 1.0])
    )
    hands = np.tile(quaternions.IDENTITY, (9, 2, 5, 3, 1))
    hands[:, 0, 4] = np.nan
    write_motion(replace(motion, hands=hands), tmp_path / "clip.npz")
    again = read_motion(tmp_path / "clip.npz")
    for name in ("root", "rotations", "fps", "contacts", "offsets", "stride"):
        assert getattr(again, name) == pytest.approx(getattr(motion, name))
    assert np.array_equal(again.hands, hands, equal_nan=True) and again.skeleton is HUMAN


def test_npz_keeps_another_skeleton(tmp_path):
    tailed = Skeleton((*JOINTS, "tail"), (*HUMAN.parents, 0), (*HUMAN.rest_offsets, (0, 0, -0.3)))
    motion = Motion(np.zeros((1, 3)), np.tile(quaternions.IDENTITY, (1, 23, 1)), skeleton=tailed)
    write_motion(motion, tmp_path / "clip.npz")
    assert read_motion(tmp_path / "clip.npz").skeleton == tailed


def test_an_npz_that_release_0_2_0_wrote_opens_whole():
    path = Path(__file__).with_name("loop_0.2.0.npz")
    motion = read_motion(path)
    with np.load(path) as stored:
        for name in ("root", "rotations", "fps", "contacts", "offsets", "stride", "positions"):
            assert getattr(motion, name) == pytest.approx(stored[name]), name
    assert motion.hands is None and not motion.notes


def test_no_file_is_overwritten_unasked(motion, tmp_path):
    (path := tmp_path / "clip.bvh").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        write_motion(motion, path)
    assert path.read_text() == "mine"
    write_motion(motion, path, overwrite=True)
    assert len(read_motion(path)) == 9 and list(tmp_path.iterdir()) == [path]


def test_unreadable_files_are_explained(motion, tmp_path):
    (tmp_path / "junk.npz").write_text("junk")
    np.savez(
        tmp_path / "newer.npz", root=motion.root, rotations=motion.rotations, fps=20, motionwright_format=2
    )
    np.savez(tmp_path / "short.npz", root=motion.root, rotations=motion.rotations[:3], fps=20)
    expected = {"junk.npz": "not a zip", "newer.npz": "newer release", "short.npz": "shape"}
    for name, message in (expected | {"gone.bvh": "no file", "take.c3d": "not a kind of file"}).items():
        with pytest.raises(InputError, match=message):
            read_motion(tmp_path / name)


def test_retargeting_needs_no_torch():
    code = "import sys, motionwright.server.jobs.rigs, motionwright.files.targets; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
