import numpy as np
import pytest
import torch

from motionwright import Engine
from motionwright.body import quaternions
from motionwright.body.skeleton import KNEES
from motionwright.errors import WeightsError
from motionwright.networks.checkpoint import WEIGHTS, write_checkpoint
from motionwright.networks.pose_mlp import PoseMLP
from motionwright.repair.costs import seen_rotations
from motionwright.repair.dflow import optimise_source
from motionwright.repair.prior import draw_source, load_prior
from motionwright.repair.schedules import COMPLETION


def test_a_prior_saved_by_release_0_2_0_gives_the_poses_that_it_gave(tmp_path):
    """Such a file has no `pelvis` in its config, and its network takes no notice of one."""
    shapes = {"hidden.0": (16, 205), "hidden.1": (16, 32), "out": (63, 16)}
    weights = {}
    for layer, (outputs, inputs) in shapes.items():
        weights[f"{layer}.weight"] = 0.2 * torch.arange(outputs * inputs).sin().reshape(outputs, inputs)
        weights[f"{layer}.bias"] = 0.2 * torch.arange(outputs).sin()
    write_checkpoint(tmp_path / "old.safetensors", weights, config={"width": 16, "layers": 2})
    (pose,) = load_prior(tmp_path / "old.safetensors").sample(1, seed=3, steps=4, pelvis=torch.ones(1, 4))
    then = [[0.97721, 0.12733, 0.03534, -0.16611], [0.72013, -0.38013, -0.46778, -0.34365]]
    assert np.allclose(pose[[0, -1]], then, atol=1e-4)


def test_samples_are_seeded_varied_and_have_hinges_for_knees(engine):
    poses = engine.pose_prior.sample(64, seed=1)
    knees = quaternions.log(poses[:, np.subtract(KNEES, 1)])
    assert np.array_equal(poses, engine.pose_prior.sample(64, seed=1))
    assert knees[..., 0].min() > -0.1 and knees[..., 0].std() > 0.2 and abs(knees[..., 1:]).mean() < 0.03


def test_the_source_is_moved_until_the_flow_ends_at_the_pose_asked_for(engine):
    wanted, drawn = engine.pose_prior.sample(4), draw_source(4, 1, 0.2)
    cost = seen_rotations(wanted, np.ones((4, 21), bool))
    before = cost(quaternions.from_matrix(engine.pose_prior.trajectory(drawn, COMPLETION.steps)[-1]))
    with torch.no_grad():
        poses = optimise_source(engine.pose_prior, cost, drawn, COMPLETION).poses
    assert (cost(torch.tensor(poses).float()) < before / 2.5).all()


def test_a_prior_of_ones_own_is_used(engine, walk, tmp_path):
    torch.manual_seed(0)
    write_checkpoint(
        tmp_path / "own.safetensors", PoseMLP(16, 2).state_dict(), config={"width": 16, "layers": 2}
    )
    own, bundled = (
        e.complete(walk[:1], "arms", 1)[0] for e in (Engine("cpu", tmp_path / "own.safetensors"), engine)
    )
    assert not np.allclose(own.positions, bundled.positions, atol=0.05)


def test_a_text_model_is_not_a_prior():
    with pytest.raises(WeightsError, match="not a pose prior"):
        load_prior(WEIGHTS / "direct.safetensors")
