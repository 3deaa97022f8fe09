import json

import numpy as np
import pytest

from motionwright.errors import InputError
from motionwright.files.keypoints import read_keypoints


def person(x, confidence=0.9, count=25):
    return [x, 100, confidence] * count


def test_openpose_frames_come_in_counting_order_and_one_person_is_followed(tmp_path):
    frames = {8: [person(900, 0.5), person(10)], 9: [], 10: [person(890, 1), person(20, 0.4)]}
    for number, people in frames.items():
        content = {"version": 1.3, "people": [{"pose_keypoints_2d": p} for p in people]}
        (tmp_path / f"take_{number}_keypoints.json").write_text(json.dumps(content))
    (tmp_path / "._take_8_keypoints.json").write_bytes(b"\0\5")
    assert read_keypoints(tmp_path)[:, 0, 0].tolist() == [10, 0, 20]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_coco_results_and_annotations(tmp_path, encoding, wrapped):
    records = [{"image_id": n, "keypoints": person(n, 2, 17)} for n in (10, 2)]
    (tmp_path / "a.json").write_text(json.dumps({"annotations": records} if wrapped else records), encoding)
    assert np.array_equal(read_keypoints(tmp_path / "a.json")[:, 16], [[2, 100, 2], [10, 100, 2]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "not a file of"),
        ("3", "not a file of"),
        ('{"people": []}', "no person"),
        ('[{"keypoints": [1, 2, 3]}]', "1 keypoints"),
    ],
)
def test_other_files_are_named(tmp_path, text, words):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(InputError, match=words):
        read_keypoints(tmp_path / "a.json")
