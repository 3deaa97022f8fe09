from dataclasses import replace
from random import Random

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from motionwright.body import quaternions
from motionwright.body.layering import with_upper_body
from motionwright.body.skeleton import BODY_PARTS
from motionwright_training.geometry import Geometry, onsets
from motionwright_training.synthesis.action import Action, Library
from motionwright_training.synthesis.chosen_takes import add_chosen_takes
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.synthesis.gestures import gestures, time_gesture
from motionwright_training.synthesis.joining import best_seam, joined
from motionwright_training.synthesis.keyframing import perform
from motionwright_training.synthesis.strides import find_stride, steered


def test_every_gesture_moves_the_body_above_the_floor():
    rng = Random(0)
    for gesture in gestures():
        timeline = time_gesture(gesture, rng, 3)
        motion = perform(timeline, posed(timeline.frames(20)), rng)
        assert np.abs(motion.rotations - posed(1).rotations).max() > 0.05, gesture.say
        assert motion.positions[..., 1].min() > -0.05, gesture.say


def test_a_counted_gesture_happens_as_often_as_its_caption_says():
    rng, clap = Random(0), next(gesture for gesture in gestures() if gesture.say.startswith("clap|"))
    timeline = next(t for t in (time_gesture(clap, rng, 3) for _ in range(500)) if "three" in t.pattern)
    assert onsets(Geometry.of(perform(timeline, posed(timeline.frames(20)), rng)).hand_gap < 0.17) == 3


def test_a_stride_repeats_at_the_pace_of_its_take():
    again = find_stride(walking(70)).cycled(np.arange(200))
    assert Geometry.of(again).pace == pytest.approx(1.2, rel=0.05)
    assert np.abs(np.diff(again.positions, axis=0)).max() < 0.2
    assert find_stride(posed(70)) is None


def test_a_join_has_no_jump_wherever_the_second_piece_was():
    first, second = walking(50), posed(40).moved(2.0, np.array([5.0, 0, 5]))
    motion = joined(first, second, best_seam(first, second, 20, 0))
    assert np.abs(np.diff(motion.positions, axis=0)).max() < 0.25
    assert abs(Geometry.of(motion).turn) < 1


def test_enriching_is_repeatable_and_takes_nothing_from_val():
    held = clip("run", walking(80, 4.5), "run", split="val")
    clips = [clip("idle", posed(60), "stand"), clip("walk", walking(80), "walk"), held]
    first, second = (enriched(clips, size=0.002, seed=3) for _ in range(2))
    made = first[3:]
    assert first[2] is held and {"keyed", "looped", "layered"} <= {c.spans[0].origin for c in made}
    assert max(Geometry.of(c.motion()).pace for c in made) < 2
    assert [(c.spans, c.rotations.sum()) for c in first] == [(c.spans, c.rotations.sum()) for c in second]


def test_a_corpus_at_another_rate_is_enriched_with_motion_of_the_same_pace_and_length():
    def made_at(fps):
        clips = [
            clip("idle", posed(3 * fps, fps=fps), "stand"),
            clip("walk", walking(4 * fps, fps=fps), "walk"),
        ]
        return {c.name: c.motion() for c in enriched(clips, size=0.002)[2:]}

    slow, fast = made_at(20), made_at(40)
    assert {motion.fps for motion in fast.values()} == {40}
    assert max(Geometry.of(motion).pace for motion in fast.values()) == pytest.approx(1.2, abs=0.15)
    seconds = [np.mean([len(m) / m.fps for m in made.values()]) for made in (slow, fast)]
    assert seconds[1] == pytest.approx(seconds[0], rel=0.25)


def test_a_hold_keeps_its_arms_and_its_aim_while_the_walk_under_it_turns():
    walk = steered(walking(80), np.linspace(0, 2, 80))
    aiming = posed(80, j9=(0, -0.6, 0), j15=(0, 0.6, 0), j16=(0, -1.5, 0)).moved(1.0)
    motion = with_upper_body(walk, aiming)
    arms, legs = list(BODY_PARTS["arms"]), list(BODY_PARTS["lower_body"])
    assert np.allclose(motion.rotations[:, arms], aiming.rotations[:, arms])
    assert np.allclose(motion.rotations[:, legs], walk.rotations[:, legs])
    gaze = quaternions.heading(motion.world_rotations[:, 15])
    assert np.abs(gaze - np.linspace(0, 2, 80)).max() < 0.15


def test_chosen_takes_are_used_where_a_corpus_has_them():
    still = [Action("standing", "$standing", posed(40), steady=True)] * 9
    library = Library(still, 20)
    add_chosen_takes(library, [clip("other", posed(300), "idle")], Random(0))
    assert library.kinds == {"standing": still}

    names = ("rocketbox/f_idle_breathe_01", "quaternius/Sword_Idle")
    add_chosen_takes(library, [replace(clip("", posed(300), "idle"), name=name) for name in names], Random(0))
    assert [len(action.motion) for action in library.kinds["standing"]] == [120] * 4 + [40] * 2
    assert "sword" in library.draw("hold", Random(0)).pattern
