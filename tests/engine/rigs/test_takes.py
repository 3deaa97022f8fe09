"""A take's up axis, floor, facing and place: from the file, and from the motion only with a note."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.humanoids import turn
from builders.takes import NAMES, STANDING_HEIGHT, X, Y, acted, gait, held, stroll, walk
from motionwright.body import quaternions
from motionwright.body.floor import sole_heights
from motionwright.body.skeleton import HEAD, KNEES
from motionwright.errors import InputError
from motionwright.files.formats import read_motion, write_motion
from motionwright.rigs.reading import Reading
from motionwright.rigs.retarget import at_rate, retarget

STANDS = (0, STANDING_HEIGHT, 0)


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """A take through a BVH file and onto the default body, as `motionwright retarget` does it."""
    path = tmp_path_factory.mktemp("takes") / "take.bvh"

    def run(text, keep_place=False, **choices):
        path.write_text(text, "utf-8")
        motion = read_motion(path, Reading(keep_place=keep_place, **choices))
        return retarget(at_rate(motion, motion.fps), None)

    return run


def knee_degrees(motion):
    return np.degrees(np.linalg.norm(quaternions.log(motion.rotations[:, KNEES]), axis=-1))


def travel_degrees(motion):
    x, _, z = motion.root[-1] - motion.root[0]
    return np.degrees(np.arctan2(x, z))


def head_over_hips(motion):
    return np.median(motion.positions[:, HEAD, 1] - motion.root[:, 1])


def bobbing(pose, height):
    return acted(lambda time: pose, lambda time: (0, height + np.sin(6 * time), 0))


@pytest.mark.parametrize("rest", [(0, 0, 0), STANDS])
def test_a_cycle_with_its_hips_at_the_origin_stands_on_the_floor(imported, rest):
    cycle = acted(gait, lambda time: (0, 0.001, 0), frames=30)
    result = imported(cycle.bvh(rest=rest))
    assert result.root[:, 1] == pytest.approx(0.96, abs=0.03) and knee_degrees(result).max() < 55
    assert bool(result.notes) == (rest == STANDS)


def test_hovering_stays_in_the_air_unless_the_floor_is_set_to_the_feet(imported):
    text = bobbing({}, 200).bvh(rest=STANDS)
    assert imported(text).root[:, 1] == pytest.approx(2.0, abs=0.02) and not imported(text).notes
    assert imported(text, floor="feet").root[:, 1] == pytest.approx(0.97, abs=0.02)


def test_our_own_bvh_of_a_hover_reads_back_in_the_air(imported, tmp_path):
    hover = imported(bobbing({}, 200).bvh(rest=STANDS))
    write_motion(hover, tmp_path / "hover.bvh", centimetres=True)
    assert read_motion(tmp_path / "hover.bvh").positions == pytest.approx(hover.positions, abs=1e-5)


@pytest.mark.parametrize("rest", [(0, 0, 0), STANDS])
@pytest.mark.parametrize("level_feet", [False, True])
def test_a_tuck_in_place_keeps_its_hips_up(imported, rest, level_feet):
    def tuck(time):
        share = min(time / 0.27, 1)
        bends = {"UpLeg": -70 * share, "Leg": 110 * share, "Foot": -40 * share * level_feet}
        return {
            side + bone: turn(X, degrees) for side in ("Left", "Right") for bone, degrees in bends.items()
        }

    result = imported(acted(tuck, lambda time: STANDS).bvh(rest=rest))
    assert result.root[:, 1] == pytest.approx(0.97, abs=0.01) and not result.notes
    # A foot that tips over is lifted 4 mm out of the floor, which bends a straight knee by 12 degrees.
    assert knee_degrees(result)[0].max() < (5 if level_feet else 13)
    assert knee_degrees(result)[-1] == pytest.approx(110, abs=1)


@pytest.mark.parametrize("rest", [(0, 0, 0), STANDS])
def test_a_walk_on_a_raised_floor_is_lowered_with_a_note(imported, rest):
    text = walk().moved(shift=(0, 40, 0)).bvh(rest=rest)
    assert sole_heights(imported(text)).min() == pytest.approx(0, abs=0.01)
    assert imported(text).notes[0].startswith("The feet are 0.40 m above the file's floor")
    assert sole_heights(imported(text, floor="file")).min() == pytest.approx(0.4, abs=0.01)


def test_a_few_centimetres_of_calibration_are_taken_out_silently(imported):
    result = imported(walk().moved(shift=(0, 6, 0)).bvh(rest=STANDS))
    assert (
        result.root == pytest.approx(imported(walk().bvh(rest=STANDS)).root, abs=0.005) and not result.notes
    )


@pytest.mark.parametrize("drift", [lambda share: 15 * share, lambda share: 8 * np.sin(2 * np.pi * share)])
def test_a_suit_that_drifts_stays_on_the_floor(imported, drift):
    take = walk(frames=900, fps=15)
    level = imported(take.bvh()).root[:, 1]
    take.root[:, 1] += drift(np.linspace(0, 1, 900))
    result = imported(take.bvh())
    assert abs(result.root[:, 1] - level).max() < 0.02 and "drifts by 0.1" in result.notes[0]


@pytest.mark.parametrize("climb", [lambda seconds: 6 * seconds, lambda seconds: 17 * np.floor(seconds / 3)])
def test_a_ramp_or_a_stair_is_no_drift(imported, climb):
    take = walk(frames=180, fps=15)
    rise = climb(np.arange(180) / 15)
    take.root[:, 1] += rise
    result = imported(take.bvh(rest=STANDS))
    assert sole_heights(result).min(1)[-15:] == pytest.approx(rise[-15:] / 100, abs=0.04) and not result.notes


@pytest.mark.parametrize("z_up", [False, True])
@pytest.mark.parametrize("height", [0, 12, 120])
def test_swimming_or_lying_stays_prone(imported, z_up, height):
    result = imported(bobbing({"Hips": turn(X, 85)}, height).bvh(z_up=z_up))
    assert head_over_hips(result) == pytest.approx(0.05, abs=0.03)
    assert not any("up" in note.split() for note in result.notes)


def test_a_walk_along_another_axis_than_its_rest_pose_is_stood_up_with_a_note(imported):
    text = walk(frames=45).moved(90, axis=X).bvh()
    assert head_over_hips(imported(text)) > 0.5 and "so Z was taken as up" in imported(text).notes[0]
    assert head_over_hips(imported(text, up="y")) < 0.1
    assert head_over_hips(imported(text, up="z")) > 0.5 and not imported(text, up="z").notes


@pytest.mark.parametrize("degrees", [0, 45, -135])
def test_a_captured_walk_goes_straight_ahead_however_its_hips_start(imported, degrees):
    take = walk(hips=lambda time: 12 * np.cos(2 * np.pi * time)).moved(degrees, (150, 0, 200))
    result = imported(take.bvh())
    assert travel_degrees(result) == pytest.approx(0, abs=0.5) and not result.notes
    assert result.root[0, [0, 2]] == pytest.approx(0, abs=0.02)
    kept = imported(take.bvh(), keep_place=True)
    assert travel_degrees(kept) == pytest.approx(degrees, abs=0.5)
    assert kept.root[0, [0, 2]] == pytest.approx((1.5, 2), abs=0.02)


def test_a_game_clip_keeps_its_axis_and_its_place(imported):
    bladed = acted(lambda time: {"Hips": turn(Y, 60)}, lambda time: (10 + 100 * time, STANDING_HEIGHT, -8))
    result = imported(bladed.bvh(rest=STANDS))
    assert travel_degrees(result) == pytest.approx(90, abs=0.5) and not result.notes
    assert result.root[0, [0, 2]] == pytest.approx((0.1, -0.08), abs=0.01)
    assert imported(bladed.bvh(rest=STANDS), facing="hips").headings[0] == pytest.approx(0, abs=0.01)
    assert travel_degrees(imported(bladed.bvh(rest=STANDS), facing="travel")) == pytest.approx(0, abs=0.5)


def test_a_clip_that_faces_away_from_its_rig_is_turned_with_a_note(imported):
    text = walk().moved(180).bvh(rest=STANDS)
    assert travel_degrees(imported(text)) == pytest.approx(0, abs=0.5) and "180°" in imported(text).notes[0]
    assert abs(travel_degrees(imported(text, facing="file"))) == pytest.approx(180, abs=0.5)


@pytest.mark.parametrize(("degrees", "place"), [(120, (200, 0, -100)), (50, (0, 0, 0))])
def test_a_t_pose_on_the_first_frame_does_not_decide_the_facing(imported, degrees, place):
    t_pose = held({"LeftArm": np.eye(3), "RightArm": np.eye(3)}, frames=1)
    take = t_pose.then(walk().moved(degrees, place))
    assert travel_degrees(imported(take.bvh())[1:]) == pytest.approx(0, abs=0.5)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    degrees=st.floats(-180, 180),
    place=st.tuples(st.floats(100, 900), st.just(0), st.floats(-900, 900)),
    habits=st.fixed_dictionaries({"z_up": st.booleans(), "rest": st.sampled_from([(0, 0, 0), STANDS])}),
)
def test_a_capture_is_the_same_wherever_it_was_made(imported, degrees, place, habits):
    result = imported(stroll().moved(degrees, place).bvh(**habits))
    expected = imported(stroll().moved(shift=(300, 0, 0)).bvh())
    assert result.positions == pytest.approx(expected.positions, abs=0.01) and not result.notes


def test_the_shared_captures_start_at_the_origin_facing_the_front_with_no_notes(shared):
    for path in (shared / "takes").glob("*.bvh"):
        motion = read_motion(path, Reading(keep_place=False))
        result = retarget(at_rate(motion, 30), None)
        assert abs(np.degrees(result.headings[0])) < 25 and not result.notes, path.name
        assert result.root[0, [0, 2]] == pytest.approx(0, abs=0.05), path.name


def test_a_rest_pose_that_the_feet_cannot_confirm_is_a_guess(imported):
    jogging = acted(lambda time: gait(2 * time), lambda time: (0, 93, 0), frames=30)
    assert "no usable rest pose" in imported(jogging.bvh(heap=True)).notes[-1]
    assert not imported(walk().bvh(heap=True)).notes


def test_feet_that_stand_still_in_the_air_are_named(imported):
    def lean(time):
        return {"Hips": turn(X, time), "LeftFoot": turn(X, -time), "RightFoot": turn(X, -time)}

    take = acted(lean, lambda time: (0, 0, 0), frames=30)
    take.root += (0, 58, 0) - take.positions[:, NAMES.index("LeftFoot")]
    assert imported(take.bvh(rest=STANDS)).notes[0].startswith("The feet rest 0.50 m above")


@pytest.mark.parametrize(
    ("pose", "height", "rest"),
    [
        (lambda time: {"Hips": turn(X, 80)}, lambda time: 900 - 490 * time**2, (0, 0, 0)),
        (gait, lambda time: 97 + 80 * time, (0, 0, 0)),
        (lambda time: {}, lambda time: -110, STANDS),
        (gait, lambda time: -30, STANDS),
    ],
    ids=["skydiving", "climbing", "hanging under a ledge", "treading water"],
)
def test_moves_off_the_floor_keep_their_heights(imported, pose, height, rest):
    take = acted(pose, lambda time: (0, height(time), 0), frames=40)
    assert imported(take.bvh(rest=rest)).root[:, 1] == pytest.approx(take.root[:, 1] / 100, abs=0.08)


def test_a_wrong_choice_is_named():
    with pytest.raises(InputError, match="The up axis must be one of auto, x, y"):
        replace(Reading(), up="sky")
