import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.prompt_plans import cases_in, plan_faults
from motionwright import MotionwrightError
from motionwright.directing.prompts import vocabulary_of
from motionwright.words.parser import parse
from motionwright.words.sentences import sentence_of
from motionwright.words.steps import Held, Layer

QUANTITIES = ("metres", "speed", "pace", "footsteps", "bearing", "degrees", "count")


@pytest.mark.parametrize("name", ["tuning", "second"])
def test_the_frozen_prompts_are_planned_as_listed(read, name):
    faults = {case.prompt: plan_faults(read(case.prompt), case) for case in cases_in(name)}
    assert {prompt: found for prompt, found in faults.items() if found} == {}


@pytest.mark.parametrize(
    ("prompt", "actions"),
    [
        ("Walk to the door, then sit down", ["Walk to the door", "sit down"]),
        ("a person walks", ["a person walks"]),
        ("a person then jumps", ["a person jumps"]),
        ("strengthen the arms", ["strengthen the arms"]),
        ("an old man walks, then sits", ["an old man walks", "an old man sits"]),
        ("a man takes small steps and bows", ["a man takes small steps", "bows"]),
        ("kick left then right", ["kick left", "kick right"]),
        ("hug, then hi 5", ["hug", "high five"]),
        ("dab, floss, sit", ["dab", "floss", "sit"]),
        ("run after the ball", ["run after the ball"]),
        ("shake the head no", ["shake the head no"]),
        ("walk up 4 steps", ["walk up 4 steps"]),
        ("jump with 2 feet together", ["jump with 2 feet together"]),
        ("sit down and stand up twice", ["sit down", "stand up"] * 2),
        ("sit down, then clap", ["sit down", "clap while sitting"]),
        ("thumb through a wad of bills", ["thumb through a wad of bills"]),
        ("", [""]),
    ],
)
def test_actions(read, prompt, actions):
    assert [block.prompt for block in read(prompt)] == actions


@pytest.mark.parametrize(
    ("prompt", "field", "value"),
    [
        ("walk for 1 minute 30 seconds", "seconds", 90),
        ("walk for 2-3 seconds", "seconds", 3),
        ("run a hundred and twenty meters", "metres", 120),
        ("run 1,500 m", "metres", 1500),
        ("walk one point five metres", "metres", 1.5),
        ("walk in a circle with a diameter of 2 m", "metres", 6.2832),
        ("run 10 feet per second", "speed", 3.048),
        ("walk 20% faster", "pace", 1.2),
        ("turn -60", "degrees", -60),
        ("walk at a 30 degree angle to the right", "bearing", -30),
        ("2 backflips", "count", 2),
    ],
)
def test_quantities(read, prompt, field, value):
    (block,) = read(prompt)
    assert getattr(block, field) == pytest.approx(value, rel=1e-4)


@pytest.mark.parametrize(
    ("prompt", "unused"),
    [("jump 1 m high", "1 m"), ("lean 30 degrees", "30 degrees"), ("walk 😀", "😀"), ("walk 5", "5")],
)
def test_what_cannot_be_used_is_named(read, prompt, unused):
    assert read(prompt)[0].notes == (f'Not used: "{unused}".',)


def test_a_still_arm_and_a_counted_gesture_are_layers(read):
    (block,) = read("walk while clapping 3 times, and don't move your head")
    assert block.layers == (Layer("clapping", count=3), Layer("stand still", ("neck_and_head",)))


def test_a_thing_is_carried_from_block_to_block_until_it_is_put_down(read):
    take, wave, put, walk = read(["grab a cup with the left hand", "wave", "put it down", "walk"])
    assert take.held == (Held("cup", "left", taken=True),)
    assert (wave.prompt, wave.held) == ("wave with the right hand", (Held("cup", "left", carried=True),))
    assert put.held == (Held("cup", "left", released=True),)
    assert walk.held == ()


@pytest.mark.parametrize("prompt", ["😀", "...", "7", "walk -3 m", "jump 5000 times", "dance for 2 hours"])
def test_what_cannot_be_made_is_refused(read, prompt):
    with pytest.raises(MotionwrightError):
        read(prompt)


def test_a_sentence_is_read_as_the_step_that_it_was_written_from(read):
    for case in cases_in("tuning"):
        for block in read(case.prompt) if case.topic in ("Distances", "Speeds", "Turns", "Counts") else ():
            (again,) = read(sentence_of(block))
            wanted = [getattr(block, name) or 0 for name in QUANTITIES]
            assert [getattr(again, name) or 0 for name in QUANTITIES] == pytest.approx(wanted, rel=1e-3), (
                case.prompt
            )


def test_the_work_grows_no_faster_than_the_prompt():
    """It counts the characters that are measured for length, which a second pass over the text would multiply."""
    vocabulary = vocabulary_of(None)
    measured = []
    counting = type(vocabulary)(
        vocabulary.counts,
        vocabulary.is_english,
        lambda text: measured.append(len(text)) or vocabulary.fits(text),
    )
    totals = []
    for repeats in (100, 1000):
        measured.clear()
        parse("walk" + ", very slowly" * repeats, counting)
        totals.append(sum(measured))
    assert totals[1] < 11 * totals[0]


CONTENT = "walk wave jump sit turn zombie slowly mug door left arms tired moonwalk grab dab"
GLUE = "then and while , . ; not without after before as he the a 3 two m seconds times degrees please it (\n"
prompts = st.lists(st.sampled_from(CONTENT.split() + GLUE.split(" ")), min_size=1, max_size=14).map(" ".join)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(prompts)
def test_any_words_give_steps_that_fit_and_lose_no_action_or_thing_unnoted(prompt):
    vocabulary = vocabulary_of(None)
    try:
        steps = parse(prompt, vocabulary)
    except MotionwrightError:
        return
    assert all(vocabulary.fits(step.prompt) for step in steps)
    accounted = " ".join(f"{step.description} {' '.join(step.notes)}" for step in steps)
    for word in {"walk", "wave", "jump", "sit", "zombie", "mug", "door", "moonwalk", "dab"} & set(
        prompt.split()
    ):
        assert re.search(rf"\b{word}\b", accounted), word
