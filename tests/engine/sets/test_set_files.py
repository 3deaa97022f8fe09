import json

import pytest

from builders.sets import chair, floor
from motionwright import MotionwrightError, Seat, Set
from motionwright.files.obj import read_obj
from motionwright.files.request import read_request


def write_obj(path, meshes):
    lines = ["# A mesh", "o Größe"]
    for vertices, faces in meshes:
        lines += [f"v {x} {y} {z}" for x, y, z in vertices]
        lines += ["f " + " ".join(f"{index - len(vertices)}/1/1" for index in face) for face in faces]
    path.write_text("\r\n".join(lines), encoding="utf-8-sig")


def test_a_request_file_names_a_set_and_seats(tmp_path):
    write_obj(tmp_path / "room.obj", [floor()])
    write_obj(tmp_path / "chair.obj", chair(0.5))
    seats = [{"file": "chair.obj"}, {"position": [2, 0.4, 0], "heading": 90, "frame": 30}]
    (tmp_path / "shot.json").write_text(json.dumps({"set": "room.obj", "seats": seats}))
    room, found, given = read_request(tmp_path / "shot.json").pins
    assert isinstance(room, Set) and isinstance(found, Seat)
    assert (found.position[1], found.heading, given.frame) == pytest.approx((0.5, 0, 30))


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "room.obj").write_text("v 0 0 0\nv 1 0\n")
    with pytest.raises(MotionwrightError, match="line 2"):
        read_obj(tmp_path / "room.obj")
