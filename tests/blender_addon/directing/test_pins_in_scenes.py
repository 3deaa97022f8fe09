"""Pins are met whatever else the scene does to them or to the character, or else their miss is named."""

import bpy
import numpy as np
import pytest

from blender_addon.actions.slots import fcurves_of
from builders.scene_states import (
    add_layer,
    exclude_pins,
    new_empty,
    pin_objects,
    push_down,
    put_on_a_platform,
    reopen,
    solo_a_track,
)
from builders.watching import all_heads, bone_head

pytestmark = pytest.mark.one_blender

ops = bpy.ops.motionwright
HAND = (-0.3, -1.2, 1.2)


def warnings():
    return bpy.context.scene.motionwright_shot.warnings


def hide_by_a_key(pin_object):
    pin_object.hide_viewport = True
    pin_object.keyframe_insert("hide_viewport")


@pytest.mark.parametrize("hide", [lambda _: exclude_pins(), hide_by_a_key], ids=["excluded", "keyed"])
def test_hidden_pins_keep_their_places_and_their_animation(mannequin, tmp_path, hide):
    ops.add_waypoint(frame=36, location=(0.5, -1.6, 0))
    ops.add_pin(bone="hand.R", frame=24, location=(0, 0, 1))
    pin_object = bpy.data.objects["Pin hand.R"]
    pin_object.keyframe_insert("location", frame=1)
    pin_object.location = HAND
    pin_object.keyframe_insert("location", frame=24)
    hide(pin_object)
    hide(bpy.data.objects["Waypoint"])
    armature = reopen(tmp_path / "hidden.blend")
    ops.generate(prompt="walk", seconds=1.5)
    assert bone_head(armature, "hand.R", 24) == pytest.approx(HAND, abs=1e-3)
    assert bone_head(armature, "hips", 36)[:2] == pytest.approx((0.5, -1.6), abs=1e-3)
    assert not warnings()


def test_pins_in_the_world_are_met_from_a_moving_platform(mannequin):
    put_on_a_platform(mannequin)
    ops.add_pin(bone="hand.R", frame=20, until=23, location=(0.3, -0.9, 1.3))
    ops.add_waypoint(frame=48, location=(2.4, -1.4, 0.35))
    ops.generate(prompt="walk", seconds=2)
    assert abs(all_heads(mannequin, range(20, 24), ["hand.R"]) - (0.3, -0.9, 1.3)).max() < 1e-3
    assert bone_head(mannequin, "hips", 48)[:2] == pytest.approx((2.4, -1.4), abs=1e-3)
    ops.regenerate(prompt="wave", frame_start=10, frame_end=35, part="right_arm")
    assert abs(all_heads(mannequin, range(20, 24), ["hand.R"]) - (0.3, -0.9, 1.3)).max() < 1e-3
    assert not warnings()


def test_a_path_in_the_world_is_followed_from_a_moving_platform(mannequin):
    platform = new_empty("Platform")
    platform.keyframe_insert("location", frame=1)
    platform.location.x = 1
    platform.keyframe_insert("location", frame=100)
    mannequin.parent = platform
    bpy.context.scene.frame_set(1)
    ops.add_path()
    curve = bpy.data.objects["Path"]
    ops.generate(prompt="walk")
    last = round(mannequin.animation_data.action.frame_range[1])
    end = curve.matrix_world @ curve.data.splines[0].bezier_points[-1].co
    assert bone_head(mannequin, "hips", last)[:2] == pytest.approx(end[:2], abs=2e-3)


def test_a_pin_between_two_keys_is_met_under_time_stretching(mannequin, scene):
    scene.render.frame_map_new = 200
    ops.add_pin(bone="hand.R", frame=47, location=HAND)
    ops.generate(prompt="walk", seconds=1.5)
    assert bone_head(mannequin, "hand.R", 47) == pytest.approx(HAND, abs=0.01)
    ops.fit_frame_range()
    assert (scene.frame_start, scene.frame_end) == (2, 72)


def test_a_result_plays_though_a_track_was_soloed(mannequin):
    ops.generate(prompt="wave", seconds=0.5)
    solo_a_track(mannequin)
    ops.add_pin(bone="hand.R", frame=24, location=HAND)
    ops.generate(prompt="walk", seconds=1.5)
    assert bone_head(mannequin, "hand.R", 24) == pytest.approx(HAND, abs=1e-3)
    assert "no longer soloed" in warnings()


def test_a_new_motion_does_not_also_get_the_travel_of_a_strip_beneath(mannequin, scene):
    scene.motionwright_keys.root_motion = "object"
    ops.generate(prompt="walk", seconds=1.5)
    push_down(mannequin)
    scene.motionwright_keys.root_motion = "hips"
    ops.add_pin(bone="hand.R", frame=24, location=HAND)
    ops.generate(prompt="walk", seconds=1.5)
    assert bone_head(mannequin, "hand.R", 24) == pytest.approx(HAND, abs=1e-3)


def test_muted_curves_do_not_keep_a_regenerated_arm_from_its_pin(mannequin):
    ops.generate(prompt="walk", seconds=1.5)
    original = mannequin.animation_data.action
    for curve in fcurves_of(mannequin):
        curve.mute = curve.group.name in ("upper_arm.R", "forearm.R")
        curve.group.mute = curve.group.name == "forearm.R"
    before = all_heads(mannequin, range(1, 37))
    place = bone_head(mannequin, "head", 20) + (-0.3, -0.3, 0)
    ops.add_pin(bone="hand.R", frame=20, location=place)
    ops.regenerate(prompt="wave", frame_start=10, frame_end=30, part="right_arm")
    assert bone_head(mannequin, "hand.R", 20) == pytest.approx(place, abs=1e-3)
    changed = abs(all_heads(mannequin, range(1, 37)) - before).max((1, 2)) > 1e-4
    assert np.flatnonzero(changed)[[0, -1]].tolist() == [9, 29]
    assert any(curve.mute for curve in fcurves_of(mannequin, original))


def test_a_miss_that_a_constraint_causes_is_named_in_each_variation(mannequin):
    limit = mannequin.pose.bones["hips"].constraints.new("LIMIT_LOCATION")
    limit.use_min_y = True
    limit.min_y = -0.5
    ops.add_pin(bone="hand.R", frame=24, location=HAND)
    ops.generate(prompt="walk", seconds=1.5, variations=2)
    for number in (1, 2):
        miss = 100 * np.linalg.norm(bone_head(mannequin, "hand.R", 24) - HAND)
        text = f"missed by {miss:.1f} cm at frame 24 in variation {number}"
        assert miss > 5 and text in warnings() and "a constraint" in warnings()
        assert bpy.data.objects["Pin hand.R"].motionwright_pin.miss == text
        ops.flip_variation()
    ops.reject_variations()
    assert not warnings() and not bpy.data.objects["Pin hand.R"].motionwright_pin.miss


@pytest.mark.parametrize("kind", ["rotation", "pose", "waypoint", "path"])
def test_every_kind_of_pin_is_measured_on_the_rig(mannequin, kind):
    if kind == "rotation":
        ops.add_pin(bone="head", frame=12, rotation=mannequin.pose.bones["head"].matrix.to_quaternion())
    elif kind == "pose":
        ops.pin_pose(frame=12)
    elif kind == "waypoint":
        ops.add_waypoint(frame=12, location=(0, -0.3, 0))
    else:
        ops.add_path(until=72)
    driven = mannequin.driver_add("delta_rotation_euler", 2).driver
    driven.expression = "(frame - 1) / 20"
    mannequin.driver_add("delta_location", 0).driver.expression = "(frame - 1) / 20"
    ops.generate(prompt="walk", seconds=3 if kind == "path" else 1)
    assert "is missed by" in warnings() and "a driver" in warnings()


def test_generating_goes_beneath_the_layer_and_replaces_only_its_own_strip(mannequin):
    ops.generate(prompt="wave", seconds=0.5)
    layer = add_layer(mannequin)
    ops.generate(prompt="jump", seconds=0.5)
    ops.generate(prompt="walk", loop=True)
    data = mannequin.animation_data
    assert (data.action, data.action_blend_type, data.action_influence) == (layer, "COMBINE", 0.5)
    assert [track.strips[0].action.name for track in data.nla_tracks] == ["wave", "walk"]
    assert bpy.data.actions["jump"].use_fake_user
    assert bone_head(mannequin, "hips", 200)[1] < -5


def test_two_characters_share_a_curve(mannequin, scene):
    ops.add_path()
    curve = bpy.data.objects["Path"]
    ops.add_character()
    second = bpy.context.active_object
    ops.add_path(curve="Path")
    ops.add_path(curve="Path", frame=1)
    curve.location.x += 1
    ops.generate(prompt="walk", seconds=3)
    end = curve.matrix_world @ curve.data.splines[0].bezier_points[-1].co
    assert bone_head(second, "hips", 72)[:2] == pytest.approx(end[:2], abs=2e-3)
    assert curve.motionwright_pin.armature == mannequin
    (stand_in,) = curve.children
    ops.remove_pin(pin=stand_in.name)
    assert not curve.children and len(bpy.data.curves) == 1


def test_a_scripts_many_pins_leave_the_viewport_light_and_all_count(mannequin, monkeypatch):
    monkeypatch.setattr("blender_addon.directing.pins._MOST_SHOWN_BY_SCRIPT", 1)
    for frame in (12, 24):
        ops.add_waypoint(frame=frame, location=(0.01 * frame, -0.04 * frame, 0))
    assert [thing.visible_get() for thing in pin_objects()] == [True, False]
    ops.generate(prompt="walk", seconds=1)
    assert bone_head(mannequin, "hips", 24)[:2] == pytest.approx((0.24, -0.96), abs=1e-3)


@pytest.mark.parametrize("bone", ["upper_arm.R", "hips"])
def test_pins_are_met_through_a_layer_that_moves_the_pinned_bone(mannequin, bone):
    ops.generate(prompt="wave", seconds=0.5)
    add_layer(mannequin, bone)
    ops.add_pin(bone="hand.R", frame=22, until=24, location=HAND)
    for job in (
        lambda: ops.generate(prompt="walk", seconds=1.5),
        lambda: ops.regenerate(prompt="wave", frame_start=10, frame_end=34, part="right_arm"),
    ):
        job()
        assert abs(all_heads(mannequin, range(22, 25), ["hand.R"]) - HAND).max() < 1e-3
        assert "missed" not in warnings()
    assert bpy.data.actions.keys() == ["Layer", "walk", "walk.001", "wave"]
    assert len(mannequin.animation_data.nla_tracks) == 2


def test_a_miss_on_a_few_frames_of_a_held_pin_is_named(mannequin):
    grab = mannequin.pose.bones["hips"].constraints.new("COPY_LOCATION")
    grab.target = new_empty("Prop")
    for frame, influence in ((6, 0), (7, 1), (8, 0)):
        grab.influence = influence
        grab.keyframe_insert("influence", frame=frame)
    push_down(mannequin, 6)
    ops.add_pin(bone="hand.R", frame=4, until=20, location=(-0.3, -0.3, 1.2))
    ops.generate(prompt="stand still", seconds=1)
    assert "at frame 7" in warnings()


def test_pins_are_met_while_a_layer_places_the_object(mannequin):
    ops.generate(prompt="wave", seconds=0.5)
    push_down(mannequin)
    mannequin.rotation_euler.z = np.pi
    for frame, x in ((40, 6), (1, 5)):
        mannequin.location.x = x
        mannequin.keyframe_insert("location", frame=frame)
        mannequin.keyframe_insert("rotation_euler", frame=frame)
    place = (5.9, 1.2, 1.2)
    ops.add_pin(bone="hand.R", frame=24, location=place)
    ops.generate(prompt="walk", seconds=1.5, variations=2)
    assert bone_head(mannequin, "hand.R", 24) == pytest.approx(place, abs=1e-3)
    assert bone_head(mannequin, "hips", 1)[:2] == pytest.approx((5, 0), abs=0.05)
    ops.regenerate(prompt="wave", frame_start=10, frame_end=34)
    assert bone_head(mannequin, "hand.R", 24) == pytest.approx(place, abs=1e-3)


def test_measuring_keeps_what_is_posed_and_not_keyed_yet_on_other_characters(mannequin):
    head = mannequin.pose.bones["head"]
    head.keyframe_insert("location")
    mannequin.keyframe_insert("location")
    ops.add_character()
    head.location.x = 0.5
    mannequin.location.x = 2
    ops.add_pin(bone="head", frame=6)
    ops.generate(prompt="stand still", seconds=0.5)
    assert (head.location.x, mannequin.location.x) == (0.5, 2)
