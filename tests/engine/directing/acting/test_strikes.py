import numpy as np
import pytest

from builders.fixed_clips import lying_down
from motionwright import Block, MotionwrightError, Pin
from motionwright.body.skeleton import HEAD, joint_index
from motionwright.directing.acting.abrupt import with_abrupt_starts
from motionwright.directing.acting.script import Script
from motionwright.pins.goals import Goals


def _arrival_speeds(motion, joint):
    return np.r_[0, np.linalg.norm(np.diff(motion.positions[:, joint], axis=0), axis=1)] * motion.fps


@pytest.mark.parametrize(
    ("prompt", "joint", "target"),
    [("punch", "right_wrist", (0, 1.5, 0.75)), ("walk, then punch", "left_wrist", (1, 1.5, 2))],
)
def test_an_impact_is_met_at_the_peak_of_the_strike(engine, prompt, joint, target):
    motion = engine.generate(prompt, 4, fps=30, pins=[Pin(joint, 70, target, impact=True)])
    speeds = _arrival_speeds(motion, joint_index(joint))
    assert not motion.misses
    assert speeds[70] > 3.5 and speeds[70] > 0.95 * speeds[65:76].max()


def test_an_impact_has_one_frame():
    with pytest.raises(MotionwrightError, match="single frame"):
        Pin("right_wrist", 5, (0, 1, 1), until=9, impact=True)


def test_an_abrupt_block_leaves_its_first_frame_at_full_speed_and_ends_as_it_did():
    clip = lying_down()
    script = Script([Block("stand", 0.2), Block("lie down", 3.8, abrupt=True)], [], range(len(clip)))
    abrupt = with_abrupt_starts(clip, script, Goals.none())
    np.testing.assert_allclose(abrupt.positions[np.r_[0:7, -1]], clip.positions[np.r_[0:7, -1]], atol=1e-6)
    assert _arrival_speeds(abrupt, HEAD)[7] > 0.8 * _arrival_speeds(clip, HEAD)[:60].max()


def test_an_abrupt_block_is_back_in_step_by_its_first_pin():
    clip = lying_down()
    script = Script([Block("lie down", 4, abrupt=True)], [], range(len(clip)))
    abrupt = with_abrupt_starts(clip, script, Goals.of([Pin("head", 80, (0, 0, 0))]))
    np.testing.assert_allclose(abrupt.positions[80:], clip.positions[80:], atol=1e-6)


def test_a_reaction_begins_on_the_frame_of_the_hit(engine):
    motion = engine.generate(
        [Block("idle", 1), Block("get punched and stagger back", 2, abrupt=True)], fps=30
    )
    speeds = _arrival_speeds(motion, HEAD)
    assert speeds[:30].max() < 0.6 and speeds[31] > 1.5 and speeds.argmax() in (31, 32, 33)


def test_blocks_move_to_their_moments_and_keep_their_order_and_total():
    script = Script([Block(name, 2) for name in ("walk", "pick up", "drink", "put down")], [], range(240))
    timed = script.with_spans_at({1: 40, 3: 150}, 30)
    assert [timed.span_at(frame) for frame in (0, 40, 100, 150)] == [0, 1, 2, 3]
    assert sum(block.seconds for block in timed.blocks) == pytest.approx(8)
