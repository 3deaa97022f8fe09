import copy

import numpy as np
import pytest

from builders.measures import accelerations, planted_speed
from motionwright import MotionwrightError, events_of
from motionwright.body.proportions import with_proportions
from motionwright.body.skeleton import ANKLES, KNEES, OFFSETS
from motionwright.body.twisting import chest_headings, mean_heading
from motionwright.finishing.fitting import as_body
from motionwright.game.blending import blended, skate_speed
from motionwright.game.forward_cycle import forward_cycle
from motionwright.game.locomotion import loops_from
from motionwright.game.stances import leg_distances
from motionwright.game.starts import start_of, stop_of
from motionwright.game.turns import turn_of

BODY = as_body(None)


def check_set(loops, speed, fps):
    assert list(loops) == list(range(0, 360, 45))
    for degrees, loop in loops.items():
        direction = np.array([np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees))])
        assert loop.fps == fps
        assert loop.stride * fps / len(loop) == pytest.approx(speed * direction)
        assert events_of(loop) == events_of(loops[0])
        assert abs(np.degrees(mean_heading(chest_headings(loop)))) < 5
        apart, gaps = leg_distances(loop)
        assert apart.min() > 0
        assert gaps.min() > 0.07
        assert skate_speed(loop) < 0.01
        assert skate_speed(blended(loop, loops[(degrees + 45) % 360])) < 0.1
        assert not loop.notes


def test_eight_loops_share_their_steps_and_blend_without_skating(walks):
    check_set(walks, 1.2, 30)
    assert [event.name for event in events_of(walks[0])] == ["footfall.L", "footfall.R"]
    for loop in walks.values():
        assert 0.01 < np.ptp(loop.root[:, 1]) < 0.08
        over_two_cycles = accelerations(loop.cycled(2 * len(loop)))
        assert over_two_cycles[len(loop) - 2 : len(loop)].max() < 3 * np.median(over_two_cycles)


def test_so_do_those_of_another_body_speed_and_rate(walk_cycle):
    offsets = OFFSETS.copy()
    offsets[KNEES] *= 0.85
    offsets[ANKLES] *= 1.15
    offsets[:, 0] *= 1.4
    check_set(loops_from(with_proportions(walk_cycle, offsets), 0.7, 60, as_body(offsets)), 0.7, 60)


def in_place(pose):
    return pose.centred().positions[0]


@pytest.mark.parametrize("degrees", [0, 90, 225])
def test_starts_and_stops_join_the_idle_to_a_loop(walks, idle, degrees):
    loop = walks[degrees]
    start = start_of(loop, idle, BODY)
    stop = stop_of(loop, idle, BODY)
    for end, pose in ((start[:1], idle), (start[-1:], loop), (stop[:1], loop), (stop[-1:], idle)):
        assert in_place(end) == pytest.approx(in_place(pose[:1]), abs=1e-6)
    for clip in (start, stop):
        assert planted_speed(clip) < 0.01
        assert np.cross(clip.root[-1] - clip.root[0], loop.stride)[1] == pytest.approx(0, abs=1e-6)
    last_step_of_loop = loop.root[0] + loop.stride - loop.root[-1]
    assert start.root[-1] - start.root[-2] == pytest.approx(last_step_of_loop, abs=0.005)
    assert np.linalg.norm(stop.root[-1] - stop.root[-2]) < 0.002


@pytest.mark.parametrize("degrees", [90, -180])
def test_a_turn_steps_round_by_exactly_its_angle(idle, degrees):
    turn = turn_of(idle, degrees, BODY)
    assert np.degrees(np.diff(np.unwrap(turn.headings)).sum()) == pytest.approx(degrees)
    assert turn.positions[-1] == pytest.approx(idle[:1].moved(np.radians(degrees)).positions[0], abs=1e-6)
    assert planted_speed(turn) < 0.01
    assert len(events_of(turn)) == abs(degrees) // 45


def test_what_takes_no_steps_is_refused(studio_with, idle):
    with pytest.raises(MotionwrightError, match="steps that repeat"):
        forward_cycle(studio_with(idle), "stand", None, 0)


def test_a_rate_too_low_for_the_steps_is_refused(walk_cycle):
    with pytest.raises(MotionwrightError, match="frames a second"):
        loops_from(walk_cycle, 1.2, 4, BODY)


@pytest.mark.parametrize("speed", [0, -1, 50, float("nan"), "fast"])
def test_an_impossible_speed_is_refused(engine, speed):
    with pytest.raises(MotionwrightError, match="speed must be"):
        engine.locomotion("jog", speed)


def test_the_engine_makes_a_jog_with_its_joins(engine):
    loops = engine.locomotion("jog", speed=2.4, fps=30)
    assert len({len(loop) for loop in loops.values()}) == 1
    assert loops[90].stride * 30 / len(loops[90]) == pytest.approx((2.4, 0, 0))
    assert loops.turns[90].positions[0] == pytest.approx(loops.idle.positions[0], abs=1e-6)
    assert type(copy.copy(loops)) is dict
