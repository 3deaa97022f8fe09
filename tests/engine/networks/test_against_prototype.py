"""The networks, hints and samplers compute what the code that trained the first weights does."""

import pytest
import torch

from motionwright.body import quaternions
from motionwright.body.kinematics import joint_positions, world_rotations
from motionwright.networks.checkpoint import WEIGHTS, read_checkpoint
from motionwright.networks.device import CPU
from motionwright.networks.pose_mlp import PoseMLP
from motionwright.sampling.model import TextModel, model_file
from motionwright.sampling.sampler import sample
from motionwright.sampling.schedule import Schedule
from motionwright.spaces.direct import DirectSpace
from motionwright.spaces.targets import Targets


@pytest.mark.parametrize("name", ["direct", "manifold"])
def test_text_models(prototype, name):
    model, prompts = TextModel.load(name, CPU, torch.float32), ["a person waves"]
    ours = sample(model, prompts, 24, [7], Schedule(steps=3, guidance=2.5))
    flow, network = getattr(prototype, f"{name}_flow"), prototype.network.load(model_file(name))
    root, rotations, *_ = flow.sample(
        network, model.encoder, prompts, 24, steps=3, generator=torch.Generator().manual_seed(7)
    )
    world = rotations if name == "direct" else prototype.motion.world_rotations(rotations)
    theirs = prototype.motion.joint_positions(root, world)
    assert torch.allclose(joint_positions(ours.root, world_rotations(ours.rotations)), theirs, atol=1e-3)


def test_pin_hints(prototype):
    torch.manual_seed(0)
    position, rotation, heading = (
        torch.randn(2, 30, 22, 3),
        quaternions.exp(torch.randn(2, 30, 22, 3)),
        torch.randn(2, 30),
    )
    masks = [*(torch.rand(3, 2, 30, 22) < 0.02), torch.rand(2, 30) < 0.1]
    x, t, path = torch.randn(2, 30, 204), torch.tensor([0.0, 0.5]), torch.randn(2, 30, 2)
    flow, space = prototype.direct_flow, DirectSpace()
    hints = flow.hints(flow.Pins(position, quaternions.to_matrix(rotation), heading, *masks), t, path)
    theirs = flow.predict(lambda inputs, *_: inputs, x, hints, t, None, None, None)
    ours = space.network_input(x, t, space.hints(Targets(position, rotation, heading, *masks), t, path))
    assert torch.allclose(ours, theirs, atol=1e-4)


def test_pose_network(prototype):
    path, ours = WEIGHTS / "pose.safetensors", PoseMLP()
    read_checkpoint(path).fill(ours)
    inputs = quaternions.to_matrix(quaternions.exp(torch.randn(5, 21, 3))), torch.rand(5)
    assert torch.allclose(ours(*inputs), prototype.network.load(path)(*inputs), atol=1e-5)
