from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from motionwright.wire.files import UniqueStems, safe_stem, staged


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("a person waves", "a person waves"),
        ("Attack/Left", "Attack_Left"),
        ("walk.001", "walk.001"),
        ("..", "take"),
        ("", "take"),
        ("../up. ", "_up"),
        ("CON", "CON_"),
        ("nul.001", "nul_.001"),
        ("com1 .fast", "com1_ .fast"),
        ("LPT²", "LPT²_"),
        ("Console", "Console"),
        ("con artist", "con artist"),
        ("caf\udce9", "caf_"),
        ("x" * 300, "x" * 80),
        ("走" * 80, "走" * 66),
    ],
)
def test_a_name_changes_only_as_far_as_it_must(name, stem):
    assert safe_stem(name) == stem


def test_names_that_a_disk_cannot_tell_apart_are_numbered():
    stems = UniqueStems()
    names = ["run", "Run", "run 2", "run.", "a/b", "a|b", "caf\u00e9", "cafe\u0301"]
    expected = ["run", "Run 2", "run 2 2", "run 3", "a_b", "a_b 2", "caf\u00e9", "cafe\u0301 2"]
    assert [stems.claim(name) for name in names] == expected


@given(
    st.lists(st.text(max_size=300) | st.sampled_from(["AUX", "aux.x", ". .", "a", "A", "a 2"]), max_size=8)
)
def test_any_names_become_as_many_visible_files_of_the_folder(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("f")
    stems = UniqueStems()
    for name in names:
        file_name = stems.claim(name) + ".blend"
        assert PureWindowsPath(file_name).name == file_name
        assert not file_name.startswith(".")
        (folder / file_name).touch()
    assert len({path.name.casefold() for path in folder.iterdir()}) == len(names)


def test_a_file_appears_only_when_its_block_succeeds(tmp_path):
    path = tmp_path / "new folder/clip.bvh"
    with staged(path) as scratch:
        scratch.write_text("whole")
        assert not path.exists()
    with pytest.raises(KeyboardInterrupt), staged(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert {file: file.read_text() for file in path.parent.iterdir()} == {path: "whole"}


def test_the_scratch_folder_is_as_open_as_any_other(tmp_path):
    """On Windows a file keeps the permissions of the folder that it was made in."""
    (tmp_path / "plain").mkdir()
    with staged(tmp_path / "clip.bvh") as scratch:
        scratch.touch()
        assert scratch.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode
