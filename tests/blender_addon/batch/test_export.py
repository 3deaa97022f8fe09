import bpy
import numpy as np
import pytest

from blender_addon.batch import copies
from blender_addon.batch.run import problems
from builders.armatures import heads

BONES, FRAMES = ["hips", "hand.R", "foot.L"], np.array([1, 9, 20])


def imported(path, fps=24):
    """The names of the file's animations, and where it puts the bones."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = fps
    (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    (armature,) = (thing for thing in bpy.data.objects if thing.type == "ARMATURE")
    assert any(thing.find_armature() == armature for thing in bpy.data.objects)
    first = round(armature.animation_data.action.frame_range[0])
    return bpy.data.actions.keys(), heads(armature, BONES, (FRAMES - 1 + first).tolist())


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


def test_a_linked_character_is_exported_with_its_overrides(mannequin, scene, tmp_path, either_blender):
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
    bpy.ops.motionwright.generate_list(prompts="jump", seconds=1, export="GLB", export_folder=str(tmp_path))
    assert problems == []
    expected = heads(armature, BONES, FRAMES.tolist())
    assert abs(imported(tmp_path / "jump.glb")[1] - expected).max() < 1e-3


def test_a_rig_that_needs_this_blenders_scripts_is_exported_here(mannequin, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "has_window", lambda: True)
    bpy.ops.motionwright.generate(prompt="jump", seconds=1)
    mannequin.driver_add("delta_location", 0).driver.expression = "studio_offset()"
    monkeypatch.setattr(copies.Copies, "_character", None)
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
