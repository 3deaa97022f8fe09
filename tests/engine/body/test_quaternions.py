import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from motionwright.body import quaternions

seeds = st.integers(0, 2**31)


def wxyz(rotation):
    return rotation.as_quat()[:, [3, 0, 1, 2]]


@pytest.mark.parametrize("convert", [np.array, torch.tensor])
@given(seed=seeds)
def test_algebra_agrees_with_scipy(convert, seed):
    a, b, v = (
        Rotation.random(9, seed),
        Rotation.random(9, seed + 1),
        np.random.default_rng(seed).normal(size=(9, 3)),
    )
    qa, qb = convert(wxyz(a)), convert(wxyz(b))
    assert np.allclose(quaternions.to_matrix(quaternions.multiply(qa, qb)), (a * b).as_matrix())
    assert np.allclose(quaternions.rotate(qa, convert(v)), a.apply(v))
    assert np.allclose(quaternions.log(qa), a.as_rotvec())
    assert np.allclose(
        quaternions.to_matrix(quaternions.exp(convert(v))), Rotation.from_rotvec(v).as_matrix()
    )
    assert np.allclose(quaternions.to_matrix(quaternions.from_matrix(convert(a.as_matrix()))), a.as_matrix())


def test_half_turns_survive_matrices_and_opposite_directions():
    axes = np.r_[np.eye(3), [[0.6, -0.8, 0]]]
    matrices = Rotation.from_rotvec(np.pi * axes).as_matrix()
    assert np.allclose(quaternions.to_matrix(quaternions.from_matrix(matrices)), matrices)
    assert np.allclose(quaternions.rotate(quaternions.between(axes, -axes), axes), -axes)


def test_gradients_are_finite_at_no_rotation():
    rotvec = torch.zeros(3, requires_grad=True)
    quaternions.log(quaternions.exp(rotvec)).sum().backward()
    assert torch.allclose(rotvec.grad, torch.ones(3))
