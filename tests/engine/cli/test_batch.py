"""`retarget` and `batch`, with a real hidden Blender for FBX, glTF and .blend."""

import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from typer.testing import CliRunner

from builders.takes import LIMB_JOINTS, degrees_apart, directions, stroll
from motionwright.body.skeleton import joint_index
from motionwright.cli.main import app
from motionwright.errors import InputError
from motionwright.files.bvh import Bvh
from motionwright.files.formats import read_motion
from motionwright.rigs.retarget import retarget

TAKE = stroll()
_SAVE_MANNEQUIN = """
import bpy, sys
from benchmarks.rig_scenes import MIXAMO, open_rig
from examples.studio import addon
with addon():
    open_rig(MIXAMO)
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
    (folder / "one.bvh").write_text(TAKE.bvh())
    return folder


@pytest.fixture(scope="module")
def character(tmp_path_factory, pytestconfig):
    if not find_spec("bpy"):
        pytest.skip("needs the bpy module")
    path = tmp_path_factory.mktemp("rig") / "hero.blend"
    subprocess.run(
        [sys.executable, "-c", _SAVE_MANNEQUIN, path], check=True, cwd=pytestconfig.rootpath, timeout=120
    )
    return path


def test_a_take_goes_onto_a_bvh_skeleton_with_its_own_names_and_axes(takes, tmp_path):
    (rig := tmp_path / "rig.bvh").write_text(
        stroll(30).bvh("XYZ", z_up=True, rename=lambda name: f"hero:{name}")
    )
    assert (
        run("retarget", takes / "one.bvh", "--rig", rig, "--no-plant", "-o", tmp_path / "out.bvh").exit_code
        == 0
    )
    assert Bvh.read(tmp_path / "out.bvh").joints[0].name == "hero:Hips"
    assert limb_error(tmp_path / "out.bvh") < 0.01


@pytest.mark.parametrize("suffix", ["fbx", "glb", "bvh"])
def test_a_take_survives_export_on_a_character_and_import(takes, tmp_path, character, suffix):
    output = tmp_path / f"out.{suffix}"
    result = run("retarget", takes / "one.bvh", "--rig", character, "--no-plant", "-o", output)
    assert result.exit_code == 0, result.exception
    assert limb_error(output) < 0.1


def test_one_bad_file_is_reported_and_the_rest_finish(takes, tmp_path, character):
    (takes / "cut.bvh").write_text(TAKE.bvh()[:300])
    (takes / "junk.fbx").write_text("junk")
    (takes / "._one.bvh").write_text("left by macOS")
    (takes / "two.BVH").write_text(TAKE.bvh())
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
    (kept := tmp_path / "out/one 2/one.bvh").write_text("mine")
    assert "already exists" in run(*arguments).output and kept.read_text() == "mine"
    assert run(*arguments, "--overwrite").exit_code == 0 and kept.read_text() != "mine"


def test_prompts_become_files_with_safe_names(tmp_path):
    (prompts := tmp_path / "prompts.txt").write_text("\ufeffwalk\r\n# later\r\n\r\n../jump?\r\n")
    assert run("batch", "--prompts", prompts, "--seconds", 1, "-o", tmp_path / "out").exit_code == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_jump_.bvh", "walk.bvh"]
    assert np.ptp(read_motion(tmp_path / "out/walk.bvh").root[:, 2]) > 0.1


def test_a_preset_is_used_and_checked(takes, tmp_path):
    arguments = "retarget", takes / "one.bvh", "--rig", takes / "one.bvh", "-o", tmp_path / "out.bvh"
    for preset, message in (
        ({"format": 1, "bones": {"head": "Skull"}}, "lacks: Skull"),
        ({"format": 2}, "format"),
    ):
        (tmp_path / "map.json").write_text(json.dumps(preset))
        error = run(*arguments, "--bone-map", tmp_path / "map.json").exception
        assert isinstance(error, InputError) and message in str(error)
