import contextlib
import re
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.takes import LIMB_JOINTS, NAMES, degrees_apart, directions, stroll
from motionwright.body import quaternions
from motionwright.body.skeleton import joint_index
from motionwright.errors import InputError
from motionwright.files.bvh import Bvh
from motionwright.files.bvh_takes import BvhTake
from motionwright.files.formats import read_motion
from motionwright.rigs.samples import Samples

TAKE = stroll()
TEXT = TAKE.bvh()
LIMBS = [joint_index(name) for name in LIMB_JOINTS]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("bvh") / "take.bvh"

    def save(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def test_limbs_point_as_the_file_says_at_human_scale(saved):
    motion = read_motion(saved(TEXT))
    assert degrees_apart(directions(motion.positions[:, LIMBS]), TAKE.directions) < 1e-3
    assert motion.root == pytest.approx(TAKE.root / 100, abs=1e-5) and motion.fps == 24


HABITS = {
    **{"".join(order): TAKE.bvh(order) for order in permutations("XYZ")},
    "six channels": TAKE.bvh(six_channels=True),
    "Z up": TAKE.bvh(z_up=True),
    "spaces in names": TAKE.bvh(rename=lambda name: "Take 1 " + re.sub(r"(?<=.)([A-Z])", r" \1", name)),
    "meaningless names": TAKE.bvh(rename=lambda name: "joint"),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "tabs and trailing space": TEXT.replace(" ", "\t").replace("\n", " \n"),
    "byte-order mark": "\ufeff" + TEXT,
    "UTF-16": TEXT.encode("utf-16"),
    "Latin-1": TEXT.replace("Neck", "Né:Neck").encode("latin-1"),
    "blank lines": TEXT.replace("\n", "\n\n"),
    "braces on the joint's line": TEXT.replace("\n{", " {"),
    "lower case": TEXT.lower(),
    "frames miscounted": TEXT.replace("Frames: 24", "Frames: 25"),
    "no final newline": TEXT.rstrip(),
}


@pytest.mark.parametrize("habit", HABITS)
def test_files_as_tools_write_them_give_the_same_motion(saved, habit):
    clean, motion = read_motion(saved(TEXT)), read_motion(saved(HABITS[habit]))
    assert motion.positions == pytest.approx(clean.positions, abs=1e-5)
    assert quaternions.difference(motion.rotations, clean.rotations) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("rename", [lambda name: name, lambda name: "joint"])
def test_a_rest_pose_with_every_bone_along_one_axis_is_understood(saved, rename):
    clean, motion = read_motion(saved(TEXT)), read_motion(saved(TAKE.bvh(heap=True, rename=rename)))
    assert motion.positions == pytest.approx(clean.positions, abs=2e-3)
    turns = quaternions.difference(motion.world_rotations, clean.world_rotations)
    assert np.degrees(np.linalg.norm(turns, axis=-1)).max() < 7


def test_a_take_captured_above_the_floor_is_put_on_it(saved):
    standing = stroll(2, fps=1000)
    standing.root = np.tile(standing.root[0] + (0, 50, 0), (2, 1))
    standing.world[1] = standing.world[0]
    assert read_motion(saved(standing.bvh())).positions[..., 1].min() == pytest.approx(0.02, abs=1e-3)


@pytest.mark.parametrize(
    ("time", "fps"),
    [
        ("0.0333333", 30),
        ("0.033", 30),
        ("0.033367", 30000 / 1001),
        (".0083333", 120),
        ("0.008", 125),
        ("0.0417", 24),
        ("8.333e-3", 120),
    ],
)
def test_rounded_frame_times_give_the_rate_that_was_meant(saved, time, fps):
    assert Bvh.read(saved(TEXT.replace("Time: 0.041667", f"Time: {time}"))).fps == pytest.approx(fps)


LINES = TEXT.splitlines()
MOTION = LINES.index("MOTION")


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        (0, "<html>", "expected HIERARCHY"),
        (3, "OFFSET 0 0 zero", "not 'zero'"),
        (4, "CHANNELS 6 Xposition Yposition", "expected 6 different channels"),
        (MOTION + 1, "Frames: many", "number of frames"),
        (MOTION + 2, "Frame Time: 0", "frame time must be"),
        (MOTION + 9, "1 2 3", "expected 66 values"),
        (MOTION + 9, "1e30 " * 66, "not '1e30'"),
        (MOTION + 9, "1,5 " * 66, "not '1,5'"),
    ],
)
def test_errors_name_the_line(saved, line, text, message):
    with pytest.raises(InputError, match=rf"take\.bvh, line {line + 1}: .*{message}"):
        read_motion(saved("\n".join([*LINES[:line], text, *LINES[line + 1 :]])))


def test_cut_off_and_oversized_files_are_refused(saved):
    with pytest.raises(InputError, match="ends after 7 of its 24 frames"):
        read_motion(saved("\n".join(LINES[: MOTION + 10])))
    with pytest.raises(InputError, match="nested 200 deep"):
        read_motion(saved("HIERARCHY\nROOT a\n{\n" + "JOINT b\n{\n" * 5000))


WORDS = st.sampled_from(
    ["", "{", "}", "JOINT x", "End Site", "0", "-1", "1e999", "1e11", "\n", "\0", "ROOT", "MOTION"]
)
PIECES = re.split(r"(\s+)", stroll(3).bvh())


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, len(PIECES) - 1), WORDS | st.text(max_size=4)), max_size=4),
    st.integers(0, 30),
)
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_finite_motion_or_a_clear_error(saved, damage, cut):
    pieces = PIECES.copy()
    for place, word in damage:
        pieces[place] = word
    with contextlib.suppress(InputError):
        motion = read_motion(saved("".join(pieces[: len(pieces) - cut**2 * (cut % 3 == 1)])))
        assert np.isfinite(motion.positions).all() or motion.has_gaps


@pytest.mark.parametrize("habit", [{}, {"z_up": True, "order": "XYZ", "six_channels": True}, {"heap": True}])
def test_an_edit_goes_back_onto_the_same_skeleton(saved, tmp_path, habit):
    take = BvhTake.read(saved(TAKE.bvh(**habit)))
    rotations = take.motion.rotations.copy()
    rotations[:, 18] = quaternions.turned(rotations[:, 18], np.array([0, -0.3, 0]))
    take.write(edit := replace(take.motion, rotations=rotations), tmp_path / "edit.bvh")
    again = BvhTake.read(tmp_path / "edit.bvh")
    assert [joint.name for joint in again.bvh.joints] == [joint.name for joint in take.bvh.joints]
    assert (abs(again.bvh.values - take.bvh.values).max(0) > 1e-4).sum() <= 3
    played = take.character.read(Samples(take.character.T_world_armature[None], again.poses, 24))
    assert played.positions == pytest.approx(edit.positions, abs=1e-5)


@pytest.mark.parametrize("word", ["nan", "-nan(ind)", "-1.#IND00", "1.#QNAN", "inf"])
def test_values_that_are_no_numbers_are_gaps_in_their_own_joints(saved, tmp_path, word):
    rows = [line.split() for line in LINES[MOTION + 3 :]]
    rows[5][:] = [word] * 66
    rows[9][3 + 3 * NAMES.index("LeftForeArm")] = word
    clean = read_motion(saved(TEXT))
    take = BvhTake.read(saved("\n".join(LINES[: MOTION + 3] + [" ".join(row) for row in rows])))
    assert np.flatnonzero(take.motion.lost_root).tolist() == [5]
    assert np.flatnonzero(take.motion.lost_rotations.any(1)).tolist() == [5, 9]
    assert np.flatnonzero(take.motion.lost_rotations[9]).tolist() == [joint_index("left_elbow")]
    take.write(clean, tmp_path / "mended.bvh")
    assert read_motion(tmp_path / "mended.bvh").positions == pytest.approx(clean.positions, abs=1e-4)


@pytest.mark.parametrize(
    ("prefix", "encoding"), [("ボーン", "shift-jis"), ("Körper", "cp1252"), ("骨", "utf-8")]
)
def test_names_are_written_back_in_the_bytes_that_they_came_in(saved, tmp_path, prefix, encoding):
    take = BvhTake.read(saved(TAKE.bvh(rename=lambda name: f"{prefix}_{name}").encode(encoding)))
    take.write(take.motion, tmp_path / "again.bvh")
    names = re.findall(r"(?:ROOT|JOINT) (.+)", (tmp_path / "again.bvh").read_text(encoding))
    assert names == [f"{prefix}_{name}" for name in NAMES]


def test_a_second_person_in_the_file_is_mentioned(saved):
    other = [line.replace("Hips", "OtherHips") for line in LINES[1:MOTION]]
    rows = [f"{row} {row}" for row in LINES[MOTION + 3 :]]
    motion = read_motion(saved("\n".join(LINES[:MOTION] + other + LINES[MOTION : MOTION + 3] + rows)))
    assert motion.notes[-1].startswith("The file holds 2 skeletons. Only the one under")


def test_the_shared_takes_stand_on_their_floor_with_flat_feet(shared):
    for path in (shared / "takes").glob("*.bvh"):
        motion = read_motion(path)
        soles = (motion.positions - motion.rest_positions)[:, [7, 10, 8, 11], 1]
        lowest = (
            soles.max(1).argmin()
            if "Run" not in path.name and "Skip" not in path.name
            else soles[:, 0].argmin()
        )
        assert abs(soles.min()) < 0.04, path.name
        assert quaternions.rotate(motion.world_rotations[lowest, 7], np.array([0, 1.0, 0]))[1] > 0.9, (
            path.name
        )
