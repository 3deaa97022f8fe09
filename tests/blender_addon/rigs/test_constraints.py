"""Constraints, drivers and object transforms that get in the way of keys."""

import bpy
import numpy as np
import pytest

from blender_addon.batch import report
from builders.armatures import heads, retarget
from builders.sketches import at, plain
from builders.takes import stroll

TAKE = stroll(12)
PLACE = (-0.3, -0.45, 1.2)


def pin_miss(armature, bone, frame=30):
    bpy.ops.motionwright.add_pin(bone=bone, frame=frame, location=PLACE)
    bpy.ops.motionwright.generate(prompt="walk", seconds=1.5)
    return np.linalg.norm(heads(armature, [bone], [frame])[0, 0] - PLACE)


def limit_to_hinge(sketch, bone, least, most):
    axes = {f"use_limit_{axis}": True for axis in "xyz"}
    sketch.constrain(bone, "LIMIT_ROTATION", owner_space="LOCAL", min_x=least, max_x=most, **axes)


@pytest.mark.parametrize(("least", "most"), [(-2.4, 0.1), (-0.3, 0.1)])
def test_a_pin_is_met_around_a_limited_elbow(scene, least, most):
    sketch = plain()
    limit_to_hinge(sketch, "right_elbow", least, most)
    assert pin_miss(sketch.build(), "right_wrist") < 1e-3
    assert not scene.motionwright_shot.warnings


def test_feet_stay_planted_under_knees_that_are_limited_to_hinges(scene):
    sketch = plain()
    for knee in ("left_knee", "right_knee"):
        limit_to_hinge(sketch, knee, -2.5, 0.2)
    armature = sketch.build()
    bpy.ops.motionwright.generate(prompt="walk", seconds=2)
    feet = heads(armature, ["left_foot", "right_foot", "left_ankle", "right_ankle"], range(1, 49))
    stillest = np.linalg.norm(np.diff(feet, axis=0), axis=-1).min(1) * scene.render.fps
    assert np.percentile(stillest, 75) < 0.01 and not scene.motionwright_shot.warnings


def test_a_limit_that_holds_the_hips_back_is_named(tmp_path):
    sketch = plain()
    sketch.constrain("pelvis", "LIMIT_LOCATION", owner_space="WORLD", use_min_y=True, min_y=-0.1)
    sketch.build()
    retarget(TAKE, tmp_path)
    assert ["Limit Location constraint on pelvis holds it back" in note for note in report.notes] == [True]


@pytest.mark.parametrize("root", [True, False])
def test_an_object_that_a_constraint_holds_leaves_the_travel_to_its_bones(scene, root):
    armature = plain(root).build()
    scene.collection.objects.link(mark := bpy.data.objects.new("Mark", None))
    armature.constraints.new("COPY_LOCATION").target = mark
    scene.motionwright_keys.root_motion = "object"
    assert pin_miss(armature, "right_wrist") < 1e-3
    assert f"so its {'root bone travels' if root else 'hips travel'}" in scene.motionwright_shot.warnings


def test_an_unevenly_scaled_object_travels_without_changing_the_motion(scene, tmp_path):
    armature = plain().build()
    armature.scale = (1.4, 0.8, 1)
    bones = ["pelvis", "left_wrist", "right_ankle"]
    retarget(TAKE, tmp_path)
    expected = heads(armature, bones, range(1, 13))
    scene.motionwright_keys.root_motion = "object"
    retarget(TAKE, tmp_path)
    assert heads(armature, bones, range(1, 13)) == pytest.approx(expected, abs=1e-4)
    scene.frame_set(12)
    assert armature.location[:2] == pytest.approx(expected[-1, 0, :2], abs=1e-3)


def test_an_ik_goal_that_copies_its_own_hand_is_keyed_and_the_cycle_is_named(scene):
    sketch = plain()
    sketch.on("wrist", "goal", "pelvis", "right")
    sketch.marker("turn", at("elbow", "right") + (0, -0.6, 0))
    sketch.constrain("goal", "COPY_ROTATION", "right_wrist")
    sketch.constrain("right_elbow", "IK", "goal", chain_count=2)
    sketch.constrain("right_elbow", "COPY_ROTATION", "turn")
    armature = sketch.build()
    pin_miss(armature, "right_wrist")
    settled = heads(armature, ["right_wrist"], [30, 30, 30])[-1, 0]
    assert settled == pytest.approx(PLACE, abs=1e-3)
    assert "The IK target goal depends on the bones that it moves" in scene.motionwright_shot.warnings


def test_a_control_that_adds_to_a_bone_leaves_it_its_keys(tmp_path):
    sketch = plain()
    sketch.marker("bend", at("chest") + (0, 0.3, 0), "pelvis")
    sketch.constrain(
        "spine3", "COPY_ROTATION", "bend", mix_mode="ADD", owner_space="LOCAL", target_space="LOCAL"
    )
    wrists = []
    for figure in (plain(), sketch):
        armature = figure.build()
        retarget(TAKE, tmp_path)
        wrists.append(heads(armature, ["left_wrist"], [4, 8]))
    assert wrists[1] == pytest.approx(wrists[0], abs=1e-4) and not report.notes


def test_a_driver_that_overrules_the_keys_is_named(tmp_path):
    armature = plain().build()
    armature.pose.bones["left_shoulder"].rotation_mode = "XYZ"
    for curve in armature.pose.bones["left_shoulder"].driver_add("rotation_euler"):
        curve.driver.expression = "0"
    retarget(TAKE, tmp_path)
    assert ["takes left_wrist" in note for note in report.notes] == [True]
