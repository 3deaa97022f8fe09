"""Keys that the user changed or locked are kept whenever the motion is made again."""

import bpy
import numpy as np
import pytest

from blender_addon.actions.hand_edits import edits_of
from blender_addon.actions.retiming import retime_curve
from blender_addon.actions.slots import fcurves_of
from blender_addon.directing import live
from blender_addon.directing.pins import pins_of
from builders.played import heads, key_by_hand, values_at

ops = bpy.ops.motionwright
RAISED = np.array([0.8, 0.6, 0, 0])


def is_raised(armature, path, frame):
    return abs(values_at(armature, path, frame) @ RAISED) > 1 - 1e-6


def test_an_edit_outlasts_saving_and_being_made_again_twice_until_it_is_released(mannequin, tmp_path):
    ops.generate(prompt="walk", seconds=2)
    assert edits_of(mannequin, mannequin.animation_data.action) == {}
    path = key_by_hand(mannequin, "upper_arm.R", "rotation_quaternion", RAISED, 24)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "edited.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "edited.blend"))
    armature = bpy.context.active_object

    for seed in (1, 2):
        ops.regenerate(prompt="walk", frame_start=8, frame_end=40, seed=seed)
        assert is_raised(armature, path, 24)
    assert abs(values_at(armature, path, 23) @ RAISED) > np.cos(np.radians(25) / 2), "it is eased into"
    ops.release_keys()
    ops.regenerate(prompt="walk", frame_start=8, frame_end=40)
    assert edits_of(armature, armature.animation_data.action) == {}


@pytest.mark.one_blender
def test_live_update_and_more_like_this_keep_edits_of_the_body_and_of_other_bones(mannequin, scene):
    bpy.ops.object.mode_set(mode="EDIT")
    jaw = mannequin.data.edit_bones.new("jaw")
    jaw.head, jaw.tail, jaw.parent = (0, 0, 1.55), (0, -0.1, 1.55), mannequin.data.edit_bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")
    ops.add_waypoint(frame=48, location=(0, -2, 0))
    ops.generate(prompt="walk", seconds=2)
    paths = [
        key_by_hand(mannequin, bone, "rotation_quaternion", RAISED, 24) for bone in ("upper_arm.R", "jaw")
    ]

    for x in (0.4, 0.8):
        pins_of(scene, mannequin)[0].location.x = x
        bpy.context.view_layer.update()
        job = live.follow()
        job.wait()
        assert job.error is None
        assert heads(mannequin, ["hips"], [48])[0, 0, 0] == pytest.approx(x, abs=0.01)
        assert all(is_raised(mannequin, path, 24) for path in paths)
    ops.more_like_this(variations=1, strength=1)
    assert all(is_raised(mannequin, path, 24) for path in paths)


@pytest.mark.one_blender
def test_a_locked_channel_and_a_locked_pose_are_kept(mannequin):
    ops.generate(prompt="walk", seconds=2)
    path = 'pose.bones["forearm.L"].rotation_quaternion'
    next(curve for curve in fcurves_of(mannequin) if curve.data_path == path).lock = True
    forearm = values_at(mannequin, path, 15)
    ops.lock_keys(frame=30)
    bones = ["hips", "head", "hand.R", "foot.L"]
    before = heads(mannequin, bones, [20, 30])

    ops.regenerate(prompt="wave", frame_start=1, frame_end=48)
    after = heads(mannequin, bones, [20, 30])
    assert values_at(mannequin, path, 15) == pytest.approx(forearm, abs=1e-4)
    assert after[1] == pytest.approx(before[1], abs=0.005)
    assert abs(after[0] - before[0]).max() > 0.01


@pytest.mark.one_blender
@pytest.mark.parametrize("retime", [lambda frames: frames + 10, lambda frames: frames * 1.5])
def test_moving_or_scaling_a_whole_action_is_no_edit(mannequin, retime):
    ops.generate(prompt="walk", seconds=1)
    for curve in fcurves_of(mannequin):
        retime_curve(curve, retime)
    assert edits_of(mannequin, mannequin.animation_data.action) == {}


@pytest.mark.one_blender
def test_the_keys_of_a_generated_clip_are_pinned_at_its_extremes_and_edits(mannequin, scene):
    ops.generate(prompt="walk", seconds=5)
    key_by_hand(mannequin, "head", "rotation_quaternion", (0.99, 0.1, 0, 0), 33)
    ops.pin_keys()
    frames = [pin.motionwright_pin.frame for pin in pins_of(scene, mannequin)]
    assert {1, 33, 120} <= set(frames) and 5 < len(frames) < 40


@pytest.mark.one_blender
def test_an_edit_moves_with_its_block_when_the_blocks_are_generated_again(mannequin):
    ops.add_block(prompt="walk", seconds=1)
    ops.add_block(prompt="wave", seconds=1)
    ops.generate_blocks()
    path = key_by_hand(mannequin, "upper_arm.R", "rotation_quaternion", RAISED, 36)
    ops.drag_block(index=0, part="END", frames=12)
    ops.generate_blocks()
    assert is_raised(mannequin, path, 48)
    assert edits_of(mannequin, mannequin.animation_data.action) == {path: {48}}
