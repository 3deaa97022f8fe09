"""The Adjust panel's operators and sliders, on real actions."""

import time

import bpy
import numpy as np
import pytest

from blender_addon.actions.contents import checksum
from blender_addon.actions.travel import travel_of
from blender_addon.adjusting import sliders
from builders.played import heads, key_by_hand, values_at

ops = bpy.ops.motionwright
LEFT = ["hips", "head", "hand.L", "foot.L"]
RIGHT = ["hips", "head", "hand.R", "foot.R"]


def action_of(armature):
    return armature.animation_data.action


def test_a_faster_copy_takes_pins_markers_and_other_curves_along_and_reset_gives_all_back(mannequin, scene):
    ops.add_pin(bone="hand.R", frame=41, location=(-0.3, -0.3, 1.3))
    pin = scene.objects["Pin hand.R"]
    ops.generate(prompt="wave", seconds=2.5)
    original = action_of(mannequin)
    original.pose_markers.new("cue").frame = 21
    mannequin["smile"] = 0.0
    for frame, smile in ((1, 0.0), (41, 1.0)):
        mannequin["smile"] = smile
        mannequin.keyframe_insert('["smile"]', frame=frame)
    before = checksum(mannequin, original)

    ops.adjust(speed=2)
    ops.adjust(size=1.3, crouch=0.1)
    adjusted = action_of(mannequin)
    assert tuple(adjusted.frame_range) == (1, 31)
    assert len(bpy.data.actions) == 2
    assert pin.motionwright_pin.frame == 21
    assert np.linalg.norm(heads(mannequin, ["hand.R"], [21]) - pin.location) < 0.002
    assert adjusted.pose_markers["cue"].frame == 11
    assert values_at(mannequin, '["smile"]', 11) == pytest.approx(0.5, abs=0.03)

    ops.reset_adjustment()
    assert action_of(mannequin) == original and checksum(mannequin, original) == before
    assert pin.motionwright_pin.frame == 41
    assert len(bpy.data.actions) == 1


@pytest.mark.one_blender
@pytest.mark.parametrize("root_motion", ["hips", "root", "object"])
def test_a_mirrored_loop_stays_a_loop_on_what_carried_it(mannequin, scene, root_motion):
    scene.motionwright_keys.root_motion = root_motion
    ops.generate(prompt="walk", loop=True)
    scene.motionwright_keys.root_motion = "hips"
    left = heads(mannequin, LEFT, range(1, 60, 7))
    root = heads(mannequin, ["root"], [55])
    ops.adjust(mirror=True)
    assert action_of(mannequin).use_cyclic
    assert heads(mannequin, RIGHT, range(1, 60, 7)) * (-1, 1, 1) == pytest.approx(left, abs=2e-3)
    assert heads(mannequin, ["root"], [55]) * (-1, 1, 1) == pytest.approx(root, abs=0.02)


@pytest.mark.one_blender
def test_no_error_piles_up_on_a_hand_keyed_action_even_after_saving(mannequin, scene, tmp_path):
    key_by_hand(mannequin, "upper_arm.R", "rotation_quaternion", (1, 0, 0, 0), 1)
    key_by_hand(mannequin, "upper_arm.R", "rotation_quaternion", (0.9, 0.4, 0, 0), 25)
    original = heads(mannequin, RIGHT)
    ops.adjust(lean=10)
    once = heads(mannequin, RIGHT)
    assert once[0, 1, 1] < original[0, 1, 1] - 0.04
    ops.adjust(lean=-20, crouch=0.3)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "adjusted.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "adjusted.blend"))
    armature = bpy.context.active_object

    ops.adjust(lean=10, crouch=0)
    assert heads(armature, RIGHT) == pytest.approx(once, abs=1e-5)
    ops.adjust(lean=0)
    assert np.array_equal(heads(armature, RIGHT), original)


@pytest.mark.one_blender
def test_a_slider_adjusts_the_action_by_itself_and_the_panel_knows_the_speed(mannequin):
    ops.generate(prompt="walk", seconds=2)
    panel = bpy.context.window_manager.motionwright_adjust
    for panel.travel_speed in (0.7, 1.1):
        while sliders.catch_up() is not None:
            time.sleep(0.01)
    travel = travel_of(action_of(mannequin))
    assert travel.distance / travel.frames * 24 == pytest.approx(1.1, rel=0.02)
    hips = heads(mannequin, ["hips"])[:, 0, :2]
    assert np.linalg.norm(hips[-1] - hips[0]) == pytest.approx(travel.distance, rel=0.05)
    assert len(bpy.data.actions) == 2


@pytest.mark.one_blender
def test_an_adjustment_that_was_edited_is_not_thrown_away(mannequin):
    ops.generate(prompt="wave", seconds=1)
    ops.adjust(speed=0.5)
    edited = action_of(mannequin).name
    key_by_hand(mannequin, "head", "rotation_quaternion", (0.9, 0, 0.4, 0), 10)
    ops.adjust(lean=5)
    assert action_of(mannequin).motionwright_adjustment.original.name == edited


@pytest.mark.one_blender
def test_a_range_and_a_trim_leave_the_other_frames_alone(mannequin):
    ops.generate(prompt="walk", seconds=2)
    before = heads(mannequin, LEFT)
    ops.adjust(crouch=0.2, frame_start=20, frame_end=40, trim_start=4, trim_end=2)
    after = heads(mannequin, LEFT)
    assert len(after) == len(before) - 6
    assert after[:15] == pytest.approx(before[4:19], abs=1e-4)
    assert after[26, 0, 2] < before[30, 0, 2] - 0.15
    with pytest.raises(RuntimeError, match="only 48 frames"):
        ops.adjust(trim_start=100)
    assert heads(mannequin, LEFT) == pytest.approx(after)


@pytest.mark.one_blender
def test_more_like_this_offers_takes_and_reject_gives_the_original_back(mannequin, scene):
    ops.generate(prompt="walk", seconds=2)
    original = action_of(mannequin)
    before = heads(mannequin, LEFT)
    ops.more_like_this(variations=2, strength=0.6)
    assert len(scene.motionwright_choice.takes) == 2
    assert 0.005 < np.linalg.norm(heads(mannequin, LEFT) - before, axis=-1).mean() < 0.15
    ops.reject_variations()
    assert action_of(mannequin) == original and len(bpy.data.actions) == 1


@pytest.mark.one_blender
def test_a_strip_beneath_a_layer_is_adjusted_in_place_and_put_back(mannequin):
    ops.generate(prompt="walk", seconds=2)
    data = mannequin.animation_data
    original = data.action
    data.nla_tracks.new().strips.new("walk", 101, original)
    data.action = None
    data.action_blend_type = "COMBINE"
    key_by_hand(mannequin, "head", "rotation_quaternion", (0.9, 0, 0.4, 0), 110)
    layer = data.action
    end = heads(mannequin, ["hips"], [148])

    ops.adjust(speed=2)
    assert data.action == layer and data.nla_tracks[0].strips[0].frame_end == 125
    assert heads(mannequin, ["hips"], [125]) == pytest.approx(end, abs=0.01)
    ops.reset_adjustment()
    strip = data.nla_tracks[0].strips[0]
    assert (strip.action, strip.frame_end) == (original, 148)


@pytest.mark.one_blender
def test_a_walk_on_the_spot_takes_shorter_steps_and_stays_on_it(mannequin, scene):
    scene.motionwright_keys.root_motion = "in_place"
    ops.generate(prompt="walk", loop=True)
    before = np.ptp(heads(mannequin, ["hips", "foot.L"])[..., 1], axis=0)
    ops.adjust(stride=0.6, crouch=0.1)
    hips, foot = np.ptp(heads(mannequin, ["hips", "foot.L"])[..., 1], axis=0)
    assert hips < 0.1 and foot / before[1] == pytest.approx(0.6, abs=0.08)
