import numpy as np
import pytest

from motionwright import Block, Route
from motionwright.directing.gait_words import at_a_run, on_the_level


def _low_hips(motion):
    return np.percentile(motion.root[:, 1], 10)


@pytest.mark.parametrize(("prompt", "speed"), [("walk", 2.1), ("walk backward", -1.5)])
def test_a_pace_that_the_gait_lacks_does_not_sink_the_hips(engine, prompt, speed):
    free = engine.generate(prompt, 3)
    hurried = engine.generate(prompt, 3, pins=[Route([(0, 3 * speed)], [59])])
    assert not hurried.misses and not hurried.notes
    assert _low_hips(hurried) > _low_hips(free) - 0.04


def test_a_walk_breaks_into_a_jog_only_where_it_must_and_says_so(engine):
    motion = engine.generate([Block("walk", 5)], pins=[Route([(0, 3), (0, 10)], [59, 99])])
    is_airborne = ~motion.contacts.any(1)
    assert not motion.misses and "jogs" in motion.notes[0]
    assert is_airborne[:50].mean() < 0.1 < is_airborne[70:].mean()


def test_a_curve_can_ease_from_rest_to_rest():
    pins = Route([(0, 0), (0, 6)], ease_in=1.5, ease_out=1.5).pins(121, 20)
    steps = np.diff([pin.position[2] for pin in pins]) / np.diff([pin.frame for pin in pins]) * 20
    assert pins[-1].position[2] == pytest.approx(6)
    assert steps.max() == pytest.approx(6 / 4.5) and max(steps[0], steps[-1]) < 0.4


@pytest.mark.parametrize(
    ("prompt", "level"),
    [
        ("walk up the stairs", "walk"),
        ("climbs the staircase slowly", "walk slowly"),
        ("run up and down the steps", "run"),
        ("go up a flight of stairs carrying a box", "walk carrying a box"),
        ("take 3 steps", "take 3 steps"),
        ("climb a ladder", "climb a ladder"),
    ],
)
def test_a_prompt_loses_its_stairs_and_nothing_else(prompt, level):
    assert on_the_level(prompt) == level


def test_a_run_keeps_the_manner_of_the_walk():
    assert at_a_run("a man slowly strolls backward") == "a man jog backward"
    assert at_a_run("limp") == "jog, limp"
