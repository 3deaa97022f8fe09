from dataclasses import replace

import numpy as np
import pytest

from motionwright import Motion, MotionwrightError
from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.motion import Miss
from motionwright.body.proportions import with_proportions
from motionwright.body.resampling import resample
from motionwright.body.skeleton import ANKLES, OFFSETS
from motionwright.body.splicing import chained


def spinning(frames):
    """Three turns a second, with every quaternion's sign chosen at random."""
    rotations = np.tile(quaternions.IDENTITY, (frames, 22, 1))
    rotations[:, 0] = quaternions.yaw(np.arange(frames) * 0.3 * np.pi)
    signs = np.random.default_rng(0).choice([-1, 1], (frames, 22, 1))
    return Motion(np.tile(OFFSETS[0], (frames, 1)), rotations * signs)


def test_the_rest_pose_is_a_t_on_the_floor():
    joints = spinning(1).positions[0]
    assert joints[20] == pytest.approx([0.705, 1.39, -0.02])
    assert joints[11] == pytest.approx([-0.09, 0.02, 0.13])


@pytest.mark.parametrize("fps", [24, 29.97, 60])
def test_resampling_follows_the_turn_and_never_flips(fps):
    motion = resample(spinning(41), fps)
    assert len(motion) == int(2 * fps) + 1
    wanted = quaternions.yaw(np.arange(len(motion)) / fps * 6 * np.pi)
    assert abs(quaternions.difference(motion.rotations[:, 0], wanted)).max() < 0.02
    assert ((motion.rotations[1:] * motion.rotations[:-1]).sum(-1) > 0).all()


@pytest.mark.parametrize(("root", "rotations"), [((3,), (22, 4)), ((2, 3), (3, 22, 4)), ((0, 3), (0, 22, 4))])
def test_wrong_shapes_are_named(root, rotations):
    with pytest.raises(MotionwrightError, match="shape"):
        Motion(np.ones(root), np.ones(rotations))


def test_a_standing_body_of_other_proportions_stands_on_the_floor():
    offsets = OFFSETS.copy()
    offsets[[4, 5, 7, 8]] *= 0.5
    offsets[0, 1] = 0.07 + 0.41 + 0.12
    assert with_proportions(spinning(1), offsets).positions[0, ANKLES, 1] == pytest.approx(0.12)


def test_detected_contacts_agree_with_the_models_own(raw_walk):
    assert (detect_contacts(raw_walk) == raw_walk.contacts).mean() > 0.85
    assert not detect_contacts(raw_walk.moved(shift=np.array([0, 0.3, 0]))).any()


def full_loop():
    """Ten frames with every field set."""
    hands = quaternions.yaw(np.arange(10.0)[:, None, None, None] / 10 * np.ones((2, 5, 3)))
    hands[:, :, 4] = np.nan
    return replace(
        spinning(10), stride=np.ones(3), hands=hands, notes=("A note",), misses=(Miss("Cup", 6, 0.1, 0),)
    )


def test_a_slice_keeps_hands_notes_and_its_own_misses():
    loop = full_loop()
    whole, late, early = loop[:], loop[4:], loop[:4]
    assert np.array_equal(whole.stride, loop.stride) and whole.misses == loop.misses
    assert late.stride is None
    assert (late.notes, late.misses, early.misses) == (("A note",), (Miss("Cup", 2, 0.1, 0),), ())
    assert np.array_equal(late.hands, loop.hands[4:], equal_nan=True)


def test_hands_and_misses_survive_joining_and_resampling():
    loop = full_loop()
    joined = chained([loop[:3], loop[3:]])
    assert np.array_equal(joined.hands, loop.hands, equal_nan=True) and joined.misses == loop.misses
    faster = resample(joined, 40)
    assert quaternions.heading(faster.hands[:, 0, 0, 0]) == pytest.approx(np.arange(19) / 20)
    assert np.isnan(faster.hands[:, :, 4]).all()
    assert [miss.frame for miss in faster.misses] == [12]


def test_a_loop_is_cycled_by_a_count_or_by_frame_numbers():
    loop = full_loop()
    assert loop.cycled(25).root[24] == pytest.approx(loop.root[4] + 2)
    assert loop.cycled(np.array([-1])).root[0] == pytest.approx(loop.root[9] - 1)
    with pytest.raises(MotionwrightError, match="Only a loop"):
        loop[:5].cycled(25)
