from dataclasses import replace

import numpy as np
import pytest

from builders.captures import CAMERA, before_camera, error, filmed, furthest, straight_stance
from motionwright.body import quaternions
from motionwright.body.skeleton import ANKLES, KNEES
from motionwright.errors import InputError
from motionwright.repair.keypoint_layouts import BODY_25, LAYOUTS, as_body_25
from motionwright.repair.swapped_sides import with_sides_restored

# Where each detector's own documentation puts the left shoulder, the right knee and the left ankle.
DOCUMENTED = {
    "BODY_25": (5, 10, 14),
    "BODY_25B": (5, 14, 15),
    "OpenPose COCO": (5, 9, 13),
    "COCO": (5, 14, 15),
    "Halpe": (5, 14, 15),
    "MediaPipe": (11, 26, 27),
    "Human3.6M": (11, 2, 6),
    "MPII": (13, 1, 5),
}
LEFT_LEG = [12, 13, 14, 19, 20, 21]
RIGHT_LEG = [9, 10, 11, 22, 23, 24]


def with_legs_swapped(keypoints, frames):
    swapped = keypoints.copy()
    swapped[frames, LEFT_LEG + RIGHT_LEG] = keypoints[frames, RIGHT_LEG + LEFT_LEG]
    return swapped


@pytest.mark.parametrize(("layout", "turn"), [("COCO", 0.5), ("OpenPose COCO", 3.0), ("BODY_25", -1.3)])
def test_a_picture_gives_the_pose_and_the_root_despite_a_stray_keypoint(engine, walk, layout, turn):
    truth = replace(walk[60:61].moved(turn), root=np.array([[0.5, -0.2, -4.0]]))
    keypoints = filmed(truth, layout)
    keypoints[0, 0] = 0
    keypoints[0, 3, :2] = (5, 700)
    pose = engine.fit_keypoints(keypoints, CAMERA, grounded=False)
    assert np.linalg.norm(pose.root - truth.root) < 0.25
    assert error(replace(pose, root=truth.root), truth) < 0.06


def test_a_video_with_empty_frames_and_swapped_legs_ends_up_on_the_floor(engine, walk):
    truth = walk[40:70].moved(1.0)
    keypoints = with_legs_swapped(filmed(before_camera(truth)), slice(18, 22))
    keypoints[10:13] = np.nan
    motion = engine.fit_keypoints(keypoints, CAMERA, 30)
    assert error(motion, truth.centred()) < 0.1
    assert furthest(replace(motion, root=truth.root), truth, np.s_[18:22, ANKLES]) < 0.12
    assert "not seen in 3 of 30" in motion.notes[0]
    assert "swapped in 4 of 30" in motion.notes[1]


@pytest.mark.parametrize("layout", ["BODY_25", "BODY_25B"])
def test_straight_knees_stay_straight(engine, layout):
    motion = engine.fit_keypoints(filmed(before_camera(straight_stance(6)), layout), CAMERA)
    assert np.degrees(np.linalg.norm(quaternions.log(motion.rotations[:, KNEES]), axis=-1)).max() < 10
    assert abs(np.degrees(motion.headings)).max() < 10


def test_knees_that_bend_towards_the_camera_stay_bent(engine):
    squat = straight_stance(1)
    squat.rotations[:, [1, 2, 7, 8]] = quaternions.exp(np.radians([-40, 0, 0]))
    squat.rotations[:, KNEES] = quaternions.exp(np.radians([80, 0, 0]))
    motion = engine.fit_keypoints(filmed(before_camera(squat)), CAMERA)
    assert np.degrees(quaternions.log(motion.rotations[0, KNEES])[:, 0]).min() > 55


@pytest.mark.parametrize("layout", DOCUMENTED)
def test_layouts_are_as_their_detectors_document_them(layout):
    labels = LAYOUTS[layout][1].split()
    assert [labels[index] for index in DOCUMENTED[layout]] == ["L.shoulder", "R.knee", "L.ankle"]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("turn", [0, 1.5, 3])
def test_every_layout_is_told_from_its_points(walk, layout, turn):
    truth = before_camera(walk[50:51].moved(turn))
    limbs = [index for index, label in enumerate(BODY_25) if label.endswith(("elbow", "knee", "ankle"))]
    assert np.allclose(as_body_25(filmed(truth, layout))[:, limbs], filmed(truth)[:, limbs])


@pytest.mark.parametrize("turn", [0, 0.8, np.pi / 2])
@pytest.mark.parametrize("frames", [slice(0, 0), slice(0, 3), slice(6, 10), slice(20, 21), slice(15, 40)])
def test_swapped_legs_are_put_back_and_legs_that_cross_are_not(walk, turn, frames):
    clean = filmed(before_camera(walk[30:90].moved(turn)))
    clean[..., :2] = np.random.default_rng(0).normal(clean[..., :2], 1.5)
    restored, _count = with_sides_restored(with_legs_swapped(clean, frames))
    assert np.linalg.norm(restored - clean, axis=-1).max() < 20  # pixels, of a body 330 high


@pytest.mark.parametrize(
    ("keypoints", "words"), [(np.zeros((2, 17, 3)), "too few"), (np.ones((2, 20, 3)), "17, 18")]
)
def test_bad_keypoints_are_named(engine, keypoints, words):
    with pytest.raises(InputError, match=words):
        engine.fit_keypoints(keypoints, CAMERA)
