import numpy as np
import pytest
import torch

from motionwright import Pin
from motionwright.pins.goals import Goals
from motionwright.sampling.sampler import draw_source, integrate, sample
from motionwright.sampling.schedule import Schedule
from motionwright.sampling.steering import PinSteering
from motionwright.sampling.training_free import METRIC, project_positions
from motionwright.spaces.space import Space


class Gaussian(Space):
    """Unit normal data, for which the best prediction and the flow's end point are known."""

    features = 4

    def encode(self, clips):
        return clips

    decode = encode


class GaussianModel:
    space, device, calls = Gaussian(), "cpu", 0

    def predict(self, x_t, t, prompts, guidance, hints):
        self.calls += 1
        return x_t * t / (t**2 + (5 * (1 - t)) ** 2)


def test_heun_is_second_order_and_ends_with_an_euler_step():
    errors = {}
    for solver, calls in (("euler", 49), ("heun", 97)):
        model = GaussianModel()
        end = integrate(model, [""], 3, [0], Schedule(49, solver=solver))
        errors[solver] = (end - draw_source(model, 3, [0]) / 5).abs().max()
        assert model.calls == calls
    assert errors["heun"] < errors["euler"] / 4 < 0.05


@pytest.mark.parametrize("name", ["direct", "manifold"])
def test_steering_alone_brings_a_joint_near_its_pin(engine, name):
    model, goals = engine.model(name), Goals.of([Pin("right_wrist", 30, (0.9, 1.1, 1.2))])
    free, steered = (
        sample(model, ["walk"], 40, [0], steering=s)[0] for s in (None, PinSteering(model, [goals], 40))
    )
    assert np.linalg.norm(goals.errors(steered)) < min(0.2, np.linalg.norm(goals.errors(free)) / 3)


def test_the_papers_projection_is_exact_and_least_in_the_skeletons_metric():
    rng = np.random.default_rng(0)
    positions, targets, hard = *rng.normal(size=(2, 30, 22, 3)), np.zeros((30, 22, 3), bool)
    hard[15, 21] = True
    change = project_positions(positions, targets, hard, t=1.0, fps=20) - positions
    assert np.allclose((positions + change)[15, 21], targets[15, 21])
    assert np.allclose((METRIC @ change[15])[:21], 0)  # stationary in every joint that is free
    assert np.flatnonzero(abs(change).max((1, 2)) > 0).tolist() == list(
        range(12, 19)
    )  # soft targets, radius 3


def test_a_seed_draws_the_same_noise_in_any_batch(engine):
    assert torch.equal(draw_source(engine.model(), 9, [4, 5])[1], draw_source(engine.model(), 9, [5])[0])
