import bpy
import numpy as np
import pytest

from benchmarks.rig_scenes import add_rigify
from blender_addon.actions.slots import fcurves_of
from builders.armatures import retarget
from builders.takes import stroll
from builders.watching import all_heads, bone_head, bone_matrix

ops = bpy.ops.motionwright


def is_closed(armature, side, frame, bones=("hand", "middle.01", "middle.03")):
    """Whether the middle finger's last joint has come back nearer to the wrist than its knuckle is."""
    wrist, knuckle, last = (bone_head(armature, f"{bone}.{side}", frame) for bone in bones)
    return np.linalg.norm(last - wrist) < np.linalg.norm(knuckle - wrist)


def test_a_shot_sets_each_hand_and_add_hands_changes_only_the_fingers(mannequin):
    ops.generate(prompt="walk", seconds=0.5, left_hand="fist")
    assert is_closed(mannequin, "L", 5) and not is_closed(mannequin, "R", 5)
    first = mannequin.animation_data.action.name
    body = all_heads(mannequin, [1, 6], ["hand.L", "hand.R", "foot.L"])
    ops.add_hands(prompt="walk", right_hand="fist")
    assert is_closed(mannequin, "R", 5) and not is_closed(mannequin, "L", 5)
    assert (all_heads(mannequin, [1, 6], ["hand.L", "hand.R", "foot.L"]) == body).all()
    assert sorted(bpy.data.actions.keys()) == [first, f"{first} with hands"]


@pytest.mark.one_blender
def test_blocks_and_pins_set_a_hand_over_their_frames(mannequin):
    for first, shape in ((1, "auto"), (25, "fist")):
        block = mannequin.motionwright_blocks.add()
        block.prompt, block.frame_start, block.frame_end, block.left_hand = "stand", first, first + 23, shape
    ops.add_pin(bone="hand.R", frame=5, until=10, location=(-0.25, -0.2, 1), hand_shape="fist")
    ops.generate_blocks()
    assert [is_closed(mannequin, "L", frame) for frame in (5, 25, 48)] == [False, True, True]
    assert [is_closed(mannequin, "R", frame) for frame in (5, 10, 30)] == [True, True, False]


@pytest.mark.one_blender
@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_hand_that_the_user_posed_stays_through_two_takes(mannequin, is_keyed):
    mannequin.pose.bones["index.01.L"].rotation_quaternion = (0.96, 0.28, 0, 0)
    if is_keyed:
        mannequin.pose.bones["index.01.L"].keyframe_insert("rotation_quaternion", frame=1)
    for _ in range(2):
        ops.generate(prompt="walk", seconds=0.5, left_hand="fist", right_hand="fist")
        assert is_closed(mannequin, "R", 5) and not is_closed(mannequin, "L", 5)
        assert tuple(mannequin.pose.bones["index.01.L"].rotation_quaternion) == pytest.approx(
            (0.96, 0.28, 0, 0)
        )


@pytest.mark.one_blender
def test_our_own_fingers_do_not_block_a_new_take_even_when_thinned_and_left_behind(mannequin, scene):
    scene.motionwright_keys.reduce_keys = True
    ops.generate(prompt="walk", seconds=2, right_hand="claw")
    curves = [
        curve
        for curve in fcurves_of(mannequin, mannequin.animation_data.action)
        if "index" in curve.data_path
    ]
    assert max(len(curve.keyframe_points) for curve in curves) <= 4
    scene.frame_set(1)
    ops.generate(prompt="punch, then point", seconds=2)
    ops.add_hands(prompt="walk", left_hand="flat", right_hand="flat")
    assert not is_closed(mannequin, "L", 12) and not is_closed(mannequin, "R", 12)
    scene.frame_set(1)
    ops.generate(prompt="walk", seconds=1, right_hand="claw")
    scene.frame_set(20)
    mannequin.animation_data_clear()
    ops.generate(prompt="walk", seconds=0.5, left_hand="fist", right_hand="fist")
    assert is_closed(mannequin, "L", 25) and is_closed(mannequin, "R", 25)


@pytest.mark.one_blender
def test_a_capture_gets_hands_except_where_the_user_keyed_one(mannequin, tmp_path):
    retarget(stroll(10), tmp_path)
    finger = mannequin.pose.bones["ring.02.R"]
    finger.rotation_quaternion = (0.8, 0.6, 0, 0)
    finger.keyframe_insert("rotation_quaternion", frame=4)
    keyed = np.array(bone_matrix(mannequin, "ring.03.R", 4))
    ops.add_hands(left_hand="fist", right_hand="fist")
    assert is_closed(mannequin, "L", 4) and (np.array(bone_matrix(mannequin, "ring.03.R", 4)) == keyed).all()
    ops.add_hands(right_hand="fist", overwrite=True)
    assert is_closed(mannequin, "R", 4)


@pytest.mark.one_blender
def test_even_a_slight_edit_of_our_finger_keys_is_kept(mannequin, scene):
    ops.generate(prompt="walk", seconds=1)
    scene.frame_set(10)
    finger = mannequin.pose.bones["index.02.L"]
    finger.rotation_quaternion.x += 0.02
    finger.keyframe_insert("rotation_quaternion")
    edited = tuple(finger.rotation_quaternion)
    ops.add_hands(left_hand="fist", right_hand="fist")
    assert is_closed(mannequin, "R", 10) and not is_closed(mannequin, "L", 10)
    ops.regenerate(prompt="punch", frame_start=3, frame_end=20)
    scene.frame_set(10)
    assert tuple(mannequin.pose.bones["index.02.L"].rotation_quaternion) == pytest.approx(edited, abs=1e-3)


@pytest.mark.one_blender
def test_rigify_is_keyed_on_its_finger_controls(scene):
    add_rigify()
    rig = bpy.context.object
    deforming = ("DEF-hand", "DEF-f_middle.01", "DEF-f_middle.03")
    rig.pose.bones["f_ring.01_master.L"].scale.y = 0.8
    ops.generate(prompt="walk", seconds=0.5, left_hand="fist", right_hand="fist")
    assert is_closed(rig, "R", 5, deforming) and not is_closed(rig, "L", 5, deforming)
    assert rig.pose.bones["f_ring.01_master.L"].scale.y == pytest.approx(0.8)
    ops.add_hands(prompt="walk")
    assert not is_closed(rig, "R", 5, deforming)
    assert not any("DEF-" in curve.data_path for curve in fcurves_of(rig, rig.animation_data.action))


@pytest.mark.one_blender
@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_fingers_are_in_an_exported_file(mannequin, tmp_path, kind):
    ops.generate(prompt="walk", seconds=0.5, left_hand="fist")
    ops.export_actions(directory=str(tmp_path), export=kind)
    (path,) = tmp_path.glob(f"*.{kind.lower()}")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importers = {"FBX": bpy.ops.import_scene.fbx, "GLB": bpy.ops.import_scene.gltf}
    importers[kind](filepath=str(path))
    (armature,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert is_closed(armature, "L", 5) and not is_closed(armature, "R", 5)
