import numpy as np
import pytest

from motionwright import Motion, MotionwrightError
from motionwright.body import quaternions
from motionwright.body.contacts import detect_contacts
from motionwright.body.proportions import fitted
from motionwright.body.resampling import resample
from motionwright.body.skeleton import ANKLES, OFFSETS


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
    assert fitted(spinning(1), offsets).positions[0, ANKLES, 1] == pytest.approx(0.12)


def test_detected_contacts_agree_with_the_models_own(raw_walk):
    assert (detect_contacts(raw_walk) == raw_walk.contacts).mean() > 0.85
    assert not detect_contacts(raw_walk.moved(shift=np.array([0, 0.3, 0]))).any()
