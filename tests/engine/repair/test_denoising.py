from dataclasses import replace

import numpy as np
import pytest

from builders.captures import error, furthest, keyed, mask_of, shaken, stab
from builders.measures import accelerations, planted_speed
from motionwright.body import quaternions
from motionwright.body.motion import HAND_SHAPE
from motionwright.body.resampling import resample
from motionwright.files.formats import read_motion


@pytest.fixture(scope="module")
def shaky(walk):
    return shaken(walk, 0.05, 0.01)


def test_a_jittery_action_is_smoothed_and_planted(engine, walk, shaky):
    motion = engine.denoise(shaky)
    assert error(motion, walk) < error(shaky, walk) / 2
    assert accelerations(motion).mean() < 1.3 * accelerations(walk).mean()
    assert planted_speed(motion) < 0.01


@pytest.mark.parametrize("fps", [30, 60])
def test_slight_jitter_is_found_also_when_it_was_resampled(engine, walk, fps):
    truth = resample(walk[:60], fps)
    slight = resample(shaken(walk[:60], 0.015), fps)
    assert error(engine.denoise(slight, plant=False), truth) < 0.7 * error(slight, truth)


def test_a_clean_action_is_not_even_planted(engine, raw_walk):
    assert furthest(engine.denoise(raw_walk), raw_walk) < 0.01


@pytest.mark.parametrize("interpolation", ["constant", "linear"])
@pytest.mark.parametrize("every", [2, 3, 8])
def test_stepped_and_sparse_keys_are_not_jitter(engine, walk, interpolation, every):
    blocked = keyed(walk, every, interpolation)
    assert furthest(engine.denoise(blocked), blocked) < 0.01


def test_a_fast_move_is_not_jitter(engine):
    assert furthest(engine.denoise(stab()), stab()) < 1e-9


@pytest.mark.parametrize("take", ["Female1_D6_CartWheel", "Male2_C3_Run", "Male2_G8_RoundhouseLeft"])
def test_real_takes_move_by_under_a_centimetre(engine, shared, take):
    motion = read_motion(shared / "takes" / f"{take}.bvh")
    assert furthest(engine.denoise(motion), motion) < 0.01


def test_a_higher_strength_smooths_a_clean_action_all_the_same(engine, walk):
    smoother = engine.denoise(walk[:40], strength=5, plant=False)
    assert accelerations(smoother).mean() < 0.98 * accelerations(walk[:40]).mean()


def test_only_what_is_asked_for_is_denoised(engine, shaky):
    where = mask_of(shaky, ["left_arm"], slice(20, 60))
    motion = engine.denoise(shaky, where=where)
    assert np.allclose(motion.rotations[~where], shaky.rotations[~where], atol=1e-9)
    assert np.allclose(motion.root, shaky.root, atol=1e-9)
    assert error(motion, shaky, where) > 0.005


def test_an_arm_that_shakes_for_a_second_is_denoised_and_the_legs_are_left(engine, walk):
    def shake(motion):
        return np.linalg.norm(np.diff(motion.positions[30:60, 20], 2, axis=0), axis=-1).mean()

    arm = mask_of(walk, ["left_shoulder", "left_elbow"], slice(30, 60))
    shaky = walk.patched(shaken(walk, 0.05), arm, np.zeros(len(walk), bool))
    motion = engine.denoise(shaky)
    assert shake(shaky) > 5 * shake(walk)
    assert shake(motion) < 1.5 * shake(walk)
    assert furthest(motion, walk, mask_of(walk, ["legs"])) < 0.01


@pytest.mark.parametrize(("joint", "radians"), [("left_shoulder", 0.04), ("pelvis", 0.02)])
def test_one_loose_sensor_is_denoised(engine, walk, joint, radians):
    clean = walk[30:75]
    loose = clean.patched(shaken(clean, radians), mask_of(clean, [joint]), np.zeros(len(clean), bool))
    assert error(engine.denoise(loose), clean) < 0.7 * error(loose, clean)


def test_a_loop_still_closes_and_keeps_its_hands_and_notes(engine, cycle):
    hands = np.broadcast_to(quaternions.yaw(np.float64(0.3)), (len(cycle), *HAND_SHAPE))
    motion = engine.denoise(replace(shaken(cycle, 0.03, 0.01), hands=hands, notes=("mine",)))
    assert np.array_equal(motion.stride, cycle.stride)
    assert np.array_equal(motion.hands, hands)
    assert motion.notes == ("mine",)
    twice = 2 * len(cycle)
    assert accelerations(motion.cycled(twice)).max() < 1.5 * accelerations(cycle.cycled(twice)).max()
