import pytest

from motionwright import Block, MotionwrightError
from motionwright.directing.blocks import plan_blocks


def test_lengths_suit_the_action_and_share_what_is_left():
    jump, dance = plan_blocks("jump, then dance", None)
    assert jump.seconds < dance.seconds
    blocks = plan_blocks([Block("walk", 2), "jump, then dance"], 10)
    assert blocks[0].seconds == 2
    assert sum(block.seconds for block in blocks) == pytest.approx(10)


def test_blocks_longer_than_the_shot_are_refused():
    with pytest.raises(MotionwrightError, match="does not fit"):
        plan_blocks([Block("walk", 5), Block("sit")], 4)
