import numpy as np
import pytest

from builders.captures import error
from motionwright import Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import ELBOWS, KNEES, joint_index
from motionwright.errors import InputError

TARGETS = {
    "a reach": {"right_wrist": (-0.3, 1.9, 0.2)},
    "the floor": {
        "left_wrist": (0.2, 0.1, 0.5),
        "left_ankle": (0.15, 0.08, 0),
        "right_ankle": (-0.15, 0.08, 0),
    },
    "a seat far away": {
        "pelvis": (20, 0.5, 5),
        "left_ankle": (20.45, 0.08, 4.9),
        "right_ankle": (20.45, 0.08, 5.1),
    },
    "straight limbs": {"left_wrist": (0.7, 1.39, 0), "right_wrist": (-0.7, 1.39, 0), "head": (0, 1.53, 0)},
    "a handstand": {
        "left_wrist": (0.2, 0.05, 0),
        "right_wrist": (-0.2, 0.05, 0),
        "left_ankle": (0.1, 1.7, 0),
    },
}


def assert_anatomical(pose):
    bends = quaternions.log(pose.rotations[0])
    assert min(*bends[KNEES, 0], *bends[ELBOWS, 1] * (-1, 1)) > -1e-3


@pytest.mark.parametrize("name", TARGETS)
def test_targets_are_met_with_no_joint_backwards(engine, name):
    (pose,) = engine.reach([Pin(joint, 7, place) for joint, place in TARGETS[name].items()])
    for joint, place in TARGETS[name].items():
        assert np.linalg.norm(pose.positions[0, joint_index(joint)] - place) < 1e-3
    assert_anatomical(pose)
    assert -0.01 < pose.positions[..., 1].min() < 0.06


def test_the_rest_of_a_real_pose_is_guessed_in_several_ways(engine, walk):
    truth = walk[60:61].moved(2.5)
    names = ("left_wrist", "right_wrist", "left_ankle", "right_ankle", "head")
    poses = engine.reach([Pin(name, 0, truth.positions[0, joint_index(name)]) for name in names], 3)
    assert error(poses[0], truth) < 0.04 and error(*poses[:2]) > 0.002
    assert len(poses) == 3 and not any(pose.misses for pose in poses)


def test_targets_out_of_reach_are_reported(engine):
    (pose,) = engine.reach([Pin("left_wrist", 0, (3, 1, 0)), Pin("right_ankle", 0, (0, 0.08, 0))])
    assert 0.5 < sum(miss.metres for miss in pose.misses) < 1.5
    assert_anatomical(pose)


@pytest.mark.parametrize("pins", [[], [Pin("head", 0, np.ones((3, 3)))]])
def test_no_pins_or_a_track_is_refused(engine, pins):
    with pytest.raises(InputError, match="one pin"):
        engine.reach(pins)
