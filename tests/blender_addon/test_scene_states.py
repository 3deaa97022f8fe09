"""Every job gives, in any mix of a production scene's states, what it gives in a plain scene."""

from functools import cache

import bpy
import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from blender_addon.actions.selection import select_bones
from blender_addon.actions.slots import fcurves_of
from builders.scene_states import PLACEMENTS, SceneState, reopen, settings_of, stack_of

ops = bpy.ops.motionwright

FRAMES = range(1, 37)
BONES = ["hips", "head", "hand.L", "hand.R", "foot.L", "foot.R"]
SHAKY = ["upper_arm.L", "forearm.L", "hand.L"]
SAME_METRES = 4e-3
"""A pin under a moving parent differs in its last digits, which bfloat16 sampling turns into up to 2.3 mm."""

states = st.builds(
    SceneState,
    placement=st.sampled_from(PLACEMENTS),
    soloed=st.booleans(),
    rest_position=st.booleans(),
    stretch=st.sampled_from([1, 2]),
    shared_action=st.booleans(),
    on_a_platform=st.booleans(),
    pins_excluded=st.booleans(),
    pins_disabled=st.booleans(),
    unselectable=st.booleans(),
    armature_hidden=st.booleans(),
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, addon):
    """Holds plain.blend: a walk with a shaky left arm and a flipped head, and a pin on the right hand."""
    folder = tmp_path_factory.mktemp("scene_states")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.add_character()
    armature = bpy.context.active_object
    ops.generate(prompt="walk", seconds=len(FRAMES) / 24)
    noise = np.random.default_rng(0)
    for curve in fcurves_of(armature):
        if curve.group.name in SHAKY and curve.data_path.endswith("quaternion"):
            for key in curve.keyframe_points:
                key.co.y += noise.normal(0, 0.02)
        if curve.data_path == 'pose.bones["neck"].rotation_quaternion':
            curve.keyframe_points[30].co.y = (0, 1, 0, 0)[curve.array_index]
    bpy.context.scene.frame_set(20)
    ops.add_pin(bone="hand.R", location=np.add(armature.pose.bones["hand.R"].head, (0, -0.1, 0.3)))
    select_bones(armature, SHAKY)
    bpy.context.scene.frame_set(1)
    reopen(folder / "plain.blend")
    return folder


def heads_shown(armature, frames):
    """In the armature's own space, once it is in Pose Position."""
    armature.data.pose_position = "POSE"
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        rows.append([armature.pose.bones[name].head.copy() for name in BONES])
    return np.array(rows)


def generate(state, folder):
    ops.generate(prompt="sneak", seconds=len(FRAMES) / 24, seed=1)


def regenerate(state, folder):
    ops.regenerate(prompt="jump", frame_start=state.scene_frame(10), frame_end=state.scene_frame(28))


def denoise(state, folder):
    ops.denoise()


def repair(state, folder):
    ops.repair(frame_start=state.scene_frame(10), frame_end=state.scene_frame(16))


def repair_faults(state, folder):
    ops.repair_faults()


def export(state, folder):
    ops.export_actions(directory=str(folder / "exported"), export="GLB", all_actions=False, overwrite=True)


def heads_exported(folder):
    (path,) = (folder / "exported").iterdir()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.gltf(filepath=str(path))
    path.unlink()
    (armature,) = [thing for thing in bpy.data.objects if thing.type == "ARMATURE"]
    assert any(thing.find_armature() == armature for thing in bpy.data.objects)
    return heads_shown(armature, range(len(FRAMES)))


def outcome(job, state, folder):
    """The motion after the job, having checked that it changed nothing else."""
    bpy.ops.wm.open_mainfile(filepath=str(folder / "plain.blend"))
    armature = state.apply(bpy.context.active_object, folder / "state.blend")
    settings_before = settings_of(armature)
    stack_before = stack_of(armature)
    keys_before = {action.name: keys_of(armature, action) for action in bpy.data.actions}

    job(state, folder)

    assert settings_of(armature) == settings_before
    assert {name: keys_of(armature, bpy.data.actions[name]) for name in keys_before} == keys_before
    assert "missed" not in bpy.context.scene.motionwright_shot.warnings
    if job is export:
        assert stack_of(armature) == stack_before
        return heads_exported(folder)
    assert len(bpy.data.actions) == len(keys_before) + 1
    if "layer" in state.placement:
        assert armature.animation_data.action.name == "Layer"
    assert armature.animation_data.use_tweak_mode == (state.placement == "tweaked" and job is not generate)
    return heads_shown(armature, map(state.scene_frame, FRAMES))


def keys_of(armature, action):
    return [[tuple(key.co) for key in curve.keyframe_points] for curve in fcurves_of(armature, action)]


@cache
def plain_outcome(job, folder):
    return outcome(job, SceneState(), folder)


TWEAKED = SceneState("tweaked", rest_position=True, stretch=2, pins_excluded=True, unselectable=True)
LAYERED = SceneState("under a Combine layer", shared_action=True, on_a_platform=True, pins_disabled=True)


@settings(max_examples=8, phases=[Phase.explicit, Phase.generate])
@given(job=st.sampled_from([generate, regenerate, denoise, repair, repair_faults, export]), state=states)
@example(job=generate, state=LAYERED)
@example(job=regenerate, state=TWEAKED)
@example(job=denoise, state=LAYERED)
@example(job=repair, state=TWEAKED)
@example(job=export, state=TWEAKED)
def test_a_job_gives_what_it_gives_in_a_plain_scene(folder, job, state):
    expected = plain_outcome(job, folder)
    assert abs(outcome(job, state, folder) - expected).max() < SAME_METRES


@settings(max_examples=3, phases=[Phase.explicit, Phase.generate])
@given(state=states, start=st.sampled_from(["PLACE", "ACTION"]))
@example(state=SceneState("under a Combine layer", soloed=True), start="PLACE")
@example(state=SceneState("tweaked"), start="ACTION")
def test_reject_leaves_the_scene_as_it_was(folder, state, start):
    bpy.ops.wm.open_mainfile(filepath=str(folder / "plain.blend"))
    armature = state.apply(bpy.context.active_object, folder / "state.blend")
    before = (settings_of(armature), stack_of(armature), bpy.data.actions.keys())
    ops.generate(prompt="wave", seconds=0.5, variations=2, start=start)
    ops.flip_variation()
    ops.reject_variations()
    assert (settings_of(armature), stack_of(armature), bpy.data.actions.keys()) == before
