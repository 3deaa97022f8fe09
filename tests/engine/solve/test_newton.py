import numpy as np
import pytest

from motionwright import Pin
from motionwright.body import quaternions
from motionwright.body.jacobian import apply_step, jacobian
from motionwright.body.skeleton import JOINT_COUNT, LINEAGE
from motionwright.pins.goals import Goals
from motionwright.solve.compliance import full_compliance
from motionwright.solve.conditions.pins import Pins
from motionwright.solve.newton import SPREAD_SECONDS, banded_products, newton_step


def test_the_jacobian_agrees_with_finite_differences(raw_walk):
    rng = np.random.default_rng(0)
    joints = np.arange(JOINT_COUNT)
    frames = 5 * joints
    along, about = rng.normal(size=(2, JOINT_COUNT, 3))
    step = 1e-6 * rng.normal(size=(len(raw_walk), JOINT_COUNT + 1, 3))
    moved = apply_step(raw_walk, step)
    moves = (moved.positions - raw_walk.positions)[frames, joints]
    turns = quaternions.difference(raw_walk.world_rotations, moved.world_rotations)[frames, joints]
    gradient = jacobian(raw_walk, frames, LINEAGE[joints], raw_walk.positions[frames, joints], along, about)
    assert (gradient * step[frames]).sum((1, 2)) == pytest.approx(
        (moves * along + turns * about).sum(1), abs=1e-9
    )


def test_the_bands_are_those_of_the_dense_product():
    rng = np.random.default_rng(1)
    matrix = rng.normal(size=(150, 7))
    frames = np.sort(rng.integers(0, 90, 150))
    kernel = np.array([1, 0.7, 0.3, 0.1, 0])
    dense = matrix @ matrix.T * kernel.take(abs(frames - frames[:, None]), mode="clip")
    bands = banded_products(matrix, frames, kernel)
    for distance in range(len(bands)):
        assert bands[distance, : 150 - distance] == pytest.approx(dense.diagonal(-distance))
    assert not np.tril(dense, -len(bands)).any()


def test_one_step_meets_a_small_miss_and_is_felt_only_nearby(raw_walk):
    goals = Goals.of([Pin("left_wrist", 60, raw_walk.positions[60, 20] + 0.001)])
    rows, _ = Pins(goals).linearised([raw_walk])
    (moved,), _ = newton_step([raw_walk], [full_compliance(raw_walk.skeleton)[None]], [rows])
    assert abs(goals.errors(moved)).max() < 1e-5
    felt = np.flatnonzero(abs(moved.positions - raw_walk.positions).max((1, 2)) > 1e-12)
    assert abs(felt - 60).max() == round(SPREAD_SECONDS * raw_walk.fps) - 1
