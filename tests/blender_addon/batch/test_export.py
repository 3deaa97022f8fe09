import io
import json
import struct
from contextlib import redirect_stdout

import bpy
import numpy as np
import pytest

from benchmarks.rig_scenes import add_mixamo_style
from blender_addon.batch import copies
from blender_addon.batch.report import notes, problems
from builders.armatures import heads, retarget
from builders.takes import stroll

BONES = ["hips", "hand.R", "foot.L"]
FRAMES = np.array([1, 9, 20])
TAKE = stroll(20)


def imported(path, fps=24, bones=BONES):
    """The names of the file's animations, and where it puts the bones."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = fps
    if path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:  # By default it misplaces what hangs from the bones of a scaled armature.
        bpy.ops.import_scene.gltf(filepath=str(path), bone_heuristic="TEMPERANCE")
    (armature,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert any(thing.find_armature() == armature for thing in bpy.data.objects)
    first = round(armature.animation_data.action.frame_range[0])
    return bpy.data.actions.keys(), heads(armature, bones, (FRAMES - 1 + first).tolist())


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_each_file_holds_its_own_action_and_no_other(mannequin, scene, tmp_path, kind, either_blender):
    scene.render.fps, expected = 30, {}
    mannequin.parent = bpy.data.objects.new("Imported", None)
    mannequin.parent.location.x, mannequin.parent.rotation_euler.z = 2, 1
    scene.collection.objects.link(mannequin.parent)
    for prompt in ("jump", "run"):
        bpy.ops.motionwright.generate_list(prompts=prompt, seconds=1, nla=True)
        expected[prompt] = heads(mannequin, BONES, FRAMES.tolist())
    mannequin.hide_set(True)
    bpy.ops.motionwright.export_actions(directory=str(tmp_path), export=kind)
    assert not problems and mannequin.hide_get() and (scene.name, scene.frame_end) == ("Scene", 250)
    assert len(list(tmp_path.iterdir())) == 2
    for prompt, places in expected.items():
        (name,), found = imported(tmp_path / f"{prompt}.{kind.lower()}", 30)
        assert prompt in name and abs(found - places).max() < 1e-3


def test_names_stay_in_the_folder_and_nothing_is_replaced_unasked(mannequin, tmp_path):
    bpy.ops.motionwright.generate_list(prompts="bow\nnod\nwave", seconds=0.3)
    bpy.data.actions["bow"].name = "../bow"
    bpy.ops.motionwright.export_actions(
        directory=str(tmp_path), export="GLB", choices=[{"name": "nod", "use": False}]
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["_bow.glb", "wave.glb"]
    with pytest.raises(RuntimeError, match="already exists"):
        bpy.ops.motionwright.export_actions(directory=str(tmp_path), export="GLB", all_actions=False)


@pytest.mark.parametrize("root", ["deforms nothing", "is missing"])
def test_a_linked_character_is_exported_with_its_overrides(mannequin, tmp_path, root, monkeypatch):
    monkeypatch.setattr(copies, "has_window", lambda: True)
    bpy.ops.object.mode_set(mode="EDIT")
    mannequin.data.edit_bones["root"].use_deform = False
    if root == "is missing":
        mannequin.data.edit_bones.remove(mannequin.data.edit_bones["root"])
    bpy.ops.object.mode_set(mode="OBJECT")
    library = bpy.data.collections.new("Hero")
    for thing in (mannequin, *mannequin.children):
        library.objects.link(thing)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {library})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, wanted):
        wanted.collections = ["Hero"]
    bpy.context.scene.collection.children.link(wanted.collections[0])
    own = wanted.collections[0].override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    armature = bpy.context.view_layer.objects.active = next(o for o in own.objects if o.type == "ARMATURE")
    armature.location.x = 3
    bpy.context.scene.motionwright_keys.root_motion = "root"
    bpy.ops.motionwright.generate_list(prompts="jump", seconds=1, export="GLB", export_folder=str(tmp_path))
    assert problems == [] and armature.data.library
    expected = heads(armature, BONES, FRAMES.tolist())
    assert abs(imported(tmp_path / "jump.glb")[1] - expected).max() < 1e-3
    assert "root" in bpy.data.armatures[0].bones


def test_a_rig_that_needs_this_blenders_scripts_is_exported_here(mannequin, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "has_window", lambda: True)
    bpy.ops.motionwright.generate(prompt="jump", seconds=1)
    mannequin.driver_add("delta_location", 0).driver.expression = "studio_offset()"
    monkeypatch.setattr(copies.Copies, "_write_character", None)
    assert bpy.ops.motionwright.export_actions(directory=str(tmp_path)) == {"FINISHED"}


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_a_packed_texture_goes_into_the_file(mannequin, tmp_path, kind, either_blender):
    image, nodes = bpy.data.images.new("Paint", 8, 8), mannequin.children[0].active_material.node_tree
    image.pixels[0] = 0.5
    image.pack()
    texture = nodes.nodes.new("ShaderNodeTexImage")
    texture.image = image
    shader = next(node for node in nodes.nodes if node.type == "BSDF_PRINCIPLED")
    nodes.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    bpy.ops.motionwright.generate_list(prompts="nod", seconds=0.3, export=kind, export_folder=str(tmp_path))
    (exported,) = tmp_path.iterdir()
    assert image.packed_file.data[:40] in exported.read_bytes()


def gltf_json(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def export_actions(folder, kind="GLB", **options):
    bpy.ops.motionwright.export_actions(directory=str(folder / "out"), export=kind, **options)
    assert not problems
    return sorted((folder / "out").iterdir())


def test_no_two_actions_share_a_file_and_any_name_gets_one(mannequin, tmp_path):
    action = retarget(stroll(3), tmp_path)
    action.name = "Attack/Left"
    for name in ("attack|left", "..", "CON"):
        action.copy().name = name
    stems = {path.stem.casefold() for path in export_actions(tmp_path, overwrite=True)}
    assert stems == {"attack_left", "attack_left 2", "take", "con_"}


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_a_root_that_deforms_nothing_keeps_its_motion(mannequin, scene, tmp_path, kind):
    mannequin.data.bones["root"].use_deform = False
    scene.motionwright_keys.root_motion = "root"
    retarget(TAKE, tmp_path)
    expected = heads(mannequin, ["root", *BONES], FRAMES.tolist())
    (path,) = export_actions(tmp_path, kind)
    assert not mannequin.data.bones["root"].use_deform and abs(expected[-1, 0, 1]) > 0.5
    assert abs(imported(path, bones=["root", *BONES])[1] - expected).max() < 1e-3


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_a_rig_with_no_root_gets_one_in_the_file_alone(scene, tmp_path, kind, either_blender):
    add_mixamo_style()
    armature = bpy.context.object
    data = armature.data
    badge = bpy.data.objects.new("Badge", None)
    badge.parent = armature
    badge.location = (0, 200, 0)
    scene.collection.objects.link(badge)
    bones = ["mixamorig1:Hips", "mixamorig1:RightHand"]
    scene.motionwright_keys.root_motion = "root"
    retarget(TAKE, tmp_path, export=kind, export_folder=str(tmp_path / "out"))
    assert not problems and armature.data == data and "root" not in armature.pose.bones
    assert len(bpy.data.armatures) == len(bpy.data.actions) == 1
    expected = heads(armature, bones, FRAMES.tolist())
    scene.frame_set(20)
    badge_place = badge.matrix_world.translation.copy()

    _, found = imported(tmp_path / f"out/stroll.{kind.lower()}", bones=["root", *bones])
    assert abs(found[:, 1:] - expected).max() < 1e-3
    assert abs(found[:, 0, :2] - expected[:, 0, :2]).max() < 0.1 and abs(found[:, 0, 2]).max() < 1e-3
    rooted = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert rooted.data.bones[bones[0]].parent.name == "root"
    bpy.context.scene.frame_set(round(rooted.animation_data.action.frame_range[1]))
    assert (bpy.data.objects["Badge"].matrix_world.translation - badge_place).length < 1e-3
    assert rooted.matrix_world.translation.length < 0.1


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_bones_that_follow_the_root_by_a_constraint_hang_from_it(mannequin, scene, tmp_path, kind):
    """Rigify's do."""
    scene.motionwright_keys.root_motion = "root"
    retarget(TAKE, tmp_path)
    bpy.ops.object.mode_set(mode="EDIT")
    satchel = mannequin.data.edit_bones.new("satchel")
    satchel.head, satchel.tail = (0, 0.2, 1), (0, 0.2, 1.2)
    bpy.ops.object.mode_set(mode="OBJECT")
    mannequin.pose.bones["satchel"].rotation_mode = "XYZ"
    follow = mannequin.pose.bones["satchel"].constraints.new("ARMATURE")
    target = follow.targets.new()
    target.target, target.subtarget = mannequin, "hips"
    expected = heads(mannequin, ["satchel", *BONES], FRAMES.tolist())

    (path,) = export_actions(tmp_path, kind)
    assert not follow.mute and mannequin.pose.bones["satchel"].rotation_mode == "XYZ"
    assert mannequin.data.bones["satchel"].parent is None
    assert abs(imported(path, bones=["satchel", *BONES])[1] - expected).max() < 1e-3
    assert bpy.data.armatures[0].bones["satchel"].parent.name == "root"


def test_an_fbx_stands_in_its_rest_pose_where_it_is_not_animated(mannequin, tmp_path):
    retarget(TAKE, tmp_path)
    (path,) = export_actions(tmp_path, "FBX")
    assert mannequin.data.pose_position == "POSE" and not bpy.app.handlers.frame_change_pre
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.ops.import_scene.fbx(filepath=str(path), use_anim=False)
    armature = next(thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert abs(heads(armature, ["hand.L"], [1]) - (0.705, 0.02, 1.39)).max() < 1e-4


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_frames_before_zero_and_a_bone_posed_by_hand_are_exported(mannequin, scene, tmp_path, kind):
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent, y in (("tail", "hips", 0.1), ("tip", "tail", 0.4)):
        bone = mannequin.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = (0, y, 1), (0, y + 0.3, 1), mannequin.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="POSE")
    mannequin.pose.bones["tail"].rotation_quaternion = (0.8, 0.6, 0, 0)
    scene.frame_set(-9)
    retarget(TAKE, tmp_path)
    expected = heads(mannequin, ["tip", *BONES], (FRAMES - 10).tolist())
    (path,) = export_actions(tmp_path, kind)
    assert mannequin.mode == "POSE" and len(bpy.data.actions) == 1
    assert abs(imported(path, bones=["tip", *BONES])[1] - expected).max() < 1e-3


def test_gltf_holds_what_modifiers_make_and_keeps_shape_keys(mannequin, tmp_path):
    body = mannequin.children[0]
    body.modifiers.new("Smooth", "SUBSURF").levels = 0
    body.shape_key_add()
    body.shape_key_add().data[0].co.z += 0.1
    bpy.ops.mesh.primitive_cube_add()
    badge = bpy.context.object
    badge.parent = mannequin
    badge.modifiers.new("Twice", "ARRAY").count = 2
    bpy.context.view_layer.objects.active = mannequin
    retarget(stroll(3), tmp_path)
    content = gltf_json(*export_actions(tmp_path))
    primitives = {mesh["name"][:4]: mesh["primitives"][0] for mesh in content["meshes"]}
    assert content["accessors"][primitives["Cube"]["indices"]]["count"] == 2 * 36
    assert len(primitives["Mann"]["targets"]) == 1 and body.modifiers["Smooth"].show_viewport and not notes


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_a_prop_that_is_held_by_a_constraint_is_exported_moving(mannequin, scene, tmp_path, kind):
    retarget(TAKE, tmp_path)
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    grip = bpy.context.object.constraints.new("COPY_TRANSFORMS")
    grip.target, grip.subtarget = mannequin, "hand.R"
    bpy.context.view_layer.objects.active = mannequin
    (path,) = export_actions(tmp_path, kind)
    assert kind == "FBX" or len(gltf_json(path)["animations"]) == 1
    _, hand = imported(path, bones=["hand.R"])
    prop = bpy.data.objects["Cube"]
    bpy.context.scene.frame_set(round(prop.animation_data.action.frame_range[1]))
    assert abs(np.array(prop.matrix_world.translation) - hand[-1, 0]).max() < 1e-3


def test_a_mesh_that_no_file_could_move_is_named(mannequin, tmp_path):
    retarget(stroll(3), tmp_path)
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.object.parent = mannequin
    bpy.context.object.modifiers.new("Cling", "SURFACE_DEFORM")
    bpy.context.view_layer.objects.active = mannequin
    export_actions(tmp_path)
    assert len(notes) == 1 and notes[0].startswith("Cube is moved by its modifier Cling")


def test_an_export_without_any_mesh_says_so(mannequin, tmp_path):
    retarget(stroll(3), tmp_path)
    mannequin.children[0].hide_set(True)
    assert "meshes" not in gltf_json(*export_actions(tmp_path))
    assert notes == ["All the meshes of Mannequin are hidden, so its files hold only the skeleton."]


@pytest.mark.parametrize("kind", ["FBX", "GLB"])
def test_a_folder_need_not_fit_the_consoles_encoding(mannequin, tmp_path, kind):
    retarget(stroll(3), tmp_path)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")):
        assert len(export_actions(tmp_path / "Герой", kind)) == 1
