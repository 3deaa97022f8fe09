"""Quantities on finished motion. Pins make them exact, so any good weights meet these."""

from dataclasses import replace

import numpy as np
import pytest

from motionwright import Block, KeyPose, Pin, Route
from motionwright.body.skeleton import ANKLES, SHOULDERS, WRISTS, XZ
from motionwright.directing.counting import repeats_in


def travel(motion):
    return (motion.root[-1] - motion.root[0])[XZ]


def degrees_turned(motion):
    return np.degrees(np.diff(np.unwrap(motion.headings)).sum())


def test_a_course_is_exact_and_the_plan_gives_the_same_clip(engine):
    prompt = "walk 1.5 m, turn left 90 degrees, then walk 1 m backwards"
    motion = engine.generate(prompt, fps=30)
    assert travel(motion) == pytest.approx((-1, 1.5), abs=0.005)
    assert np.degrees(motion.headings[-1]) == pytest.approx(90, abs=1)
    assert not motion.misses
    assert np.array_equal(engine.generate(engine.plan(prompt), fps=30).rotations, motion.rotations)


def test_a_corrected_plan_is_made_as_corrected(engine):
    plan = engine.plan("turn left")
    assert degrees_turned(engine.generate(plan.corrected(0, degrees=-45))) == pytest.approx(-45, abs=1)
    (block,) = engine.plan(engine.plan("walk 2 m for 3 seconds").corrected(0, prompt="run backwards for 1 s"))
    assert (block.prompt, block.metres, block.seconds, block.bearing) == ("run backwards", 2, 1, 180)


def test_a_speed_holds_in_a_loop(engine):
    loop = engine.generate("walk sideways to the right at 0.7 m/s", loop=True, fps=30)
    assert loop.stride / len(loop) * loop.fps == pytest.approx((-0.7, 0, 0), abs=0.005)


def test_time_to_spare_is_waited_out(engine):
    walk, wait = engine.plan("walk 1 m at 1 m/s", seconds=3)
    assert (walk.metres, wait.prompt, walk.seconds + wait.seconds) == (1, "stand still", pytest.approx(3))


def test_counted_steps_move_each_foot_in_turn(engine):
    motion = engine.generate("take 4 steps")
    is_moving = np.linalg.norm(np.diff(motion.positions[:, ANKLES][..., XZ], axis=0), axis=-1) > 1e-3
    assert (np.diff(is_moving.astype(int), axis=0) == 1).sum(0).tolist() == [2, 2]


def test_a_course_starts_where_the_given_pose_stands(engine):
    pose = engine.generate("stand still", 1)[:1].moved(np.pi / 2, np.array([2.0, 0, 1]))
    assert travel(engine.generate("walk 1 m", pins=[KeyPose(0, pose)])) == pytest.approx((1, 0), abs=0.005)


def test_the_users_path_wins_with_a_note_and_a_speed_still_times_it(engine):
    path = [Route([(0, 0), (0, 2)])]
    motion = engine.generate("walk 5 m", pins=path)
    assert travel(motion) == pytest.approx((0, 2), abs=0.005)
    assert any("walk 5 m" in note for note in motion.notes)
    timed = engine.generate("walk at 1 m/s", pins=path)
    assert (len(timed), timed.notes) == (40, ())


def test_a_pin_within_reach_of_the_course_leaves_it_as_it_is(engine):
    motion = engine.generate("walk 1 m", 2, pins=[Pin("right_wrist", 39, (-0.25, 1.2, 1.3))])
    assert travel(motion) == pytest.approx((0, 1), abs=0.005)
    assert not (motion.notes or motion.misses)


def test_a_length_that_is_set_wins_over_the_words(engine):
    (block,) = engine.plan([Block("dance for 30 seconds", 2)])
    assert block.seconds == 2
    assert "not 30" in block.notes[0]


def test_a_gesture_is_laid_over_legs_that_stay_as_they_were(engine):
    plan = engine.plan("walk while waving with the right hand", seconds=2)
    layered = engine.generate(plan)
    plain = engine.generate([replace(plan[0], layers=())])
    assert np.allclose(layered.root, plain.root, atol=0.01)
    _left, right = (layered.positions[:, WRISTS, 1] - layered.positions[:, SHOULDERS, 1]).max(0)
    assert right > -0.1


def test_arms_that_must_not_move_keep_still(engine):
    motion = engine.generate("walk without moving the arms", 2, plant=False)
    assert np.ptp(motion.rotations[:, SHOULDERS], axis=0).max() < 0.02


def test_a_changed_range_keeps_its_count_and_notes_a_distance(engine):
    standing = engine.generate("stand still", 4, fps=30)
    nodding = engine.regenerate(standing, "nod 3 times", start=15, end=104)
    assert len(repeats_in(nodding, "nod")) == 3
    assert np.allclose(nodding.rotations[105:], standing.rotations[105:])
    assert "walk 1 m" in engine.regenerate(standing, "walk 1 m", start=90).notes[-1]
