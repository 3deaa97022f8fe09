"""Few keys on few controls, measured on the rig as Blender plays it."""

import bpy
import numpy as np
import pytest

from benchmarks.rig_scenes import add_rigify
from blender_addon.actions.contents import bones_moved, key_times
from blender_addon.actions.slots import fcurves_of
from builders.armatures import MANNEQUIN_LIMBS, retarget
from builders.played import heads, key_by_hand
from builders.takes import stroll

ops = bpy.ops.motionwright


def key_count(armature):
    return sum(len(curve.keyframe_points) for curve in fcurves_of(armature))


def worst(a, b):
    return np.linalg.norm(a - b, axis=-1).max()


def test_a_loop_reduced_to_key_poses_still_closes_and_stays_near(mannequin):
    ops.generate(prompt="walk", loop=True)
    frames = range(1, 80, 2)
    exact = heads(mannequin, mannequin.pose.bones.keys(), frames)
    dense = key_count(mannequin)
    ops.reduce_keys(tolerance=10)
    assert key_count(mannequin) < dense / 4 and mannequin.animation_data.action.use_cyclic
    assert worst(heads(mannequin, mannequin.pose.bones.keys(), frames), exact) <= 0.01


@pytest.mark.one_blender
def test_few_keys_meet_a_pin_within_a_millimetre(mannequin, scene):
    scene.motionwright_keys.reduce_keys = True
    ops.add_pin(bone="hand.R", frame=20, until=26, location=(-0.3, -0.3, 1.3))
    ops.generate(prompt="wave", seconds=2)
    assert worst(heads(mannequin, ["hand.R"], range(20, 27)), np.array((-0.3, -0.3, 1.3))) < 0.001
    assert max(len(curve.keyframe_points) for curve in fcurves_of(mannequin)) < 30


@pytest.mark.one_blender
def test_rigify_gets_keys_only_on_the_controls_in_use_and_an_edit_of_one_is_kept(tmp_path):
    add_rigify("basic_human")
    rig = bpy.context.active_object
    limbs = [f"DEF-{name}" for name in MANNEQUIN_LIMBS]
    rig.pose.bones["upper_arm_parent.L"]["IK_FK"] = 1.0
    rig.pose.bones["thigh_parent.R"]["pole_vector"] = True
    rig.update_tag()
    retarget(stroll(48), tmp_path)
    exact = heads(rig, limbs)
    dense_curves = len(fcurves_of(rig))

    ops.reduce_keys(tolerance=10)
    keyed = bones_moved(curve.data_path for curve in fcurves_of(rig))
    assert worst(heads(rig, limbs), exact) <= 0.01
    assert {"upper_arm_fk.L", "hand_ik.R", "foot_ik.L"} <= keyed
    assert not {"hand_ik.L", "upper_arm_fk.R", "thigh_fk.L"} & keyed
    assert len(fcurves_of(rig)) < dense_curves / 3
    assert len(np.unique(np.concatenate([key_times(curve) for curve in fcurves_of(rig)]))) < len(exact) * 0.6

    bpy.context.scene.frame_set(20)
    key_by_hand(rig, "hand_ik.R", "location", np.add(rig.pose.bones["hand_ik.R"].location, 0.1), 20)
    edited = heads(rig, ["hand_ik.R"], [20])
    ops.regenerate(prompt="walk", frame_start=5, frame_end=40)
    assert worst(heads(rig, ["hand_ik.R"], [20]), edited) < 0.002
