import zlib
from random import Random

import pytest

from builders.corpora import clip, posed
from motionwright_training.captions.patterns import expand, phrase_names
from motionwright_training.captions.wording import mirrored, reworded
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.evaluation.leaks import leaked_prompt
from motionwright_training.evaluation.prompt_checks.basic import BASIC
from motionwright_training.evaluation.prompt_checks.held_out import HELD_OUT
from motionwright_training.evaluation.prompt_checks.tuning import TUNING
from motionwright_training.synthesis.chosen_takes import hold_patterns
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.synthesis.gestures import gestures
from motionwright_training.synthesis.repertoire.entries import entries


@pytest.mark.parametrize("fps", [20, 30])
def test_standing_still_passes_only_the_checks_that_ask_for_it(fps):
    standing = posed(4 * fps, fps=fps)
    passed = {check.prompt for check in (*BASIC, *TUNING, *HELD_OUT) if check.passes(standing)}
    assert passed == {"stand still", "idle", "breathing idle loop"}


def test_the_held_out_list_is_the_one_that_the_published_figures_are_for():
    listed = repr([(check.prompt, check.seconds) for check in HELD_OUT])
    assert (len(HELD_OUT), zlib.crc32(listed.encode())) == (17, 1993594882)


def test_a_prompt_is_recognised_however_training_rewords_it():
    rng = Random(0)
    for check in (*TUNING, *HELD_OUT):
        for _ in range(10):
            caption = reworded(check.prompt, rng)
            assert leaked_prompt(caption) == leaked_prompt(mirrored(caption)) == check.prompt, caption
    assert leaked_prompt("A thief is ducking to avoid the blow, then runs.") == "duck to avoid a blow"
    assert leaked_prompt("duck to avoid a branch") is None


def test_no_phrase_gesture_hold_or_staged_action_has_the_wording_of_a_check():
    rng = Random(0)
    phrases = [f"${name}" for name in phrase_names()]
    patterns = [*phrases, *(gesture.say for gesture in gestures()), *hold_patterns().values()]
    patterns += [f"{entry.name}|{entry.gesture.say}" for entry in entries()]
    captions = {expand(pattern, rng) for pattern in patterns for _ in range(150)}
    assert len(captions) > 2000
    assert not {caption for caption in captions if leaked_prompt(caption)}


def test_synthesis_never_repeats_a_check_and_leaves_a_users_own_captions():
    own = clip("duck", posed(40), HELD_OUT[0].prompt, "rest")
    kept, _, *made = enriched([own, clip("idle", posed(60), "stand")], size=0.001)
    captions = {text for each in made for text in each.spans[0].texts}
    assert kept.spans == own.spans
    assert "rest" in captions and HELD_OUT[0].prompt not in captions


def test_the_bundled_models_corpus_has_the_wording_of_no_check(shared):
    clips = read_corpus(shared / "corpus", "train")
    captions = {text for each in clips for span in each.spans for text in span.texts}
    assert len(captions) > 20_000
    assert not {caption for caption in captions if leaked_prompt(caption)}
