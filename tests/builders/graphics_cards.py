"""Graphics cards that fail, on a computer that may have none."""

import copy

import torch

from motionwright.models import Models
from motionwright.networks import device


def failing_card(monkeypatch, working_model, error=None):
    """Engines now find an Apple GPU that raises `error`, or else computes NaN. Returns the list of devices tried."""
    tried = []
    broken_model = copy.copy(working_model)
    broken_model.network = lambda *inputs: working_model.network(*inputs) * torch.nan

    def text_model(self, name, on):
        tried.append(on.type)
        if on.type == "cpu":
            return working_model
        if error:
            raise error
        return broken_model

    monkeypatch.setattr(device, "available_devices", lambda: ["mps", "cpu"])
    monkeypatch.setattr(Models, "text_model", text_model)
    return tried
