from dataclasses import replace

import numpy as np
import pytest

from builders.fixed_clips import sliding_walk, standing
from motionwright import Block, LookAt, MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import HEAD, LEFT, NECK
from motionwright.directing.acting.head_turns import gaze_of
from motionwright.directing.acting.level_eyes import with_level_eyes
from motionwright.directing.acting.looking import degrees_off, missed_looks, with_looks
from motionwright.directing.acting.script import Script
from motionwright.solve.limits import LOWER, UPPER


def _turning_speeds(motion):
    gaze = gaze_of(motion)
    return np.degrees(np.arccos((gaze[1:] * gaze[:-1]).sum(1).clip(-1, 1))) * motion.fps


def _pitches(motion):
    return np.degrees(np.arcsin(gaze_of(motion)[:, 1]))


def _with_joint_pitched(motion, joint, degrees):
    rotations = motion.rotations.copy()
    rotations[:, joint] = quaternions.turned(rotations[:, joint], np.radians(degrees) * LEFT)
    return replace(motion, rotations=rotations)


@pytest.mark.parametrize("target", [(2, 1.6, 0), (-1, 0.2, 1), (0.2, 3, 1.5), (-2, 1.5, -0.8)])
def test_the_face_turns_to_a_target_and_back_at_a_human_speed(target):
    clip = standing()
    look = LookAt(target, 35, 50)
    looking = with_looks(clip, [look])
    assert degrees_off(looking, look).max() < 2
    assert _turning_speeds(looking).max() < 300
    np.testing.assert_allclose(looking.positions[[0, 10, -1]], clip.positions[[0, 10, -1]], atol=1e-6)
    before, after = quaternions.log(clip.rotations), quaternions.log(looking.rotations)
    assert (after <= np.maximum(UPPER, before) + 1e-6).all() and (
        after >= np.minimum(LOWER, before) - 1e-6
    ).all()


def test_the_spine_helps_with_a_wide_turn():
    clip = standing()
    looking = with_looks(clip, [LookAt((2, 1.6, -0.5), 40, 50)])
    chests = [quaternions.heading(motion.world_rotations[45, 9]) for motion in (clip, looking)]
    assert np.degrees(chests[1] - chests[0]) > 20


def test_a_moving_target_is_followed_by_a_walker():
    look = LookAt(np.linspace((3, 1.5, 3), (-3, 1, 8), 60), 30)
    assert degrees_off(with_looks(sliding_walk(), [look]), look).max() < 2


def test_two_looks_in_a_row_are_both_met_with_no_return_between():
    looks = [LookAt((2, 1.6, 1), 20, 35), LookAt((2, 1.6, 0), 50, 60)]
    looking = with_looks(standing(), looks)
    assert not missed_looks(looking, looks)
    assert (gaze_of(looking)[35:50, 0] > 0.8).all()


def test_a_target_that_wavers_behind_the_back_is_named_and_does_not_whip_the_head():
    clip = standing()
    behind = clip.headings[0] + np.pi + 0.2 * np.sin(np.arange(60) / 3)
    look = LookAt(
        np.column_stack([2 * np.sin(behind), np.full(60, 1.6), 2 * np.cos(behind)]), 25, name="Ghost"
    )
    looking = with_looks(clip, [look])
    assert [miss.pin for miss in missed_looks(looking, [look])] == ["Ghost"]
    assert _turning_speeds(looking)[30:80].max() < 60


def test_a_look_may_cross_the_seam_of_a_loop():
    loop = replace(standing()[np.r_[0:45, 45:0:-1]], stride=np.zeros(3))
    assert _turning_speeds(with_looks(loop, [LookAt((2, 1.6, 0), 2, 10)]).cycled(120)).max() < 300


@pytest.mark.parametrize(
    ("prompt", "is_raised"),
    [
        ("stand and listen", True),
        ("read a book", False),
        ("look at the floor", False),
        ("stand sadly", False),
    ],
)
def test_a_sunken_gaze_is_raised_unless_the_prompt_explains_it(prompt, is_raised):
    sunken = _with_joint_pitched(_with_joint_pitched(standing(), HEAD, 25), NECK, 15)
    result = with_level_eyes(sunken, Script([Block(prompt, 3)], [], range(len(sunken))))
    assert _pitches(result).min() > -15 if is_raised else result is sunken


def test_a_body_that_bends_over_keeps_its_head_down():
    bowed = _with_joint_pitched(_with_joint_pitched(standing(), 3, 55), HEAD, 20)
    assert with_level_eyes(bowed, Script([Block("greet the king", 3)], [], range(len(bowed)))) is bowed


def test_a_look_holds_while_a_pin_bends_the_spine(engine):
    look = LookAt((2, 1.6, 1), 20, 30)
    motion = engine.generate("idle", 2, pins=[look, Pin("right_wrist", 25, (-0.1, 0.8, 0.55))])
    assert not motion.misses and degrees_off(motion, look).max() < 5


def test_a_look_that_cannot_be_is_refused(engine):
    with pytest.raises(MotionwrightError, match="one for each frame"):
        LookAt(np.ones((3, 3)), 0, 10)
    with pytest.raises(MotionwrightError, match="outside the clip"):
        engine.generate("idle", 1, pins=[LookAt((1, 1, 1), 10, 30)])
