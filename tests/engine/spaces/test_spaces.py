import geoopt
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from motionwright.body import quaternions
from motionwright.sampling.conversion import to_clips, to_motions
from motionwright.spaces import sphere
from motionwright.spaces.direct import DirectSpace
from motionwright.spaces.manifold import ManifoldSpace, factors

SPHERE = geoopt.Sphere()


def sources(seed):
    return ManifoldSpace().source(2, 5, torch.Generator().manual_seed(seed)).double().chunk(2)


@given(seed=st.integers(0, 2**31), t=st.floats(0.05, 0.95))
def test_geodesics_agree_with_geoopt(seed, t):
    space = ManifoldSpace()
    x_0, x_1 = map(space.nearest, sources(seed))
    (root_0, q_0), (root_1, q_1) = factors(x_0), factors(x_1)
    assert torch.allclose(sphere.log(q_0, q_1), SPHERE.logmap(q_0, q_1), atol=1e-5)
    x_t = space.path(x_0, x_1, torch.tensor([t], dtype=torch.float64))
    assert torch.allclose(factors(x_t)[1], SPHERE.expmap(q_0, t * SPHERE.logmap(q_0, q_1)), atol=1e-5)
    assert torch.allclose(factors(x_t)[0], torch.lerp(root_0, root_1, t))
    assert torch.allclose(space.step(x_t, x_1, t, 1), x_1, atol=1e-5)


def test_the_source_is_a_gaussian_wrapped_about_the_rest_pose():
    _, q = factors(ManifoldSpace().source(1, 4, torch.Generator().manual_seed(1)))
    noise = torch.randn(1, 4, 23, 3, generator=torch.Generator().manual_seed(1))[:, :, 1:]
    rest = torch.tensor(quaternions.IDENTITY).float().expand_as(q)
    assert torch.allclose(q, SPHERE.expmap(rest, torch.nn.functional.pad(noise, (1, 0))), atol=1e-5)


@pytest.mark.parametrize("space", [DirectSpace(), ManifoldSpace()], ids=lambda space: space.name)
def test_decoding_undoes_encoding(space, raw_walk):
    (decoded,) = to_motions(space.decode(space.encode(to_clips([raw_walk]))), 30)
    assert abs(decoded.positions - raw_walk.positions).max() < 1e-4
