import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch

from builders.captures import error, mask_of, twisted
from motionwright.body import quaternions
from motionwright.body.skeleton import LINEAGE, OFFSETS, PARENTS
from motionwright.errors import InputError
from motionwright.files.smpl import SmplTake, read_smpl, write_smpl


@pytest.fixture
def body_model(tmp_path):
    """A stand-in in SMPL's layout, whose first vertices are its joints and whose first beta is its size."""
    vertices, shapes = np.zeros((6890, 3), np.float32), np.zeros((6890, 3, 10), np.float32)
    vertices[:23] = np.vstack([LINEAGE @ OFFSETS, np.zeros(3)]) - (0, 1.2, 0)
    shapes[..., 0] = 0.1 * vertices
    model = {
        "v_template": vertices,
        "shapedirs": shapes,
        "posedirs": np.zeros((6890, 3, 207), np.float32),
        "J_regressor": np.eye(24, 6890),
        "weights": np.eye(24)[np.zeros(6890, int)],
        "kintree_table": np.array([[*PARENTS, 20, 21]]),
        "f": np.zeros((1, 3)),
    }
    (tmp_path / "SMPL_NEUTRAL.pkl").write_bytes(pickle.dumps(model))
    return tmp_path / "SMPL_NEUTRAL.pkl"


def test_a_new_file_is_z_up_and_reads_back(raw_walk, tmp_path):
    write_smpl(raw_walk, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as file:
        assert file["poses"].shape == (120, 156) and 0.8 < file["trans"][:, 2].mean() < 1
    assert error(read_smpl(tmp_path / "a.npz"), raw_walk) < 1e-6 and read_smpl(tmp_path / "a.npz").fps == 30


def test_someone_lying_down_in_an_amass_file_is_not_stood_up(raw_stand, tmp_path):
    lying = twisted(raw_stand, mask_of(raw_stand, ["pelvis"]), (-np.pi / 2, 0, 0))
    lying = replace(lying, root=lying.root * (1, 0.12, 1))
    write_smpl(lying, tmp_path / "a.npz")
    assert np.allclose(abs((read_smpl(tmp_path / "a.npz").rotations * lying.rotations).sum(-1)), 1)


@pytest.mark.parametrize("tilt", [0, np.pi])
def test_smplx_names_in_any_axes_go_in_and_out_with_the_rest_of_the_file(raw_walk, tmp_path, tilt):
    turned = twisted(raw_walk, mask_of(raw_walk, ["pelvis"]), (tilt, 0, 0))
    vectors, translation = (
        quaternions.log(turned.rotations),
        raw_walk.root * (1, np.cos(tilt), np.cos(tilt)) + 3,
    )
    arrays = {
        "global_orient": vectors[:, 0],
        "body_pose": vectors[:, 1:].reshape(-1, 63),
        "transl": translation,
    }
    np.savez(tmp_path / "a.npz", **arrays, jaw_pose=np.ones(3), meta=np.array({"who": 1}))
    take = SmplTake.read(tmp_path / "a.npz")
    assert error(take.motion.moved(shift=(raw_walk.root - take.motion.root)[0] * (1, 0, 1)), raw_walk) < 0.02

    take.write(twisted(take.motion, mask_of(raw_walk, ["head"]), (0, 1, 0)), tmp_path / "b.npz")
    with np.load(tmp_path / "b.npz") as file:
        assert set(file) == {*arrays, "jaw_pose", "meta"} and np.allclose(file["transl"], translation)
        assert np.flatnonzero(abs(file["body_pose"] - arrays["body_pose"]).max(0) > 1e-6).tolist() == [
            42,
            43,
            44,
        ]


def test_a_body_model_gives_the_joints_of_that_shape(raw_walk, body_model, tmp_path):
    smplx = pytest.importorskip("smplx")
    poses = np.pad(quaternions.log(raw_walk.rotations[:3]).reshape(3, 66), ((0, 0), (0, 6)))
    np.savez(tmp_path / "a.npz", poses=poses, betas=np.eye(16)[0] * 2)
    ours, poses = read_smpl(tmp_path / "a.npz", body_model).positions, torch.tensor(poses).float()
    body = smplx.SMPL(str(body_model), batch_size=3)
    theirs = body(2 * torch.eye(10)[[0, 0, 0]], poses[:, 3:], poses[:, :3]).joints[:, :22].detach().numpy()
    assert np.allclose(ours - ours[:, :1], theirs - theirs[:, :1], atol=1e-5)


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"poses": np.zeros((2, 50))}, "axis-angle"),
        ({"poses": np.zeros((2, 72)), "trans": np.zeros((3, 3))}, "2 poses"),
    ],
)
def test_wrong_shapes_are_named(tmp_path, arrays, words):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=words):
        read_smpl(tmp_path / "a.npz")


def test_a_missing_body_model_is_named(tmp_path):
    np.savez(tmp_path / "a.npz", poses=np.zeros((2, 72)))
    with pytest.raises(InputError, match="cannot be loaded as a body model"):
        read_smpl(tmp_path / "a.npz", tmp_path / "SMPLX_MALE.npz")
