"""Joint positions as estimators and generators save them."""

import numpy as np
import pytest

from builders.captures import error
from builders.estimates import ORDERS, humanml_features, joints_in, kimodo_arrays
from builders.fixed_clips import lying_down, sliding_walk
from motionwright.body import quaternions
from motionwright.body.floor import sole_heights
from motionwright.body.skeleton import ANKLES, ELBOWS, HEAD, HUMAN, KNEES, WRISTS
from motionwright.errors import InputError
from motionwright.files.formats import read_motion, read_motions
from motionwright.files.joint_layouts import JOINT_LAYOUTS
from motionwright.rigs.reading import Reading

WALK = sliding_walk()[40:60].at_origin().moved(shift=np.array([0.5, 0, 1]))
LIMBS = (slice(None), KNEES + ANKLES + ELBOWS + WRISTS)
AT_30 = Reading(fps=30)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        np.save(tmp_path / "take.npy", data)
        return tmp_path / "take.npy"

    return save


@pytest.mark.parametrize("order", ORDERS)
def test_each_order_of_joints_is_told_from_the_others(saved, order):
    motion = read_motion(saved(joints_in(order, WALK)), AT_30)
    assert error(motion, WALK, LIMBS) < 0.01 and error(motion, WALK) < 0.02


def test_every_layout_names_each_column_once():
    for layout in JOINT_LAYOUTS:
        columns = list(layout.columns.values())
        assert len(set(columns)) == len(columns) and max(columns) < min(layout.counts), layout.name


def test_seventeen_joints_in_millimetres_with_z_up_say_what_was_guessed(saved):
    x, y, z = np.moveaxis(joints_in("Human3.6M", WALK), -1, 0)
    motion = read_motion(saved(1000 * np.stack([x, -z, y], -1)))
    assert error(motion, WALK, LIMBS) < 0.01 and motion.fps == 30
    assert "Z was taken as up" in motion.notes[0] and "30 was assumed" in motion.notes[1]


@pytest.mark.parametrize(
    "shaped",
    [
        lambda points: points[None].transpose(0, 2, 3, 1),
        lambda points: points[None],
        lambda points: points.reshape(len(points), -1),
        lambda points: np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=0.9),
    ],
)
def test_any_usual_shape_gives_the_same_motion_in_its_place(saved, shaped):
    motion = read_motion(saved(shaped(WALK.positions).astype(np.float32)), AT_30)
    assert error(motion, WALK) < 0.002 and not motion.notes


def test_a_batch_of_mdm_gives_each_clip_at_its_length_and_rate(saved):
    lying = lying_down()[-20:]
    batch = np.stack([WALK.positions, lying.positions]).transpose(0, 2, 3, 1)
    motions = read_motions(saved({"motion": batch, "text": ["walk", "lie"], "lengths": np.array([20, 12])}))
    assert {name: (len(motion), motion.fps) for name, motion in motions.items()} == {
        "take 1 walk": (20, 20),
        "take 2 lie": (12, 20),
    }
    assert error(motions["take 2 lie"], lying[:12]) < 0.02


def test_humanml_features_give_their_turning_path(saved):
    turning = sliding_walk()[:21].at_origin().turned_about_root(np.linspace(0, 1, 21))
    motion = read_motion(saved(humanml_features(turning)))
    assert error(motion, turning[:20]) < 0.003 and motion.fps == 20 and not motion.notes


def test_kimodo_keeps_its_rotations_and_fingers(tmp_path):
    np.savez(tmp_path / "take.npz", **kimodo_arrays(WALK, curl=0.5))
    motion = read_motion(tmp_path / "take.npz")
    assert error(motion, WALK) < 0.001 and motion.fps == 30 and not motion.notes
    assert quaternions.difference(motion.rotations, WALK.rotations) == pytest.approx(0, abs=0.02)
    curls = np.linalg.norm(quaternions.log(motion.hands[0, 0]), axis=-1)
    assert curls[1] == pytest.approx([0.5, 1, 1.5], abs=0.02) and curls[2] == pytest.approx(0, abs=0.02)


def test_points_about_the_hips_in_a_camera_stand_on_the_floor_with_their_head_turned(saved):
    points = joints_in("MediaPipe", WALK) - WALK.positions[:, HUMAN.hips].mean(1, keepdims=True)
    motion = read_motion(saved(points * (1, -1, -1)), AT_30)
    assert sole_heights(motion).min(1) == pytest.approx(0, abs=0.015) and "stays in place" in motion.notes[0]
    head = quaternions.difference(motion.world_rotations[:, HEAD], WALK.world_rotations[:, HEAD])
    assert np.degrees(abs(head)).max() < 4


def test_left_handed_axes_are_mirrored_back_with_a_note(saved):
    motion = read_motion(saved(WALK.positions * (-1, 1, 1)), AT_30)
    assert error(motion, WALK) < 0.002 and "mirror image" in motion.notes[0]


def test_frames_of_zeros_or_nan_are_unseen(saved):
    points = joints_in("COCO", WALK)
    points[5] = 0
    points[12] = np.nan
    assert error(read_motion(saved(points), AT_30), WALK, LIMBS) < 0.01


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.zeros((9, 19, 3)), r"no motion that can be read \(an array of \(9, 19, 3\)\)\. Save"),
        (np.random.default_rng(0).normal(size=(9, 22, 3)), "no motion that can be read"),
        (np.random.default_rng(0).normal(size=(9, 263)), "no motion that can be read"),
        (joints_in("COCO", WALK) * (500, 500, 0) + (0, 0, 0.9), "points in a picture"),
    ],
)
def test_other_arrays_are_refused_with_what_to_save(saved, array, words):
    with pytest.raises(InputError, match=words):
        read_motion(saved(array))


def test_positions_that_are_called_poses_are_not_taken_for_rotations(tmp_path):
    np.savez(tmp_path / "take.npz", poses=WALK.positions)
    assert error(read_motion(tmp_path / "take.npz"), WALK) < 0.002


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("order", "unseen"), [("SMPL", [4, 5, 7, 8, 10, 11]), ("COCO", [5])])
def test_joints_that_are_never_seen_do_not_stop_the_rest(saved, order, unseen):
    points = joints_in(order, WALK)
    points[:, unseen] = np.nan
    path = read_motion(saved(points), Reading(floor="file")).positions[:, WRISTS]
    assert path == pytest.approx(WALK.positions[:, WRISTS], abs=0.03)
