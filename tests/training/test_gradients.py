"""Training in pieces on a processor's cores, with bfloat16 and without."""

from contextlib import closing

import pytest
import torch

from builders.corpora import tiny, two_actions
from motionwright.networks.device import CPU
from motionwright_training.gradients import PiecewiseGradients, WholeBatchGradients
from motionwright_training.processes import Processes
from motionwright_training.seeding import reseed
from motionwright_training.tasks import flow, text_model
from motionwright_training.tasks.task import Setting


@pytest.fixture
def cores():
    """Sets how many torch may use."""
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def first_gradient(method, *changes):
    reseed(0)
    config = tiny("direct", "data={clips=8,piece_tokens=50}", "network.dropout=0.0", *changes)
    task = flow.FlowTask(Setting(config, two_actions(), CPU))
    for parameter in task.network.parameters():
        torch.nn.init.normal_(parameter, std=0.1)
    objectives = next(task.objectives(0))
    assert len(objectives) > 2
    with closing(method(task, Processes(CPU))) as gradients:
        gradients.compute(objectives)
    return torch.cat(
        [p.grad.flatten() for p in task.network.parameters() if p.grad is not None and p.grad.any()]
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)], ids=str)
def test_pieces_give_the_gradient_of_one_pass_in_float32(dtype, tolerance, cores, monkeypatch):
    cores(2)
    for module in (flow, text_model):
        monkeypatch.setattr(module, "fast_dtype", lambda device: dtype)
    whole, in_pieces = first_gradient(WholeBatchGradients), first_gradient(PiecewiseGradients)
    assert (in_pieces - whole).norm() < tolerance * whole.norm()
    assert torch.get_num_threads() == 2


@pytest.mark.parametrize("dropout", [0.0, 0.1])
def test_cores_that_race_give_the_same_bits_every_time(dropout, cores):
    cores(3)
    first, *others = (first_gradient(PiecewiseGradients, f"network.dropout={dropout}") for _ in range(3))
    assert all(torch.equal(first, other) for other in others)
