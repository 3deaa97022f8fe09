"""Prompts in other languages are refused, or with the download read as known actions."""

import os

import pytest

from motionwright import MotionwrightError
from motionwright.catalogue import multilingual
from motionwright.catalogue.english import is_foreign
from motionwright.catalogue.translation import in_english, translation_note

FOREIGN = [
    "camina hacia adelante",
    "coup de poing",
    "springen",
    "kävellä eteenpäin",
    "no saltes",
    "человек идёт вперёд",
    "向前走，然后坐下",
]


@pytest.fixture(autouse=True)
def _forgotten():
    in_english.cache_clear()


@pytest.mark.parametrize("prompt", FOREIGN)
def test_without_the_download_another_language_is_refused(prompt, monkeypatch, tmp_path):
    monkeypatch.setenv("MOTIONWRIGHT_HOME", str(tmp_path))
    with pytest.raises(MotionwrightError, match=r"does not look like English.*Other Languages"):
        in_english(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        "wlak forwrad",
        "hadouken",
        "do a plié",
        "die",
        "sit in a café",
        "Zoë waves",
        "anim_run_01",
        "wave 👋",
        "",
    ],
)
def test_typos_loans_and_names_are_english(prompt):
    assert not is_foreign(prompt)
    assert translation_note(prompt) is None


@pytest.mark.skipif("MOTIONWRIGHT_TEST_DOWNLOADS" not in os.environ, reason="It downloads 0.5 GB")
def test_with_the_download_actions_and_numbers_come_through(monkeypatch):
    monkeypatch.setenv("MOTIONWRIGHT_HOME", os.environ["MOTIONWRIGHT_TEST_DOWNLOADS"])
    multilingual.download()
    assert in_english("camina 2,5 metros y luego siéntate") == "walk 2.5 metres, then sit down"
    assert in_english("向前走，然后坐下") == "walk forward, then sit down"
    assert translation_note("прыжок") == '"прыжок" was read as "jump".'
    with pytest.raises(MotionwrightError, match="what not to do"):
        in_english("no saltes")
    with pytest.raises(MotionwrightError, match="No known action means"):
        in_english("el gato duerme en la impresora cuántica")
