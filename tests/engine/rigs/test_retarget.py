"""Retargeting across cuts and gaps, and the checks of each result against its source."""

from dataclasses import replace

import numpy as np
import pytest

from builders.captures import mask_of, twisted
from builders.humanoids import turn
from builders.takes import STANDING_HEIGHT, X, Z, held, walk
from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.cuts import between_cuts
from motionwright.body.skeleton import HUMAN, UP
from motionwright.files.formats import read_motion
from motionwright.finishing.fitting import Proportions
from motionwright.rigs.retarget import at_rate, fault_notes, retarget, source_faults
from motionwright.rigs.take_checks import mismatches


def degrees_apart(a, b):
    return np.degrees(np.linalg.norm(quaternions.difference(a.rotations, b.rotations), axis=-1)).max()


@pytest.fixture
def read(tmp_path):
    def through_bvh(take):
        (tmp_path / "take.bvh").write_text(take.bvh(), "utf-8")
        return read_motion(tmp_path / "take.bvh")

    return through_bvh


@pytest.fixture
def cut(read):
    """A second of standing, then lying two metres away."""
    standing = held(place=(0, STANDING_HEIGHT, 200), frames=120, fps=120)
    return read(standing.then(held({"Hips": turn(X, -90)}, (0, 8, 0), frames=60, fps=120)))


@pytest.mark.parametrize("fps", [120, 50, 240])
def test_nothing_reaches_across_a_cut(cut, fps):
    result = retarget(at_rate(cut, fps), None)
    alone = [retarget(at_rate(part, fps), None) for part in (cut[:120], cut[120:])]
    assert result.root[:fps] == pytest.approx(alone[0].root[[0] * fps], abs=1e-4) and not result.notes
    assert degrees_apart(result[:fps], cut[:1]) < 4 and degrees_apart(result[fps:], alone[1][:1]) < 0.1


def test_a_contact_ends_where_the_foot_jumps(cut):
    contacts = detect_contacts(cut)
    assert contacts[:110].all() and not (contacts[119] & contacts[120]).any()


def test_fast_motion_at_a_low_rate_and_stepped_keys_have_no_cuts(read):
    motion = read(walk(frames=90))
    assert between_cuts(motion[::10]) == [slice(0, 9)]
    assert between_cuts(motion[np.arange(90) // 4 * 4]) == [slice(0, 90)]


def test_gaps_are_bridged_and_named(raw_walk):
    lost = raw_walk.with_gaps(mask_of(raw_walk, ["left_arm"], slice(30, 33)))
    result = retarget(at_rate(lost, 30), None)
    assert degrees_apart(result, retarget(at_rate(raw_walk, 30), None)) < 3
    assert len(result.notes) == 1 and "gaps on its frames 30-32" in result.notes[0]


def test_a_good_result_has_no_notes_and_keeps_its_hands(raw_walk):
    hands = np.tile(quaternions.exp(np.array([0, 0, 0.5])), (len(raw_walk), 2, 5, 3, 1))
    result = retarget(at_rate(replace(raw_walk, hands=hands), 24), None)
    assert not result.notes and result.hands == pytest.approx(hands[: len(result)])


def test_legs_under_the_floor_are_not_folded_onto_it(raw_stand):
    treading_water = replace(raw_stand.moved(shift=-0.5 * UP), contacts=None)
    result = retarget(at_rate(treading_water, 30), None)
    assert degrees_apart(result, treading_water) < 0.01
    assert result.notes == ("The feet go under the floor on frames 0-89, as they do in the source.",)


def test_planting_that_would_change_the_move_is_undone_there(raw_walk):
    contacts = raw_walk.contacts.copy()
    contacts[45:80, :2] = True  # a foot marked as planted through a whole stride
    result = retarget(replace(raw_walk, contacts=contacts), None)
    assert not mismatches(raw_walk, result) and "not planted on frames" in result.notes[0]
    assert result.contacts[:10].any()


@pytest.mark.parametrize(
    ("part", "joint", "rotvec"),
    [
        ("head", "head", (1, 0, 0)),
        ("left hand", "left_wrist", (1, 0, 0)),
        ("right leg", "right_knee", (1, 0, 0)),
    ],
)
def test_a_part_that_is_unlike_the_source_is_found(raw_walk, part, joint, rotvec):
    (found,) = mismatches(raw_walk, twisted(raw_walk, mask_of(raw_walk, [joint], slice(10, 30)), rotvec))
    assert found.part == part and np.flatnonzero(found.frames).tolist() == list(range(10, 30))


def test_height_and_travel_that_are_unlike_the_source_are_found(raw_walk):
    assert [found.part for found in mismatches(raw_walk, raw_walk.moved(shift=0.3 * UP))] == ["height"]
    slower = replace(raw_walk, root=raw_walk.root * (1, 1, 0.8))
    assert [found.part for found in mismatches(raw_walk, slower)] == ["travel"]


@pytest.mark.parametrize(
    ("joint", "rotvec", "words"),
    [
        ("head", (1.6, 0, 0), "The head is"),
        ("right_wrist", (0, 0, 1.9), "The right wrist is bent"),
        ("left_knee", (-1.2, 0, 0), "The knees bend backwards"),
    ],
)
def test_a_pose_that_shows_a_misreading_is_named(raw_stand, joint, rotvec, words):
    misread = twisted(raw_stand, mask_of(raw_stand, [joint]), rotvec)
    (note,) = retarget(misread, None, plant=False).notes
    assert note.startswith(words)


def test_a_frozen_leg_is_found_in_the_source_at_the_frames_of_the_result(raw_walk):
    rotations = raw_walk.rotations.copy()
    leg = list(HUMAN.parts["left_leg"])
    rotations[50:64, leg] = rotations[50, leg]
    faults = source_faults(replace(raw_walk, rotations=rotations), 60)
    frozen = next(fault for fault in faults if fault.kind == "frozen")
    assert "left_knee" in frozen.joints and (frozen.start, frozen.end) == pytest.approx((100, 128), abs=4)
    assert f"frozen at {frozen.start}-{frozen.end}" in fault_notes(faults)[0]
    assert fault_notes(source_faults(raw_walk, 60)) == ()


def test_travel_in_another_unit_is_named(raw_walk):
    (note,) = retarget(replace(raw_walk, root=raw_walk.root * (100, 1, 100)), None, plant=False).notes
    assert "another unit" in note


def test_a_cartoon_keeps_its_planted_feet_though_its_legs_must_bend_further(shared):
    knight = read_motion(shared / "rigs" / "kaykit_knight.glb").offsets.reshape(-1, len(HUMAN), 3)[0]
    kick = read_motion(shared / "takes" / "Male2_G8_RoundhouseLeft.bvh")
    assert not retarget(at_rate(kick, 30), Proportions(knight, 0.15)).notes


def test_a_hand_that_points_into_the_floor_is_laid_on_it(read):
    handstand = read(
        held({"Hips": turn(X, 180), "LeftArm": turn(Z, 90), "RightArm": turn(Z, -90)}, (0, 100, 0))
    )
    result = retarget(at_rate(handstand, 30), None)
    wrist = HUMAN.wrists[0]
    fingertips = result.positions[:, wrist] + quaternions.rotate(result.world_rotations[:, wrist], 0.18 * X)
    assert fingertips[:, 1] == pytest.approx(0.015, abs=0.01) and not result.notes
