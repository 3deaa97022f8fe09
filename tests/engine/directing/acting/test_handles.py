"""Handles are found whichever way a prop is turned."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.props import lying
from motionwright import Handle, MotionwrightError, Prop
from motionwright.body import quaternions
from motionwright.directing.acting.props.grips import Grips
from motionwright.finishing.fitting import as_body
from motionwright.pins.prop import Grip

_ANGLES = st.floats(-3, 3)
_QUICK = settings(max_examples=5, derandomize=True, deadline=None, database=None)


def _grips(triangles, **options):
    return Grips(Prop(triangles, **options), as_body(None))


def _first_place(name, turn, scale):
    """The kind, and the first hand's point and thumb in the prop's own axes and size."""
    shape = _grips(lying(name, (1, 2, 3), turn, scale)).shape
    back = quaternions.exp(-np.array(turn, float))
    place = shape.ways[0].first
    return (
        shape.kind,
        quaternions.rotate(back, place.point - (1, 2, 3)) / scale,
        quaternions.rotate(back, place.thumb),
    )


@pytest.mark.parametrize(
    ("name", "kind", "point", "within"),
    [
        ("mug", "small", (0.075, 0.052, 0), 0.012),
        ("bottle", "small", (0, 0.09, 0), 0.03),
        ("suitcase", "case", (0, 0.43, 0), 0.012),
    ],
)
@_QUICK
@given(heading=_ANGLES, scale=st.floats(0.8, 1.25))
def test_a_standing_thing(name, kind, point, within, heading, scale):
    found_kind, found_point, _thumb = _first_place(name, (0, heading, 0), scale)
    assert found_kind == kind and np.linalg.norm(found_point - point) < within


@pytest.mark.parametrize(
    ("name", "kind", "point"),
    [("sword", "long", (0, 0.14, 0)), ("axe", "long", (0, 0.08, 0)), ("rifle", "rifle", (0, 0.09, -0.07))],
)
@_QUICK
@given(turn=st.tuples(_ANGLES, _ANGLES, _ANGLES), scale=st.floats(0.8, 1.25))
def test_a_long_thing_has_its_working_end_at_the_thumb(name, kind, point, turn, scale):
    found_kind, found_point, thumb = _first_place(name, turn, scale)
    assert found_kind == kind and np.linalg.norm(found_point - point) < 0.035 and thumb[1] > 0.9


def test_the_shape_decides_how_many_hands_and_whether_it_stays_upright():
    found = {name: _grips(lying(name)) for name in ("mug", "sword", "rifle", "crate")}
    assert [grips.is_two_handed for grips in found.values()] == [False, False, True, True]
    assert [grips.is_upright for grips in found.values()] == [True, False, False, True]


def test_a_marked_handle_is_used_and_a_second_one_brings_the_other_hand():
    grips = _grips(lying("staff"), handle=Handle((0, 0.3, 0)), second_handle=Handle((0, 0.9, 0)))
    assert [places[0].point[1] for places in grips.places] == pytest.approx([0.3, 0.9])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"triangles": np.zeros((4, 3, 3))}, "no faces"),
        ({"triangles": [[1, 2, 3]]}, "shape"),
        ({"hand": "both"}, "'left' or 'right'"),
        ({"frame": 9, "until": 3}, "before it starts"),
        ({"put_down": (0, 0, 0)}, "needs a last frame"),
    ],
)
def test_a_prop_that_cannot_be_is_refused(options, complaint):
    with pytest.raises(MotionwrightError, match=complaint):
        Prop(**{"triangles": lying("mug")} | options)


@pytest.mark.parametrize("two_handed", [None, True])
def test_even_one_triangle_can_be_held(two_handed):
    for triangle in ([(0, 0, 0), (0.1, 0, 0), (0, 0, 0.1)], [(0, 0, 0), (0, 2, 0), (0.01, 0, 0)]):
        assert all(
            np.isfinite(wrist.position).all() for wrist in _grips([triangle], two_handed=two_handed).wrists
        )


def test_a_bow_is_held_by_the_middle_of_its_arch_with_the_string_behind_the_hand():
    shape = _grips(lying("longbow")).shape
    place = shape.ways[0].first
    assert (
        shape.kind == "bow"
        and np.linalg.norm(place.point - (0, 0.65, 0.16)) < 0.02
        and place.fingers[2] > 0.95
    )


def test_a_shield_that_is_given_its_grip_is_not_carried_like_a_box():
    grips = _grips(lying("crate") * (2, 2, 0.2), grip=Grip((0, 0.3, -0.06), (1, 0, 0, 0)))
    assert not grips.is_two_handed and not grips.is_upright
