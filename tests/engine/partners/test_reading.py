import pytest

from motionwright.partners.interactions import INTERACTIONS
from motionwright.partners.reading import Together, read_prompt
from motionwright.wire.partners import EXAMPLES


def read(prompt):
    actions = read_prompt(prompt).actions
    return [each.interaction.label[4:] if isinstance(each, Together) else each.prompt for each in actions]


def test_each_interaction_has_its_example():
    assert [read(example) for example in EXAMPLES] == [[row.label[4:]] for row in INTERACTIONS]


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("they walk up to each other and shake hands", ["handshake"]),
        ("Alice shakes Bob's hand", ["handshake"]),
        ("shake hnads", ["handshake"]),
        ("give each other a high-five!", ["high five"]),
        ("give her a warm hug", ["hug"]),
        ("hand the sword to the guard", ["hand-over"]),
        ("punch each other", ["punch", "punch"]),
        ("they chat, then wave goodbye", ["conversation", "wave goodbye"]),
        ("talk on the phone", []),
        ("punch the air", []),
        ("do not hug", []),
        ("raise the hands over the head", []),
        ("give a speech", []),
        ("", []),
    ],
)
def test_ordinary_wording(prompt, expected):
    assert read(prompt) == expected


def test_words_choose_the_hand_the_lead_and_the_length():
    (hook,) = read_prompt("throw a left hook").actions
    (hit,) = read_prompt("gets punched").actions
    (hug,) = read_prompt("hug for 6 seconds").actions
    assert (hook.side, hook.is_reversed, hit.side, hit.is_reversed, hug.seconds) == (0, False, 1, True, 6)
