from dataclasses import replace

import numpy as np
import pytest

from builders.measures import accelerations
from motionwright import MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.solve.solver import solve


@pytest.fixture(scope="module")
def walk(raw_walk):
    return solve(raw_walk).moved(1.0, np.array([2, 0, -3]))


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
