import bpy
import numpy as np
import pytest

from benchmarks.rig_scenes import add_rigify
from blender_addon.actions.contents import bones_moved
from blender_addon.actions.slots import fcurves_of
from blender_addon.batch.report import notes
from builders.armatures import MANNEQUIN_LIMBS, heads, limb_error, retarget
from builders.takes import stroll

TAKE = stroll(12)


def keyed(armature):
    return bones_moved({curve.data_path for curve in fcurves_of(armature)})


def test_rigify_plays_in_ik_and_in_fk_from_keys_on_its_controls(tmp_path):
    add_rigify("basic_human")
    rig, limbs = bpy.context.active_object, [f"DEF-{name}" for name in MANNEQUIN_LIMBS]
    for name in ("hips", "chest", "foot_heel_ik.L", "shin_tweak.R"):
        rig.pose.bones[name].matrix_basis = rig.pose.bones["head"].matrix.to_quaternion().to_matrix().to_4x4()
    retarget(TAKE, tmp_path, plant=False)
    assert {"torso", "hand_ik.L", "hand_fk.L"} <= keyed(rig)
    assert not [name for name in keyed(rig) if name.startswith(("DEF", "ORG", "MCH"))]
    ends = []
    for fk, pole, degrees in ((0.0, False, 1.0), (0.0, True, 1.0), (1.0, False, 0.05)):
        for switch in (bone for bone in rig.pose.bones if "IK_FK" in bone):
            switch["IK_FK"], switch["pole_vector"] = fk, pole
        rig.update_tag()
        assert limb_error(rig, limbs, TAKE) < degrees
        ends.append(heads(rig, limbs[2::3], range(1, 13)))
    assert ends[0] == pytest.approx(ends[2], abs=3e-4) and ends[1] == pytest.approx(ends[2], abs=3e-4)


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_an_exported_rigify_rig_moves_as_one_body(tmp_path, kind):
    add_rigify("basic_human")
    retarget(stroll(2), tmp_path, export=kind, export_folder=str(tmp_path / "game"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    importer = bpy.ops.import_scene.fbx if kind == "FBX" else bpy.ops.import_scene.gltf
    importer(filepath=str(next((tmp_path / "game").iterdir())))
    (rig,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    bpy.context.view_layer.objects.active = rig
    retarget(TAKE, tmp_path, plant=False)
    assert limb_error(rig, [f"DEF-{name}" for name in MANNEQUIN_LIMBS], TAKE) < 0.05
    spine, breast = heads(rig, ["DEF-spine.003", "DEF-breast.L"], [12])[0]
    assert spine[1] < -0.3 and abs(spine - breast).max() < 0.15


@pytest.mark.parametrize("with_pole", [False, True])
def test_a_home_made_ik_rig_is_keyed_on_its_targets(mannequin, tmp_path, with_pole):
    bpy.ops.object.mode_set(mode="EDIT")
    bones = mannequin.data.edit_bones
    for name, head in (("goal", bones["foot.L"].head), ("pole", (0.1, -1, 0.5)), ("look", (0, 0, 2.5))):
        bone = bones.new(name)
        bone.head, bone.use_deform = head, False
        bone.tail = bone.head + bones["foot.L"].vector
    bpy.ops.object.mode_set(mode="OBJECT")
    links = (("shin.L", "IK", "goal"), ("foot.L", "COPY_ROTATION", "goal"), ("head", "DAMPED_TRACK", "look"))
    for owner, kind, target in links:
        link = mannequin.pose.bones[owner].constraints.new(kind)
        link.target, link.subtarget = mannequin, target
    link = mannequin.pose.bones["shin.L"].constraints[0]
    link.chain_count = 2
    if with_pole:
        link.pole_target, link.pole_subtarget, link.pole_angle = mannequin, "pole", -1.2
    retarget(TAKE, tmp_path, plant=False)
    assert limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05
    assert {"goal", "look"} <= keyed(mannequin) and "foot.L" not in keyed(mannequin)
    toes, ankles = heads(mannequin, ["toe.L", "foot.L"], range(1, 13))[..., 2].T
    assert ankles - toes == pytest.approx(0.06, abs=1e-3)


def test_a_constraint_that_keys_cannot_overrule_is_named(mannequin, scene, tmp_path):
    scene.collection.objects.link(empty := bpy.data.objects.new("Camera", None))
    mannequin.pose.bones["head"].constraints.new("DAMPED_TRACK").target = empty
    retarget(TAKE, tmp_path)
    assert "The Damped Track constraint on head overrides" in notes[0]


def test_a_knee_that_the_rigs_own_ik_leaves_off_its_pin_is_reported(scene):
    add_rigify("basic_human")
    armature, place = bpy.context.object, (0.15, -0.3, 0.55)
    bpy.ops.motionwright.add_pin(bone="DEF-shin.L", frame=24, until=30, location=place)
    for limit in (0, 0.6):
        armature.pose.bones["MCH-shin_ik.L"].use_ik_limit_x = bool(limit)
        armature.pose.bones["MCH-shin_ik.L"].ik_max_x = limit
        bpy.ops.motionwright.generate(prompt="crouch", seconds=2)
        miss = np.linalg.norm(heads(armature, ["DEF-shin.L"], [24, 27, 30]) - place, axis=-1).max()
        assert (f"Pin DEF-shin.L is missed by {100 * miss:.1f} cm" in scene.motionwright_shot.warnings) == (
            miss > 1.2e-3
        )
    assert miss > 0.005


def test_an_edited_loop_closes_on_rigifys_stretchy_knees():
    add_rigify("basic_human")
    rig = bpy.context.object
    bpy.ops.motionwright.generate(prompt="jog", seconds=1, loop=True)
    bpy.ops.motionwright.regenerate(prompt="sneak", frame_start=1, frame_end=12)
    ends = [round(frame) for frame in rig.animation_data.action.frame_range]
    hips, knee = heads(rig, ["DEF-spine", "DEF-shin.L"], ends).swapaxes(0, 1)
    assert (knee - hips)[0] == pytest.approx((knee - hips)[1], abs=1e-3)
