"""More like this. Only what any good weights give is asserted."""

import numpy as np
import pytest

from builders.fixed_clips import sliding_walk
from builders.fixed_loops import walking_loop
from motionwright import MotionwrightError, Pin
from motionwright.body.skeleton import WRISTS, joint_mask
from motionwright.finishing.finish import GENERATED, finish

WALK = finish(sliding_walk()[:75], GENERATED)


def distance(a, b):
    return np.linalg.norm(a.positions - b.positions, axis=-1).mean()


def test_takes_depart_with_the_strength_and_differ_by_seed(engine):
    (barely,) = engine.more_like(WALK, strength=0.1)
    freely, other = engine.more_like(WALK, count=2, strength=1)
    assert 0 < 3 * distance(barely, WALK) < distance(freely, WALK) < 0.12
    assert distance(freely, other) > 0.01
    assert (freely.contacts == WALK.contacts).mean() > 0.9


def test_a_style_keeps_pins_and_kept_rotations(engine):
    keep = np.zeros(WALK.rotations.shape[:2], bool)
    keep[20] = joint_mask(["left_arm"])
    pin = Pin("right_wrist", 50, WALK.positions[50, WRISTS[1]])
    (styled,) = engine.more_like(WALK, "an old man", pins=[pin], keep=keep)
    assert distance(styled, WALK) > 0.01 and not styled.misses
    assert abs((styled.rotations * WALK.rotations).sum(-1))[keep] == pytest.approx(1)


def test_a_loop_stays_smooth_over_its_seam(engine):
    loop = walking_loop()
    (take,) = engine.more_like(loop, strength=1)
    departure = take.cycled(len(loop) + 1).positions - loop.cycled(len(loop) + 1).positions
    *within, over_seam = np.linalg.norm(np.diff(departure, axis=0), axis=-1).max(1)
    assert over_seam <= 1.5 * max(within)


def test_a_strength_out_of_range_is_refused(engine):
    with pytest.raises(MotionwrightError, match="strength"):
        engine.more_like(WALK, strength=2)
