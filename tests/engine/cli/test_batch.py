"""`retarget` and `batch`, with a real hidden Blender for FBX, glTF and .blend."""

import json
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from builders.fbx_files import Fbx
from builders.scene_files import VRM_PARTS, Gltf, Skeleton
from builders.takes import LIMB_JOINTS, NAMES, TO_Z_UP, degrees_apart, directions, stroll
from motionwright.body.skeleton import joint_index
from motionwright.cli.main import app
from motionwright.errors import InputError
from motionwright.files.blender import _KEPT
from motionwright.files.bvh import Bvh
from motionwright.files.fbx.document import Fbx as FbxDocument
from motionwright.files.fbx.rewriting import modern_fbx
from motionwright.files.fbx.tree import read_fbx_tree
from motionwright.files.formats import read_motion
from motionwright.files.gltf.tree import read_gltf_tree
from motionwright.files.rig_files import open_rig
from motionwright.files.targets import Output, read_targets
from motionwright.rigs.keyframes import KeyingOptions
from motionwright.rigs.retarget import retarget

TAKE = stroll()
SKELETON = Skeleton.of(TAKE)
_SAVE_MANNEQUIN = """
import bpy, sys
from benchmarks.rig_scenes import MIXAMO, open_rig
from examples.studio import addon
with addon():
    armature = open_rig(MIXAMO)
    script = bpy.data.texts.new("run_me.py")
    script.write(f"open({sys.argv[1] + '.ran'!r}, 'w')")
    script.use_module = True
    armature.driver_add("color", 0).driver.expression = f"bool(open({sys.argv[1] + '.ran'!r}, 'w'))"
    armature.data.pose_position = "REST"
    put_away = bpy.data.collections.new("Put away")
    for thing in (armature, *armature.children):
        thing.hide_select = True
        put_away.objects.link(thing)
        bpy.context.scene.collection.objects.unlink(thing)
    bpy.context.scene.collection.children.link(put_away)
    bpy.context.view_layer.layer_collection.children[0].exclude = True
    bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
"""


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def limb_error(path):
    motion = read_motion(path)
    points = retarget(motion, None, plant=False).positions[:, [joint_index(name) for name in LIMB_JOINTS]]
    return degrees_apart(directions(points[:: round(motion.fps / 12)]), TAKE.directions[::2])


@pytest.fixture
def takes(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    (folder / "one.bvh").write_text(TAKE.bvh(), "utf-8")
    return folder


@pytest.fixture(scope="module")
def blender():
    if not find_spec("bpy"):
        pytest.skip("needs the bpy module")


@pytest.fixture(scope="module")
def character(blender, tmp_path_factory, pytestconfig):
    """It has no root bone, is put away in every way that Blender offers, and would run code if it were let."""
    path = tmp_path_factory.mktemp("rig") / "hero.blend"
    subprocess.run(
        [sys.executable, "-c", _SAVE_MANNEQUIN, path], check=True, cwd=pytestconfig.rootpath, timeout=120
    )
    path.with_suffix(".blend.ran").unlink(missing_ok=True)
    return path


def test_a_take_goes_onto_a_bvh_skeleton_with_its_own_names_and_axes(takes, tmp_path):
    (rig := tmp_path / "rig.bvh").write_text(
        stroll(30).bvh("XYZ", z_up=True, rename=lambda name: f"hero:{name}"), "utf-8"
    )
    assert (
        run("retarget", takes / "one.bvh", "--rig", rig, "--no-plant", "-o", tmp_path / "out.bvh").exit_code
        == 0
    )
    assert Bvh.read(tmp_path / "out.bvh").joints[0].name == "hero:Hips"
    assert limb_error(tmp_path / "out.bvh") < 0.01


@pytest.mark.parametrize("suffix", ["fbx", "glb", "bvh"])
def test_a_take_survives_export_on_a_character_and_import(takes, tmp_path, character, suffix):
    output = tmp_path / "Герой" / f"out.{suffix}"
    result = run("retarget", takes / "one.bvh", "--rig", character, "--no-plant", "-o", output)
    assert result.exit_code == 0, result.exception
    assert limb_error(output) < 0.1
    assert suffix == "bvh" or b"Mannequin shell" in output.read_bytes()
    assert not character.with_suffix(".blend.ran").exists()


def test_one_bad_file_is_reported_and_the_rest_finish(takes, tmp_path, character):
    (takes / "cut.bvh").write_text(TAKE.bvh()[:300], "utf-8")
    (takes / "junk.fbx").write_text("junk", "utf-8")
    (takes / "._one.bvh").write_text("left by macOS", "utf-8")
    (takes / "two.BVH").write_text(TAKE.bvh(), "utf-8")
    result = run("batch", takes, "--rig", character, "--format", "npz", "--fps", 60, "-o", tmp_path / "out")
    assert (
        "2 failed" in str(result.exception)
        and "cut.bvh, line" in result.output
        and "junk.fbx" in result.output
    )
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["one.npz", "two.npz"]
    assert read_motion(tmp_path / "out/one.npz").fps == 60


def test_a_batch_overwrites_only_when_asked_and_each_rig_gets_a_folder(takes, tmp_path):
    arguments = "batch", takes, "--rig", takes / "one.bvh", "--rig", takes / "one.bvh", "-o", tmp_path / "out"
    assert run(*arguments).exit_code == 0
    (kept := tmp_path / "out/one 2/one.bvh").write_text("mine", "utf-8")
    assert "already exists" in run(*arguments).output and kept.read_text("utf-8") == "mine"
    assert run(*arguments, "--overwrite").exit_code == 0 and kept.read_text("utf-8") != "mine"


def test_prompts_become_files_with_safe_names(tmp_path):
    (prompts := tmp_path / "prompts.txt").write_text("walk\n# later\n\n../jump?\n", "utf-16")
    assert run("batch", "--prompts", prompts, "--seconds", 1, "-o", tmp_path / "out").exit_code == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_jump_.bvh", "walk.bvh"]
    assert np.ptp(read_motion(tmp_path / "out/walk.bvh").root[:, 2]) > 0.1


def test_a_preset_is_used_and_checked(takes, tmp_path):
    arguments = "retarget", takes / "one.bvh", "--rig", takes / "one.bvh", "-o", tmp_path / "out.bvh"
    for preset, message in (
        ({"format": 1, "bones": {"head": "Skull"}}, "lacks: Skull"),
        ({"format": 2}, "format"),
    ):
        (tmp_path / "map.json").write_text(json.dumps(preset), "utf-8")
        error = run(*arguments, "--bone-map", tmp_path / "map.json").exception
        assert isinstance(error, InputError) and message in str(error)


def test_a_bone_map_without_a_rig_is_refused(takes, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps({"format": 1, "bones": {}}), "utf-8")
    result = run(
        "retarget", takes / "one.bvh", "--bone-map", tmp_path / "map.json", "-o", tmp_path / "out.bvh"
    )
    assert "--rig" in str(result.exception) and not (tmp_path / "out.bvh").exists()


def test_a_batch_never_replaces_its_sources(takes):
    before = (takes / "one.bvh").read_bytes()
    result = run("batch", takes, "-o", takes / ".." / "takes", "--overwrite")
    assert "own sources" in result.output and (takes / "one.bvh").read_bytes() == before


def test_what_is_guessed_is_said_by_file_and_can_be_overruled(takes, tmp_path):
    flying = replace(TAKE, root=TAKE.root + (0, 100, 0))
    flying.root[5] = np.nan
    (takes / "flying.bvh").write_text(flying.bvh(), "utf-8")
    heights = []
    for floor in ("file", "feet"):
        result = run("batch", takes, "--floor", floor, "--format", "npz", "-o", tmp_path / floor)
        assert (
            "Warning: flying.bvh: The source has gaps" in result.output
            and "Warning: one" not in result.output
        )
        heights.append(read_motion(tmp_path / floor / "flying.npz").root[0, 1])
    assert abs(heights[0] - heights[1] - 1) < 0.05
    assert "auto, x, y" in str(run("batch", takes, "--up", "sky", "-o", tmp_path).exception)


def test_prompts_are_generated_on_the_rigs_own_body(takes, tmp_path, engine):
    (prompts := tmp_path / "prompts.txt").write_text("lie down", "utf-8")
    rig = takes / "one.bvh"
    run("batch", "--prompts", prompts, "--rig", rig, "--seconds", 1, "--format", "npz", "-o", tmp_path)
    (target,) = read_targets([rig], None, Output(".npz", KeyingOptions()))
    expected = engine.generate("lie down", 1, fps=30, body=target.character)
    np.testing.assert_allclose(np.load(tmp_path / "lie down.npz")["positions"], expected.positions, atol=1e-4)


def test_root_motion_gives_a_rig_with_no_root_a_root_bone(takes, tmp_path, character):
    output = tmp_path / "out.fbx"
    result = run("retarget", takes / "one.bvh", "--rig", character, "--root-motion", "root", "-o", output)
    assert result.exit_code == 0, result.exception
    tree = read_fbx_tree(output)
    root = tree.names.index("root")
    assert tree.parents[tree.names.index("mixamorig1:Hips")] == root
    first, last = tree.animations[0].T_parent_node(root, np.array([0, 23 / 24]))[:, :3, 3]
    assert 90 < np.linalg.norm(last - first) < 105


def test_a_blend_plays_the_take(takes, tmp_path, character):
    assert run("retarget", takes / "one.bvh", "--rig", character, "-o", tmp_path / "out.blend").exit_code == 0
    assert len(open_rig(tmp_path / "out.blend").description["animated"]) >= 21


def test_nothing_in_the_working_folder_runs_in_the_hidden_blender(blender, tmp_path, monkeypatch):
    for module in ("bpy", "numpy", "sitecustomize", "types"):
        (tmp_path / f"{module}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')", "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    _KEPT.close()
    assert open_rig(Gltf.of(SKELETON).with_skin().write(Path("rig.glb"))).description["names"][0] == "Hips"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("extension", ["VRM", "VRMC_vrm"])
def test_a_vrm_brings_its_own_bone_map_and_needs_no_skin(blender, tmp_path, extension):
    parts = VRM_PARTS | {"Spine": "", "Spine1": "spine"}
    rig = Gltf.of(SKELETON).with_humanoid(extension, parts).write(tmp_path / "hero.vrm")
    (target,) = read_targets([rig], None, Output(".glb", KeyingOptions()))
    spine = [bone for joint, bone in target.character.bones.items() if joint.startswith("spine")]
    assert spine == [f"n{NAMES.index('Spine1')}"]


@pytest.mark.parametrize("rewritten", [False, True], ids=["as Blender 4.5 reads it", "as older ones do"])
@pytest.mark.parametrize(("version", "text"), [(6100, True), (6100, False), (7400, True)])
def test_an_old_fbx_is_a_rig(blender, takes, tmp_path, version, text, rewritten):
    skeleton = SKELETON.with_bones_along_x()
    rig = (
        Fbx(version)
        .add_skeleton(skeleton, left_on_frame=3)
        .add_skin(skeleton)
        .write(tmp_path / "a.fbx", text)
    )
    if rewritten:
        rig.write_bytes(modern_fbx(FbxDocument.read(rig), tmp_path))
    result = run("retarget", takes / "one.bvh", "--rig", rig, "--no-plant", "-o", tmp_path / "out.glb")
    assert result.exit_code == 0, result.exception
    assert limb_error(tmp_path / "out.glb") < 0.1 and b"JOINTS_0" in (tmp_path / "out.glb").read_bytes()


def test_a_text_fbx_that_states_no_axes_stands_up(blender, tmp_path):
    fbx = Fbx().add_skeleton(SKELETON)
    fbx.settings = ("Documents", [], [])
    description = open_rig(fbx.write(tmp_path / "bare.fbx", text=True)).description
    heads = (description["world"] @ description["rest"])[:, :3, 3]
    np.testing.assert_allclose(heads, SKELETON.rest_places @ TO_Z_UP.T / 100, atol=1e-4)


def test_a_prop_stays_in_the_hand_of_a_gltf_rig_in_centimetres(blender, takes, tmp_path):
    gltf = Gltf.of(replace(SKELETON, rest_places=100 * SKELETON.rest_places)).with_skin()
    nodes = gltf.json["nodes"]
    nodes[NAMES.index("LeftHand")]["children"] = [len(nodes)]
    nodes += [{"name": "Sword", "translation": [10, 0, 0]}, {"children": [0], "scale": [0.01] * 3}]
    gltf.json["scenes"] = [{"nodes": [len(nodes) - 1]}]
    run("retarget", takes / "one.bvh", "--rig", gltf.write(tmp_path / "rig.glb"), "-o", tmp_path / "out.glb")
    tree = read_gltf_tree(tmp_path / "out.glb")
    hand, sword = (tree.rest_poses[0][tree.names.index(name), :3, 3] for name in ("LeftHand", "Sword"))
    np.testing.assert_allclose(sword - hand, (0.1, 0, 0), atol=1e-4)


def test_hips_that_start_at_the_tail_of_an_fbx_root_can_travel(blender, takes, tmp_path):
    fbx = Fbx().add_skeleton(SKELETON)
    fbx.connections = [entry for entry in fbx.connections if entry[1][2] != 0]
    fbx.add_model("Root", None, "LimbNode", {})
    fbx.connect("Model::Hips", "Model::Root")
    run("retarget", takes / "one.bvh", "--rig", fbx.write(tmp_path / "rig.fbx"), "-o", tmp_path / "out.fbx")
    assert np.ptp(read_motion(tmp_path / "out.fbx").root[:, 2]) > 0.9


def test_fbx_pivots_and_rotation_orders_are_read_as_blender_reads_them(blender, tmp_path):
    random = np.random.default_rng(0)
    fbx = Fbx()
    for node, name in enumerate(NAMES):
        properties = {"RotationActive": int(node % 7 > 0), "RotationOrder": node % 6, "InheritType": 1}
        for vector in ("Lcl Translation", "Lcl Rotation", "PreRotation", "PostRotation"):
            properties[vector] = random.uniform(-50, 50, 3)
        for vector in ("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"):
            properties[vector] = random.uniform(-5, 5, 3)
        fbx.add_model(name, NAMES[node - 1] if node else None, "LimbNode", properties)
    path = fbx.write(tmp_path / "chain.fbx")
    description = open_rig(path).description
    in_blender = (description["world"] @ description["pose"])[:, :3, 3]
    read = read_fbx_tree(path).rest_poses[0][:, :3, 3] @ TO_Z_UP.T / 100
    np.testing.assert_allclose(read, in_blender, atol=1e-3)
