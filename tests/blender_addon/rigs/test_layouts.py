"""Well-known rigs and odd ones, judged against a plain rig of the same figure that plays the same take."""

import bpy
import numpy as np
import pytest

from blender_addon.actions.contents import bones_moved
from blender_addon.actions.slots import fcurves_of
from blender_addon.batch import report
from builders import layouts
from builders.armatures import evaluated, heads, retarget
from builders.sketches import SIDES, along, at, plain, skin_points
from builders.takes import stroll

pytestmark = pytest.mark.one_blender

TAKE = stroll(16)
FRAMES = (1, 6, 11, 16)


def ends_of_bones(armature, sketch, names, moved_by):
    """Where the resting heads and tails of the bones `names` are taken by the bones `moved_by`."""
    rest = np.array([armature.data.bones[name].matrix_local for name in moved_by])
    displacements = evaluated(armature, moved_by, FRAMES) @ np.linalg.inv(rest)
    points = np.array([[[*sketch.bones[name].head, 1], [*sketch.bones[name].tail, 1]] for name in names])
    return np.einsum("fbij,bej->fbei", displacements, points)[..., :3]


def strays(sketch, folder):
    """The armature after the take, and how far each bone with skin is from where a plain rig has that skin."""
    names = [name for name, bone in sketch.bones.items() if bone.part]
    reference = plain().build("Plain")
    retarget(TAKE, folder, plant=False)
    expected = ends_of_bones(reference, sketch, names, [sketch.bones[name].part for name in names])
    armature = sketch.build()
    retarget(TAKE, folder, plant=False)
    distances = np.linalg.norm(ends_of_bones(armature, sketch, names, names) - expected, axis=-1)
    return armature, dict(zip(names, distances.max((0, 2)).round(4).tolist(), strict=True))


def assert_follows(sketch, folder, metres=0.003):
    armature, distances = strays(sketch, folder)
    assert {name: distance for name, distance in distances.items() if distance > metres} == {}
    assert not report.notes and not report.problems
    return armature


def keyed(armature):
    return bones_moved({curve.data_path for curve in fcurves_of(armature)})


@pytest.mark.parametrize("root_motion", ["hips", "root"])
def test_unreal_5_moves_its_ik_bones_with_the_hands_and_feet(scene, tmp_path, root_motion):
    scene.motionwright_keys.root_motion = root_motion
    armature, distances = strays(layouts.unreal_5(), tmp_path)
    assert max(distances.values()) < 0.003
    markers = evaluated(armature, ["ik_foot_l", "ik_foot_r", "ik_hand_l", "ik_hand_r", "ik_hand_gun"], FRAMES)
    assert markers == pytest.approx(
        evaluated(armature, ["foot_l", "foot_r", "hand_l", "hand_r", "hand_r"], FRAMES), abs=1e-4
    )
    assert keyed(armature).isdisjoint({"interaction", "center_of_mass"})
    assert heads(armature, ["ik_foot_root"], FRAMES) == pytest.approx(
        heads(armature, ["root"], FRAMES), abs=1e-5
    )


def test_valves_helper_bones_are_not_taken_for_its_arms(tmp_path):
    armature = assert_follows(layouts.valve(), tmp_path)
    assert {"ValveBiped.Bip01_L_Ulna", "ValveBiped.Bip01_L_Wrist"} <= keyed(armature)


@pytest.mark.parametrize(("fk", "root_motion"), [(0, "hips"), (0, "root"), (1, "hips")])
def test_auto_rig_pro_is_keyed_on_its_controls_alone(scene, tmp_path, fk, root_motion):
    scene.motionwright_keys.root_motion = root_motion
    armature, distances = strays(layouts.auto_rig_pro(fk), tmp_path)
    assert {name: distance for name, distance in distances.items() if distance > 0.003} == {}
    assert all(name.startswith("c_") for name in keyed(armature))
    assert {"c_traj", "c_root_master.x", "c_foot_ik.l", "c_leg_pole.l", "c_leg_fk.l"} <= keyed(armature)


@pytest.mark.parametrize("ik", [1, 0])
def test_cloudrig_is_keyed_on_its_controls_alone(tmp_path, ik):
    armature = assert_follows(layouts.cloudrig(ik), tmp_path)
    assert {name.partition("-")[0] for name in keyed(armature)} <= {
        "root",
        "TORSO",
        "HIP",
        "ROOT",
        "FK",
        "IK",
        "RIK",
    }


@pytest.mark.parametrize("every_bone", [True, False])
@pytest.mark.parametrize("layout", [layouts.auto_rig_pro, layouts.cloudrig])
def test_a_control_rig_that_has_lost_its_constraints_still_moves_as_one_body(tmp_path, layout, every_bone):
    assert_follows(layouts.exported(layout(), every_bone), tmp_path)


def test_a_body_bone_above_the_hips_travels_with_them(tmp_path):
    sketch = plain(root=True)
    sketch.add("Body", at("pelvis") + (0, 0, 0.02), at("waist"), "root", part="pelvis")
    for name in ("pelvis", "left_hip", "right_hip"):
        sketch.bones[name].parent = "Body"
    assert_follows(sketch, tmp_path)


def test_a_bone_on_the_floor_that_holds_the_belly_is_no_root(tmp_path):
    sketch = plain()
    sketch.add("Body", at("floor"), at("chest"), part="pelvis")
    sketch.bones["pelvis"].parent = "Body"
    assert max(strays(sketch, tmp_path)[1].values()) < 0.003


def test_loose_boots_follow_the_feet(tmp_path):
    sketch = plain()
    for side in SIDES:
        sketch.add(f"Boot.{side}", at("ankle", side), at("ankle", side) + (0, -0.15, 0), part=f"{side}_ankle")
    assert_follows(sketch, tmp_path)


def test_a_skeleton_with_no_hierarchy_is_animated_whole(tmp_path):
    sketch = plain(root=True)
    for name, bone in sketch.bones.items():
        bone.parent = None if name == "root" else "root"
    assert_follows(sketch, tmp_path)


def test_twist_bones_that_hang_from_the_segment_above_follow_their_own(tmp_path):
    sketch = plain()
    for side in SIDES:
        sketch.on("shoulder", f"{side} UpArmTwist", f"{side}_collar", side, (0, 0.5), skin=True)
        sketch.on("elbow", f"{side} ForeTwist", f"{side}_shoulder", side, (0, 0.5), skin=True)
        sketch.on("elbow", f"{side} ForeTwist1", f"{side} ForeTwist", side, (0.5, 1), skin=True)
    assert_follows(sketch, tmp_path)


def test_eyes_keep_looking_ahead_at_a_target_that_has_no_parent(tmp_path):
    sketch = plain(root=True)
    eye = along("head", 0.4) + (0.03, -0.08, 0)
    sketch.add("eye", eye, eye + (0, -0.05, 0), "head", part="head")
    sketch.constrain("eye", "DAMPED_TRACK", sketch.marker("gaze", eye + (0, -0.4, 0), "root"))
    assert_follows(sketch, tmp_path)


def test_hips_that_copy_only_a_controls_rotation_still_travel(tmp_path):
    sketch = plain()
    sketch.constrain("pelvis", "COPY_ROTATION", sketch.on("pelvis", "sway", None))
    assert_follows(sketch, tmp_path)


def test_skin_far_from_the_body_stays_and_is_named(tmp_path):
    sketch = plain(root=True)
    sketch.add("Crate", (1.2, 0, 0.1), (1.2, 0, 0.5), "root", part="pelvis")
    armature = sketch.build()
    retarget(TAKE, tmp_path)
    assert "Crate" not in keyed(armature)
    assert ["The skin on Crate is not attached" in note for note in report.notes] == [True]


@pytest.mark.parametrize("toe_bones", ["none", "without skin"])
def test_long_stiff_shoes_roll_over_their_tips(toe_bones):
    sketch = plain()
    for side in SIDES:
        sketch.bones[f"{side}_ankle"].tail = at("ankle", side) + (0, -0.32, -0.06)
        sketch.bones[f"{side}_foot"].part = None
        if toe_bones == "none":
            del sketch.bones[f"{side}_foot"]
    armature = sketch.build()
    bpy.ops.motionwright.generate(prompt="walk", seconds=3)
    lowest = skin_points(armature, range(1, 72, 2))[..., 2].min(1)
    assert lowest.min() > -0.03 and np.median(lowest) < 0.02


def test_skin_that_goes_under_the_floor_is_named(tmp_path):
    sketch = plain()
    sketch.add("Spur", at("ankle"), at("ankle") + (0, 1.2, 0), "left_knee", part="left_knee")
    sketch.add("Lance", at("knee"), at("knee") + (0, -1.5, 0), "left_knee", part="left_knee")
    armature = sketch.build()
    retarget(TAKE, tmp_path)
    depth = -skin_points(armature, range(1, 17))[..., 2].min()
    assert [f"goes about {100 * depth:.0f} cm under the floor" in note for note in report.notes] == [True]


def test_stretching_chains_of_no_known_family_are_moved_through_what_drives_them(tmp_path):
    armature = assert_follows(layouts.renamed(layouts.cloudrig(), "STR-", "Tweak-"), tmp_path)
    assert {"FK-Thigh.L", "IK-Foot.L"} <= keyed(armature)


@pytest.mark.parametrize("has_ik", [True, False])
def test_feet_that_hang_from_the_root_as_ik_goals_stay_on_their_legs(tmp_path, has_ik):
    sketch = plain(root=True)
    for side in SIDES:
        sketch.bones[f"{side}_ankle"].parent = "root"
        pole = sketch.marker(f"PoleTarget.{side}", at("knee", side) + (0, -0.5, 0), "root")
        if has_ik:
            sketch.ik(f"{side}_knee", f"{side}_ankle", pole)
    assert_follows(sketch, tmp_path)


@pytest.mark.parametrize(
    ("layout", "bone"), [(layouts.auto_rig_pro, "forearm_stretch.r"), (layouts.cloudrig, "DEF-Wrist_1.R")]
)
def test_a_pin_on_a_stretching_bone_is_met_when_a_range_is_made_again(scene, layout, bone):
    armature = layout().build()
    scene.motionwright_keys.root_motion = "root"
    bpy.ops.motionwright.generate(prompt="stand", seconds=1.5)
    place = (-0.3, -0.2, 1.35)
    bpy.ops.motionwright.add_pin(bone=bone, frame=20, location=place)
    bpy.ops.motionwright.regenerate(prompt="wave", frame_start=8, frame_end=32)
    assert heads(armature, [bone], [20])[0, 0] == pytest.approx(place, abs=0.005)
