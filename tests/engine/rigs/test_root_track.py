from dataclasses import replace

import numpy as np
import pytest

from motionwright.body.skeleton import HORIZONTAL, UP
from motionwright.directing.circles import round_a_circle
from motionwright.finishing.finish import GENERATED, finish
from motionwright.finishing.fitting import as_body
from motionwright.game.turns import turn_of
from motionwright.rigs.root_motion import in_place
from motionwright.rigs.root_track import ground_track
from motionwright.server.loops import as_loop, with_closing_frame


def track(motion, is_loop=False):
    frames = ground_track(with_closing_frame(motion) if is_loop else motion, is_loop)
    return frames[:, :3, 3], np.degrees(np.unwrap(np.arctan2(frames[:, 0, 2], frames[:, 2, 2])))


def test_a_straight_walk_has_a_straight_root_that_does_not_turn(raw_walk):
    path, headings = track(raw_walk)
    assert np.cross(path - path[0], path[-1] - path[0]) == pytest.approx(0, abs=1e-9)
    assert path[[0, -1]] == pytest.approx(raw_walk.root[[0, -1]] * HORIZONTAL)
    assert np.ptp(headings) == 0


def test_a_loop_goes_evenly_and_its_root_climbs_with_it(raw_walk):
    loop = as_loop(raw_walk[30:64].moved(shift=np.linspace(0, 0.3, 34)[:, None] * UP))
    path, headings = track(loop, is_loop=True)
    assert np.diff(path, axis=0) == pytest.approx(np.tile(loop.stride / len(loop), (len(loop), 1)))
    assert np.ptp(headings) < 1e-9


def test_the_root_of_a_body_that_stands_keeps_still(raw_stand):
    swaying = raw_stand.moved(shift=0.03 * np.sin(np.arange(len(raw_stand)) / 9)[:, None] * HORIZONTAL)
    path, headings = track(swaying)
    assert np.ptp(path, axis=0).max() == np.ptp(headings) == 0


@pytest.mark.parametrize("degrees", [45, -180])
def test_the_root_makes_an_exact_turn_on_the_spot(raw_stand, degrees):
    path, headings = track(turn_of(finish(raw_stand, GENERATED).at_origin(), degrees, as_body(None)))
    assert headings[[0, -1]] == pytest.approx((0, degrees), abs=1e-6)
    assert (np.diff(headings) * degrees >= -1e-9).all()
    assert abs(path).max() < 1e-9


def test_the_root_goes_once_round_a_circle_and_closes_it(raw_walk):
    stride = as_loop(raw_walk[30:64].centred())
    path, headings = track(
        round_a_circle(replace(stride, stride=stride.stride * HORIZONTAL), 6, 1), is_loop=True
    )
    assert headings[-1] - headings[0] == pytest.approx(360)
    assert path[-1] == pytest.approx(path[0])
    assert np.ptp(np.linalg.norm(path - path.mean(0), axis=1)) < 0.12


def test_in_place_a_circle_only_turns(raw_walk):
    stride = as_loop(raw_walk[30:64].centred())
    circle = in_place(round_a_circle(replace(stride, stride=stride.stride * HORIZONTAL), 6, 1))
    assert np.ptp(circle.root * HORIZONTAL, axis=0).max() < 0.25
