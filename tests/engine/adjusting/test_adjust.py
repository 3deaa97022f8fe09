"""Each note does what it says, and pins, feet and loops hold through all of them."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.fixed_clips import lying_down, sliding_walk, standing
from builders.fixed_loops import walking_loop
from motionwright import Engine, MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.arm_spacing import arm_angles
from motionwright.body.skeleton import CONTACT_JOINTS, HEAD, MIRROR, WRISTS
from motionwright.body.travel import travel_speed
from motionwright.finishing.finish import GENERATED, finish
from motionwright.pins.look_at import LookAt

adjust = Engine().adjust
WALK = finish(sliding_walk(), GENERATED)
LOOP = walking_loop()


def skate(motion):
    """The fastest that a planted heel or toe moves, in metres a second."""
    speeds = np.linalg.norm(np.diff(motion.positions[:, CONTACT_JOINTS], axis=0), axis=-1) * motion.fps
    return speeds[motion.contacts[1:] & motion.contacts[:-1]].max()


def hand_range(motion):
    return np.linalg.norm(np.ptp(motion.positions[:, WRISTS[1]] - motion.root, axis=0))


def head_over_hips(motion):
    return (motion.positions[:, HEAD] - motion.root).mean(0)


def test_the_defaults_give_the_motion_back_exactly():
    same = adjust(WALK, pins=[Pin("head", 10, WALK.positions[10, HEAD])])
    assert np.array_equal(same.root, WALK.root) and same.rotations == pytest.approx(WALK.rotations, abs=1e-15)


def test_a_mirror_is_exact_and_takes_the_hands_along():
    hands = quaternions.exp(np.random.default_rng(0).normal(0, 0.3, (len(WALK), 2, 5, 3, 3)))
    motion = replace(WALK, hands=hands)
    image = adjust(motion, mirror=True)
    assert image.positions[:, MIRROR] * (-1, 1, 1) == pytest.approx(motion.positions)
    assert image.hands[:, 1, ..., 1] == pytest.approx(hands[:, 0, ..., 1])
    assert adjust(image, mirror=True).hands == pytest.approx(hands)


@pytest.mark.parametrize(
    ("note", "measure", "least", "most"),
    [
        ({"speed": 1.25}, lambda new: travel_speed(new) / travel_speed(WALK), 1.24, 1.26),
        ({"stride": 0.7}, lambda new: travel_speed(new) / travel_speed(WALK), 0.69, 0.71),
        ({"travel_speed": 1.8}, travel_speed, 1.79, 1.81),
        ({"size": 1.3}, lambda new: hand_range(new) / hand_range(WALK), 1.2, 1.4),
        ({"crouch": 0.15}, lambda new: (WALK.root - new.root)[:, 1].mean(), 0.14, 0.16),
        ({"lean": 20}, lambda new: np.linalg.norm(head_over_hips(new) - head_over_hips(WALK)), 0.16, 0.22),
        ({"arm_spacing": 20}, lambda new: np.degrees(arm_angles(new) - arm_angles(WALK)).mean(), 17, 21),
        ({"head_height": -30}, lambda new: (head_over_hips(WALK) - head_over_hips(new))[1], 0.01, 0.06),
    ],
)
def test_a_note_is_met_with_the_feet_planted(note, measure, least, most):
    adjusted = adjust(WALK, **note)
    assert least < measure(adjusted) < most
    assert skate(adjusted) < 0.05 and adjusted.contacts.mean() > 0.9 * WALK.contacts.mean()


def test_energy_changes_the_snap_and_not_the_length():
    arm = standing().rotations.copy()
    swing = np.tanh((np.arange(len(arm)) - 45) / 6)[:, None] * (0, 0.8, 0)
    arm[:, 17] = quaternions.exp(swing)
    gesture = replace(standing(), rotations=arm)

    def peak(energy):
        wrist = adjust(gesture, energy=energy).positions[:, WRISTS[1]]
        assert len(wrist) == len(gesture)
        return np.linalg.norm(np.diff(wrist, axis=0), axis=1).max()

    assert peak(0.3) < 0.85 * peak(1) and peak(1.7) > 1.2 * peak(1)


@settings(max_examples=8, derandomize=True, deadline=None)
@given(
    st.fixed_dictionaries(
        {
            "speed": st.floats(0.5, 2),
            "size": st.floats(0.5, 1.5),
            "energy": st.floats(0.3, 1.7),
            "lean": st.floats(-10, 20),
            "crouch": st.floats(0, 0.2),
            "stride": st.floats(0.8, 1.1),
        }
    )
)
def test_a_pin_stays_met_and_a_loop_stays_closed(notes):
    place = WALK.positions[60, WRISTS[1]]
    pinned = adjust(WALK, pins=[Pin("right_wrist", 60, place)], **notes)
    assert not pinned.misses
    assert np.linalg.norm(pinned.positions[:, WRISTS[1]] - place, axis=1).min() < 1e-3

    loop = adjust(LOOP, **notes)
    assert loop.stride == pytest.approx(LOOP.stride * notes["stride"], abs=0.01)
    assert skate(loop.cycled(2 * len(loop))) < 0.08


def test_a_look_keeps_its_aim_under_a_lean():
    leaning = adjust(WALK, lean=25, head_height=-20, pins=[LookAt((0, 1.5, 20), 40, 60)])
    turns = quaternions.difference(WALK.world_rotations[40:61, HEAD], leaning.world_rotations[40:61, HEAD])
    assert np.degrees(abs(turns).max()) < 1


def test_frames_outside_the_range_are_untouched_and_a_trim_counts_from_the_original():
    adjusted = adjust(WALK, speed=0.5, crouch=0.2, mirror=True, start=40, end=80, trim=(10, 109))
    assert adjusted.positions[:30] == pytest.approx(WALK.positions[10:40], abs=1e-9)
    assert adjusted.positions[-29:] == pytest.approx(WALK.positions[81:110], abs=1e-9)
    assert len(adjusted) > 125


def test_a_body_that_lies_is_not_crouched_into_the_floor():
    lying = finish(lying_down(), GENERATED)
    assert adjust(lying, crouch=0.3, lean=20).root[-1] == pytest.approx(lying.root[-1], abs=0.01)


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_a_clip_of_very_few_frames_is_adjusted_too(frames):
    adjusted = adjust(WALK[:frames], speed=3, size=1.4, energy=1.5, crouch=0.1, stride=1.2, mirror=True)
    assert not adjusted.has_gaps and adjusted.root[0, 1] < WALK.root[0, 1] - 0.05


@pytest.mark.parametrize(
    ("motion", "note", "message"),
    [
        (WALK, {"speed": 0}, "speed must be from"),
        (WALK, {"size": float("nan")}, "size must be from"),
        (WALK, {"lean": "much"}, "lean must be from"),
        (WALK, {"trim": (5, 500)}, "not a range"),
        (WALK, {"trim": 5}, "first and the last"),
        (WALK, {"start": 1.5}, "whole number"),
        (standing(), {"travel_speed": 1}, "does not travel"),
    ],
)
def test_a_bad_note_is_refused_by_name(motion, note, message):
    with pytest.raises(MotionwrightError, match=message):
        adjust(motion, **note)
