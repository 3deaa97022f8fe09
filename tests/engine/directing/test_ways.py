import numpy as np
import pytest

from builders.measures import planted_speed
from builders.sets import bridge, chair, depth_in, floor, moved, stairs, table, top_of, wall
from motionwright import Block, MotionwrightError, Pin, Route, Seat
from motionwright.body.easing import runs
from motionwright.body.floor import sole_heights
from motionwright.body.skeleton import TOES


def treads(motion, rise=0.17):
    """The step that each footfall is on, in order, without those on the same one as the last."""
    falls = sorted((run.start, side) for side in range(2) for run in runs(motion.contacts[:, 2 * side + 1]))
    levels = np.array([sole_heights(motion)[frame, 2 * side + 1] for frame, side in falls]) / rise
    assert levels == pytest.approx(levels.round(), abs=0.06)
    return levels.round()[np.r_[True, np.diff(levels.round()) != 0]].tolist()


@pytest.fixture(scope="module")
def over_the_bridge(engine):
    return engine.generate("walk", 8, set=[floor(), *bridge(steps=3)], pins=[Route([(0, 5)], [159])])


def test_a_walk_takes_every_tread_up_and_down_and_stays_upright(over_the_bridge):
    motion = over_the_bridge
    assert treads(motion) == [0, 1, 2, 3, 2, 1, 0]
    assert not motion.misses and planted_speed(motion) < 0.01
    assert depth_in(bridge(steps=3), motion.positions).max() < 0
    assert (motion.root[:, 1] - sole_heights(motion).min(1)).min() > 0.78


def test_a_prompts_own_climb_is_not_added_to_a_drawn_paths(engine):
    risers = [(0, 0.17 * (n + up), 1 + 0.28 * n) for n in range(4) for up in (0, 1)]
    motion = engine.generate("walk up the stairs", 4, pins=[Route([(0, 0, 0), *risers, (0, 0.68, 3.5)])])
    assert treads(motion) == [0, 1, 2, 3, 4]
    assert sole_heights(motion)[-10:].min() == pytest.approx(0.68, abs=0.01) and not motion.misses


def test_a_walk_with_no_waypoint_climbs_the_stairs_and_stops_at_the_wall(engine):
    boxes = [*stairs(1, 2, xs=(-8, 8)), *wall(2.6)]
    motion = engine.generate("walk", 5, set=[floor(), *boxes])
    assert treads(motion) == [0, 1, 2] and depth_in(boxes, motion.positions).max() < 0
    assert "stops" in motion.notes[-1]


def test_a_level_floor_changes_nothing(engine):
    bare = engine.generate("walk", 2)
    assert engine.generate("walk", 2, set=[floor()]).positions == pytest.approx(bare.positions, abs=1e-4)


def test_the_way_to_a_pin_goes_through_the_door_and_stops_before_the_table(engine):
    boxes = [*wall(1.5, door=(0.8, 1.7)), *table((-1, 0.6), (3, 4))]
    blocks = [Block("walk", 4.5), Block("pick something up from a table", 2)]
    motion = engine.generate(blocks, set=[floor(), *boxes], pins=[Pin("right_wrist", 110, (0, 0.85, 3.15))])
    trunk_and_legs = list(motion.skeleton.parts["lower_body"] + motion.skeleton.parts["spine"])
    assert not motion.misses and depth_in(boxes, motion.positions[:, trunk_and_legs]).max() < 0


def test_a_waypoint_with_no_way_to_it_is_named_and_no_wall_is_crossed(engine):
    room = [floor((-3, 3), (-1, 5)), *wall(2)]
    motion = engine.generate("walk", 3, set=room, pins=[Route([(0, 4)], [59], point_names=["Gate"])])
    assert "Gate cannot be reached" in motion.notes[0] and motion.misses[0].pin == "Gate"
    assert motion.positions[..., 2].max() < 2


@pytest.mark.parametrize("height", [0.3, 0.8])
def test_sitting_lands_on_the_seat_facing_out_and_gets_up_again(engine, height):
    seat = Seat.of(moved(chair(height), -90, (0, 0, 1.5)))
    motion = engine.generate([Block("sit down", 5), Block("stand up", 2)], pins=[seat])
    assert not motion.misses
    assert motion.root[95] == pytest.approx(seat.position + np.array([0, 0.15, 0]), abs=0.01)
    assert motion.positions[95, TOES, 0].max() < -0.25
    assert motion.root[-1, 1] > 0.85 and sole_heights(motion)[-1].min() == pytest.approx(0, abs=0.01)


def test_a_seat_that_no_prompt_sits_on_changes_nothing(engine):
    seated = engine.generate("wave", 1, pins=[Seat((0, 0.45, 3))])
    assert abs(seated.root[:, 2]).max() < 0.3 and seated.root[:, 1].min() > 0.8


def test_a_seat_outside_the_clip_is_refused(engine):
    with pytest.raises(MotionwrightError, match="outside"):
        engine.generate("sit down", 1, pins=[Seat((0, 0.45, -0.4), 0, frame=40)])


def test_part_of_a_flight_keeps_its_footfalls_when_made_again(engine, over_the_bridge):
    boxes = bridge(steps=3)
    again = engine.regenerate(over_the_bridge, "walk", start=45, end=159, seed=2, set=[floor(), *boxes])
    assert again.positions[:45] == pytest.approx(over_the_bridge.positions[:45])
    toes = again.positions[:, TOES]
    assert (toes[..., 1] - top_of(boxes, toes)).min(1) == pytest.approx(0.02, abs=0.04)
