import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse

from builders.captures import error, mask_of, twisted
from builders.estimates import joblib_bytes, stand_in_class
from motionwright.body import quaternions
from motionwright.body.skeleton import LINEAGE, OFFSETS, PARENTS
from motionwright.errors import InputError
from motionwright.files.formats import open_take, read_motion, read_motions
from motionwright.files.smpl import write_smpl
from motionwright.rigs.reading import Reading


def model_arrays():
    """A stand-in in SMPL's layout, whose first vertices are its joints and whose first beta is its size."""
    vertices, shapes = np.zeros((6890, 3), np.float32), np.zeros((6890, 3, 10), np.float32)
    vertices[:23] = np.vstack([LINEAGE @ OFFSETS, np.zeros(3)]) - (0, 1.2, 0)
    shapes[..., 0] = 0.1 * vertices
    return {"v_template": vertices, "shapedirs": shapes, "J_regressor": np.eye(24, 6890)}


@pytest.fixture
def body_model(tmp_path):
    model = model_arrays() | {
        "posedirs": np.zeros((6890, 3, 207), np.float32),
        "weights": np.eye(24)[np.zeros(6890, int)],
        "kintree_table": np.array([[*PARENTS, 20, 21]]),
        "f": np.zeros((1, 3)),
    }
    (tmp_path / "SMPL_NEUTRAL.pkl").write_bytes(pickle.dumps(model))
    return tmp_path / "SMPL_NEUTRAL.pkl"


def parameters(motion, joints=24):
    """Y-up poses with this many joints, and translations."""
    poses = np.pad(quaternions.log(motion.rotations), ((0, 0), (0, joints - 22), (0, 0)))
    return poses.reshape(len(motion), -1), motion.root - (0, -0.22, 0.03)


def test_a_new_file_is_z_up_and_reads_back(raw_walk, tmp_path):
    write_smpl(raw_walk, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as file:
        assert file["poses"].shape == (120, 156) and 0.8 < file["trans"][:, 2].mean() < 1
    assert (
        error(read_motion(tmp_path / "a.npz"), raw_walk) < 1e-6 and read_motion(tmp_path / "a.npz").fps == 30
    )


def test_someone_lying_down_in_an_amass_file_is_not_stood_up(raw_stand, tmp_path):
    lying = twisted(raw_stand, mask_of(raw_stand, ["pelvis"]), (-np.pi / 2, 0, 0))
    lying = replace(lying, root=lying.root * (1, 0.12, 1))
    write_smpl(lying, tmp_path / "a.npz")
    assert np.allclose(abs((read_motion(tmp_path / "a.npz").rotations * lying.rotations).sum(-1)), 1)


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
    take = open_take(tmp_path / "a.npz")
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
    ours, poses = (
        read_motion(tmp_path / "a.npz", Reading(body_model=body_model)).positions,
        torch.tensor(poses).float(),
    )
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
        read_motion(tmp_path / "a.npz")


def test_a_missing_body_model_is_named(tmp_path):
    np.savez(tmp_path / "a.npz", poses=np.zeros((2, 72)))
    with pytest.raises(InputError, match="cannot be loaded as a body model"):
        read_motion(tmp_path / "a.npz", Reading(body_model=tmp_path / "SMPLX_MALE.npz"))


def test_body_models_load_under_any_name_and_without_chumpy(body_model, tmp_path, monkeypatch):
    pytest.importorskip("smplx")
    arrays = model_arrays()
    np.savez(tmp_path / "model.npz", **arrays)
    shapes = stand_in_class(monkeypatch, "chumpy.ch", "Ch")()
    shapes.x = arrays["shapedirs"]
    original = arrays | {"shapedirs": shapes, "J_regressor": sparse.csc_matrix(arrays["J_regressor"])}
    (tmp_path / "basicmodel_m_lbs_10_207_0.pkl").write_bytes(pickle.dumps(original, 2))
    np.savez(tmp_path / "a.npz", poses=np.zeros((2, 72)), betas=np.eye(16)[0] * 2)
    for name in ("model.npz", "basicmodel_m_lbs_10_207_0.pkl"):
        assert read_motion(tmp_path / "a.npz", Reading(body_model=tmp_path / name)).offsets == pytest.approx(
            1.2 * OFFSETS, abs=1e-5
        )


@pytest.mark.parametrize("place", [(0, 1.2, 0.15), (0, 0.01, 0)])
def test_smplx_that_is_y_up_stands_despite_amass_name_for_its_rate(tmp_path, place):
    np.savez(
        tmp_path / "a.npz",
        poses=np.zeros((9, 165)),
        trans=np.tile(place, (9, 1)),
        mocap_frame_rate=30,
    )
    motion = read_motion(tmp_path / "a.npz")
    assert motion.positions[0, :, 1] == pytest.approx(motion.rest_positions[:, 1], abs=1e-6)
    assert "Y was taken as up" in motion.notes[0]


@pytest.mark.parametrize("suffix", [".npz", ".pkl"])
def test_aist_is_scaled_to_metres_at_60_frames_a_second(raw_walk, tmp_path, suffix):
    poses, translations = parameters(raw_walk)
    arrays = {
        "smpl_poses": poses,
        "smpl_trans": 93 * (translations + (0, 0.8, 0)),
        "smpl_scaling": np.array([93.0]),
    }
    np.savez(tmp_path / "a.npz", **arrays)
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(arrays))
    motion = read_motion(tmp_path / f"a{suffix}")
    assert error(motion, raw_walk) < 0.02 and motion.fps == 60 and "has no floor" in motion.notes[0]


def wham(motion):
    poses, translations = parameters(motion)
    in_camera = np.hstack([np.tile((np.pi, 0, 0), (len(poses), 1)), poses[:, 3:]])
    return {
        "pose": in_camera,
        "trans": 0 * translations + 4,
        "pose_world": poses,
        "trans_world": translations,
    }


def test_the_world_is_taken_over_the_camera_and_an_edit_goes_back_there(raw_walk, tmp_path):
    np.savez(tmp_path / "a.npz", **wham(raw_walk))
    take = open_take(tmp_path / "a.npz")
    assert error(take.motion, raw_walk) < 0.02
    take.write(take.motion.moved(shift=np.array([1.0, 0, 0])), tmp_path / "b.npz")
    with np.load(tmp_path / "b.npz") as file:
        assert file["trans_world"] == pytest.approx(wham(raw_walk)["trans_world"] + (1, 0, 0))
        assert file["trans"] == pytest.approx(4)


def test_wham_gives_each_person_with_the_frames_that_it_missed_as_gaps(raw_walk, tmp_path, monkeypatch):
    seen = np.r_[10:50, 53:100]
    people = {0: wham(raw_walk), 3: wham(raw_walk[seen]) | {"frame_ids": seen}}
    (tmp_path / "wham_output.pkl").write_bytes(joblib_bytes(people, monkeypatch))
    motions = read_motions(tmp_path / "wham_output.pkl")
    assert list(motions) == ["wham_output 0", "wham_output 3"] and len(motions["wham_output 3"]) == 90
    assert np.flatnonzero(motions["wham_output 3"].lost_root).tolist() == [40, 41, 42]


def test_gvhmr_gives_its_global_parameters(raw_walk, tmp_path):
    poses, translations = map(torch.tensor, parameters(raw_walk, joints=22))
    world = {"global_orient": poses[:, :3], "body_pose": poses[:, 3:], "transl": translations}
    camera = world | {"transl": 0 * translations}
    torch.save({"smpl_params_incam": camera, "smpl_params_global": world}, tmp_path / "hmr4d_results.pt")
    (motion,) = read_motions(tmp_path / "hmr4d_results.pt").values()
    assert error(motion, raw_walk) < 0.02


def test_rotation_matrices_go_in_and_out(raw_walk, tmp_path):
    matrices = quaternions.to_matrix(raw_walk.rotations)
    np.savez(
        tmp_path / "a.npz", global_orient=matrices[:, :1], body_pose=matrices[:, 1:], transl=raw_walk.root
    )
    take = open_take(tmp_path / "a.npz")
    assert quaternions.difference(take.motion.rotations, raw_walk.rotations) == pytest.approx(0, abs=1e-6)
    take.write(take.motion, tmp_path / "b.npz")
    with np.load(tmp_path / "b.npz") as file:
        assert file["body_pose"] == pytest.approx(matrices[:, 1:], abs=1e-6)


def test_hand_poses_reach_their_fingers_from_every_layout_and_are_written_back(tmp_path):
    fingers = np.zeros((2, 30, 3))
    fingers[:, 6:9, 2] = -0.4  # the left little finger, which MANO lists third
    fingers[:, 27, 1] = 0.3  # the root of the right thumb
    fingers = fingers.reshape(2, 90)
    for arrays in (
        {"poses": np.hstack([np.zeros((2, 66)), fingers])},
        {"poses": np.hstack([np.zeros((2, 66)), np.ones((2, 9)), fingers])},
        {
            "body_pose": np.zeros((2, 63)),
            "left_hand_pose": fingers[:, :45],
            "right_hand_pose": fingers[:, 45:],
        },
    ):
        np.savez(tmp_path / "a.npz", **arrays)
        motion = read_motion(tmp_path / "a.npz")
        turns = quaternions.log(motion.hands[0])
        assert turns[0, 4, :, 2] == pytest.approx([-0.4, -0.8, -1.2]) and turns[1, 0, :, 1] == pytest.approx(
            0.3
        )
        assert turns[0, :4] == pytest.approx(0, abs=1e-6)
    write_smpl(motion, tmp_path / "b.npz")
    with np.load(tmp_path / "b.npz") as file:
        assert file["poses"][:, 66:] == pytest.approx(fingers, abs=1e-6) and file["dmpls"].shape == (2, 8)


def test_compressed_hands_are_left_out_with_a_note(tmp_path):
    components = np.ones((2, 12))
    np.savez(
        tmp_path / "a.npz", body_pose=np.zeros((2, 63)), left_hand_pose=components, right_hand_pose=components
    )
    motion = read_motion(tmp_path / "a.npz")
    assert motion.hands is None and any("PCA" in note for note in motion.notes)


@pytest.mark.parametrize("prefix", ["smplx_", "pred_", "smpl_params_global."])
def test_prefixed_names_go_in_and_out(raw_walk, tmp_path, prefix):
    poses, translations = parameters(raw_walk, joints=22)
    arrays = {"global_orient": poses[:, :3], "body_pose": poses[:, 3:], "transl": translations}
    np.savez(tmp_path / "a.npz", **{prefix + name: array for name, array in arrays.items()})
    take = open_take(tmp_path / "a.npz")
    assert error(take.motion, raw_walk) < 1e-6
    take.write(moved := take.motion.moved(turn=1), tmp_path / "b.npz")
    assert error(read_motion(tmp_path / "b.npz"), moved) < 1e-6


def test_a_batch_a_packed_array_and_a_pelvis_kept_apart_are_read(raw_walk, tmp_path):
    poses, translations = parameters(raw_walk, joints=52)
    np.savez(tmp_path / "batch.npz", poses=poses.reshape(2, 60, -1), trans=translations.reshape(2, 60, 3))
    assert error(read_motions(tmp_path / "batch.npz")["batch 2"], raw_walk[60:]) < 0.02
    np.save(
        tmp_path / "packed.npy", np.hstack([poses, np.zeros((120, 153)), translations, np.zeros((120, 10))])
    )
    np.savez(
        tmp_path / "apart.npz", poses=np.pad(poses[:, 3:], ((0, 0), (3, 0))), Rh=poses[:, :3], Th=translations
    )
    for name in ("packed.npy", "apart.npz"):
        assert error(read_motion(tmp_path / name), raw_walk) < 1e-6
