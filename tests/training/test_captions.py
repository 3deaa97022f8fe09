from random import Random

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from motionwright_training.captions.contradictions import corrected
from motionwright_training.captions.events import events
from motionwright_training.captions.patterns import expand, phrase_names
from motionwright_training.captions.travel import describe_travel
from motionwright_training.captions.wording import mirrored, reworded
from motionwright_training.geometry import Body


def test_every_phrase_expands_to_plain_words():
    rng = Random(0)
    texts = [expand(f"${name}", rng) for name in phrase_names() for _ in range(10)]
    assert not any(set(text) & set("$()|") for text in texts)


def test_a_caption_is_said_as_an_order_a_sentence_and_an_ing_form():
    rng = Random(0)
    said = {reworded("A person lies down, then hops.", rng) for _ in range(400)}
    assert {"lie down, then hop", "lying down, then hopping", "a person lies down, then hops"} <= said


def test_mirroring_swaps_sides_and_senses():
    assert mirrored("Left leg, counter-clockwise, upright") == "right leg, clockwise, upright"


@pytest.mark.parametrize(
    ("pace", "kind"),
    [(0.5, "slow_walk forward straight"), (-1.2, "walk backward straight"), (5, "sprint forward straight")],
)
def test_travel_is_told_by_pace_and_direction_whichever_way_the_take_faces(pace, kind):
    assert describe_travel(Body(walking(60, pace).moved(2.0).positions))[0] == kind


def test_jumps_are_counted_only_in_takes_that_mention_them():
    motion = posed(100, height=0.97 + (0.35 * np.sin(np.arange(100) * np.pi / 16 - 2) - 0.1).clip(0))
    body = Body(motion.positions)
    longest = max(events(clip("a", motion, "jump"), body), key=lambda found: found.end - found.start)
    assert longest.kind == "jump up repeated" and "three" in longest.pattern
    assert not list(events(clip("a", motion, "dance"), body))


def test_false_captions_are_dropped_and_true_ones_kept():
    crouched = posed(40, height=0.7)
    fixed, dropped = corrected(
        clip("a", crouched, "idle", "crouch idle", "turn left"), Body(crouched.positions)
    )
    assert dropped == ["idle", "turn left"] and fixed.spans[0].texts == ("crouch idle",)


def test_a_calibration_pose_is_cut_from_the_captioned_frames():
    lowered = np.where(np.arange(80) < 10, 0, 1.35)[:, None] * (0, 0, 1)
    motion = posed(80, j16=-lowered, j17=lowered)
    assert corrected(clip("a", motion, "wait"), Body(motion.positions))[0].spans[0].start > 10
