from dataclasses import replace

import numpy as np
import pytest

from builders.fingers import degrees_from, largest_step, nearest_shapes
from motionwright import HandShape, KeyPose, MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.mirroring import mirrored
from motionwright.body.resampling import resample
from motionwright.body.skeleton import SHOULDERS
from motionwright.hands.anatomy import poses_of
from motionwright.hands.fingers import HandPlan, shape_track
from motionwright.hands.hand_shape import FLAT
from motionwright.hands.tracks import Activity

LEFT, RIGHT = 0, 1
NO_POP_DEGREES = 30
"""In a thirtieth of a second. A fist that closes in a quarter of a second stays under it."""


@pytest.fixture(scope="module")
def reaching(raw_stand):
    """The right arm swings up to the front, is furthest out on frame 45, and comes down."""
    lift = np.sin(np.pi * ((np.arange(len(raw_stand)) - 20) / 50).clip(0, 1)) ** 2
    rotations = raw_stand.rotations.copy()
    shoulder = SHOULDERS[RIGHT]
    rotations[:, shoulder] = quaternions.turned(rotations[:, shoulder], lift[:, None] * [-1.3, 0, 0])
    return replace(raw_stand, rotations=rotations)


def posed_hands(frames):
    bends = np.zeros((frames, 2, 5, 3, 3))
    bends[:, :, 2:4, :, 2] = -1
    return poses_of(bends)


@pytest.mark.parametrize(
    ("prompt", "shape"),
    [("point at the door", "point"), ("wave", "open"), ("thumbs up", "thumb"), ("swing a sword", "grip")],
)
def test_the_arm_that_acts_gets_the_shape(engine, reaching, prompt, shape):
    assert nearest_shapes(engine.add_hands(reaching, prompt).hands)[45].tolist() == ["relaxed", shape]
    assert nearest_shapes(engine.add_hands(mirrored(reaching), prompt).hands)[45].tolist() == [
        shape,
        "relaxed",
    ]


def test_a_gesture_lasts_while_the_arm_is_up_and_a_weapon_is_held_throughout(engine, reaching):
    assert (
        nearest_shapes(engine.add_hands(reaching, "point").hands)[[0, -1], RIGHT].tolist() == ["relaxed"] * 2
    )
    assert set(nearest_shapes(engine.add_hands(reaching, "swing a sword").hands)[:, RIGHT]) == {"grip"}


def test_one_hand_gestures_while_the_other_holds_a_thing(engine, reaching):
    shapes = nearest_shapes(engine.add_hands(reaching, "wave while holding a mug").hands)
    assert shapes[45].tolist() == ["hold", "open"]


def test_fingers_open_before_a_grasp_and_close_at_the_reach(engine, reaching):
    shapes = nearest_shapes(engine.add_hands(reaching, "pick up a hammer").hands)[:, RIGHT]
    assert shapes[[0, 39, 50, -1]].tolist() == ["relaxed", "open", "grip", "grip"]
    shapes = nearest_shapes(engine.add_hands(reaching, "put down a hammer").hands)[:, RIGHT]
    assert shapes[[0, 40, -1]].tolist() == ["grip", "grip", "relaxed"]


@pytest.mark.parametrize("fps", [12, 30, 120])
def test_a_told_shape_is_whole_on_its_frames_at_any_rate(engine, raw_walk, fps):
    told = [HandShape("left", "fist", fps, 2 * fps), HandShape("both", "grip", 3 * fps)]
    hands = engine.add_hands(resample(raw_walk, fps), "walk", pins=told).hands
    assert degrees_from(hands, "fist")[fps : 2 * fps + 1, LEFT].max() < 0.01
    assert degrees_from(hands, "grip")[3 * fps :].max() < 0.01
    assert set(nearest_shapes(hands)[: 2 * fps, RIGHT]) == {"relaxed"}
    assert "open" in nearest_shapes(hands)[2 * fps : 3 * fps, RIGHT]


def test_a_shape_on_one_frame_is_whole_within_a_longer_one(engine, raw_stand):
    told = [HandShape("left", "fist"), HandShape("left", "point", 40, 40)]
    hands = engine.add_hands(raw_stand, pins=told).hands
    assert degrees_from(hands, "point")[40, LEFT] < 0.01
    assert degrees_from(hands, "fist")[[30, 50], LEFT].max() < 0.01


def test_a_hand_at_rest_stirs_a_little_and_the_body_is_untouched(engine, raw_stand):
    result = engine.add_hands(raw_stand)
    assert 1 < degrees_from(result.hands, "relaxed").max() < 6
    assert 0 < largest_step(result.hands) < 0.3
    assert result.rotations == pytest.approx(raw_stand.rotations, abs=1e-12)


def test_a_palm_on_the_ground_is_flat(engine, raw_stand):
    rotations = np.broadcast_to(quaternions.IDENTITY, raw_stand.rotations.shape)
    t_pose = replace(raw_stand, rotations=rotations, contacts=None)
    arms_on_the_ground = t_pose.moved(shift=[0, 0.03 - t_pose.positions[0, SHOULDERS[0], 1], 0])
    track = shape_track(arms_on_the_ground, HandPlan([Activity("stand", slice(0, len(t_pose)))]))
    assert (track == FLAT).all()


def test_a_loop_closes_even_if_a_shape_starts_at_its_seam(engine):
    loop = engine.generate("walk", fps=30, loop=True, pins=[HandShape("right", "fist", 0, 5)], seconds=2)
    assert largest_step(loop.cycled(2 * len(loop)).hands) < NO_POP_DEGREES
    assert largest_step(loop.cycled(2 * len(loop)).hands[:, [LEFT, LEFT]]) < 1


def test_a_continuation_goes_on_from_our_fingers_and_holds_the_users(engine, raw_walk):
    hands = engine.add_hands(raw_walk, pins=[HandShape("both", "fist")]).hands
    hands[:, LEFT] = posed_hands(len(hands))[:, LEFT]
    after = engine.generate("walk", 1, fps=30, after=replace(raw_walk, hands=hands))
    assert largest_step(np.concatenate([hands, after.hands])) < NO_POP_DEGREES
    assert nearest_shapes(after.hands)[-1, RIGHT] == "relaxed"
    assert (after.hands[:, LEFT] == hands[-1, LEFT]).all()


def test_regenerating_an_arm_changes_only_its_fingers_in_the_range(engine, raw_walk):
    walk = engine.add_hands(raw_walk, "walk")
    again = engine.regenerate(
        walk, "punch", start=30, end=80, joints=["right_arm"], pins=[HandShape("both", "fist")]
    )
    assert np.argwhere((again.hands != walk.hands).any((2, 3, 4)))[[0, -1]].tolist() == [
        [30, RIGHT],
        [80, RIGHT],
    ]
    assert (again.hands[:, LEFT] == walk.hands[:, LEFT]).all()
    assert nearest_shapes(again.hands)[55, RIGHT] == "fist"
    assert largest_step(again.hands) < NO_POP_DEGREES


def test_the_fingers_of_a_key_pose_are_met(engine, raw_stand):
    pose = replace(raw_stand[:1], hands=posed_hands(1))
    hands = engine.generate("stand", 1.5, fps=30, pins=[KeyPose(20, pose)]).hands
    assert hands[20] == pytest.approx(pose.hands[0], abs=1e-6)
    assert nearest_shapes(hands)[0].tolist() == ["relaxed"] * 2


def test_captured_fingers_are_kept_unless_overwritten_and_ours_are_replaced(engine, raw_walk):
    hands = engine.add_hands(raw_walk, "walk").hands
    hands[:, LEFT] = posed_hands(len(hands))[:, LEFT]
    hands[:5, LEFT] = np.nan
    captured = replace(raw_walk, hands=hands)
    fists = [HandShape("both", "fist")]
    result = engine.add_hands(captured, pins=fists)
    assert (result.hands[5:, LEFT] == hands[5:, LEFT]).all() and "left hand" in result.notes[0]
    assert degrees_from(result.hands, "fist")[:, RIGHT].max() < 0.01
    assert degrees_from(engine.add_hands(captured, pins=fists, overwrite=True).hands, "fist").max() < 0.01


def test_a_clip_can_go_without_fingers_and_one_frame_is_enough(engine, raw_stand):
    assert engine.add_hands(raw_stand, pins=[HandShape("both", "none")]).hands is None
    assert np.isfinite(engine.add_hands(raw_stand[:1], "pick up a box, then wave").hands).all()


def test_a_shape_outside_the_clip_is_named(engine, raw_stand):
    result = engine.add_hands(raw_stand, pins=[HandShape("left", "fist", 500, name="Late")])
    assert result.notes == ("Late lies outside the clip, and was not used.",)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: HandShape("middle", "fist"), "'left', 'right' or 'both'"),
        (lambda: HandShape("left", "wave"), "no hand shape called 'wave'"),
        (lambda: HandShape("left", "fist", 1.5), "whole number"),
        (lambda: HandShape("left", "fist", 9, 3), "before it starts"),
        (lambda: Pin("head", 0, (0, 1, 0)), "Only a HandShape"),
    ],
)
def test_what_cannot_direct_the_fingers_is_refused(engine, raw_stand, make, message):
    with pytest.raises(MotionwrightError, match=message):
        engine.add_hands(raw_stand, pins=[make()])
