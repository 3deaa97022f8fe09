from dataclasses import replace

import numpy as np
import pytest

from builders.captures import error, filmed
from motionwright.errors import InputError
from motionwright.repair.camera import Camera

CAMERA = Camera(1280, 720, 1000)


@pytest.mark.parametrize(("layout", "turn"), [(17, 0.5), (18, 3.0), (25, -1.3)])
def test_a_picture_gives_the_pose_and_the_root_despite_a_stray_keypoint(engine, walk, layout, turn):
    truth = walk[60:61].moved(turn)
    truth = replace(truth, root=np.array([[0.5, -0.2, -4.0]]))
    keypoints = filmed(truth, CAMERA, layout)
    keypoints[0, 0], keypoints[0, 3, :2] = (0, 0, 0), (5, 700)
    pose = engine.fit_keypoints(keypoints, CAMERA, grounded=False)
    assert np.linalg.norm(pose.root - truth.root) < 0.25
    assert error(replace(pose, root=truth.root), truth) < 0.06


def test_a_video_with_empty_frames_ends_up_on_the_floor(engine, walk):
    truth = walk[40:70].moved(1.0)
    keypoints = filmed(truth.moved(shift=np.array([0, -1, -5]) - truth.root[15] * (1, 0, 1)), CAMERA, 25)
    keypoints[10:13] = np.nan
    motion = engine.fit_keypoints(keypoints, CAMERA, 30)
    assert error(motion, truth.moved(shift=-truth.root[0] * (1, 0, 1))) < 0.1


@pytest.mark.parametrize(
    ("keypoints", "words"), [(np.zeros((2, 17, 3)), "too few"), (np.ones((2, 20, 3)), "17, 18")]
)
def test_bad_keypoints_are_named(engine, keypoints, words):
    with pytest.raises(InputError, match=words):
        engine.fit_keypoints(keypoints, CAMERA)
