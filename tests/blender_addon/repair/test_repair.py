import json

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from benchmarks.rig_scenes import add_rigify
from blender_addon.actions.selection import select_bones, selected_bones
from blender_addon.actions.slots import fcurves_of
from blender_addon.repair.source_faults import remember
from builders.scene_states import STRIP_START, tweak
from builders.watching import all_heads, bone_head

ops = bpy.ops.motionwright
FRAMES, LEG = range(1, 73), ["thigh.L", "shin.L", "foot.L", "toe.L"]


@pytest.fixture
def walker(mannequin):
    ops.generate(prompt="a person walks forward", seconds=3, seed=0)
    return mannequin


def keys(armature, action=None):
    return {
        (curve.data_path, curve.array_index, key.co.x): key.co.y
        for curve in fcurves_of(armature, action)
        for key in curve.keyframe_points
    }


def changed(before, after):
    """The bones and the frames of the keys that differ."""
    differing = before.items() ^ after.items()
    return {path.split('"')[1] for (path, _, _), _ in differing}, {frame for (_, _, frame), _ in differing}


def turn(armature, name, frames, axis, angle):
    bone = armature.pose.bones[name]
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        bone.rotation_quaternion = bone.rotation_quaternion @ Quaternion(axis, angle)
        bone.keyframe_insert("rotation_quaternion", frame=frame)


def furthest(armature, heads, bones=None):
    return np.linalg.norm(all_heads(armature, FRAMES, bones) - heads, axis=-1).max()


def test_selected_bones_are_repaired_in_a_copy_and_no_other_key_changes(walker):
    truth = all_heads(walker, FRAMES)
    turn(walker, "thigh.L", range(20, 41), (1, 0, 0), 2)
    original, before = walker.animation_data.action, keys(walker)
    select_bones(walker, [*LEG, "root"])
    assert ops.repair(frame_start=20, frame_end=40) == {"FINISHED"}
    bones, frames = changed(before, keys(walker))
    assert walker.animation_data.action != original and keys(walker, original) == before
    assert "thigh.L" in bones and bones <= set(LEG) and frames <= set(range(20, 41))
    assert furthest(walker, truth) < 0.15


def test_faults_are_listed_shown_and_repaired_but_for_those_unticked(walker, scene):
    truth, settings = all_heads(walker, FRAMES), scene.motionwright_repair
    turn(walker, "upper_arm.R", range(10, 22), (1, 0, 0), 3)
    turn(walker, "head", [35], (0, 1, 0), 0.9)
    turn(walker, "shin.L", [50], (1, 0, 0), 1)
    ops.detect()
    assert [(f.name, f.start, f.end) for f in settings.faults] == [
        ("flip", 10, 21),
        ("spike", 35, 35),
        ("spike", 50, 50),
    ]
    ops.show_fault(index=0)
    assert (selected_bones(walker), scene.frame_current, settings.frame_end) == (["upper_arm.R"], 15, 21)

    settings.faults[1].enabled, before = False, keys(walker)
    ops.repair_faults()
    assert changed(before, keys(walker)) == ({"upper_arm.R", "shin.L"}, {*range(10, 22), 50})
    assert furthest(walker, truth) < 0.1 and len(bpy.data.actions) == 2


def test_missing_keys_are_a_gap(walker, scene):
    truth = all_heads(walker, FRAMES)
    for curve in fcurves_of(walker):
        for key in reversed([key for key in curve.keyframe_points if 30 <= key.co.x <= 50]):
            curve.keyframe_points.remove(key)
    before = furthest(walker, truth)
    ops.repair_faults()
    assert [(f.name, f.start, f.end) for f in scene.motionwright_repair.faults] == [("gap", 30, 50)]
    assert furthest(walker, truth) < before / 2


def test_a_clean_action_is_not_even_copied(walker):
    ops.repair_faults()
    assert len(bpy.data.actions) == 1


def test_a_clean_action_is_not_denoised_or_copied(walker):
    assert ops.denoise() == {"FINISHED"}
    assert len(bpy.data.actions) == 1


def test_what_may_be_meant_is_unticked_and_repaired_once_ticked(walker, scene):
    truth = all_heads(walker, FRAMES)
    for frame in range(20, 50):
        turn(walker, "head", [frame], (0, 1, 0), 2.6 * np.sin(np.pi * (frame - 20) / 30) ** 2)
    ops.repair_faults()
    (fault,) = scene.motionwright_repair.faults
    assert (fault.name, fault.enabled, len(bpy.data.actions)) == ("impossible", False, 1)
    fault.enabled = True
    ops.repair_faults()
    assert len(bpy.data.actions) == 2
    assert furthest(walker, truth) < 0.1


def test_faults_in_a_tweaked_strip_are_listed_and_repaired_where_they_play(walker, scene):
    truth = all_heads(walker, FRAMES)
    turn(walker, "upper_arm.R", range(10, 22), (1, 0, 0), 3)
    tweak(walker)
    ops.repair_faults()
    (fault,) = scene.motionwright_repair.faults
    assert (fault.start, fault.end) == (STRIP_START + 9, STRIP_START + 20)
    played = all_heads(walker, range(STRIP_START, STRIP_START + len(FRAMES)))
    assert np.linalg.norm(played - truth, axis=-1).max() < 0.1


def test_a_fault_of_the_source_is_repaired_once_wherever_the_keys_were_moved(walker, scene):
    fault = {"kind": "frozen", "start": 30, "end": 42, "joints": ["left_hip", "left_knee"], "certain": True}
    remember(walker.animation_data.action, [fault])
    for curve in fcurves_of(walker):
        for key in curve.keyframe_points:
            key.co_ui.x += 100
    before = keys(walker)
    ops.repair_faults()
    assert changed(before, keys(walker)) == ({"thigh.L", "shin.L"}, set(range(131, 144)))
    ops.detect()
    assert len(scene.motionwright_repair.faults) == 0


def test_denoising(walker):
    truth, rng = all_heads(walker, FRAMES), np.random.default_rng(0)
    for curve in (
        curve
        for curve in fcurves_of(walker)
        if "quaternion" in curve.data_path and "root" not in curve.data_path
    ):
        for key in curve.keyframe_points if len(curve.keyframe_points) > 2 else ():
            key.co.y += rng.normal(0, 0.02)
    before = abs(all_heads(walker, FRAMES) - truth).mean()
    ops.denoise()
    assert abs(all_heads(walker, FRAMES) - truth).mean() < 0.6 * before


def test_completions_can_be_flipped_through_and_back_with_no_key_set(walker, scene):
    scene.frame_set(30)
    select_bones(walker, LEG)
    before, shown = keys(walker), [{b.name: b.matrix_basis.copy() for b in walker.pose.bones}]
    ops.complete_pose(count=2)
    for _ in range(3):
        shown.append({b.name: b.matrix_basis.copy() for b in walker.pose.bones})
        ops.flip_pose()
    assert shown[3] == shown[0] and shown[1] != shown[2] and keys(walker) == before
    assert {"thigh.L"} <= {name for name in shown[0] if shown[1][name] != shown[0][name]} <= set(LEG)


def test_the_body_is_posed_to_its_pins(mannequin):
    mannequin.location, mannequin.rotation_euler.z = (3, 1, 0), 1
    targets = {"hand.R": (3.3, 0.6, 0.5), "foot.L": (3.1, 1.1, 0.08)}
    for bone, location in targets.items():
        ops.add_pin(bone=bone, frame=1, location=location)
    ops.pose_to_pins(count=1)
    for bone, location in targets.items():
        assert np.linalg.norm(bone_head(mannequin, bone, 1) - location) < 1e-3


def test_keypoints_become_an_action(mannequin, tmp_path):
    """Someone facing the camera with their left arm up."""
    left = [
        (975, 245),
        (995, 255),
        (1040, 360),
        (1110, 250),
        (1120, 130),
        (1000, 590),
        (1005, 780),
        (1005, 970),
    ]
    right = (
        [(1920 - x, y) for x, y in left[:3]] + [(860, 490), (855, 600)] + [(1920 - x, y) for x, y in left[5:]]
    )
    points = [(960, 262), *(point for pair in zip(left, right, strict=True) for point in pair)]
    (tmp_path / "hello.json").write_text(
        json.dumps([{"keypoints": [n for p in points for n in (*p, 1)]}]), "utf-8"
    )
    ops.fit_file(filepath=str(tmp_path / "hello.json"))
    heights = [bone_head(mannequin, bone, 1)[2] for bone in ("hand.L", "head", "hand.R")]
    assert mannequin.animation_data.action.name == "hello" and heights == sorted(heights, reverse=True)


def test_a_rigify_leg_is_repaired_through_its_control():
    add_rigify("basic_human")
    rig, watched = bpy.context.view_layer.objects.active, ["DEF-foot.L", "DEF-foot.R", "DEF-hand.L"]
    ops.generate(prompt="a person walks forward", seconds=3, seed=0)
    truth = all_heads(rig, FRAMES, watched)
    for curve in (curve for curve in fcurves_of(rig) if curve.data_path.endswith('"foot_ik.L"].location')):
        for key in (key for key in curve.keyframe_points if 20 <= key.co.x <= 40):
            key.co.y += 0.4
    assert furthest(rig, truth, watched) > 0.3
    select_bones(rig, ["foot_ik.L"])
    ops.repair(frame_start=20, frame_end=40)
    assert furthest(rig, truth, watched) < 0.15


@pytest.mark.parametrize(
    ("bones", "start", "end", "words"),
    [
        ([], 1, 9, "Select the bones"),
        (LEG, 9, 1, "ends before"),
        (LEG, 200, 300, "outside"),
        (["root"], 1, 9, "part of the body"),
    ],
)
def test_mistakes_are_named_and_change_nothing(walker, bones, start, end, words):
    select_bones(walker, bones)
    with pytest.raises(RuntimeError, match=words):
        ops.repair(frame_start=start, frame_end=end)
    assert len(bpy.data.actions) == 1


def test_hips_that_jump_up_and_stay_there_are_put_back(walker, scene):
    truth = all_heads(walker, FRAMES)
    (height,) = (
        c for c in fcurves_of(walker) if c.data_path.endswith('"hips"].location') and c.array_index == 1
    )
    for key in list(height.keyframe_points)[35:]:
        key.co.y += 0.25
    ops.repair_faults()
    assert [(f.name, f.start, f.end) for f in scene.motionwright_repair.faults] == [("shift", 36, 72)]
    assert furthest(walker, truth) < 0.04
