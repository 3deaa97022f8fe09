from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.captures import error
from builders.measures import planted_speed
from motionwright.body.skeleton import BODY_PARTS
from motionwright.errors import InputError
from motionwright.repair.banded import Channels, Term, least_squares_step
from motionwright.repair.schedules import DENOISING


def noisy(motion, metres):
    return np.random.default_rng(0).normal(motion.positions, metres)


@given(st.integers(1, 6), st.integers(0, 99))
def test_the_banded_step_is_the_least_squares_solution(frames, seed):
    rng = np.random.default_rng(seed)
    jacobian = rng.normal(size=(frames, 4, 2))
    terms = [Term(n, rng.normal(size=(max(frames - n, 0), 4)), rng.uniform(1, 2)) for n in range(3)]
    dense = np.einsum("fcu,fg->fcgu", jacobian, np.eye(frames)).reshape(frames, 4, -1)
    rows = np.vstack([np.diff(dense, t.order, 0).reshape(-1, 2 * frames) * t.weight**0.5 for t in terms])
    wanted = np.linalg.lstsq(
        rows, -np.concatenate([t.residual.ravel() * t.weight**0.5 for t in terms]), rcond=None
    )[0]
    assert np.allclose(least_squares_step(frames, [Channels(jacobian, terms)], 0).ravel(), wanted)


@pytest.mark.parametrize(("noise", "left"), [(0, 0.001), (0.04, 0.016), (0.1, 0.03)])
def test_noise_is_measured_and_taken_out(engine, walk, noise, left):
    motion = engine.fit(noisy(walk, noise), fps=30)
    assert error(motion, walk) < left and motion.fps == 30
    assert planted_speed(motion if noise else walk) < 0.01


def test_gaps_and_stray_markers(engine, walk):
    points = noisy(walk, 0.02)
    points[np.random.default_rng(1).random((len(walk), 22)) < 0.3] = np.nan
    points[30:34] = points[60:100, BODY_PARTS["left_leg"][1:]] = np.nan
    points[10::17, 20] += 1
    assert error(engine.fit(points, 30), walk) < 0.02


def test_a_joint_that_is_never_seen(engine, walk):
    points = walk.positions.copy()
    points[:, [0, 3, 6, 9, 13, 14, 10, 11]] = np.nan
    assert error(engine.fit(points, 30), walk) < 0.015


def test_another_performer_upside_down_gets_their_own_bones(engine, walk):
    offsets = walk.offsets * 0.8
    offsets[18:] *= 1.15
    points = replace(walk[:30], offsets=offsets).positions * (-1, -1, 1)
    motion = engine.fit(points, 30)
    assert (
        np.allclose(motion.offsets[1:], offsets[1:], atol=1e-3)
        and abs(motion.positions - points).max() < 0.01
    )


def test_a_performer_with_other_hips_and_a_marker_at_infinity(engine, walk):
    offsets = walk.offsets.copy()
    offsets[1:4] = (0.1, 0, 0), (-0.1, 0, 0), (0, 0.07, -0.03)
    truth = replace(walk[30:60], offsets=offsets)
    points = truth.positions.copy()
    points[5, 3] = 1e30
    assert error(engine.fit(points, 30), truth) < 0.002


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_a_few_frames(engine, walk, frames):
    assert error(engine.fit(walk.positions[50 : 50 + frames], 30), walk[50 : 50 + frames]) < 0.002


def test_windows_join_without_a_seam(engine, walk):
    long = walk[np.abs(np.arange(470) % 238 - 119)]
    distances = np.linalg.norm(
        engine.fit(noisy(long, 0.02), 30, plant=False).positions - long.positions, axis=-1
    )
    assert distances.mean(1).max() < 0.025


def test_denoising_by_the_flow(engine, walk):
    assert error(engine.fit(noisy(walk[40:50], 0.04), 30, schedule=DENOISING), walk[40:50]) < 0.03


@pytest.mark.parametrize(
    ("positions", "words"),
    [
        (np.full((5, 22, 3), np.nan), "Fewer than three"),
        (np.zeros((5, 17, 3)), "shape"),
        (np.zeros((0, 22, 3)), "shape"),
        (np.zeros((5, 22, 3)), "metres"),
        (np.arange(66.0).reshape(1, 22, 3) * 100, "metres"),
        ("walk", "numbers"),
    ],
)
def test_bad_positions_are_named(engine, positions, words):
    with pytest.raises(InputError, match=words):
        engine.fit(positions)
