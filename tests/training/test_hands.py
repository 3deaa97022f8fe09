import json

import pytest

from builders.corpora import clip, posed
from motionwright.errors import InputError
from motionwright.hands.arm_features import arm_features
from motionwright.hands.choosing import choose
from motionwright.hands.hand_shape import FIST, POINT, RELAXED
from motionwright.progress import silent
from motionwright_training.hands.fitting import fit
from motionwright_training.hands.labels import LABELS, Labelled, events_in, labelled_spans, split_by_take
from motionwright_training.hands.text_features import CaptionFeatures

RIGHT_ARM_UP = posed(12, j17=(0, 0, -1))
LEFT_ARM_UP = posed(12, j16=(0, 0, 1))


def test_a_model_learns_shapes_from_words_and_the_hand_from_the_motion(tmp_path):
    taught = {
        "point": ("point", RIGHT_ARM_UP),
        "knock": ("fist", RIGHT_ARM_UP),
        "stand": ("relaxed", posed(12)),
    }
    lines = [
        json.dumps({"clip": f"test/{text}", "start": 0, "end": 12, "left": "relaxed", "right": shape})
        for text, (shape, _motion) in taught.items()
    ]
    (tmp_path / LABELS).write_text("\n".join(lines))
    spans = labelled_spans(tmp_path, [clip(text, motion, text) for text, (_shape, motion) in taught.items()])
    network = fit(spans, CaptionFeatures(taught), 25, silent)
    assert choose(network, "knock", arm_features(RIGHT_ARM_UP)).shapes == (RELAXED, FIST)
    assert choose(network, "point", arm_features(LEFT_ARM_UP)).shapes == (POINT, RELAXED)


def test_neither_a_take_nor_a_caption_is_on_both_sides_of_the_split():
    spans = [
        Labelled((f"own {take} {n}", "shared"), (0, 0), f"a/{take}") for take in range(40) for n in range(2)
    ]
    training, scored = split_by_take(spans, [])
    assert scored and {span.take for span in scored}.isdisjoint(span.take for span in training)
    assert all("shared" not in span.texts for span in scored)


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("Picks the box up", [True, False]),
        ("toss a stone", [False, True]),
        ("throw a quick punch, then pick up the pace", [False, False]),
    ],
)
def test_verbs_of_taking_and_letting_go_are_labelled(text, events):
    assert events_in(text) == events


def test_a_corpus_without_hand_shapes_is_refused(tmp_path):
    with pytest.raises(InputError, match=LABELS):
        labelled_spans(tmp_path, [])
