import bpy
import numpy as np
import pytest
from mathutils import Euler

from blender_addon.directing import live
from builders.watching import all_heads, bone_head, bone_matrix

ops = bpy.ops.motionwright


def test_a_pin_survives_saving_and_is_met_on_a_turned_and_scaled_rig(mannequin, tmp_path):
    mannequin.scale, mannequin.rotation_euler.z = (2, 2, 2), 0.6
    place, turn = (1.6, -3.2, 2.4), Euler((0.3, 0.2, 3.0)).to_quaternion()
    ops.add_pin(bone="hand.R", frame=40, location=place, rotation=turn, until=44)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pins.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "pins.blend"))
    armature = bpy.context.active_object
    ops.generate(prompt="walk", seconds=3)
    for frame in (40, 44):
        head, rotation, _ = bone_matrix(armature, "hand.R", frame).decompose()
        assert tuple(head) == pytest.approx(place, abs=2e-3)
        assert abs(rotation.dot(turn)) > np.cos(np.radians(0.25))
    assert not bpy.context.scene.motionwright_shot.warnings


def test_a_pin_on_one_world_axis(mannequin):
    mannequin.rotation_euler.z = 0.4
    ops.add_pin(bone="head", frame=30, location=(0.9, 50, 50))
    bpy.data.objects["Pin head"].motionwright_pin.position_axes = (True, False, False)
    ops.generate(prompt="walk", seconds=2)
    assert bone_head(mannequin, "head", 30)[0] == pytest.approx(0.9, abs=1e-3)


def test_a_pin_follows_the_prop_it_is_parented_to(scene, mannequin):
    prop = bpy.data.objects.new("Prop", None)
    scene.collection.objects.link(prop)
    for frame, height in ((10, 0.0), (40, 0.4)):
        prop.location.z = height
        prop.keyframe_insert("location", frame=frame)
    ops.add_pin(bone="hand.L", frame=10, until=40, location=(0.25, -0.35, 1.0))
    pin = bpy.data.objects["Pin hand.L"]
    pin.parent = prop
    ops.generate(prompt="stand still", seconds=2)
    assert scene.frame_current == 1
    for frame in (10, 22, 40):
        assert bone_head(mannequin, "hand.L", frame) == pytest.approx(
            tuple(pin.matrix_world.translation), abs=1e-3
        )


def test_no_pin_is_dropped_silently(scene, mannequin):
    ops.add_pin(bone="hand.R", frame=20, location=(0, 0, 6))
    ops.add_pin(bone="head", frame=500)
    ops.generate(prompt="stand still", seconds=2)
    miss = 100 * np.linalg.norm(bone_head(mannequin, "hand.R", 20) - (0, 0, 6))
    assert f"Pin hand.R is missed by {miss:.1f} cm at frame 20" in scene.motionwright_shot.warnings
    assert "Outside the generated frames, wholly or in part: Pin head" in scene.motionwright_shot.warnings
    mannequin.data.bones["hand.R"].name = "paw"
    with pytest.raises(RuntimeError, match=r'"Pin hand\.R" names the bone'):
        ops.generate(prompt="stand still", seconds=2)
    with pytest.raises(RuntimeError, match='no bone called "tail"'):
        ops.add_pin(bone="tail")


def test_in_betweens_from_the_keys_of_an_action(mannequin):
    for frame, step, lift in ((1, 0, -0.5), (50, 1.2, 0.3)):
        mannequin.pose.bones["root"].matrix = mannequin.data.bones["root"].matrix_local
        mannequin.pose.bones["root"].matrix.translation.y = -step
        mannequin.pose.bones["upper_arm.L"].rotation_quaternion = Euler((lift, 0, 0)).to_quaternion()
        mannequin.pose.bones["root"].keyframe_insert("location", frame=frame)
        mannequin.pose.bones["upper_arm.L"].keyframe_insert("rotation_quaternion", frame=frame)
    bones = [name for name in mannequin.pose.bones.keys() if name != "root"]  # noqa: SIM118
    keyed = all_heads(mannequin, [1, 50], bones)
    ops.pin_keys()
    ops.pin_keys()
    assert sum(thing.name.startswith("Key Pose") for thing in bpy.data.objects) == 2
    ops.generate()
    assert mannequin.animation_data.action.name == "In-betweens"
    assert abs(all_heads(mannequin, [1, 50], bones) - keyed).max() < 1e-3
    assert np.ptp(all_heads(mannequin, range(1, 50), ["foot.L", "foot.R"])[..., 2]) > 0.03


def test_a_key_pose_goes_where_its_figure_is_moved(mannequin):
    before = all_heads(mannequin, [1], ["hand.L", "foot.R"])
    ops.pin_pose(frame=40)
    bpy.data.objects["Key Pose"].location.y -= 1.5
    ops.generate(prompt="walk", seconds=2)
    assert abs(all_heads(mannequin, [40], ["hand.L", "foot.R"]) - before - (0, -1.5, 0)).max() < 1e-3


def test_a_bevelled_curve_with_a_ramp_is_followed(mannequin):
    ops.add_path()
    curve = bpy.data.objects["Path"]
    curve.data.bevel_depth, end = 0.2, curve.data.splines[0].bezier_points[-1]
    end.co.z = 0.5
    ops.generate(prompt="walk")
    last = round(mannequin.animation_data.action.frame_range[1])
    assert bone_head(mannequin, "hips", last)[:2] == pytest.approx(
        (curve.matrix_world @ end.co)[:2], abs=2e-3
    )
    assert 0.4 < all_heads(mannequin, [last], ["toe.L", "toe.R"])[..., 2].min() < 0.6
    ops.remove_pin(pin="Path")
    assert len(bpy.data.curves) == 1


def test_a_waypoint_with_a_heading(mannequin):
    ops.add_waypoint(frame=60, location=(1, -2, 0), heading=np.pi / 2)
    ops.generate(prompt="walk", seconds=3)
    assert bone_head(mannequin, "hips", 60)[:2] == pytest.approx((1, -2), abs=1e-3)
    left = bone_head(mannequin, "thigh.L", 60) - bone_head(mannequin, "thigh.R", 60)
    assert left[1] / np.linalg.norm(left) > 0.97


def test_live_update_follows_the_latest_move_and_spares_edited_actions(mannequin):
    bpy.context.window_manager.motionwright_live = True
    ops.add_pin(bone="hand.R", frame=24, location=(-0.3, -0.3, 1.2))
    ops.generate(prompt="stand still", seconds=2)
    ops.select_pin(pin="Pin hand.R")
    pin = bpy.context.active_object
    assert live.follow() is None
    pin.location.z = 1.4
    stale = live.follow()
    stale.advance()
    pin.location.z = 1.6
    live.follow().wait()
    assert stale.cancelled
    assert bone_head(mannequin, "hand.R", 24) == pytest.approx((-0.3, -0.3, 1.6), abs=1e-3)
    assert bpy.data.actions.keys() == ["stand still"]

    mannequin.pose.bones["head"].keyframe_insert("location", frame=99)
    pin.location.z = 1.3
    live.follow().wait()
    assert len(bpy.data.actions) == 2


def test_a_missed_waypoint_is_named_and_a_picked_pin_is_shown(scene, mannequin):
    ops.add_waypoint(frame=10, until=20, location=(0, 0, 0))
    ops.add_waypoint(frame=24, location=(0, -50, 0))
    ops.generate(prompt="run", seconds=1)
    assert "Waypoint.001 is missed by" in scene.motionwright_shot.warnings
    assert bpy.data.objects["Waypoint.001"].motionwright_pin.miss
    bpy.context.view_layer.objects.active = bpy.data.objects["Waypoint"]
    bpy.data.objects["Waypoint"].select_set(True)
    bpy.context.view_layer.update()
    assert scene.objects[scene.motionwright_shot.pin_index].name == "Waypoint"


def test_an_action_on_a_ramp_is_changed_and_continued_at_its_own_height(mannequin):
    def floor(frames):
        return all_heads(mannequin, frames, ["toe.L", "toe.R"])[..., 2].min(1).mean()

    ops.add_path()
    bpy.data.objects["Path"].data.splines[0].bezier_points[-1].co.z = 0.9
    ops.generate(prompt="walk")
    last = round(mannequin.animation_data.action.frame_range[1])
    ramp = floor(range(last - 30, last - 10))
    ops.regenerate(prompt="walk", frame_start=last - 34, frame_end=last - 8, seed=3)
    assert ramp > 0.2 and floor(range(last - 30, last - 10)) == pytest.approx(ramp, abs=0.12)
    ops.generate(prompt="stand still", seconds=2, start="ACTION")
    assert floor([last + 40]) == pytest.approx(0.9, abs=0.1)
    ops.generate(prompt="wave", seconds=2)
    assert floor([last + 60]) == pytest.approx(0.9, abs=0.1)
    mannequin.location.x = 5
    mannequin.animation_data_clear()
    for bone in mannequin.pose.bones:
        bone.matrix_basis.identity()
    ops.generate(prompt="wave", seconds=2)
    assert floor([last + 80]) < 0.05


def test_a_path_is_followed_as_it_is_being_edited(mannequin):
    ops.add_path()
    ops.select_pin(pin="Path")
    bpy.ops.object.mode_set(mode="EDIT")
    end = bpy.data.objects["Path"].data.splines[0].bezier_points[-1]
    end.co.x = -2
    ops.generate(prompt="walk")
    assert bone_head(mannequin, "hips", round(mannequin.animation_data.action.frame_range[1]))[
        0
    ] == pytest.approx(-2, abs=0.01)
    bpy.ops.object.mode_set(mode="OBJECT")
