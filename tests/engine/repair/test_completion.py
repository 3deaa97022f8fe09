import numpy as np
import pytest

from builders.captures import error, mask_of, overwritten, straight_stance
from motionwright.body.floor import sole_heights
from motionwright.errors import InputError


def test_completions_differ_and_leave_the_other_joints_alone(engine, walk):
    pose = walk[50:51]
    hidden = mask_of(pose, ["left_leg"])
    poses = engine.complete(overwritten(pose, hidden, np.nan), hidden)
    assert len(poses) == 5 and error(poses[0], poses[-1], hidden) > 0.005
    for one in poses:
        assert np.allclose(one.rotations[~hidden], pose.rotations[~hidden], atol=1e-12)
        assert np.array_equal(one.root, pose.root)
        assert error(one, pose, hidden) < 0.15


def test_with_everything_hidden_the_prior_is_sampled(engine, walk):
    poses = engine.complete(overwritten(walk[:1], np.ones((1, 22), bool), np.nan), np.ones(22, bool), 2)
    assert np.isfinite(poses[0].positions).all() and error(*poses) > 0.02


@pytest.mark.parametrize(
    ("frames", "hidden", "count", "words"),
    [
        (2, "arms", 5, "one frame"),
        (1, "pelvis", 5, "nothing to complete"),
        (1, "tail", 5, "tail"),
        (1, "arms", 0, "1 to"),
    ],
)
def test_bad_requests_are_named(engine, walk, frames, hidden, count, words):
    with pytest.raises(InputError, match=words):
        engine.complete(walk[:frames], hidden, count)


def test_hidden_legs_follow_the_height_of_the_pelvis(engine):
    stance = straight_stance(1)
    crouch = stance.moved(shift=np.array([0, -0.3, 0]))
    for pose in (stance, crouch):
        (completed,) = engine.complete(pose, "legs", 1)
        assert abs(sole_heights(completed).min()) < 0.06


def test_a_pose_on_a_platform_does_not_reach_for_the_floor(engine, walk):
    raised = walk[50:51].moved(shift=np.array([0, 2.0, 0]))
    assert error(engine.complete(raised, "left_leg", 1)[0], raised) < 0.04
