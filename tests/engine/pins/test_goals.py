import numpy as np
import pytest

from motionwright import MotionwrightError, Pin, Route
from motionwright.pins.goals import Goals


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Pin("hand", 0, (0, 0, 0)), "no joint called 'hand'"),
        (lambda: Pin("head", 0), "neither"),
        (lambda: Pin("head", 1.5, (0, 0, 0)), "whole number"),
        (lambda: Pin("head", 0, (0, np.nan, 0)), "finite"),
        (lambda: Pin("head", 0, "up"), "finite"),
        (lambda: Pin("head", 0, rotation=(0, 0, 0, 0)), "zeros"),
        (lambda: Pin("head", 5, (0, 0, 0), until=2), "before it starts"),
        (lambda: Pin("head", 0, np.zeros((3, 3)), until=9), "one for each frame"),
        (lambda: Pin("head", 0, (0, 0, 0), axes="w"), "axes"),
        (lambda: Route([(0, 0), (0, 1)], frames=[3]), "as many frames"),
        (lambda: Route([(0, 0)]), "long"),
    ],
)
def test_bad_pins_are_named(make, message):
    with pytest.raises(MotionwrightError, match=message):
        make()


def test_a_track_is_interpolated_to_the_models_rate():
    track = Goals.of([Pin("head", 30, np.arange(30, 61)[:, None] * [1.0, 0, 0]), Pin("head", 90, (7, 7, 7))])
    retimed = track.retimed(20 / 30, 100)
    assert retimed.frame.tolist() == [*range(20, 41), 60]
    assert retimed.position[:, 0] == pytest.approx([*np.arange(20, 41) * 1.5, 7])
