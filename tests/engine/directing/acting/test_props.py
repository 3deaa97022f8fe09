import numpy as np
import pytest

from builders.props import lying
from motionwright import Block, MotionwrightError, Prop, prop_track
from motionwright.body import quaternions
from motionwright.body.arrays import unit
from motionwright.body.skeleton import HEAD, OFFSETS, SHOULDERS, UP, WRISTS
from motionwright.body.volume_fitting import usual_volumes
from motionwright.body.volumes import TRUNK
from motionwright.directing.acting.head_turns import gaze_of
from motionwright.directing.acting.props.sampling import surface_points

_MUG_PLACE = np.array([-0.2, 0.75, 1.3])


def _points(motion, prop, points):
    track = prop_track(motion, prop)
    return quaternions.rotate(track.rotation[:, None], points) + track.translation[:, None]


def _tilts(motion, prop):
    return np.degrees(np.arccos(quaternions.rotate(prop_track(motion, prop).rotation, UP)[:, 1].clip(-1, 1)))


def _deepest(motion, prop):
    points = _points(motion, prop, surface_points(prop.triangles)[::40])
    return (
        -usual_volumes(OFFSETS).distances(motion, points, *TRUNK, "head", "left_thigh", "right_thigh").min()
    )


@pytest.fixture(scope="module")
def coffee_break(engine):
    mug = Prop(
        lying("mug", _MUG_PLACE, (0, 2.4, 0)),
        "right",
        40,
        150,
        thing="mug",
        surfaces=lying("table", (0, 0, 1.55)),
    )
    blocks = [Block("walk", 1.2), Block("pick up the mug", 1.6), Block("drink", 3.6), Block("put it down", 2)]
    return engine.generate(blocks, pins=[mug]), mug


def test_a_mug_is_taken_by_its_handle_with_an_easy_wrist(coffee_break):
    motion, _mug = coffee_break
    wrist = WRISTS[1]
    fist = motion.positions[40, wrist] + quaternions.rotate(
        motion.world_rotations[40, wrist], np.array([-0.085, -0.03, 0])
    )
    handle = _MUG_PLACE + quaternions.rotate(quaternions.yaw(np.float64(2.4)), np.array([0.075, 0.052, 0]))
    assert not motion.misses and np.linalg.norm(fist - handle) < 0.015
    assert quaternions.rotate(motion.rotations[40, wrist], np.array([1.0, 0, 0]))[0] > np.cos(np.radians(45))


def test_it_is_upright_except_at_the_lips_and_stays_out_of_the_body(coffee_break):
    motion, mug = coffee_break
    rim = _points(motion, mug, _MUG_PLACE + 0.1 * UP)[:, 0]
    from_head = np.linalg.norm(rim - motion.positions[:, HEAD], axis=1)
    tilts = _tilts(motion, mug)
    assert tilts[from_head > 0.3].max() < 5 and 30 < tilts.max() < 60
    assert from_head.min() < 0.17 and _deepest(motion, mug) < 0.015


def test_it_comes_to_rest_on_the_table_and_the_body_never_stands_in_that(coffee_break):
    motion, mug = coffee_break
    base = _points(motion, mug, _MUG_PLACE)[:, 0]
    assert base[-1, 1] == pytest.approx(0.75, abs=0.002) and abs(base[-1, 0]) < 0.6 and base[-1, 2] > 1.15
    assert np.linalg.norm(np.diff(base, axis=0), axis=1)[[40, 149]].max() < 0.002
    assert motion.root[:, 2].max() < 1.1


def test_a_crate_goes_to_a_chosen_place_in_both_hands(engine):
    crate = Prop(lying("crate", (0, 0.6, 0.8)), frame=25, until=80, put_down=(1.5, 0.8, 1))
    motion = engine.generate("carry a box", 5, pins=[crate])
    spans = np.linalg.norm(np.subtract(*motion.positions[25:81, WRISTS].swapaxes(0, 1)), axis=1)
    assert not motion.misses and np.ptp(spans) < 0.003
    np.testing.assert_allclose(
        _points(motion, crate, np.array([0, 0.6, 0.8]))[-1, 0], (1.5, 0.8, 1), atol=0.01
    )


@pytest.mark.parametrize(("name", "hand"), [("sword", "left"), ("rifle", "right")])
def test_a_weapon_in_hand_stays_out_of_a_runner_and_the_loop_closes(engine, name, hand):
    weapon = Prop(lying(name, (5, 0, 5)), hand)
    loop = engine.generate("run", 1.5, pins=[weapon], loop=True)
    steps = np.linalg.norm(np.diff(loop.cycled(len(loop) + 1).positions[:, WRISTS], axis=0), axis=-1)
    assert not loop.misses and _deepest(loop, weapon) < 0.02 and (steps[-1] < 1.3 * steps[:-1].max(0)).all()


def test_a_prop_out_of_reach_is_named(engine):
    motion = engine.generate("idle", 2, pins=[Prop(lying("mug", (0, 3.5, 0.5)), frame=20, thing="mug")])
    assert [miss.pin for miss in motion.misses] == ["The mug at frame 20"]


def test_one_hand_cannot_hold_two_props(engine):
    with pytest.raises(MotionwrightError, match="both need the left hand"):
        engine.generate("idle", 2, pins=[Prop(lying("rifle")), Prop(lying("mug"), "left", 20)])


def test_a_rifle_is_shouldered_along_the_gaze_and_the_second_hand_leaves_it_only_to_reload(engine):
    rifle = Prop(lying("rifle"))
    motion = engine.generate([Block("aim a rifle", 1.5), Block("reload", 2)], pins=[rifle])
    butt, muzzle = _points(motion, rifle, np.array([(0, 0.16, -0.34), (0, 0.18, 0.56)]))[10]
    spans = np.linalg.norm(np.subtract(*motion.positions[:, WRISTS].swapaxes(0, 1)), axis=1)
    assert not motion.misses and np.linalg.norm(butt - motion.positions[10, SHOULDERS[1]]) < 0.15
    assert unit(muzzle - butt) @ gaze_of(motion)[10] > 0.95
    assert np.ptp(spans[:30]) < 0.003 and np.ptp(spans[30:]) > 0.05


def test_a_prop_that_is_let_go_at_once_stays_where_it_lay(engine):
    mug = Prop(lying("mug", (-0.2, 0.9, 0.5)), frame=20, until=23)
    track = prop_track(engine.generate("idle", 2, pins=[mug]), mug)
    assert abs(track.translation[-1]).max() < 0.005


def test_the_drinking_stops_when_the_mug_is_put_down(engine):
    motion = engine.generate("drink", 7, pins=[Prop(lying("mug"), until=60, put_down=(-0.2, 0.9, 0.5))])
    from_head = np.linalg.norm(motion.positions[:, WRISTS] - motion.positions[:, [HEAD]], axis=-1).min(1)
    assert from_head[:60].min() < 0.3 < from_head[80:].min()
