from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.captures import (
    keyed,
    keyed_between,
    mask_of,
    overwritten,
    shaken,
    stab,
    straight_stance,
    twisted,
)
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


def test_hips_that_spin_for_four_frames_are_marked_whole_and_put_back(engine):
    spinning = straight_stance(40)
    spinning.rotations[20:24, 0] = quaternions.yaw(np.radians([55, 62, 150, -60]))
    assert list(detect(spinning)) == [Fault("spike", 20, 23, ("pelvis",))]
    assert np.degrees(abs(engine.repair(spinning).headings)).max() < 3


@pytest.mark.parametrize("fps", [24, 30, 60])
def test_a_stab_is_not_broken(fps):
    assert list(detect(resample(stab(), fps))) == []


@pytest.mark.parametrize("interpolation", ["constant", "linear"])
@pytest.mark.parametrize("every", [2, 4, 8, 15])
def test_blocking_is_not_frozen(walk, interpolation, every):
    assert list(detect(keyed(walk, every, interpolation))) == []


def test_blocking_that_goes_back_to_a_pose_is_not_a_flip(walk):
    assert list(detect(walk[np.repeat([40, 55, 40], 6)].centred())) == []


def test_a_whole_body_that_drops_out_and_catches_up_is_frozen(walk):
    frames = np.arange(len(walk))
    frames[50:62] = 49
    assert [(f.kind, f.start, f.end) for f in detect(walk[frames])] == [("frozen", 50, 61)]


@pytest.mark.parametrize("frames", [3, 7, 20])
@pytest.mark.parametrize("rotation", [quaternions.IDENTITY, (0, 1, 0, 0)])
def test_a_joint_that_sticks_in_a_wrong_pose_is_marked_from_its_first_frame(walk, rotation, frames):
    where = mask_of(walk, ["left_shoulder"], slice(40, 40 + frames))
    faults = detect(overwritten(shaken(walk, 0.016), where, rotation))
    assert np.array_equal(faults.mask, where)
    assert all(fault.certain for fault in faults)


def test_a_whole_limb_that_spikes_is_marked_whole(walk):
    where = mask_of(walk, ["left_hip", "left_knee", "left_ankle"], slice(50, 52))
    assert np.array_equal(detect(twisted(walk, where, (0.8, 0, 0))).mask, where)


@pytest.mark.parametrize("fps", [24, 60, 120])
def test_faults_are_found_after_resampling(walk, fps):
    broken = twisted(walk, mask_of(walk, ["left_shoulder"], slice(30, 50)), (2.5, 0, 0))
    broken = twisted(broken, mask_of(walk, ["head"], slice(80, 81)), (0, 1.2, 0))
    linear = keyed_between(broken, np.arange(0, len(walk) - 1, 30 / fps), fps)
    flip, spike = detect(linear)
    assert (flip.kind, flip.joints, spike.kind, spike.joints) == (
        "flip",
        ("left_shoulder",),
        "spike",
        ("head",),
    )
    assert np.allclose(np.array([flip.start, flip.end, spike.start]) * 30 / fps, [30, 49, 80], atol=1.5)


def test_a_foot_that_turns_round_smoothly_is_listed_but_left_alone(engine, walk):
    turns = 2.8 * np.sin(np.pi * smoothstep((np.arange(len(walk)) - 30) / 30))
    turned = replace(walk, rotations=walk.rotations.copy())
    turned.rotations[:, 7] = quaternions.multiply(walk.rotations[:, 7], quaternions.yaw(turns))
    assert [(f.kind, f.joints, f.certain) for f in detect(turned)] == [("impossible", ("left_ankle",), False)]
    assert engine.repair(turned) is turned


def test_a_flip_across_the_seam_of_a_loop_is_found_and_the_seam_is_not(cycle):
    where = mask_of(cycle, ["right_shoulder"], np.r_[-6:8])
    assert list(detect(cycle)) == []
    assert np.array_equal(detect(twisted(cycle, where, (2.5, 0, 0))).mask, where)


@pytest.mark.parametrize(("ratio", "frames"), [(1, (10, 12)), (2, (19, 25)), (0.25, (3, 3))])
def test_a_fault_at_another_rate_covers_every_frame_that_blends_it_in(ratio, frames):
    retimed = Fault("spike", 10, 12, ("head",)).retimed(ratio)
    assert (retimed.start, retimed.end) == frames
