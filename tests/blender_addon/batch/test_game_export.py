"""Exports for game engines, read back by three.js and judged by the Khronos validator."""

import json
import os
import subprocess

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from benchmarks.rig_scenes import add_mixamo_style, add_rigify
from blender_addon.batch import copies
from blender_addon.batch.report import problems
from builders.armatures import heads, retarget
from builders.readers import played
from builders.scene_states import settings_of
from builders.takes import stroll

FPS = 24
FRAMES = list(range(1, 25))
BONES = ["hips", "head", "hand.R", "foot.L"]
export = bpy.ops.motionwright.export_actions


def walk(armature, folder, name="walk"):
    bpy.context.scene.render.fps = FPS
    retarget(stroll(len(FRAMES)), folder)
    armature.animation_data.action.name = name


def y_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * (1, 1, -1)


def from_start(points):
    """A clip starts with its root at the origin, so only heights and moves can be compared."""
    return points - points[0, 0] * (1, 0, 1)


def heads_in(clip, names):
    return np.array([clip["heads"][name] for name in names]).swapaxes(0, 1)


def is_untransformed(node):
    return np.allclose([*node["position"], *node["turn"], *node["scale"]], [0] * 6 + [1] * 4, atol=1e-5)


@pytest.mark.parametrize(
    ("target", "suffix", "units", "top"),
    [("GODOT", "glb", 1, "Mannequin"), ("UNITY", "fbx", 1, "Mannequin"), ("UNREAL", "fbx", 100, "Armature")],
)
def test_one_file_plays_every_clip_with_its_travel_on_the_root(
    mannequin, tmp_path, target, suffix, units, top
):
    walk(mannequin, tmp_path)
    expected = y_up(heads(mannequin, BONES, FRAMES))
    mannequin.animation_data.action.pose_markers.new("my sound").frame = 13
    walk(mannequin, tmp_path, "again")
    before = settings_of(mannequin), bpy.data.actions.keys()

    export(directory=str(tmp_path / "out"), target=target, one_file=True)

    assert (settings_of(mannequin), bpy.data.actions.keys()) == before
    (path,) = (tmp_path / "out").iterdir()
    assert path.name == f"Mannequin.{suffix}"
    file = played(path, FPS)
    nodes = file["nodes"]
    assert not file["problems"] and set(file["clips"]) == {"walk", "again"}
    assert (nodes["hips"]["parent"], nodes["root"]["parent"], nodes[top]["parent"]) == ("root", top, None)
    assert all(is_untransformed(nodes[name]) for name in (top, "root", *file["meshes"]))
    low, high = np.array(file["bounds"]) / units
    assert low[1] == pytest.approx(0, abs=0.01) and 1.6 < high[1] < 1.9 and high[0] > 0.6

    clip = file["clips"]["walk"]
    assert abs(from_start(heads_in(clip, BONES) / units) - from_start(expected)).max() < 1e-3
    root = np.array(clip["heads"]["root"]) / units
    assert abs(root[0]).max() < 1e-4 and abs(root[:, 1]).max() < 1e-4
    assert root[-1] == pytest.approx((expected[-1, 0] - expected[0, 0]) * (1, 0, 1), abs=0.01)
    assert root[-1, 2] > 0.3
    if suffix == "glb":
        assert {"name": "my sound", "time": 0.5} in clip["events"]
    else:
        assert json.dumps({"name": "my sound", "time": 0.5}).encode() in path.read_bytes()


@pytest.mark.one_blender
def test_rigify_comes_out_as_one_plain_chain(tmp_path, monkeypatch):
    monkeypatch.setattr("blender_addon.batch.copies.has_window", lambda: True)  # The hidden Blender plays it.
    add_rigify()
    rig = bpy.context.object
    walk(rig, tmp_path)
    deforming = [bone.name for bone in rig.data.bones if bone.use_deform]
    expected = y_up(heads(rig, deforming, FRAMES))

    export(directory=str(tmp_path / "out"), target="GODOT")

    file = played(tmp_path / "out/walk.glb", FPS)
    parents = {name: node["parent"] for name, node in file["nodes"].items()}
    assert not file["problems"] and {name for name in parents if "-" in name} == set(deforming)
    assert [name for name, parent in parents.items() if parent == "root"] == ["DEF-spine"]
    wanted = {
        "DEF-thigh.L": "DEF-spine",
        "DEF-shin.L": "DEF-thigh.L",
        "DEF-thigh.L.001": "DEF-thigh.L",
        "DEF-shoulder.R": "DEF-spine.003",
        "DEF-upper_arm.R": "DEF-shoulder.R",
        "DEF-hand.R": "DEF-forearm.R",
        "DEF-palm.01.R": "DEF-hand.R",
        "DEF-f_index.01.R": "DEF-palm.01.R",
    }
    assert {name: parents[name] for name in wanted} == wanted
    assert abs(from_start(heads_in(file["clips"]["walk"], deforming)) - from_start(expected)).max() < 1e-3


@pytest.mark.one_blender
def test_a_rig_in_centimetres_with_no_root_and_a_sword_stands_at_the_origin(tmp_path):
    add_mixamo_style()
    rig = bpy.context.object
    hand = next(bone.name for bone in rig.data.bones if bone.name.endswith("RightHand"))
    names = [rig.data.bones[0].name, hand]
    bpy.ops.mesh.primitive_cube_add(size=0.02)
    sword = bpy.context.object
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", hand
    bpy.context.view_layer.update()
    sword.matrix_world = np.eye(4)
    sword.matrix_world.translation = (0, 0, 3)
    bpy.context.view_layer.objects.active = rig
    bpy.context.scene.motionwright_keys.root_motion = "object"
    walk(rig, tmp_path)
    # The object is the root here, and a clip starts with its root facing the front.
    bpy.context.scene.frame_set(FRAMES[0])
    unturned = np.array(Matrix.Rotation(rig.matrix_world.to_euler().z, 3, "Z"))
    expected = y_up(heads(rig, names, FRAMES) @ unturned)
    bpy.context.scene.frame_set(FRAMES[-1])
    sword_at_the_end = y_up(np.array(sword.matrix_world.translation) @ unturned)

    export(directory=str(tmp_path / "out"), target="UNITY", export="GLB")

    file = played(tmp_path / "out/walk.glb", FPS)
    clip = file["clips"]["walk"]
    found = heads_in(clip, names)
    assert not file["problems"] and all(
        np.allclose(node["scale"], 1, atol=1e-4) for node in file["nodes"].values()
    )
    assert abs(from_start(found) - from_start(expected)).max() < 1e-3
    assert clip["heads"]["root"][-1][2] > 0.3 and file["bounds"][1][1] == pytest.approx(3.01, abs=1e-3)
    shifted = sword_at_the_end + (found[0, 0] - expected[0, 0])
    assert clip["lastBounds"][0][0] == pytest.approx(shifted[0], abs=0.02)


@pytest.mark.one_blender
def test_a_loop_is_named_for_godot_and_needs_no_mesh(mannequin, tmp_path):
    bpy.ops.motionwright.generate_list(prompts="walk (loop)")
    export(directory=str(tmp_path), target="GODOT", with_mesh=False)
    file = played(tmp_path / "walk.glb", 24)
    assert not (file["problems"] or file["meshes"]) and list(file["clips"]) == ["walk-loop"]
    clip = file["clips"]["walk-loop"]
    from_the_root = heads_in(clip, BONES) - heads_in(clip, ["root"])
    assert abs(from_the_root[-1] - from_the_root[0]).max() < 1e-3
    assert {event["name"] for event in clip["events"]} == {"footfall.L", "footfall.R"}


@pytest.mark.one_blender
def test_a_vrma_plays_on_a_humanoid_as_the_action_did(mannequin, tmp_path):
    bpy.context.scene.render.fps = FPS
    bpy.ops.motionwright.generate_list(prompts="punch", seconds=len(FRAMES) / FPS)
    expected = y_up(heads(mannequin, [*BONES, "index.03.R"], FRAMES))
    export(directory=str(tmp_path), export="VRMA")
    assert not problems

    file = played(tmp_path / "punch.vrma", FPS)
    (clip,) = file["clips"].values()
    found = heads_in(clip, ["hips", "head", "rightHand", "leftFoot", "rightIndexDistal"])
    assert not file["problems"]
    assert abs(from_start(found) - from_start(expected)).max() < 0.02
    with pytest.raises(RuntimeError, match="holds one animation"):
        export(directory=str(tmp_path), export="VRMA", one_file=True)


@pytest.mark.one_blender
def test_the_command_line_exports_for_a_game_too(mannequin, tmp_path, monkeypatch):
    monkeypatch.setenv("MOTIONWRIGHT_BLENDER", copies.this_blender())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"), copy=True)
    (tmp_path / "take.bvh").write_text(stroll(len(FRAMES)).bvh())
    arguments = ["retarget", "take.bvh", "--rig", "hero.blend", "--target", "unreal", "-o", "walk.fbx"]
    subprocess.run(
        [os.environ["MOTIONWRIGHT_PYTHON"], "-m", "motionwright", *arguments], cwd=tmp_path, check=True
    )
    file = played(tmp_path / "walk.fbx", FPS)
    assert file["nodes"]["root"]["parent"] == "Armature" and file["meshes"]
    assert file["clips"]["walk"]["heads"]["root"][-1][2] > 30


@pytest.mark.one_blender
def test_a_skeleton_that_rests_with_its_hips_at_the_origin_stands_on_the_floor(tmp_path):
    (tmp_path / "take.bvh").write_text(stroll(len(FRAMES)).bvh())
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "take.bvh"))
    rig = bpy.context.object
    names = rig.data.bones.keys()
    expected = y_up(heads(rig, names, FRAMES))
    export(directory=str(tmp_path / "out"), target="GODOT")
    found = heads_in(played(tmp_path / "out/take.glb", FPS)["clips"]["take"], names)
    assert abs(found - expected)[..., 1].max() < 1e-3 * expected[..., 1].max()
