"""Several actors, links between points, and skeletons other than the human one."""

from dataclasses import replace

import numpy as np
import pytest

from builders.measures import accelerations, planted_speed
from motionwright import Motion, MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.placement import Placement
from motionwright.body.skeleton import HEAD, HUMAN, TOES, WRISTS, Skeleton
from motionwright.finishing.finish import CAPTURED, finish
from motionwright.pins.goals import Goals
from motionwright.solve.actor import Actor, Planting
from motionwright.solve.conditions.pins import Pins
from motionwright.solve.conditions.touching import BodyPoint, Link
from motionwright.solve.scene import Scene
from motionwright.solve.solver import solve_scene

LEFT_WRIST, RIGHT_WRIST = WRISTS


def actor(motion, *pins, **place):
    shape = motion.rotations.shape[:2]
    return Actor(motion, Goals.of(pins), np.zeros(shape, bool), Planting(np.zeros(shape)), Placement(**place))


def during(motion, start, stop):
    return np.isin(range(len(motion)), range(start, stop))


def test_two_characters_of_different_sizes_join_hands_and_both_reach(raw_stand):
    actors = [
        actor(raw_stand, origin=(5, 0, 0)),
        actor(raw_stand, heading=np.pi, origin=(5, 0, 0.9), scale=1.2),
    ]
    link = Link(BodyPoint(0, RIGHT_WRIST), BodyPoint(1, RIGHT_WRIST), during(raw_stand, 40, 55), "Handshake")
    solved = solve_scene(actors, links=[link])
    hands = [
        each.placement.to_scene(m.positions[40:55, RIGHT_WRIST])
        for each, m in zip(actors, solved, strict=True)
    ]
    assert abs(hands[0] - hands[1]).max() < 1e-3
    for motion in solved:
        assert np.linalg.norm((motion.positions - raw_stand.positions)[45, RIGHT_WRIST]) > 0.2
        assert planted_speed(motion) < 0.005
        assert accelerations(motion).max() < 25


def test_a_hand_touches_its_own_head_while_the_other_is_pinned(raw_stand):
    pin = Pin("right_wrist", 45, (-0.3, 1.1, 0.4))
    temple = BodyPoint(0, HEAD, (0.12, 0.05, 0.05))
    link = Link(BodyPoint(0, LEFT_WRIST), temple, during(raw_stand, 45, 46), "Salute")
    (solved,) = solve_scene([actor(raw_stand, pin)], links=[link])
    assert np.linalg.norm(solved.positions[45, LEFT_WRIST] - temple.track([solved])[45]) < 1e-3
    assert not Goals.of([pin]).misses(solved)


def test_a_link_out_of_reach_costs_no_pin_and_no_planted_foot(raw_stand):
    pin = Pin("left_wrist", 10, (0.3, 1.1, 0.3))
    link = Link(BodyPoint(0, RIGHT_WRIST), BodyPoint(1, LEFT_WRIST), during(raw_stand, 70, 71), "Too far")
    near, _ = solve_scene([actor(raw_stand, pin), actor(raw_stand, origin=(-4, 0, 0))], links=[link])
    assert not Goals.of([pin]).misses(near)
    assert planted_speed(near) < 0.005
    assert near.positions[70, RIGHT_WRIST, 0] < -0.6


def test_each_actor_stands_on_the_shared_ground_where_it_is_placed(raw_stand):
    scene = Scene(np.array([(0, 0.02, 0), (10, 0.1, 0)]))
    low, high = solve_scene([actor(raw_stand), actor(raw_stand, origin=(10, 0, 0), scale=2)], scene)
    assert low.positions[:, TOES, 1] == pytest.approx(0.02 + 0.02, abs=0.005)
    assert high.positions[:, TOES, 1] == pytest.approx(0.02 + 0.1 / 2, abs=0.005)


def test_motions_of_different_lengths_are_refused(raw_stand):
    with pytest.raises(MotionwrightError, match="one length"):
        solve_scene([actor(raw_stand), actor(raw_stand[:10])])


def with_a_tail_first(motion):
    """The same body, with one more joint that shifts the number of every other but the pelvis."""
    skeleton = Skeleton(
        ("pelvis", "tail", *HUMAN.names[1:]),
        (-1, 0, *(parent + (parent > 0) for parent in HUMAN.parents[1:])),
        np.insert(HUMAN.offsets, 1, (0, 0, -0.3), 0).tolist(),
    )
    rotations = np.insert(motion.rotations, 1, quaternions.IDENTITY, 1)
    return Motion(motion.root, rotations, motion.fps, motion.contacts, skeleton=skeleton)


def test_another_skeleton_is_solved_like_the_human_one(raw_walk):
    pins = [Pin("right_wrist", 60, raw_walk.positions[60, RIGHT_WRIST] + 0.15)]
    tailed = with_a_tail_first(raw_walk)
    solved = finish(tailed, CAPTURED, goals=Goals.of(pins, tailed.skeleton))
    human = finish(raw_walk, CAPTURED, goals=Goals.of(pins))
    assert solved[10:20].skeleton == tailed.skeleton
    assert np.delete(solved.positions, 1, 1) == pytest.approx(human.positions, abs=1e-6)


def test_a_skeleton_out_of_order_is_refused():
    with pytest.raises(MotionwrightError, match="after its parent"):
        replace(HUMAN, parents=(-1, 4, *HUMAN.parents[2:]))


@pytest.mark.parametrize("is_loop", [False, True])
def test_a_callers_own_condition_is_met_beside_the_pins(raw_stand, is_loop):
    motion = replace(raw_stand, stride=np.zeros(3)) if is_loop else raw_stand
    place = (0.3, 1.2, 0.35)

    def left_hand_on_frame_2(outset):
        frames = np.flatnonzero(outset.clip_frames == 2).tolist()
        return [Pins(Goals.of([Pin("left_wrist", frame, place) for frame in frames]), outset.actor)]

    goals = Goals.of([Pin("right_wrist", 45, (-0.3, 1.1, 0.4))])
    solved = finish(motion, CAPTURED, goals=goals, conditions=[left_hand_on_frame_2])
    assert solved.positions[2, LEFT_WRIST] == pytest.approx(place, abs=1e-3)
    assert not solved.misses
    is_reaching_at_the_end = solved.positions[-1, LEFT_WRIST, 1] > 1.1
    assert is_reaching_at_the_end == is_loop
