import numpy as np
import pytest

from builders import fixed_clips
from builders.measures import planted_speed
from motionwright import events_of
from motionwright.body.skeleton import HEAD, WRISTS
from motionwright.body.twisting import chest_headings, mean_heading
from motionwright.directing.breathing import with_breath
from motionwright.directing.circles import on_the_spot
from motionwright.directing.loop_seam import along_an_axis
from motionwright.finishing.finish import GENERATED, finish
from motionwright.server.loops import as_loop


@pytest.mark.parametrize(
    ("prompt", "stride"),
    [
        ("climb a ladder", (0, 0.56, 0)),
        ("climb down a ladder", (0, -0.56, 0)),
        ("walk up the stairs", (0, 0.34, 0.56)),
    ],
)
def test_a_climbing_loop_gains_two_rungs_a_cycle_and_holds_them(engine, prompt, stride):
    loop = engine.generate(prompt, loop=True, fps=30)
    assert loop.stride == pytest.approx(stride)
    assert planted_speed(loop.cycled(2 * len(loop))) < 0.01
    assert [event.name for event in events_of(loop)] == ["footfall.L", "footfall.R"]
    if "ladder" in prompt:
        is_still = np.linalg.norm(np.diff(loop.positions[:, WRISTS], axis=0), axis=-1) < 1e-3
        assert is_still.any(1).mean() > 0.9


@pytest.mark.parametrize(
    ("prompt", "degrees"), [("walk in a circle to the left", 360), ("jog clockwise", -360)]
)
def test_a_circling_loop_goes_once_round(engine, prompt, degrees):
    loop = engine.generate(prompt, loop=True)
    headings = np.unwrap(loop.cycled(len(loop) + 1).headings)
    assert np.degrees(headings[-1] - headings[0]) == pytest.approx(degrees)
    assert not loop.stride.any()
    assert np.ptp(loop.root[:, 0]) > 1


def test_a_skewed_sidestep_goes_exactly_sideways_under_a_chest_that_faces_front(raw_walk):
    skewed = as_loop(raw_walk[30:64].moved(np.radians(66)).turned_about_root(np.radians(-66)))
    loop = along_an_axis(skewed)
    assert loop.stride[2] == pytest.approx(0, abs=1e-9)
    assert abs(np.degrees(mean_heading(chest_headings(loop)))) < 1


def test_a_held_pose_breathes_and_sways_on_planted_feet(raw_stand):
    statue = raw_stand[np.zeros(180, int)]
    alive = finish(with_breath(statue, ["idle"], 0), GENERATED)
    assert 0.025 < np.ptp(alive.positions[:, HEAD], axis=0).max() < 0.08
    assert planted_speed(alive) < 0.002
    loop = with_breath(as_loop(statue), ["idle"], 1).cycled(200)
    assert abs(np.diff(loop.positions, 2, axis=0)).max() < 2e-4


def test_what_moves_lies_or_is_told_to_freeze_is_left_alone(raw_walk, raw_stand):
    lying = fixed_clips.lying_down()[np.full(90, -1)]
    for motion, prompt in ((raw_walk, "walk"), (lying, "lie dead"), (raw_stand, "stand like a statue")):
        assert with_breath(motion, [prompt], 0) is motion


def test_a_turn_on_the_spot_steps_once_round(raw_stand):
    loop = finish(on_the_spot(raw_stand, 150, -1), GENERATED)
    headings = np.unwrap(loop.cycled(151).headings)
    assert np.degrees(headings[-1] - headings[0]) == pytest.approx(-360)
    assert planted_speed(loop) < 0.01
    assert len(events_of(loop)) == 12
