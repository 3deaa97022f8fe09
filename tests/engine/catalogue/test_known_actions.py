"""The bundled index: search, lengths, and telling unknown actions from known ones."""

import pytest

from motionwright import MotionwrightError
from motionwright.catalogue.familiarity import is_known, unknown_note
from motionwright.catalogue.lengths import is_one_off, usual_seconds
from motionwright.catalogue.stems import stem


def test_a_search_gives_names_that_mean_what_was_asked(engine):
    assert all("sword" in name for name in engine.actions("sword", 5))
    assert any("sit" in name for name in engine.actions("take a seat", 5))


def test_a_category_lists_only_its_own_actions(engine):
    fighting = engine.actions(count=40, category="fighting")
    assert "punch" in fighting
    assert "walk" not in fighting
    assert engine.actions(count=1) == ["walk"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"text": 3}, "with text"),
        ({"count": 0}, "at least 1"),
        ({"category": "Baking"}, "Choose from: Walking"),
    ],
)
def test_a_bad_search_is_named(engine, arguments, complaint):
    with pytest.raises(MotionwrightError, match=complaint):
        engine.actions(**arguments)


def test_a_very_long_text_can_be_searched(engine):
    assert any("cartwheel" in name for name in engine.actions("cartwheel " * 10_000, 3))


@pytest.mark.parametrize(
    "text",
    ["", "walk", "wait", "she stumbles", "jump over a log", "Gandalf walks", "walk to the refrigerator"],
)
def test_a_known_action_has_no_note_whoever_does_it_and_wherever(text):
    assert unknown_note(text) is None


@pytest.mark.parametrize("text", ["photosynthesize", "shear a sheep", "a man kitesurfs", "asdf qwer"])
def test_an_unknown_action_is_named_with_known_ones(engine, text):
    nearest = engine.actions(text, 1)[0]
    assert f'"{text}" is not a known action' in unknown_note(text)
    assert f'"{nearest}"' in unknown_note(text)
    assert is_known(nearest)


def test_lengths_follow_the_action():
    assert [is_one_off(text) for text in ("punch", "sit down", "walk", "dance")] == [True, True, False, False]
    assert 2 <= usual_seconds("nod") < 4 <= usual_seconds("walk")
    assert usual_seconds("punch") < usual_seconds("lie down") <= 8


@pytest.mark.parametrize(
    "forms", ["wave waves waving waved", "run runs running", "cross crosses", "slow slowly"]
)
def test_a_words_forms_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1
