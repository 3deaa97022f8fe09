"""Exports and Retarget Actions hold what the user sees, whatever state the scene is in."""

import bpy
import numpy as np
import pytest

from blender_addon.actions.slots import assign, bind, curves_in, fcurves_of
from blender_addon.batch.report import problems
from builders.armatures import heads, retarget
from builders.takes import stroll

TAKE = stroll(9)
BONES = ["hips", "hand.R", "foot.L"]
FRAMES = range(1, 10)


def unselectable(armature):
    for thing in (armature, *armature.children):
        thing.hide_select = True


def in_an_unselectable_collection(armature):
    own_collection(armature, *armature.children).collection.hide_select = True


def armature_in_a_disabled_collection(armature):
    own_collection(armature).collection.hide_viewport = True


def armature_disabled(armature):
    armature.hide_viewport = True


def rest_position(armature):
    armature.data.pose_position = "REST"


def time_stretched(armature):
    bpy.context.scene.render.frame_map_new = 200


def pushed_down(armature, start=1):
    data = armature.animation_data
    strip = data.nla_tracks.new().strips.new("Strip", start, data.action)
    bind(strip, armature)
    assign(armature, None)
    return strip


def tweaked(armature):
    pushed_down(armature, start=101).select = True
    armature.animation_data.nla_tracks.active = armature.animation_data.nla_tracks[0]
    armature.animation_data.use_tweak_mode = True


def soloed(armature):
    pushed_down(armature)
    armature.animation_data.nla_tracks[0].is_solo = True


def with_a_second_slot(armature):
    if bpy.app.version < (4, 4):
        return
    action = armature.animation_data.action
    other = action.layers[0].strips[0].channelbag(action.slots.new("OBJECT", "Other"), ensure=True)
    other.fcurves.new("location").keyframe_points.insert(40, 1)


def with_a_muted_curve(armature):
    curve = curves_in(armature.animation_data.action, armature).fcurves.new("delta_location")
    curve.keyframe_points.insert(1, 5)
    curve.mute = True


def own_collection(*objects):
    collection = bpy.data.collections.new("Character")
    bpy.context.scene.collection.children.link(collection)
    for thing in objects:
        collection.objects.link(thing)
        bpy.context.scene.collection.objects.unlink(thing)
    return bpy.context.view_layer.layer_collection.children[collection.name]


COMBINATIONS = [
    (unselectable, rest_position, with_a_second_slot, tweaked),
    (in_an_unselectable_collection, time_stretched, with_a_muted_curve, soloed),
    (armature_in_a_disabled_collection, armature_disabled, with_a_second_slot),
]
combinations = pytest.mark.parametrize("states", COMBINATIONS, ids=lambda states: states[0].__name__)


def state_of(armature):
    scene = bpy.context.scene
    data = armature.animation_data
    return (
        [
            (thing.name, thing.visible_get(), thing.hide_select, thing.select_get())
            for thing in bpy.data.objects
        ],
        (bpy.data.collections.keys(), bpy.data.actions.keys(), bpy.context.view_layer.objects.active),
        (scene.name, scene.frame_start, scene.frame_end, scene.frame_current, scene.render.frame_map_new),
        (armature.data.pose_position, data.action, data.use_tweak_mode, data.use_nla, data.action_blend_type),
    )


def exported_heads(armature, folder, kind):
    before = state_of(armature)
    bpy.ops.motionwright.export_actions(directory=str(folder), export=kind, all_actions=False)
    assert not problems and state_of(armature) == before
    (path,) = folder.iterdir()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    (bpy.ops.import_scene.fbx if kind == "FBX" else bpy.ops.import_scene.gltf)(filepath=str(path))
    (imported,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert any(thing.find_armature() == imported for thing in bpy.data.objects)
    first, last = map(round, imported.animation_data.action.frame_range)
    return heads(imported, BONES, range(first, last + 1))


@combinations
@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_an_export_is_as_from_a_plain_scene(mannequin, tmp_path, states, kind, either_blender):
    retarget(TAKE, tmp_path)
    expected = heads(mannequin, BONES, FRAMES)
    for state in states:
        state(mannequin)
    bpy.context.view_layer.objects.active = mannequin.children[0]
    np.testing.assert_allclose(exported_heads(mannequin, tmp_path / "out", kind), expected, atol=1e-3)


def test_an_export_holds_the_layers_over_its_action(mannequin, tmp_path, either_blender):
    retarget(TAKE, tmp_path)
    plain = heads(mannequin, BONES, FRAMES)
    pushed_down(mannequin)
    assign(mannequin, bpy.data.actions.new("Layer"))
    mannequin.pose.bones["upper_arm.R"].rotation_quaternion = (0.9, 0.4, 0, 0)
    mannequin.pose.bones["upper_arm.R"].keyframe_insert("rotation_quaternion", frame=1)
    mannequin.animation_data.action_blend_type = "COMBINE"
    expected = heads(mannequin, BONES, FRAMES)
    assert len(fcurves_of(mannequin)) == 4 and abs(expected - plain).max() > 0.1
    np.testing.assert_allclose(exported_heads(mannequin, tmp_path / "out", "GLB"), expected, atol=1e-3)


def excluded(armature):
    own_collection(armature, *armature.children).exclude = True


@pytest.mark.parametrize("states", [*COMBINATIONS, (excluded,)], ids=lambda states: states[0].__name__)
def test_retargeted_actions_are_as_from_a_plain_scene(mannequin, tmp_path, states, either_blender):
    retarget(TAKE, tmp_path, plant=False)
    expected = heads(mannequin, BONES, FRAMES)
    for state in states:
        state(mannequin)
    bpy.ops.motionwright.add_character()
    bpy.ops.motionwright.retarget_actions(source=mannequin.name, plant=False, keep_place=True)
    bpy.context.scene.render.frame_map_new = 100
    assert tuple(bpy.context.object.animation_data.action.frame_range) == (1, 9)
    np.testing.assert_allclose(heads(bpy.context.object, BONES, FRAMES), expected, atol=2e-3)
