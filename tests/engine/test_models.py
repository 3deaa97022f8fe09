"""Whatever goes wrong on a graphics card, `auto` ends with a clip from the processor."""

import numpy as np
import pytest
import torch

from builders.graphics_cards import failing_card
from motionwright import Block, Engine, MotionwrightError
from motionwright.errors import Cancelled
from motionwright.networks import device


@pytest.mark.parametrize(
    "error",
    [
        NotImplementedError(
            "The operator 'aten::logspace.out' is not currently implemented for the MPS device."
        ),
        RuntimeError("CUDA error: no kernel image is available\nCompile with this\nand that"),
        TypeError("Cannot convert a MPS Tensor to float64"),
        pytest.param(None, id="wrong numbers"),
    ],
)
def test_a_card_that_fails_is_given_up_with_a_note(engine, monkeypatch, error):
    expected = engine.generate("walk", 1)
    tried = failing_card(monkeypatch, engine.model(), error)
    fresh = Engine()
    for motion in (fresh.generate("walk", 1), fresh.generate("walk", 1)):
        (note,) = motion.notes
        assert "graphics card failed" in note and "\n" not in note
        assert np.array_equal(motion.root, expected.root)
    assert (tried, fresh.device.type) == (["mps", "cpu", "cpu"], "cpu")


@pytest.mark.parametrize("name", ["auto", "mps"])
def test_a_full_card_is_tried_again_the_next_time(engine, monkeypatch, name):
    tried = failing_card(monkeypatch, engine.model(), torch.OutOfMemoryError("full"))
    fresh = Engine(name)
    for _ in range(2):
        assert "ran out of memory" in fresh.generate("walk", 1).notes[0]
    assert tried == ["mps", "cpu", "mps", "cpu"]


def test_a_card_that_was_asked_for_by_name_shows_its_error(engine, monkeypatch):
    failing_card(monkeypatch, engine.model(), NotImplementedError("no kernel"))
    with pytest.raises(NotImplementedError, match="no kernel"):
        Engine("mps").generate("walk", 1)


def test_the_card_is_not_blamed_for_a_bad_request_or_a_cancellation(engine, monkeypatch):
    def cancel(done):
        raise Cancelled

    tried = failing_card(monkeypatch, engine.model())
    fresh = Engine()
    with pytest.raises(Cancelled):
        fresh.generate("walk", 1, progress=cancel)
    assert tried == ["mps"]
    with pytest.raises(MotionwrightError, match="too long"):
        fresh.generate([Block.literal("hop " * 200, 1)])
    assert fresh.device.type == "mps"


def test_a_driver_that_cannot_even_be_asked_leaves_the_processor(engine, monkeypatch):
    def ask_the_driver():
        raise RuntimeError("CUDA driver initialization failed")

    failing_card(monkeypatch, engine.model())
    monkeypatch.setattr(device, "available_devices", ask_the_driver)
    assert "driver initialization failed" in Engine().generate("walk", 1).notes[0]
    assert Engine("cpu").generate("walk", 1).notes == ()
