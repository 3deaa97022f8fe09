"""Takes on rigs of every kind, judged by Blender's evaluated bones."""

import bpy
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mathutils import Matrix

from benchmarks.rig_scenes import LIMBS, add_mixamo_style, expected_bones, open_rig
from blender_addon.actions.slots import fcurves_of
from blender_addon.rigs.bone_map import stored_map
from builders.armatures import MANNEQUIN_LIMBS, build, evaluated, heads, limb_error, retarget
from builders.humanoids import NAMINGS, humanoid
from builders.takes import LIMB_JOINTS, stroll

TAKE, FRAMES = stroll(12), range(1, 13)


def spans(points):
    """Of each upper arm, forearm, thigh and shin, and between the hips."""
    return np.linalg.norm(
        points[..., [0, 1, 3, 4, 6, 7, 9, 10, 3], :] - points[..., [1, 2, 4, 5, 7, 8, 10, 11, 9], :], axis=-1
    )


@settings(max_examples=20, phases=[Phase.generate])
@given(st.integers(0, 10**6), st.sampled_from([*NAMINGS, "numbers"]), st.sampled_from(["hips", "object"]))
def test_random_humanoids_follow_the_take_on_their_floor(tmp_path_factory, seed, naming, root_motion):
    body = humanoid(seed, naming)
    armature, limbs = build(body), [body.joints[joint] for joint in LIMB_JOINTS]
    bpy.context.scene.motionwright_keys.root_motion = root_motion
    rest = heads(armature, limbs, [1])[0]
    retarget(TAKE, tmp_path_factory.mktemp("takes"), plant=False)
    assert limb_error(armature, limbs, TAKE) < 0.05
    points = heads(armature, limbs, FRAMES)
    assert spans(points) == pytest.approx(np.tile(spans(rest), (len(points), 1)), rel=1e-3)
    ankles = points[:, [5, 11], 2].min(1)
    assert ankles == pytest.approx(rest[5, 2], abs=0.03 * rest[3, 2])


@pytest.mark.parametrize("scale", [(1, 1, 1.3), (-1, 1, 1)])
def test_a_stretched_or_mirrored_object_walks_forward_on_its_floor(mannequin, tmp_path, scale):
    mannequin.scale = scale
    retarget(TAKE, tmp_path, plant=False)
    points = heads(mannequin, ["hips", "toe.L", "toe.R"], FRAMES)
    assert points[-1, 0, 1] < -0.4 and points[:, 1:, 2].min(1) == pytest.approx(0.02 * scale[2], abs=0.01)


def test_a_hundredth_scale_makes_no_giant_and_nothing_is_applied(tmp_path):
    add_mixamo_style()
    armature = bpy.context.active_object

    def rig():
        return armature.matrix_world.copy(), [bone.matrix_local.copy() for bone in armature.data.bones]

    before = rig()
    retarget(TAKE, tmp_path, plant=False)
    hips = heads(armature, ["mixamorig1:Hips"], FRAMES)[:, 0]
    assert hips == pytest.approx(TAKE.root[:, [0, 2, 1]] * (0.01, -0.01, 0.01), abs=0.01)
    assert rig() == before


def test_a_scaled_and_raised_root_bone_carries_the_size_and_the_floor(mannequin, tmp_path):
    mannequin.pose.bones["root"].matrix = (
        Matrix.Translation((1, 0, 2)) @ Matrix.Scale(2, 4) @ mannequin.pose.bones["root"].matrix
    )
    retarget(TAKE, tmp_path, plant=False)
    toes = heads(mannequin, ["toe.L", "toe.R"], FRAMES)[..., 2].min(1)
    assert limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05 and toes == pytest.approx(2.04, abs=0.02)


@pytest.mark.parametrize("mode", ["hips", "root", "object", "in_place"])
def test_root_motion_goes_where_it_is_asked_and_the_hips_keep_their_bounce(mannequin, scene, tmp_path, mode):
    mannequin.location, mannequin.rotation_euler = (2, 1, 0), (0, 0, 1)
    retarget(TAKE, tmp_path, plant=False)
    expected = heads(mannequin, ["hips", "hand.L"], FRAMES)
    scene.motionwright_keys.root_motion = mode
    retarget(TAKE, tmp_path, plant=False)
    actual, root = heads(mannequin, ["hips", "hand.L"], FRAMES), heads(mannequin, ["root"], FRAMES)[:, 0]
    scene.frame_set(FRAMES[-1])
    assert actual[..., 2] == pytest.approx(expected[..., 2], abs=1e-4) and np.ptp(actual[:, 0, 2]) > 0.01
    assert root[:, 2] == pytest.approx(0, abs=1e-5)
    assert (tuple(mannequin.location) != (2, 1, 0)) == (mode == "object")
    if mode == "in_place":
        assert np.ptp(actual[:, 0, :2], axis=0).max() < 0.03
    else:
        assert actual == pytest.approx(expected, abs=1e-4)
        straight_under_the_hips = np.linspace(actual[0, 0, :2], actual[-1, 0, :2], 12)
        assert root[:, :2] == pytest.approx(
            np.tile((2, 1), (12, 1)) if mode == "hips" else straight_under_the_hips, abs=1e-3
        )


def test_root_motion_on_a_rig_without_a_root_bone_goes_on_the_object(scene, tmp_path):
    add_mixamo_style()
    armature = bpy.context.active_object
    scene.motionwright_keys.root_motion = "root"
    retarget(TAKE, tmp_path)
    scene.frame_set(FRAMES[-1])
    hips = heads(armature, ["mixamorig1:Hips"], FRAMES[-1:])[0, 0]
    assert hips[1] < -0.4 and armature.location[:2] == pytest.approx(hips[:2], abs=1e-3)


def test_fingers_relax_on_request_and_carry_over_to_another_rig(scene, tmp_path):
    def curls(armature, body):
        tip = body.names.index(body.joints["left_wrist"]) + 9
        turns = evaluated(armature, [body.joints["left_wrist"], body.names[tip]], [3])[0, :, :3, :3]
        moves = turns @ np.linalg.inv(body.rest[[tip - 9, tip], :3, :3])
        return np.linalg.inv(moves[0]) @ moves[1] @ (1, 0, 0)

    first, second = humanoid(1, "mixamo", plain=True), humanoid(2, "numbers", plain=True)
    source = build(first)
    retarget(TAKE, tmp_path)
    assert curls(source, first) == pytest.approx((1, 0, 0), abs=1e-4)
    scene.motionwright_keys.relax_hands = True
    retarget(TAKE, tmp_path)
    assert curls(source, first)[2] < -0.7
    scene.motionwright_keys.relax_hands = False
    target = build(second)
    bpy.ops.motionwright.retarget_actions(source=source.name)
    assert curls(target, second) == pytest.approx(curls(source, first), abs=1e-3)


def test_fewer_keys_stay_within_the_tolerance(mannequin, scene):
    scene.render.fps, results = 30, []
    scene.motionwright_keys.tolerance = 5
    for reduce_keys in (False, True):
        mannequin.animation_data_clear()
        for bone in mannequin.pose.bones:
            bone.matrix_basis.identity()
        scene.motionwright_keys.reduce_keys = reduce_keys
        bpy.ops.motionwright.generate_list(prompts="a person walks", seconds=3)
        keys = sum(len(curve.keyframe_points) for curve in fcurves_of(mannequin))
        results.append((keys, heads(mannequin, ["hand.L", "hand.R", "foot.L", "toe.R"], range(1, 91))))
    (dense, exact), (sparse, near) = results
    assert sparse <= dense / 3 and np.linalg.norm(near - exact, axis=-1).max() <= 0.005


def test_feet_that_are_planted_stay_still_on_other_proportions(shared, scene):
    body = humanoid(11, plain=True)
    armature, scene.render.fps = build(body), 30
    bpy.ops.motionwright.retarget(directory=str(shared / "takes"), files=[{"name": "Female1_B03_Walk1.bvh"}])
    feet = [body.joints[f"{side}_{joint}"] for side in ("left", "right") for joint in ("ankle", "foot")]
    points = heads(armature, feet, range(1, 231))
    stillest = np.linalg.norm(np.diff(points, axis=0), axis=-1).min(1) * 30
    assert np.percentile(stillest, 75) < 0.005 and points[:, 1::2, 2].min() > 0.01


def test_the_shared_rigs_are_mapped_as_listed_and_follow_the_take(shared, tmp_path):
    for name, expected in list(expected_bones().items())[:-2]:
        if name == "m2m_control_rig.blend" and bpy.app.version < (4, 5):
            continue
        armature = open_rig(name)
        bpy.context.scene.render.fps = 24
        bpy.ops.motionwright.detect_bones()
        found = [stored_map(armature)[joint] for joint in ("pelvis", "head", *LIMB_JOINTS)]
        assert found == [expected[column] for column in ("hips", "head", *LIMBS)]
        armature.motionwright_keeps_clear = False
        retarget(TAKE, tmp_path, plant=False)
        assert limb_error(armature, found[2:], TAKE) < 0.5, name


def test_leftover_ik_chains_with_no_skin_are_not_taken_for_nameless_limbs(shared):
    armature = open_rig("kaykit_knight.glb")
    expected = [armature.data.bones[expected_bones()["kaykit_knight.glb"][column]] for column in LIMBS]
    for number, bone in enumerate(list(armature.data.bones)):
        bone.name = f"Bone{number}"
    bpy.ops.motionwright.detect_bones()
    assert [stored_map(armature)[joint] for joint in LIMB_JOINTS] == [bone.name for bone in expected]
