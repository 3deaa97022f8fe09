"""Every operator that generating uses has a kernel for Apple's GPU, by the table that PyTorch is built from.

It needs no Mac: the operators are traced on the processor.
"""

from collections import defaultdict
from importlib.resources import files

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode

from motionwright import Pin

CHOOSE_BY_DEVICE = {"scaled_dot_product_attention", "rms_norm"}
"""These pick among kernels themselves, so what they run on the processor says nothing of a GPU."""


class Trace(TorchDispatchMode):
    """Gathers operators' names, after breaking those that are only made of others into their parts."""

    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        name = operator.name().removeprefix("aten::")
        self.names.add(name)
        if name not in CHOOSE_BY_DEVICE:
            with self:
                result = operator.decompose(*args, **kwargs or {})
            if result is not NotImplemented:
                return result
        return operator(*args, **kwargs or {})


@pytest.fixture(scope="module")
def lacks_kernel():
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    rows = {row["func"].partition("(")[0]: row for row in yaml.load(table.read_bytes(), yaml.CSafeLoader)}
    families = defaultdict(list)
    for name in rows:
        families[name.partition(".")[0]].append(name)

    def backends(name):
        row = rows[rows[name].get("structured_delegate", name)]
        listed = ",".join([*row.get("dispatch", {}), *rows[name].get("dispatch", {})])
        return {backend.strip() for backend in listed.split(",")} | (
            {"CPU"} if "ufunc_inner_loop" in row else set()
        )

    def only_elsewhere(name):
        found = backends(name)
        return "CPU" in found and "MPS" not in found and not any("Composite" in backend for backend in found)

    def lacks(name):
        if backends(name) & {"CPU", "MPS"}:
            return only_elsewhere(name)
        # Code for every device, which ends by calling the overload that writes into a given tensor.
        return any(
            only_elsewhere(other) for other in families[name.partition(".")[0]] if other.endswith("out")
        )

    return lacks


def test_an_operator_without_a_kernel_is_found(lacks_kernel):
    with Trace() as trace:
        torch.logspace(0, 1, 4).add(1)
        torch.linspace(0, 1, 4)
    assert [name for name in trace.names if lacks_kernel(name)] == ["logspace"]


@pytest.mark.parametrize(
    "settings", [{}, {"model": "manifold"}, {"sampler": "training-free", "steps": 2, "solver": "heun"}]
)
def test_generating_with_pins_uses_none(engine, lacks_kernel, settings, monkeypatch):
    # The text encoder's layers take their fused path only on the processor and CUDA.
    monkeypatch.setattr(torch.backends.mha, "get_fastpath_enabled", lambda: False)
    engine.model(settings.get("model", "direct"))  # Loading happens on the processor.
    pins = [Pin("right_wrist", 10, position=(0.0, 1.2, 0.5)), Pin("head", 15, rotation=(1.0, 0.0, 0.0, 0.0))]
    with Trace() as trace:
        engine.generate(f"wave in a way that is not cached: {len(settings)}", 1, pins=pins, **settings)
    assert "softmax.int" in trace.names or "scaled_dot_product_attention" in trace.names
    assert sorted(name for name in trace.names if lacks_kernel(name)) == []
