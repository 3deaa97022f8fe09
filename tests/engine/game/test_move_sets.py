import json

import numpy as np
import pytest
from typer.testing import CliRunner

from motionwright import MotionwrightError, Move, read_move_set, write_move_set
from motionwright.cli.main import app
from motionwright.files.formats import read_motion
from motionwright.game.moves import idle_for, prop_for

MOVES = [
    Move("wave", seconds=1),
    Move("idle", "idle", seconds=2, joins=False),
    Move("aim a rifle", "idle", name="Zielen ö", prop="Rifle"),
    Move("jog", "gait", speed=2.4, seed=3),
    Move("swim", "loop", mirror=True),
]


def test_a_move_takes_the_idle_above_it_or_else_the_first_and_that_idles_prop():
    assert [idle_for(MOVES, index).prompt for index in range(4)] == [
        "idle",
        "idle",
        "aim a rifle",
        "aim a rifle",
    ]
    assert [prop_for(MOVES, index) for index in range(5)] == ["", "", "Rifle", "Rifle", ""]
    assert idle_for(MOVES[:1], 0).prompt == "idle"


def test_a_set_comes_back_from_its_file_in_any_usual_encoding(tmp_path):
    path = tmp_path / "moves.json"
    write_move_set(MOVES, path)
    text = path.read_text("utf-8")
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        path.write_text(text, encoding)
        assert read_move_set(path) == MOVES
    with pytest.raises(MotionwrightError, match="already exists"):
        write_move_set(MOVES, path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("walk\nrun", "not JSON"),
        ({"moves": []}, "version"),
        ({"version": 2, "moves": [], "layers": []}, "newer"),
        ({"version": 1, "moves": []}, "1 to 1000"),
        ({"version": 1, "moves": [{"prompt": "jog", "sped": 2}]}, "sped"),
        ({"version": 1, "moves": [{"prompt": "jog", "kind": "walk"}]}, "kind"),
        ({"version": 1, "moves": [{"prompt": "jog", "speed": 2}]}, "Only a gait"),
        ({"version": 1, "moves": [{"prompt": "jog"}, {"prompt": "run", "name": "jog"}]}, "Two moves"),
    ],
)
def test_a_bad_file_is_refused_with_its_fault(tmp_path, content, message):
    path = tmp_path / "moves.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(MotionwrightError, match=message):
        read_move_set(path)


def test_one_move_made_alone_by_the_command_is_the_one_that_the_whole_set_has(engine, tmp_path):
    write_move_set(MOVES[:2], tmp_path / "moves.json")
    arguments = [
        "set",
        str(tmp_path / "moves.json"),
        "-o",
        str(tmp_path / "out"),
        "--only=wave",
        "--format=npz",
    ]
    CliRunner().invoke(app, arguments, catch_exceptions=False)
    whole = engine.move_set(MOVES[:2], 30)
    assert list(whole) == ["wave", "idle"]
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["wave.npz"]
    assert np.allclose(read_motion(tmp_path / "out/wave.npz").positions, whole["wave"].positions, atol=1e-4)
    assert whole["wave"].positions[0] == pytest.approx(whole["idle"].positions[0], abs=1e-6)
