from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.finger_gaps import FINGER_RADIUS, least_gap
from motionwright.hands.anatomy import INDEX, THUMB, bends_of, joint_places, poses_of
from motionwright.hands.blending import blended_hands
from motionwright.hands.hand_shape import FIST, OPEN, PINCH, SHAPES
from motionwright.hands.library import SHAPE_BENDS, mixed
from motionwright.hands.ownership import posed_by_others

TOUCHING_METRES = -0.0005
mixtures = st.integers(0, 299).map(
    lambda seed: np.random.default_rng(seed).dirichlet([0.2] * len(SHAPES), (4, 2))
)


def test_no_finger_passes_through_another_or_the_palm_between_any_two_shapes():
    shares = np.linspace(0, 1, 11)[:, None]
    for first, second in combinations(np.eye(len(SHAPES)), 2):
        assert least_gap(mixed(first + shares * (second - first))).min() > TOUCHING_METRES


@given(mixtures)
def test_nor_in_a_mixture_of_several(shares):
    assert least_gap(mixed(shares)).min() > TOUCHING_METRES


def test_blending_finished_poses_takes_the_same_way():
    shares = np.linspace(0, 1, 7)
    ends = np.eye(len(SHAPES))[[OPEN, FIST]]
    one, other = (poses_of(mixed(np.tile(end, (1, 2, 1)))) for end in ends)
    expected = mixed(ends[0] + shares[:, None] * (ends[1] - ends[0]))
    assert bends_of(blended_hands(one, other, shares))[:, 1] == pytest.approx(expected, abs=1e-6)


def test_a_pinch_closes():
    tips = joint_places(SHAPE_BENDS[PINCH])[[THUMB, INDEX], -1]
    assert np.linalg.norm(tips[0] - tips[1]) == pytest.approx(2 * FINGER_RADIUS, abs=0.002)


@given(mixtures)
def test_a_mixture_is_known_as_ours_until_one_joint_is_turned_on_one_frame(shares):
    bends = mixed(shares)
    assert bends_of(poses_of(bends)) == pytest.approx(bends, abs=1e-6)
    assert not posed_by_others(poses_of(bends)).any()
    bends[2, 1, 3, 0, 2] += np.radians(15)
    assert posed_by_others(poses_of(bends)).tolist() == [False, True]
