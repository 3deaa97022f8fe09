from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.captures import mask_of, overwritten, twisted
from motionwright.body import quaternions
from motionwright.body.easing import smoothstep
from motionwright.body.resampling import resample
from motionwright.body.skeleton import JOINTS
from motionwright.files.formats import read_motion
from motionwright.repair.detection import Fault, detect


@pytest.mark.parametrize("fps", [12, 30, 120])
def test_clean_motion_has_no_faults_at_any_rate(walk, fps):
    assert list(detect(resample(walk, fps))) == []


@pytest.mark.parametrize("take", ["Female1_D6_CartWheel", "Male2_C3_Run", "Male2_A13_Skip"])
def test_real_takes_are_left_alone(shared, take):
    assert not detect(read_motion(shared / "takes" / f"{take}.bvh")).mask.any()


@given(st.sampled_from(JOINTS[:10] + JOINTS[15:]), st.integers(4, 70), st.integers(1, 40))
def test_a_flip_is_marked_exactly(walk, joint, start, length):
    where = mask_of(walk, [joint], slice(start, start + length))
    assert np.array_equal(detect(twisted(walk, where, (0, 2, 2))).mask, where)


def test_each_kind_is_named(walk):
    broken = twisted(walk, mask_of(walk, ["head"], slice(10, 11)), (0, 0.8, 0))
    broken = overwritten(broken, mask_of(walk, ["left_wrist"], slice(20, 25)), np.nan)
    broken = twisted(broken, mask_of(walk, ["pelvis"], slice(30, 45)), (0, 3.1, 0))
    broken = overwritten(broken, mask_of(walk, ["left_hip", "left_knee"], slice(60, 75)), walk.rotations[59])
    assert list(detect(broken)) == [
        Fault("spike", 10, 10, ("head",)),
        Fault("gap", 20, 24, ("left_wrist",)),
        Fault("flip", 30, 44, ("pelvis",)),
        Fault("frozen", 60, 74, ("left_hip", "left_knee")),
    ]


def test_a_knee_that_bends_backwards_is_impossible_even_in_one_frame(walk):
    pose = overwritten(walk[:1], mask_of(walk[:1], ["left_knee"]), quaternions.exp(np.array([-0.8, 0, 0])))
    assert list(detect(pose)) == [Fault("impossible", 0, 0, ("left_knee",))]


def test_a_root_that_jumps_away_is_marked(walk):
    root = walk.root + (np.arange(len(walk)) == 50)[:, None] * 0.3
    assert np.flatnonzero(detect(replace(walk, root=root)).root).tolist() == [50]


def test_a_keyed_hold_is_not_frozen(walk):
    share = smoothstep(np.arange(90) / 15) - smoothstep((np.arange(90) - 60) / 15)
    rotations = quaternions.slerp(walk.rotations[40], walk.rotations[55], share[:, None, None])
    assert list(detect(replace(walk[np.zeros(90, int)], rotations=rotations))) == []


@pytest.mark.parametrize("lifted", [slice(40, None), slice(0, 40), slice(25, 60)])
def test_a_root_that_jumps_off_the_floor_and_stays_is_put_back(engine, walk, lifted):
    root = walk.root.copy()
    root[lifted, 1] += 0.25
    (fault,) = detect(replace(walk, root=root))
    assert (fault.kind, fault.start, fault.end + 1) == ("shift", *lifted.indices(len(walk))[:2])
    assert abs(engine.repair(replace(walk, root=root)).positions - walk.positions).max() < 0.01


def test_climbing_onto_a_platform_is_no_shift(walk):
    rise = 0.25 * smoothstep((np.arange(len(walk)) - 30) / 15)
    assert not detect(walk.moved(shift=rise[:, None] * (0, 1, 0))).lifts.any()
