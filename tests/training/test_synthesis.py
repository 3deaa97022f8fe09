from random import Random

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from motionwright_training.captions.patterns import expand
from motionwright_training.evaluation.prompt_checks import HELD_OUT, TUNING
from motionwright_training.geometry import Body, onsets
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.synthesis.gestures import gestures, perform, plan
from motionwright_training.synthesis.joining import best_seam, joined
from motionwright_training.synthesis.strides import find_stride


def test_every_gesture_moves_the_body_above_the_floor_in_words_that_are_not_held_out():
    rng, held_out = Random(0), {check.prompt for check in HELD_OUT}
    assert (len(held_out), len(TUNING)) == (25, 50)
    for gesture in gestures():
        timeline = plan(gesture, rng, 3)
        motion = perform(timeline, posed(timeline.frames), rng)
        assert np.abs(motion.rotations - posed(1).rotations).max() > 0.05, gesture.say
        assert motion.positions[..., 1].min() > -0.05, gesture.say
        assert not held_out & {expand(timeline.pattern, rng) for _ in range(20)}


def test_a_counted_gesture_happens_as_often_as_its_caption_says():
    rng, clap = Random(0), next(gesture for gesture in gestures() if gesture.say.startswith("clap|"))
    timeline = next(t for t in (plan(clap, rng, 3) for _ in range(500)) if "three" in t.pattern)
    assert onsets(Body(perform(timeline, posed(timeline.frames), rng).positions).hand_gap < 0.17) == 3


def test_a_stride_repeats_at_the_pace_of_its_take():
    again = find_stride(walking(70)).cycled(np.arange(200))
    assert Body(again.positions).pace == pytest.approx(1.2, rel=0.05)
    assert np.abs(np.diff(again.positions, axis=0)).max() < 0.2
    assert find_stride(posed(70)) is None


def test_a_join_has_no_jump_wherever_the_second_piece_was():
    first, second = walking(50), posed(40).moved(2.0, np.array([5.0, 0, 5]))
    motion = joined(first, second, *best_seam(first, second, 20, 0)[1:])
    assert np.abs(np.diff(motion.positions, axis=0)).max() < 0.25
    assert abs(Body(motion.positions).turn) < 1


def test_enriching_is_repeatable_and_takes_nothing_from_val():
    held = clip("run", walking(80, 4.5), "run", split="val")
    clips = [clip("idle", posed(60), "stand"), clip("walk", walking(80), "walk"), held]
    first, second = (enriched(clips, size=0.002, seed=3) for _ in range(2))
    made = first[3:]
    assert first[2] is held and {"keyed", "looped", "layered"} <= {c.spans[0].origin for c in made}
    assert max(Body(c.motion().positions).pace for c in made) < 2
    assert [(c.spans, c.rotations.sum()) for c in first] == [(c.spans, c.rotations.sum()) for c in second]
