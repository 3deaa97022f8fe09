import bpy
import numpy as np


def skin(armature):
    body = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([body.matrix_world @ vertex.co for vertex in body.data.vertices])


def test_it_stands_at_the_cursor_at_human_size_even_from_another_mode(scene):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    scene.cursor.location = (3, -1, 2)
    bpy.ops.motionwright.add_character()
    assert bpy.context.selected_objects == [bpy.context.object]
    points = skin(bpy.context.object) - (3, -1, 2)
    assert 0 <= points[:, 2].min() < 0.005
    assert 1.7 < points[:, 2].max() < 1.8
    assert abs(points[:, 0].min() + points[:, 0].max()) < 1e-4


def test_the_mesh_is_sound_and_every_vertex_is_fully_weighted_to_bones(mannequin):
    body = mannequin.children[0]
    assert not body.data.validate()
    assert {group.name for group in body.vertex_groups} <= set(mannequin.data.bones.keys())
    totals = [sum(group.weight for group in vertex.groups) for vertex in body.data.vertices]
    np.testing.assert_allclose(totals, 1, atol=1e-5)


def test_a_bone_moves_only_its_own_limb(mannequin):
    before = skin(mannequin)
    mannequin.pose.bones["forearm.R"].rotation_quaternion = (0.7, 0.7, 0, 0)
    moved = np.linalg.norm(skin(mannequin) - before, axis=1) > 1e-4
    assert moved[before[:, 0] < -0.5].all()
    assert not moved[before[:, 0] > -0.4].any()


def test_a_second_mannequin_shares_the_materials(mannequin):
    count = len(bpy.data.materials)
    bpy.ops.motionwright.add_character()
    assert bpy.context.object != mannequin
    assert len(bpy.data.materials) == count


def test_it_has_human_size_in_a_scene_of_centimetres(scene):
    scene.unit_settings.scale_length = 0.01
    bpy.ops.motionwright.add_character()
    armature = bpy.context.object
    assert 170 < skin(armature)[:, 2].max() < 180
    assert abs(armature.data.bones["hips"].head_local.z - 97) < 1e-3
    assert tuple(armature.scale) == (1, 1, 1)
