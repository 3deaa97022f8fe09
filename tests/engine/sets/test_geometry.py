import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builders.sets import box, chair, floor, moved, stairs, table, terrain, wall
from motionwright import MotionwrightError, Seat, Set
from motionwright.finishing.fitting import as_body
from motionwright.sets.raster import Grid, rasterise
from motionwright.sets.set import as_set
from motionwright.sets.tracks import Track, metres_along
from motionwright.sets.walk_map import Target

BODY = as_body(None)


def scene_of(meshes, start=(0, 0, 0)):
    return Set(meshes).scene_for(BODY, np.array(start, float))


def straight(scene, end):
    return Track.through(np.array([(0.0, 0.0), end]), scene, 0.0)


def way(meshes, end):
    return scene_of(meshes).passage(np.zeros(3), Target(np.array(end, float)))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_a_triangle_is_hit_at_just_the_centres_that_it_covers(seed):
    corners = np.random.default_rng(seed).uniform(-0.3, 1.3, (3, 3))
    grid = Grid(np.zeros(2), 0.1, (10, 10))
    hits, spans = rasterise(corners[None], grid)

    centres = grid.centres(np.arange(grid.size))
    weights = np.linalg.solve(np.c_[corners[:, ::2], np.ones(3)].T, np.c_[centres, np.ones(grid.size)].T).T
    covered = np.flatnonzero((weights > 0).all(1))
    assert sorted(hits.cell) == list(covered) and set(covered) <= set(spans.cell)
    assert hits.height[hits.cell.argsort()] == pytest.approx(weights[covered] @ corners[:, 1])


@pytest.mark.parametrize("degrees", [0, 37])
def test_each_riser_is_found_within_a_centimetre_whichever_way_the_faces_point(degrees):
    flipped = [(vertices, [face[::-1] for face in faces]) for vertices, faces in stairs()]
    ahead = 4 * np.array([np.sin(np.radians(degrees)), np.cos(np.radians(degrees))])
    track = straight(scene_of(moved([floor(), *flipped], degrees)), ahead)
    assert track.risers == pytest.approx(1.5 + 0.28 * np.arange(5), abs=0.021)
    assert track.points[-1, 1] == pytest.approx(0.85)


def test_ceilings_lintels_and_table_tops_are_no_floor():
    scene = scene_of([floor(), floor(y=2.6), *wall(1, door=(-0.5, 0.5)), *table((-0.5, 0.5), (3, 4))])
    track = straight(scene, (0, 5))
    assert not track.points[:, 1].any()
    blocked_at = track.metres[scene.blocked(track, 0.25)]
    assert (blocked_at.min(), blocked_at.max()) == pytest.approx((3, 4), abs=0.04)


def test_a_slope_is_exact_between_the_cells():
    scene = scene_of([terrain(lambda x, z: 0.1 * x + 0.2 * z, cells=8)])
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (50, 3))
    assert scene.height(points) == pytest.approx(0.1 * points[:, 0] + 0.2 * points[:, 2], abs=1e-5)


def test_the_way_goes_through_the_middle_of_a_doorway():
    places, arrives = way([floor(), *wall(2, door=(1.2, 2.0))], (0, 0, 4))
    assert arrives and places[[0, -1]] == pytest.approx(np.array([(0, 0), (0, 4)]))
    assert np.interp(2.06, places[:, 1], places[:, 0]) == pytest.approx(1.6, abs=0.08)
    assert metres_along(places)[-1] < 6


@pytest.mark.parametrize(
    "barrier",
    [
        wall(2, door=(1.2, 1.6)),
        wall(2, door=(1.2, 2.2), door_height=1.4),
        [box((-8, 8), (0.9, 0.92), (2, 2.02))],
        moved([([(-12, 0, 0), (12, 0, 0), (12, 3, 0), (-12, 3, 0)], [(0, 1, 2, 3)])], 20, (0, 0, 2)),
    ],
    ids=["too narrow", "too low", "a thin rail", "a wall with no thickness"],
)
def test_there_is_no_way_where_the_body_does_not_fit(barrier):
    places, arrives = way([floor((-3, 3), (-1, 5)), *barrier], (0, 0, 4))
    assert not arrives and places[:, 1].max() < 2.5


def test_a_hole_is_walked_round_and_cracks_are_walked_over():
    boards = [box((1, 2.2), (-0.03, 0), (z, z + 0.13)) for z in np.arange(1, 3, 0.147)]
    places, arrives = way([floor((-3, 3), (-1, 1)), *boards, floor((-3, 3), (3, 5))], (0, 0, 4))
    assert arrives and 1.2 < np.interp(2, places[:, 1], places[:, 0]) < 2


def test_furniture_alone_stands_on_the_characters_own_ground():
    places, arrives = way(table((-1, 1), (1.5, 2.5)), (0, 0, 4))
    assert arrives and abs(places[:, 0]).max() > 1.25


def test_the_storey_above_is_reached_by_its_stairs():
    treads = [
        box((2, 3), (0.2 * n + 0.16, 0.2 * n + 0.2), (1 + 0.26 * n, 1.28 + 0.26 * n)) for n in range(12)
    ]
    upstairs = [box((-1, 3), (2.3, 2.4), (4.1, 5.5)), box((-1, 1.9), (2.3, 2.4), (-1, 4.1))]
    scene = scene_of([floor((-2, 4), (-2, 6)), *treads, *upstairs])
    places, arrives = scene.passage(np.zeros(3), Target(np.array([0, 2.4, 1])))
    track = Track.through(places, scene, 0.0)
    assert arrives and len(track.risers) == 12 and track.points[-1] == pytest.approx((0, 2.4, 1))


def test_a_head_under_the_storey_above_is_over_its_own_floor():
    passes = np.array([(0.3, 0, -1), (0.3, 0, 3), (0, 2.5, 3), (0, 2.5, -1)])
    scene = scene_of([floor(), floor(y=2.5)]).along(passes)
    assert scene.height(np.array([(0, 1.7, 0), (0, 2.6, 0)])) == pytest.approx([0, 2.5])


def test_meshes_are_measured_again_only_once_they_change():
    meshes = [terrain(lambda x, z: 0 * x, cells=2)]
    first = as_set(meshes)
    assert as_set([(meshes[0][0].copy(), meshes[0][1])]) is first
    meshes[0][0][0, 1] = 1
    assert as_set(meshes) is not first


@pytest.mark.parametrize(
    ("meshes", "message"),
    [
        ([], "triangles"),
        ("room", "pair"),
        ([(np.zeros((3, 2)), [(0, 1, 2)])], "pair"),
        ([(np.full((3, 3), np.nan), [(0, 1, 2)])], "finite"),
        ([(np.zeros((3, 3)), [(0, 1, 3)])], "does not have"),
    ],
)
def test_bad_meshes_are_refused(meshes, message):
    with pytest.raises(MotionwrightError, match=message):
        Set(meshes)


@pytest.mark.parametrize(("height", "degrees"), [(0.3, 0), (0.45, 130), (0.8, -75)])
def test_a_chair_is_sat_on_at_its_height_and_away_from_its_back(height, degrees):
    seat = Seat.of(moved(chair(height), degrees, (1, 0, 2)))
    assert seat.position == pytest.approx((1, height, 2), abs=0.04)
    assert np.cos(np.radians(seat.heading - degrees)) > 0.999 and not seat.other_sides


def test_a_round_seat_faces_away_from_its_back():
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    disc = (np.c_[0.22 * np.sin(angles), np.full(24, 0.5), 0.22 * np.cos(angles)], [range(24)])
    seat = Seat.of(moved([disc, box((-0.15, 0.15), (0, 0.9), (-0.27, -0.23))], 33))
    assert seat.heading == pytest.approx(33, abs=3)


def test_a_place_just_behind_a_gap_is_not_squeezed_through_to():
    assert not way([floor((-3, 3), (-1, 5)), *wall(2, door=(-0.12, 0.12))], (0, 0, 2.6)).arrives


def test_a_bench_has_two_sides_and_a_stool_four():
    bench = Seat.of(table((-1, 1), (0, 0.4), 0.45))
    assert sorted(side.heading for side in (bench, *bench.other_sides)) == [0, 180]
    assert len(Seat.of(chair(has_back=False)).other_sides) == 3
