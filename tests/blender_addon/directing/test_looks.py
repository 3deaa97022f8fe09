"""Looks, impacts and pins that follow another character."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from builders.scene_states import add_layer, new_empty
from builders.watching import bone_head, bone_matrix

ops = bpy.ops.motionwright


def _degrees_off(armature, point, frame):
    head = bone_matrix(armature, "head", frame)
    face = head.to_quaternion() @ armature.data.bones["head"].matrix_local.to_quaternion().inverted()
    return np.degrees((face @ Vector((0, -1, 0))).angle(Vector(point) - head.translation))


def _second_character(first, location):
    ops.add_character()
    second = bpy.context.active_object
    second.location = location
    second.select_set(False)
    bpy.context.view_layer.objects.active = first
    return second


def test_a_look_follows_a_keyed_object_and_survives_saving(mannequin, scene, tmp_path):
    bird = bpy.data.objects.new("Bird", None)
    scene.collection.objects.link(bird)
    for frame, place in ((30, (3, -1, 1.6)), (50, (-2, -2, 2.5))):
        bird.location = place
        bird.keyframe_insert("location", frame=frame)
    ops.add_look_at(target="Bird", frame=30, until=50)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "look.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "look.blend"))
    armature = bpy.context.active_object
    ops.generate(prompt="idle", seconds=3)
    assert _degrees_off(armature, (3, -1, 1.6), 30) < 5 and _degrees_off(armature, (-2, -2, 2.5), 50) < 5
    assert _degrees_off(armature, (3, -1, 1.6), 1) > 30


@pytest.mark.one_blender
def test_a_look_and_an_impact_go_to_another_characters_head(mannequin, scene):
    other = _second_character(mannequin, (0.8, -0.9, 0))
    other.scale = (0.9, 0.9, 0.9)
    ops.add_look_at(target=other.name, frame=15, until=20)
    ops.add_pin(bone="hand.R", frame=36, target=other.name, target_bone="head", impact=True)
    other.location.x = 0.4
    ops.generate(prompt="punch", seconds=2.5)
    jaw = bone_head(other, "head", 36)
    before, on_it = (bone_head(mannequin, "hand.R", frame) for frame in (35, 36))
    assert np.linalg.norm(np.subtract(on_it, jaw)) < 2e-3
    assert np.linalg.norm(np.subtract(on_it, before)) * scene.render.fps > 3.5
    assert _degrees_off(mannequin, jaw, 18) < 8 and not scene.motionwright_shot.warnings


@pytest.mark.one_blender
def test_a_block_starts_abruptly(mannequin, scene):
    for prompt, first, last in (("idle", 1, 24), ("get hit in the face", 25, 60)):
        block = mannequin.motionwright_blocks.add()
        block.prompt, block.frame_start, block.frame_end, block.abrupt = prompt, first, last, first > 1
    ops.generate_blocks()
    heads = [bone_head(mannequin, "head", frame) for frame in (23, 24, 25, 26)]
    speeds = np.linalg.norm(np.diff(heads, axis=0), axis=1) * scene.render.fps
    assert speeds[0] < 0.5 and speeds[-1] > 1.5


@pytest.mark.one_blender
def test_a_target_that_is_missing_or_the_character_itself_is_refused(mannequin, scene):
    for options, complaint in (
        ({"target": "Nobody"}, "no object called"),
        ({"target": mannequin.name}, "cannot follow"),
        ({"frame": 9, "until": 3}, "before it starts"),
    ):
        with pytest.raises(RuntimeError, match=complaint):
            ops.add_look_at(**options)
    other = _second_character(mannequin, (2, 0, 0))
    ops.add_look_at(target=other.name, frame=5)
    bpy.data.objects.remove(other)
    with pytest.raises(RuntimeError, match="has been deleted"):
        ops.generate(prompt="idle", seconds=2)


@pytest.mark.one_blender
def test_a_look_that_a_layer_may_move_off_is_named(mannequin, scene):
    ops.add_look_at(target=new_empty("Lamp").name, frame=10, until=12)
    ops.generate(prompt="idle", seconds=1)
    assert "layers" not in scene.motionwright_shot.warnings
    add_layer(mannequin)
    ops.generate(prompt="idle", seconds=1)
    assert "is met beneath your layers" in scene.motionwright_shot.warnings
