import numpy as np
import pytest

from motionwright import Block, Pin
from motionwright.body import quaternions
from motionwright.directing.root_plan import plan_root
from motionwright.directing.windows import cut_into_windows
from motionwright.pins.goals import Goals


def arrivals(engine, blocks, *pins):
    model = engine.model()
    windows = cut_into_windows(blocks, model.frames(sum(block.seconds for block in blocks)), [0], model)
    return [planned.arrival for planned in plan_root(windows, Goals.of(pins), 0, model).windows]


def test_a_long_walk_gets_waypoints_at_an_even_pace(engine):
    *on_the_way, last = arrivals(engine, [Block("walk", 30)], Pin("pelvis", 599, (0, 0, 36), axes="xz"))
    waypoints = Goals.joined(on_the_way)
    assert len(waypoints) == 3 and not len(last)
    assert waypoints.position[:, 2] == pytest.approx(36 * waypoints.frame / 599, abs=0.1)


def test_the_walk_ends_in_front_of_the_seat_and_turned_round(engine):
    seat = Pin("pelvis", 110, (0, 0.5, 3), quaternions.yaw(np.float64(np.pi)), rotation_axes="y")
    waving, walking, sitting = arrivals(
        engine, [Block("wave", 1), Block("walk", 2), Block("sit down", 3)], seat
    )
    assert not len(waving) and not len(sitting)
    assert walking.position[walking.fixes_xz][0, ::2] == pytest.approx((0, 2.65))
    assert abs(quaternions.heading(walking.rotation[walking.fixes_heading])) == pytest.approx([np.pi])
