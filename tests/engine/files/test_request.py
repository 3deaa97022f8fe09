import json

import pytest

from motionwright import KeyPose, MotionwrightError, Pin, Route
from motionwright.files.formats import write_motion
from motionwright.files.request import read_request

PIN = {"joint": "head", "frame": 3, "position": [0, 1.5, 2], "name": "Tür"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_bare_list_of_pins_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.json").write_text(
        json.dumps([PIN], indent=1, ensure_ascii=False), encoding, newline="\r\n"
    )
    (pin,) = read_request(tmp_path / "a.json").pins
    assert (pin.joint, pin.frame, pin.position.tolist(), pin.name) == tuple(PIN.values())


def test_every_section(tmp_path, raw_walk):
    write_motion(raw_walk, tmp_path / "walk.npz")
    content = {
        "blocks": [{"prompt": "walk", "seed": 4}],
        "pins": [PIN],
        "key_poses": [{"frame": 9, "file": "walk.npz", "file_frame": -1}],
        "routes": [{"points": [[0, 0], [0, 3]]}],
    }
    (tmp_path / "a.json").write_text(json.dumps(content))
    request = read_request(tmp_path / "a.json")
    assert request.blocks[0].seed == 4
    assert [type(item) for item in request.pins] == [Pin, KeyPose, Route]
    assert request.pins[1].pose.root[0] == pytest.approx(raw_walk.root[-1], abs=1e-5)


def test_entries_have_every_field_of_the_python_types(tmp_path):
    content = {
        "pins": [PIN | {"offset": [0, 0.1, 0], "axes_heading": 0.5}],
        "routes": [
            {"points": [[0, 1, 0], [0, 1, 3]], "followed": False, "name": "Ramp"},
            {"points": [[0, 0], [1, 1]]},
        ],
    }
    (tmp_path / "a.json").write_text(json.dumps(content))
    pin, ramp, unnamed = read_request(tmp_path / "a.json").pins
    assert (pin.offset, pin.axes_heading) == ([0, 0.1, 0], 0.5)
    assert (ramp.followed, ramp.name, unnamed.name) == (False, "Ramp", "Route 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"pins": [}', "line 1 column 11"),
        ("[" * 100_000, "not valid JSON"),
        ('{"version": 2}', "newer Motionwright"),
        ('[{"joint": "head", "frame": 1, "positon": [0, 0, 0]}]', r"pins\.0\.positon"),
        ('[{"joint": "head", "frame": 1, "position": [0, 0]}]', "3 finite numbers"),
        ('"walk"', "the top level"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(MotionwrightError, match=message):
        read_request(tmp_path / "a.json")
