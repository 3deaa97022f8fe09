from random import Random

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from motionwright_training.captions.contradictions import corrected
from motionwright_training.captions.events import events
from motionwright_training.captions.patterns import expand, phrase_names
from motionwright_training.captions.sides import with_leading_limbs, with_side_named
from motionwright_training.captions.travel import describe_travel
from motionwright_training.captions.wording import mirrored, reworded
from motionwright_training.geometry import Geometry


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
@pytest.mark.parametrize("fps", [20, 30])
def test_travel_is_told_by_pace_and_direction_whichever_way_the_take_faces(pace, kind, fps):
    assert describe_travel(Geometry.of(walking(3 * fps, pace, fps).moved(2.0))).kind == kind


def test_jumps_are_counted_only_in_takes_that_mention_them():
    motion = posed(100, height=0.97 + (0.35 * np.sin(np.arange(100) * np.pi / 16 - 2) - 0.1).clip(0))
    body = Geometry.of(motion)
    longest = max(events(clip("a", motion, "jump"), body), key=lambda found: found.end - found.start)
    assert longest.kind == "jump up repeated" and "three" in longest.pattern
    assert not list(events(clip("a", motion, "dance"), body))


def test_false_captions_are_dropped_and_true_ones_kept():
    crouched = posed(40, height=0.7)
    fixed, dropped = corrected(clip("a", crouched, "idle", "crouch idle", "turn left"), Geometry.of(crouched))
    assert dropped == ["idle", "turn left"] and fixed.spans[0].texts == ("crouch idle",)


def test_a_calibration_pose_is_cut_from_the_captioned_frames():
    lowered = np.where(np.arange(80) < 10, 0, 1.35)[:, None] * (0, 0, 1)
    motion = posed(80, j16=-lowered, j17=lowered)
    assert corrected(clip("a", motion, "wait"), Geometry.of(motion))[0].spans[0].start > 10


@pytest.mark.parametrize(
    ("turns", "text", "limb"),
    [
        ({"j16": (0, 0, 1.2)}, "wave", "left hand"),
        ({"j17": (0, 0, -1.2)}, "wave", "right hand"),
        ({"j16": (0, 0, 1.2), "j17": (0, 0, -1.2)}, "cheer", ""),
        ({"j1": (-1.4, 0, 0)}, "kick", "left leg"),
        ({"j16": (0, -1.5, 0)}, "aim a rifle", "right stance"),
        ({}, "idle", ""),
    ],
)
def test_the_leading_limb_is_found_whichever_way_the_take_faces(turns, text, limb):
    motion = posed(20, **turns).moved(2.0)
    assert with_leading_limbs(clip("a", motion, text), motion).spans[0].leading_limb == limb


def test_a_caption_that_names_no_side_mostly_means_the_right():
    rng = Random(0)

    def captions(text, is_mirrored):
        return [with_side_named(text, "right hand", is_mirrored, rng) for _ in range(200)]

    right_handed, left_handed = captions("wave", False), captions("wave", True)
    assert right_handed.count("wave") > 8 * left_handed.count("wave")
    assert "left" not in " ".join(right_handed) and "right" not in " ".join(left_handed)
    assert set(captions("wave the left hand", True)) == {"wave the left hand"}
