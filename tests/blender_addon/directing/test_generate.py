import bpy
import numpy as np
import pytest

from builders.watching import all_heads, bone_head

ops = bpy.ops.motionwright


def test_a_walk_starts_where_the_character_stands_at_the_scenes_rate(scene, mannequin):
    scene.render.fps, scene.render.fps_base, scene.frame_current = 30, 1.001, 50
    mannequin.location, mannequin.rotation_euler.z = (3, 4, 1), np.pi / 2
    assert ops.generate(prompt="walk", seconds=3, seed=2**31 - 1) == {"FINISHED"}
    action = mannequin.animation_data.action
    assert (action.name, *action.frame_range) == ("walk", 50, 139)
    assert (scene.render.fps, scene.frame_current) == (30, 50)
    first, last = bone_head(mannequin, "hips", 50), bone_head(mannequin, "hips", 139)
    assert first[:2] == pytest.approx((3, 4), abs=1e-3)
    assert 1.8 < first[2] < 2
    assert last[0] > 5 > 1 > abs(last[1] - 4)


def test_the_panel_fills_in_what_a_script_leaves_out(scene, mannequin):
    scene.motionwright_shot.prompt, scene.motionwright_shot.seconds = "jump", 2
    ops.generate(model="manifold", flow_steps=3)
    action = mannequin.animation_data.action
    assert (action.name, *action.frame_range) == ("jump", 1, 48)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prompt": "camina hacia adelante"}, "look like English"),
        ({"prompt": "walk", "seconds": -2}, "length"),
        ({"prompt": "walk", "seconds": 1e7}, "length"),
        ({"prompt": "walk", "model": "custom", "model_file": __file__}, "damaged"),
        ({"prompt": "walk", "start": "ACTION"}, "no action to continue"),
        ({}, "Type what the character should do"),
    ],
)
def test_a_refused_request_leaves_the_scene_as_it_was(mannequin, arguments, message):
    with pytest.raises(RuntimeError, match=message):
        ops.generate(**arguments)
    assert not bpy.data.actions
    assert mannequin.animation_data is None


def test_starting_from_the_pose_on_screen(mannequin):
    mannequin.pose.bones["upper_arm.L"].rotation_quaternion = (0.9, 0.43, 0, 0)
    before = all_heads(mannequin, [1])
    ops.generate(prompt="walk", seconds=2, start="POSE")
    assert abs(all_heads(mannequin, [1]) - before).max() < 1e-3


def test_continuing_an_action_keeps_its_frames_and_does_not_pop(mannequin):
    ops.generate(prompt="walk", seconds=2)
    walk, before = mannequin.animation_data.action, all_heads(mannequin, range(1, 49))
    ops.generate(prompt="walk", seconds=2, seed=1, start="ACTION")
    after = all_heads(mannequin, range(1, 97))
    assert tuple(walk.frame_range) == (1, 48)
    assert abs(after[:48] - before).max() < 1e-4
    jolts = np.linalg.norm(np.diff(after, 2, axis=0), axis=-1).mean(1)
    assert jolts[45:50].max() < 1.5 * jolts[:45].max()


def test_a_loop_cycles_in_blender(mannequin):
    ops.generate(prompt="walk", seconds=1.25, loop=True)
    heads = all_heads(mannequin, range(1, 92))
    assert abs(np.diff(heads[30:], axis=0) - np.diff(heads[:-30], axis=0)).max() < 1e-3
    assert heads[90, 1, 1] < -2.5
    ops.fit_frame_range()
    assert (bpy.context.scene.frame_start, bpy.context.scene.frame_end) == (1, 30)
    jolts = np.linalg.norm(np.diff(heads, 2, axis=0), axis=-1).mean(1)
    assert jolts[28:30].max() <= 1.05 * jolts[:28].max()


def test_rejecting_variations_leaves_nothing_behind(mannequin):
    mannequin.pose.bones["head"].rotation_quaternion = (0.96, 0.28, 0, 0)
    before = all_heads(mannequin, [1])
    ops.generate(prompt="dance", seconds=1, variations=3)
    first = all_heads(mannequin, [10])
    ops.flip_variation(step=-1)
    assert abs(all_heads(mannequin, [10]) - first).max() > 0.05
    ops.reject_variations()
    assert not bpy.data.actions
    assert mannequin.animation_data is None
    assert abs(all_heads(mannequin, [1]) - before).max() < 1e-6


def test_accepting_a_variation_keeps_it_and_its_seed(scene, mannequin):
    ops.generate(prompt="dance", seconds=1, seed=10, variations=3)
    ops.flip_variation()
    shown = all_heads(mannequin, [10])
    ops.accept_variation()
    assert list(bpy.data.actions) == [mannequin.animation_data.action]
    assert scene.motionwright_shot.seed == 11
    assert np.array_equal(all_heads(mannequin, [10]), shown)


def test_blocks_from_a_prompt_and_one_made_again_alone(scene, mannequin):
    scene.frame_current, scene.motionwright_shot.prompt = 11, "Walk to the door, then sit down"
    ops.split_prompt()
    walk, sit = mannequin.motionwright_blocks
    assert (walk.frame_start, sit.frame_start, sit.prompt) == (11, walk.frame_end + 1, "sit down")
    ops.generate_blocks()
    frames = range(11, sit.frame_end + 1)
    assert tuple(mannequin.animation_data.action.frame_range) == (frames[0], frames[-1])
    assert bone_head(mannequin, "hips", sit.frame_end)[2] < 0.75
    before = all_heads(mannequin, frames)
    ops.regenerate(prompt="jump", seed=1, frame_start=sit.frame_start, frame_end=sit.frame_end)
    changed = abs(all_heads(mannequin, frames) - before).max((1, 2)) > 1e-4
    assert frames[changed.argmax()] == sit.frame_start
    assert len(bpy.data.actions) == 2


def test_regenerating_an_arm_leaves_the_rest(mannequin):
    ops.generate(prompt="walk", seconds=2)
    before = all_heads(mannequin, range(1, 49))
    ops.regenerate(prompt="wave", frame_start=10, frame_end=40, part="right_arm")
    changed = abs(all_heads(mannequin, range(1, 49)) - before).max(-1) > 1e-4
    assert np.flatnonzero(changed.any(1))[[0, -1]].tolist() == [9, 39]
    arm = {bone.name for bone in mannequin.pose.bones["shoulder.R"].children_recursive}
    assert set(np.compress(changed.any(0), mannequin.pose.bones.keys())) <= arm


def test_a_loop_that_is_continued_no_longer_cycles(mannequin):
    ops.generate(prompt="walk", loop=True)
    loop = mannequin.animation_data.action
    ops.generate(prompt="sit down", seconds=2, start="ACTION")
    action = mannequin.animation_data.action
    last = round(action.frame_range[1])
    assert loop.use_cyclic and not action.use_cyclic and last == loop.frame_range[1] + 48
    assert abs(all_heads(mannequin, [last + 70]) - all_heads(mannequin, [last])).max() < 1e-5


def test_a_pose_that_is_not_keyed_yet_outlives_reject_and_detect(mannequin):
    ops.generate(prompt="walk", seconds=1)
    arm = mannequin.pose.bones["upper_arm.L"]
    arm.rotation_quaternion = (0, 1, 0, 0)
    ops.generate(prompt="wave", seconds=1, variations=2, start="POSE")
    for button in (ops.reject_variations, ops.detect):
        button()
        bpy.context.view_layer.update()
        assert tuple(arm.rotation_quaternion) == (0, 1, 0, 0)
