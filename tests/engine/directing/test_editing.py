from dataclasses import replace

import numpy as np
import pytest

from builders.measures import accelerations
from motionwright import MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.finishing.finish import CAPTURED, finish


@pytest.fixture(scope="module")
def walk(raw_walk):
    return finish(raw_walk, CAPTURED).moved(1.0, np.array([2, 0, -3]))


def changed(before, after):
    return np.linalg.norm(quaternions.difference(before.rotations, after.rotations), axis=-1) > 1e-7


@pytest.mark.parametrize(("start", "end"), [(40, 90), (0, 50), (70, 119)])
def test_only_the_range_changes(engine, walk, start, end):
    result = engine.regenerate(walk, "wave", start=start, end=end, seed=1)
    moved = abs(result.positions - walk.positions).max((1, 2)) > 1e-7
    assert np.flatnonzero(moved)[[0, -1]].tolist() == [start, end]
    assert accelerations(result).max() < 2 * accelerations(walk).max()
    assert np.linalg.norm(result.root[0] - walk.root[0]) < 0.15


def test_only_the_body_part_changes_and_meets_its_pin(engine, walk):
    place = walk.positions[60, 17] + (0, 0.35, 0)
    result = engine.regenerate(walk, joints=["right_arm"], pins=[Pin("right_wrist", 60, place)])
    assert np.flatnonzero(changed(walk, result).any(0)).tolist() == [14, 17, 19, 21]
    assert np.array_equal(result.root, walk.root)
    assert np.linalg.norm(result.positions[60, 21] - place) < 1e-3


def test_inpainting_fills_gaps_and_never_reads_what_is_hidden(engine, walk):
    hidden = np.zeros((120, 22), bool)
    hidden[40:70, [1, 4, 7, 10]] = True
    gapped = replace(walk, rotations=np.where(hidden[..., None], np.nan, walk.rotations))
    (from_gap,), (from_truth,) = engine.inpaint(gapped, hidden & False), engine.inpaint(walk, hidden)
    assert np.allclose(from_gap.positions, from_truth.positions)
    assert np.array_equal(changed(walk, from_gap), hidden)
    assert np.linalg.norm(from_gap.positions - walk.positions, axis=-1)[hidden].mean() < 0.08


def test_a_range_outside_the_motion_is_refused(engine, walk):
    with pytest.raises(MotionwrightError, match="120 frames"):
        engine.regenerate(walk, start=100, end=130)


@pytest.fixture(scope="module")
def loop(engine):
    return engine.generate("walk", 1.2, fps=30, loop=True)


@pytest.mark.parametrize(
    ("start", "end", "joints"), [(0, 17, None), (20, 35, None), (0, 35, ["left_arm"]), (0, 35, None)]
)
def test_a_regenerated_loop_still_closes(engine, loop, start, end, joints):
    result = engine.regenerate(loop, "sneak", start=start, end=end, joints=joints, seed=2)
    frames = np.flatnonzero(changed(loop, result).any(1))
    assert frames[[0, -1]].tolist() == [start, end]
    assert result.stride[1] == 0
    if (start, end, joints) != (0, 35, None):
        assert np.array_equal(result.stride, loop.stride)
    assert accelerations(result.cycled(72)).max() < 2 * accelerations(loop.cycled(72)).max()


def test_regenerating_keeps_the_hands(engine, walk):
    hands = np.tile(quaternions.yaw(np.float64(0.3)), (len(walk), 2, 5, 3, 1))
    assert np.array_equal(engine.regenerate(replace(walk, hands=hands), "wave", start=90).hands, hands)
