from dataclasses import replace

import addon_utils
import bpy
import numpy as np
import pytest

from blender_addon.actions.slots import assign
from blender_addon.batch.report import notes, problems
from blender_addon.batch.run import Batch
from blender_addon.batch.sources import Files
from blender_addon.engine.jobs import Job
from builders.armatures import MANNEQUIN_LIMBS, build, heads, limb_error, retarget
from builders.fbx_files import Fbx
from builders.humanoids import humanoid
from builders.scene_files import Gltf, Skeleton
from builders.takes import LIMB_JOINTS, stroll

TAKE = stroll(13)


def census():
    kinds = ("objects", "armatures", "meshes", "materials", "images", "collections", "scenes")
    return {kind: getattr(bpy.data, kind).keys() for kind in kinds}


@pytest.fixture
def takes(tmp_path):
    (folder := tmp_path / "takes").mkdir()
    for name in ("one", "two 'é'"):
        (folder / f"{name}.bvh").write_text(TAKE.bvh(), "utf-8")
    return folder


def test_a_folder_gives_an_action_a_file_and_a_bad_one_is_reported(mannequin, takes):
    (takes / "cut.bvh").write_text(TAKE.bvh()[:200], "utf-8")
    (takes / "notes.txt").write_text("not a take", "utf-8")
    before = census()
    assert bpy.ops.motionwright.retarget(directory=str(takes), nla=True) == {"FINISHED"}
    assert bpy.data.actions.keys() == ["one", "two 'é'"] and census() == before
    assert len(problems) == 1 and "cut.bvh, line" in problems[0]
    data = mannequin.animation_data
    assign(mannequin, None)
    data.nla_tracks[0].mute = False
    assert data.nla_tracks.keys() == ["one", "two 'é'"] and heads(mannequin, ["hips"], [13])[0, 0, 1] < -0.4


def test_an_empty_or_missing_folder_is_explained(mannequin, tmp_path):
    for folder, message in ((tmp_path, "holds no motion files"), (tmp_path / "gone", "no folder")):
        with pytest.raises(RuntimeError, match=message):
            bpy.ops.motionwright.retarget(directory=str(folder))


def test_many_rigs_get_an_action_each(mannequin, takes):
    body = humanoid(4)
    other = build(body)
    mannequin.select_set(True)
    bpy.ops.motionwright.retarget(directory=str(takes), all_selected=True, plant=False)
    assert len(bpy.data.actions) == 4 and limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05
    assert limb_error(other, [body.joints[joint] for joint in LIMB_JOINTS], TAKE) < 0.05


@pytest.mark.parametrize(("kind", "exporter"), [("FBX", "io_scene_fbx"), ("GLB", "io_scene_gltf2")])
def test_exports_come_back_as_the_same_motion_and_leave_nothing_behind(
    mannequin, scene, tmp_path, kind, exporter
):
    addon_utils.disable(exporter, default_set=True)
    before, options = census(), {"export": kind, "export_folder": str(tmp_path / "game"), "plant": False}
    retarget(TAKE, tmp_path, **options)
    (exported,) = (tmp_path / "game").iterdir()
    written = exported.stat().st_mtime_ns
    retarget(TAKE, tmp_path, **options)
    assert exported.stat().st_mtime_ns == written and "already exists" in problems[0]

    bpy.ops.motionwright.retarget(directory=str(exported.parent), plant=False)
    assert not problems and len(bpy.data.actions) == 3 and limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.3
    assert census() == before and (scene.frame_start, scene.frame_end) == (1, 250)
    assert not addon_utils.check(exporter)[1]
    addon_utils.enable(exporter, default_set=True)


def test_actions_in_the_scene_are_retargeted_and_their_rig_is_left_as_it_was(scene, tmp_path, either_blender):
    (tmp_path / "heap.bvh").write_text(TAKE.bvh(heap=True), "utf-8")
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "heap.bvh"))
    source, action = bpy.context.object, bpy.context.object.animation_data.action
    action.copy().name = "other"
    scene.frame_set(1)
    source.pose.bones["Head"].location.x = 5
    bpy.ops.motionwright.add_character()
    bpy.ops.motionwright.retarget_actions(source=source.name, all_actions=True, plant=False)
    assert bpy.data.actions.keys() == ["heap", "heap.001", "other", "other.001"]
    assert source.animation_data.action == action and source.pose.bones["Head"].location.x == 5
    assert limb_error(bpy.context.active_object, MANNEQUIN_LIMBS, TAKE) < 0.05


def test_each_line_of_a_text_becomes_an_action(mannequin):
    bpy.data.texts.new("Prompts").write("walk\n\n# later\n走る\njump (loop)\n")
    bpy.ops.motionwright.generate_list(text="Prompts", seconds=1)
    assert bpy.data.actions.keys() == ["jump", "walk"] and len(problems) == 1
    assert bpy.data.actions["jump"].use_cyclic and not bpy.data.actions["walk"].use_cyclic


def test_cancelling_keeps_the_finished_actions_and_nothing_else(mannequin, takes):
    files = Files([takes / "one.bvh"] * 200, {})
    before, job = (
        census(),
        Job(Batch([mannequin], {"root_motion": "hips"}).steps(files.sources()), "Batch", mannequin),
    )
    while not job.done and len(bpy.data.actions) < 2:
        job.advance()
    job.cancel()
    files.close()
    assert 0 < job.progress < 0.1 and len(bpy.data.actions) < 20 and census() == before
    assert retarget(TAKE, takes, "after").name == "after"


@pytest.mark.parametrize(("root_motion", "aside"), [("hips", 0.2), ("in_place", 3)])
def test_a_set_starts_square_over_the_root_whatever_pose_is_on_screen(mannequin, scene, root_motion, aside):
    hips, scene.motionwright_keys.root_motion = mannequin.pose.bones["hips"], root_motion
    hips.location.x, hips.rotation_quaternion = aside, (0.99, 0, 0.15, 0)
    bpy.ops.motionwright.generate_list(
        rows=[{"name": "", "prompt": "walk", "loop": True}, {"name": "", "prompt": " ", "loop": False}]
    )
    assert bpy.data.actions.keys() == ["walk"] and bpy.data.actions["walk"].use_cyclic
    path = heads(mannequin, ["hips", "thigh.L", "thigh.R"], range(1, 60))
    assert abs(path[:, 0, 0]).max() < 0.1 and abs((path[:, 1, 1] - path[:, 2, 1]).mean()) < 0.02


def test_a_loop_is_still_a_loop_on_another_rig(mannequin):
    bpy.ops.motionwright.generate(prompt="walk", loop=True)
    loop, body = mannequin.animation_data.action, humanoid(4)
    other = build(body)
    bpy.ops.motionwright.retarget_actions(source=mannequin.name)
    action = other.animation_data.action
    assert action.use_cyclic and action.frame_range == loop.frame_range


def test_files_that_blenders_importers_refuse_are_takes(mannequin, tmp_path):
    skeleton = Skeleton.of(TAKE)
    Gltf.of(skeleton).add_take("walk", skeleton).with_humanoid("VRMC_vrm_animation").write(
        tmp_path / "a.vrma"
    )
    Fbx(6100).add_skeleton(skeleton).add_take("walk", skeleton).write(tmp_path / "b.fbx", text=True)
    bpy.ops.motionwright.retarget(directory=str(tmp_path), plant=False)
    assert bpy.data.actions.keys() == ["a", "b"] and not problems
    assert limb_error(mannequin, MANNEQUIN_LIMBS, TAKE) < 0.05


def test_a_held_pose_keeps_its_length(mannequin, tmp_path):
    held = replace(TAKE, root=TAKE.root[[0] * 30], world=TAKE.world[[0] * 30])
    assert tuple(retarget(held, tmp_path).frame_range) == (1, 30)


@pytest.mark.one_blender
def test_a_guess_is_reported_by_file_and_can_be_overruled(mannequin, takes):
    lifted = replace(TAKE, root=TAKE.root + (0, 100, 0))
    retarget(lifted, takes, floor="file")
    in_the_air = heads(mannequin, ["hips"], [1])[0, 0, 2]
    retarget(lifted, takes, floor="feet")
    assert abs(in_the_air - heads(mannequin, ["hips"], [1])[0, 0, 2] - 1) < 0.05

    gaps = replace(TAKE, root=np.where(np.arange(13)[:, None] == 5, np.nan, TAKE.root))
    (takes / "gaps.bvh").write_text(gaps.bvh(), "utf-8")
    bpy.ops.motionwright.retarget(directory=str(takes), files=[{"name": "gaps.bvh"}, {"name": "one.bvh"}])
    assert notes and all(note.startswith("gaps.bvh: ") for note in notes) and not problems


@pytest.mark.one_blender
def test_an_export_never_replaces_a_source(mannequin, tmp_path):
    skeleton = Skeleton.of(TAKE)
    source = Gltf.of(skeleton).add_take("walk", skeleton).write(tmp_path / "walk.glb")
    before = source.read_bytes()
    bpy.ops.motionwright.retarget(
        directory=str(tmp_path), export="GLB", export_folder=str(tmp_path), overwrite=True
    )
    assert source.read_bytes() == before and "own sources" in problems[0]
