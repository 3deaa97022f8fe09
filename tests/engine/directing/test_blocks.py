import pytest

from motionwright import Block, MotionwrightError
from motionwright.directing.blocks import plan_blocks
from motionwright.directing.prompts import split_prompt


@pytest.mark.parametrize(
    ("prompt", "actions"),
    [
        ("Walk to the door, then sit down", ["Walk to the door", "sit down"]),
        ("jump and then  wave; bow. After that, run", ["jump", "wave", "bow", "run"]),
        ("a person walks and waves.", ["a person walks and waves."]),
        ("walk 2.5 metres, looking back now and then", ["walk 2.5 metres, looking back now and then"]),
        ("a person then jumps", ["jumps"]),
        ("strengthen the arms", ["strengthen the arms"]),
        ("walk, then a backflip", ["walk", "a backflip"]),
        ("a punch; a kick; sit down", ["a punch", "a kick", "sit down"]),
        pytest.param(
            "walk" + ", " * 40_000 + "slowly", ["walk" + ", " * 40_000 + "slowly"], id="many commas"
        ),
        ("", [""]),
    ],
)
def test_splitting(prompt, actions):
    assert split_prompt(prompt) == actions


def test_lengths_suit_the_action_and_share_what_is_left():
    jump, dance = plan_blocks("jump, then dance", None)
    assert jump.seconds < dance.seconds
    blocks = plan_blocks([Block("walk", 2), "jump, then dance"], 10)
    assert blocks[0].seconds == 2
    assert sum(block.seconds for block in blocks) == pytest.approx(10)


def test_blocks_longer_than_the_shot_are_refused():
    with pytest.raises(MotionwrightError, match="does not fit"):
        plan_blocks([Block("walk", 5), Block("sit")], 4)
