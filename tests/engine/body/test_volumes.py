import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.builds import skin
from motionwright.body.skeleton import HEAD, OFFSETS, PELVIS
from motionwright.body.volume_fitting import SkinPoints, fit_volumes


def with_more(points, joint):
    plain = skin()
    return SkinPoints(np.vstack([plain.points, points]), np.r_[plain.joints, [joint] * len(points)])


@given(st.floats(0.5, 3), st.floats(0.5, 3))
def test_hulls_have_the_size_of_the_skin(trunk, head):
    hulls = fit_volumes(OFFSETS, skin(trunk=trunk, head=head)).hulls
    assert hulls["belly"].half_size[[0, 2]] == pytest.approx([0.15 * trunk, 0.1 * trunk], rel=0.06)
    assert hulls["head"].half_size[0] == pytest.approx(0.075 * head, rel=0.05)


def test_a_ray_leaves_a_hull_where_the_distance_is_zero():
    hull = fit_volumes(OFFSETS, skin()).hulls["head"]
    directions = np.random.default_rng(0).normal(size=(20, 3))
    on_surface = hull.surface_towards(directions)
    assert hull.distances(on_surface) == pytest.approx(0, abs=1e-9)
    assert (hull.distances(on_surface + 0.02 * hull.outward(on_surface)) > 0.015).all()


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ((0, 1, -0.1), (0, 0.9, -0.9)),
        ((-0.28, 1, -0.14), (0.28, 1.2, -0.14)),
        ((0.15, 1, 0), (0.3, 1.2, 0.05)),
    ],
    ids=["tail", "cape", "scabbard"],
)
def test_what_trails_from_the_trunk_does_not_widen_it(start, end):
    hulls = fit_volumes(OFFSETS, with_more(np.linspace(start, end, 30), PELVIS)).hulls
    assert hulls["belly"].half_size[0] < 0.165
    assert hulls["hips"].half_size[2] < 0.17


def test_parts_with_no_skin_get_a_persons():
    only_a_head = SkinPoints(skin().on(HEAD), np.full(len(skin().on(HEAD)), HEAD))
    volumes = fit_volumes(OFFSETS, only_a_head)
    assert volumes.balls.radii == pytest.approx(fit_volumes(OFFSETS, skin()).balls.radii)


def test_a_flat_cut_out_still_has_an_inside():
    flat = skin()
    volumes = fit_volumes(OFFSETS, SkinPoints(flat.points * [1, 1, 0], flat.joints))
    assert all(hull.distances(hull.centre[None]) < 0 for hull in volumes.hulls.values())
