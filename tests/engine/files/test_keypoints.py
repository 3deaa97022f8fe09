import json

import numpy as np
import pytest

from builders.captures import CAMERA, before_camera, filmed, straight_stance
from motionwright.errors import InputError
from motionwright.files.keypoints import read_keypoints


def person(x=0.0, confidence=0.9, layout="BODY_25"):
    """Someone about 330 pixels high, `x` pixels to the right of the picture's middle."""
    keypoints = filmed(before_camera(straight_stance(1)), layout)[0] + (x, 0, 0)
    return keypoints * (1, 1, confidence)


def places(keypoints):
    """How far to the right the nose is on each frame, or None where nobody is."""
    return [round(frame[0, 0] - CAMERA.width / 2) if frame.any() else None for frame in keypoints]


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "a.json").write_text(json.dumps(content), encoding)
    return read_keypoints(tmp_path / "a.json", CAMERA).keypoints


def read_openpose(folder, frames):
    for number, people in frames.items():
        records = [{} if one is None else {"pose_keypoints_2d": one.ravel().tolist()} for one in people]
        (folder / f"take2_{number}_keypoints.json").write_text(json.dumps({"people": records}), "utf-8")
    return read_keypoints(folder, CAMERA).keypoints


def test_openpose_frames_come_in_counting_order_and_keep_their_time(tmp_path):
    (tmp_path / "._take2_8_keypoints.json").write_bytes(b"\0\5")
    (tmp_path / "settings.json").write_text('{"model": "BODY_25"}', "utf-8")
    frames = {8: [person(0)], 9: [], 10: [None, person(20)], 12: [person(40)]}
    assert places(read_openpose(tmp_path, frames)) == [0, None, 20, None, 40]


@pytest.mark.parametrize("bystander_from", [0, 2])
def test_a_bystander_is_not_taken_for_someone_who_is_missed(tmp_path, bystander_from):
    frames = {n: [person(-250, 0.6)] * (n >= bystander_from) + [person()] * (n != 2) for n in range(6)}
    assert places(read_openpose(tmp_path, frames)) == [0, 0, None, 0, 0, 0]


def test_someone_is_followed_behind_a_bystander_and_out_again(tmp_path):
    walked = [None if 18 <= n <= 22 else 10 * n - 200 for n in range(40)]
    frames = {n: [person(0, 0.6)] + ([] if x is None else [person(x)]) for n, x in enumerate(walked)}
    assert places(read_openpose(tmp_path, frames)) == walked


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_coco_pictures_with_unrelated_ids_follow_each_other(tmp_path, encoding, wrapped):
    records = [{"image_id": n, "keypoints": person(n, 2, "COCO").ravel().tolist()} for n in (285, 9, 139)]
    assert places(read(tmp_path, {"annotations": records} if wrapped else records, encoding)) == [9, 139, 285]


@pytest.mark.parametrize("name", [int, "{}.jpg".format, "clip_{:06}.png".format])
def test_frames_with_no_detection_keep_their_time(tmp_path, name):
    seen = [*range(3, 30), *range(60, 90)]
    records = [{"image_id": name(n), "keypoints": person(n, 1, "COCO").ravel().tolist()} for n in seen]
    assert places(read(tmp_path, records)) == [n if n in seen else None for n in range(90)]


def mmpose(x):
    keypoints = person(x, layout="COCO")
    return {
        "keypoints": keypoints[:, :2].tolist(),
        "keypoint_scores": keypoints[:, 2].tolist(),
        "bbox": [[0] * 4],
    }


def landmarks(x):
    shares = person(x, layout="MediaPipe") / (CAMERA.width, CAMERA.height, 1)
    return [{"x": x, "y": y, "z": 0.1, "visibility": seen} for x, y, seen in shares.tolist()]


MMPOSE_FRAMES = [{"frame_id": n + 1, "instances": [mmpose(5 * n)] * (n != 1)} for n in range(3)]


@pytest.mark.parametrize(
    "content",
    [
        MMPOSE_FRAMES,
        {"meta_info": {"dataset_name": "coco"}, "instance_info": MMPOSE_FRAMES},
        [landmarks(0), [], landmarks(10)],
        [{"pose_landmarks": [landmarks(0)]}, {"pose_landmarks": []}, {"pose_landmarks": [landmarks(10)]}],
        {"frames": [{"frame": n, "landmarks": landmarks(5 * n) if n != 1 else None} for n in range(3)]},
    ],
)
def test_mmpose_and_mediapipe_videos(tmp_path, content):
    assert places(read(tmp_path, content)) == [0, None, 10]


@pytest.mark.parametrize("content", [[mmpose(0), mmpose(0)], landmarks(0), {"landmark": landmarks(0)}])
def test_mmpose_and_mediapipe_pictures(tmp_path, content):
    assert places(read(tmp_path, content)) == [0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not a file of"),
        ("3", "not a file of"),
        ('{"people": []}', "no person"),
        ("[[[0.5, 0.5, 1]]]", "bare numbers"),
        (json.dumps([{"x": n / 33 - 0.5, "y": 0.5 - n / 33} for n in range(33)]), "in metres"),
        ('[{"keypoints": [1, 2, 3]}]', "1 keypoints"),
        (json.dumps([{"image_id": n, "keypoints": [1] * 51} for n in (0, 1, 2, 10**12)]), "more than"),
    ],
)
def test_other_files_are_named(tmp_path, text, words):
    (tmp_path / "a.json").write_text(text, "utf-8")
    with pytest.raises(InputError, match=words):
        read_keypoints(tmp_path / "a.json", CAMERA)


def test_what_was_assumed_is_noted(tmp_path):
    read(tmp_path, {"pose_landmarks": [landmarks(0), landmarks(300)]})
    size, people = read_keypoints(tmp_path / "a.json", CAMERA).notes
    assert "1280 x 720" in size
    assert "2 people" in people


def test_points_that_are_not_numbers_are_unseen(tmp_path):
    numbers = person(layout="COCO").ravel().tolist()
    numbers[3] = None
    assert np.flatnonzero(read(tmp_path, [{"keypoints": numbers}])[0, :, 2] == 0).tolist() == [1]
