import pytest

from motionwright.errors import InputError
from motionwright.files.prompt_lists import prompt_lines, read_prompt_list


@pytest.mark.parametrize(
    "line",
    [
        "run (loop)",
        "run (Loop)",
        "run(LOOP).",
        "run (loop) # for the chase",
        "\trun\xa0( loop ) ",
        "[loop] run",
    ],
)
def test_a_loop_is_marked_as_people_type_it(line):
    assert prompt_lines(line) == [("run", True)]


def test_comments_go_and_prompts_stay_whole():
    text = "# moves\n  #1 is later\nattack #2\nloop the rope. # not a cycle\n\n(loop)"
    assert prompt_lines(text) == [("attack #2", False), ("loop the rope.", False)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_list_is_read_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "list.txt").write_bytes("turn 45°\r\njump (loop)\r\n".encode(encoding))
    assert read_prompt_list(tmp_path / "list.txt") == [("turn 45°", False), ("jump", True)]


def test_an_empty_list_is_named(tmp_path):
    (tmp_path / "list.txt").write_bytes(b"# later")
    with pytest.raises(InputError, match=r"list\.txt holds no prompts"):
        read_prompt_list(tmp_path / "list.txt")
