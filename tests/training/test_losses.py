import pytest
import torch

from builders.corpora import posed, walking
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.body.skeleton import WRISTS
from motionwright.sampling.conversion import to_clips
from motionwright.spaces.direct import DirectSpace
from motionwright.spaces.registry import SPACES
from motionwright.spaces.targets import Targets
from motionwright_training.losses.direct import DirectLoss
from motionwright_training.losses.registry import loss_for
from motionwright_training.losses.space_loss import SpaceLoss


def wrist_height_pin(clips):
    world = world_rotations(clips.rotations)
    unpinned = torch.zeros(world.shape[:3], dtype=torch.bool)
    height = unpinned.clone()
    height[:, 5, WRISTS[0]] = True
    positions = joint_positions(clips.root, world)
    return Targets(positions, world, positions[..., 0, 0], unpinned, height, unpinned, unpinned[..., 0])


@pytest.mark.parametrize("name", SPACES)
def test_the_plain_pin_error_is_the_miss_in_metres_in_any_space(name):
    space, clips = SPACES[name](), to_clips([posed(10)])
    too_high = space.encode(to_clips([posed(10, height=1.27)])).requires_grad_()
    error = SpaceLoss().pin_error(space, too_high, space.encode(clips), wrist_height_pin(clips))
    assert error.item() == pytest.approx(0.3, abs=1e-3)
    (gradient,) = torch.autograd.grad(error.sum(), too_high)
    assert gradient.isfinite().all() and gradient.any()


def test_the_direct_pin_error_agrees_with_the_plain_one_in_its_own_units():
    space, clips = DirectSpace(), to_clips([posed(10)])
    guess = space.encode(to_clips([posed(10, height=0.9, j16=(0, 0, 0.2))]))
    arguments = space, guess, space.encode(clips), wrist_height_pin(clips)
    assert 0.25 * DirectLoss().pin_error(*arguments) == pytest.approx(
        SpaceLoss().pin_error(*arguments), abs=0.01
    )


def test_a_weight_from_the_config_changes_only_its_term():
    space = DirectSpace()
    clean, t = space.encode(to_clips([walking(10)])), torch.zeros(1)
    raised = space.encode(to_clips([walking(10).moved(shift=(0, 0.25, 0))]))

    def error(**weights):
        return loss_for(space, weights).frame_error(space, raised, clean, clean, t).mean().item()

    assert error(height=1.1) == pytest.approx(error() + 1)
    assert error(changes=100) == pytest.approx(error())


def test_the_foot_error_sees_sliding():
    x = DirectSpace().encode(to_clips([posed(10), posed(10, pace=1.0)]))
    still, sliding = DirectLoss().foot_error(x, torch.ones(2, 10, 4))[:, 1:].mean(1)
    assert still < 0.001 and sliding > 0.05
