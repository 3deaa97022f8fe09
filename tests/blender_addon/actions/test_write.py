import os
import subprocess

import bpy
import numpy as np
import pytest
from mathutils import Euler

from blender_addon.actions.slots import assign
from builders.armatures import MANNEQUIN_LIMBS, evaluated, heads, limb_error, retarget
from builders.takes import stroll

TAKE, FRAMES = stroll(13), range(1, 14)


def test_each_action_plays_and_all_survive_saving(mannequin, tmp_path):
    mannequin.pose.bones["head"].keyframe_insert("location")
    mine = mannequin.animation_data.action.name
    for name in ("first", "second"):
        assert retarget(TAKE, tmp_path, name, plant=False).name == name
        assert limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert {action.name for action in bpy.data.actions if action.users} == {mine, "first", "second"}
    assert len(bpy.data.actions) == 3 and limb_error(bpy.context.active_object, MANNEQUIN_LIMBS, TAKE) < 0.05


@pytest.mark.parametrize(("fps", "base", "frames"), [(60, 1, 31), (30, 1.001, 15)])
def test_keys_start_at_the_current_frame_at_the_scenes_own_rate(
    mannequin, scene, tmp_path, fps, base, frames
):
    scene.render.fps, scene.render.fps_base = fps, base
    scene.frame_set(100)
    assert tuple(retarget(TAKE, tmp_path).frame_range) == (100, 99 + frames)
    assert (scene.render.fps, scene.render.fps_base, scene.frame_current) == (fps, pytest.approx(base), 100)


@pytest.mark.parametrize("mode", ["hips", "root", "object"])
def test_takes_chain_from_where_the_character_stands_without_drift(mannequin, scene, tmp_path, mode):
    scene.motionwright_keys.root_motion, mannequin.location = mode, (1, 2, 3)
    for _ in range(3):
        retarget(TAKE, tmp_path, plant=False)
    assert heads(mannequin, ["hips"], [1])[0, 0, :2] == pytest.approx((1, 2), abs=1e-4)
    start, end = evaluated(mannequin, ["hips"], [1, 13])[:, 0]
    scene.frame_set(13)
    retarget(TAKE, tmp_path, plant=False)
    following = evaluated(mannequin, ["hips"], [13])[0, 0]
    assert following[:3, 3] == pytest.approx((*end[:2, 3], start[2, 3]), abs=1e-4)
    # A root does not follow so slight a turn, and the next take faces as the root does.
    assert following[:2, :3] == pytest.approx((end if mode == "hips" else start)[:2, :3], abs=1e-4)


def test_neither_selection_nor_a_leftover_pose_shows_in_the_result(mannequin, tmp_path):
    retarget(TAKE, tmp_path)
    clean = heads(mannequin, MANNEQUIN_LIMBS, FRAMES)
    assign(mannequin, None)
    for bone in mannequin.pose.bones[2:]:
        bone.matrix_basis = Euler((0.3, 0.2, 0.5)).to_matrix().to_4x4()
        bone.location, bone.scale = (0.1, 0, 0), (1.2,) * 3
    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="DESELECT")
    retarget(TAKE, tmp_path)
    assert heads(mannequin, MANNEQUIN_LIMBS, FRAMES) == pytest.approx(clean, abs=1e-4)
    assert mannequin.mode == "POSE"


def test_an_action_plays_in_full_over_nla_tracks(mannequin, tmp_path):
    earlier = retarget(stroll(5, fps=3), tmp_path, "earlier", nla=True)
    (track,) = mannequin.animation_data.nla_tracks
    track.mute = False
    retarget(TAKE, tmp_path, plant=False)
    assert limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05
    assert track.strips[0].action == earlier


def test_blenders_importer_reproduces_the_positions_of_our_bvh(tmp_path):
    (tmp_path / "take.bvh").write_text(TAKE.bvh())
    code = "from motionwright.files.formats import *; m = read_motion('take.bvh'); write_motion(m, 'a.bvh'); write_motion(m, 'a.npz')"  # noqa: E501
    subprocess.run([os.environ["MOTIONWRIGHT_PYTHON"], "-c", code], cwd=tmp_path, check=True)
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "a.bvh"))
    with np.load(tmp_path / "a.npz") as clip:
        expected = clip["positions"][..., [0, 2, 1]] * (1, -1, 1)
        assert heads(bpy.context.object, clip["joints"].tolist(), FRAMES) == pytest.approx(expected, abs=1e-4)
