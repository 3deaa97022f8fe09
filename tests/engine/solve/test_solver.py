from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.measures import accelerations, planted_speed
from motionwright import KeyPose, MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.proportions import with_proportions
from motionwright.body.skeleton import ANKLES, ELBOWS, JOINTS, KNEES, OFFSETS, TOES, joint_index
from motionwright.body.splicing import chained
from motionwright.finishing.finish import CAPTURED, finish
from motionwright.pins.goals import Goals

TILTED = quaternions.exp(np.array([0.5, 0.3, 0.2]))


def solve(motion, pins=(), **options):
    return finish(motion, CAPTURED, goals=Goals.of(pins), **options)


def assert_sound(motion):
    assert not motion.misses
    assert planted_speed(motion) < 0.005
    rotvecs = quaternions.log(motion.rotations)
    assert rotvecs[:, KNEES, 0].min() > -0.05
    assert (rotvecs[:, ELBOWS, 1] * (-1, 1)).min() > -0.15


@given(thigh=st.floats(0.3, 0.5), hips=st.floats(0.05, 0.2), foot=st.floats(0.08, 0.25))
def test_feet_stay_planted_and_above_the_floor_on_any_proportions(raw_walk, thigh, hips, foot):
    offsets = OFFSETS.copy()
    offsets[KNEES, 1], offsets[ANKLES, 1], offsets[1:3, 0], offsets[TOES, 2] = (
        -thigh,
        thigh - 0.82,
        (hips, -hips),
        foot,
    )
    source = with_proportions(raw_walk, offsets)
    solved = solve(source)
    assert planted_speed(solved) < 0.002 < 0.02 < planted_speed(source)
    assert solved.positions[:, TOES, 1].min() > 0.015
    assert accelerations(solved).max() < 2 * accelerations(source).max()


def test_the_foot_rolls_from_heel_to_toe(raw_walk):
    heel, toe = solve(raw_walk).contacts[:, :2].T
    assert (heel & toe).sum() > 10
    assert (toe & ~heel).sum() > 5


@given(joint=st.sampled_from(JOINTS), frame=st.integers(0, 119), seed=st.integers(0, 999))
def test_any_joint_can_be_pinned_at_any_frame(raw_walk, joint, frame, seed):
    place = raw_walk.positions[frame, joint_index(joint)] + np.random.default_rng(seed).uniform(
        -0.04, 0.04, 3
    )
    place[1] = max(
        place[1], raw_walk.positions[frame, joint_index(joint), 1] * (joint_index(joint) in ANKLES + TOES)
    )
    solved = solve(raw_walk, [Pin(joint, frame, place)])
    assert np.linalg.norm(solved.positions[frame, joint_index(joint)] - place) < 1e-3
    assert planted_speed(solved) < 0.01


@pytest.mark.parametrize(
    "pin",
    [
        Pin("right_wrist", 45, (-0.2, 1.85, 0.25)),
        Pin("left_wrist", 45, (0.2, 0.3, 0.45)),
        Pin("left_wrist", 30, (0.3, 1.1, 0.35), TILTED, until=60),
        Pin("head", 45, (0, 1.25, 0), axes="y"),
        Pin("head", 45, rotation=TILTED),
        Pin("right_ankle", 40, (-0.1, 0.35, 0.3), TILTED, until=50),
        Pin("pelvis", 45, rotation=quaternions.yaw(np.float64(0.4)), rotation_axes="y"),
        Pin("right_wrist", 45, (-0.3, 1.2, 0.5), axes="x", axes_heading=0.7, offset=(-0.1, 0, 0)),
    ],
    ids=["shelf", "low", "rail", "beam", "look", "step", "heading", "one turned axis"],
)
def test_made_up_pins_are_met_with_planted_feet(raw_stand, pin):
    solved = solve(raw_stand, [pin])
    assert_sound(solved)
    assert abs(solved.positions[0, 12:] - raw_stand.positions[0, 12:]).max() < 0.05
    assert accelerations(solved).max() < 25


def test_the_miss_measure_is_the_distance_on_the_pinned_axes(raw_stand):
    pin = Pin("right_wrist", 45, (9, 3, 9), axes="y", name="Lamp")
    solved = solve(raw_stand, [pin, Pin("left_wrist", 45, (0.3, 1.1, 0.2))])
    (miss,) = solved.misses
    assert (miss.pin, miss.frame) == ("Lamp", 45)
    assert miss.metres == pytest.approx(3 - solved.positions[45, 21, 1])
    assert solved.positions[45, 21, 1] > 1.85
    assert planted_speed(solved) < 0.005


def test_pins_against_each_other_are_reported(raw_stand):
    pins = [
        Pin("left_wrist", 45, (0.3, height, 0.3), name=name) for name, height in (("Low", 1.0), ("High", 1.4))
    ]
    assert sum(miss.metres for miss in solve(raw_stand, pins).misses) == pytest.approx(0.4, abs=0.01)


def test_a_key_pose_is_met_in_every_joint(raw_walk):
    key = solve(raw_walk)[63:64]
    solved = solve(raw_walk, [KeyPose(60, key)])
    assert abs(solved.positions[60] - key.positions[0]).max() < 1e-6
    assert_sound(solved)


def test_frozen_rotations_do_not_move(raw_walk):
    frozen = np.ones((120, 22), bool)
    frozen[40:80] = False
    solved = solve(raw_walk, [Pin("left_wrist", 60, raw_walk.positions[60, 20] + 0.1)], frozen=frozen)
    assert not solved.misses
    assert abs(solved.positions - raw_walk.positions)[frozen].max() < 1e-9


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_very_short_clips(raw_stand, frames):
    assert not solve(
        replace(raw_stand[:frames], contacts=None), [Pin("left_wrist", 0, (0.3, 1.1, 0.3))]
    ).misses


def test_pins_outside_the_clip_and_gaps_are_refused(raw_stand):
    with pytest.raises(MotionwrightError, match="outside the clip"):
        solve(raw_stand, [Pin("head", 90, (0, 1, 0))])
    with pytest.raises(MotionwrightError, match="gaps"):
        solve(replace(raw_stand, root=raw_stand.root * np.nan))


def test_a_pin_out_of_reach_does_not_cost_another_its_place(raw_stand):
    motion = chained([raw_stand, raw_stand[::-1], raw_stand])
    pins = [
        Pin("right_wrist", 30, (-0.3, 3.0, 0.5), until=36, name="The ceiling"),
        Pin("pelvis", 200, rotation=quaternions.yaw(np.radians(80)), rotation_axes="y"),
    ]
    assert [miss.pin for miss in solve(motion, pins).misses] == ["The ceiling"]
