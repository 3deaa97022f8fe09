import bpy
import pytest

from blender_addon.rigs.bone_map import stored_map
from builders.armatures import MANNEQUIN_LIMBS, heads, limb_error, retarget
from builders.takes import stroll

TAKE = stroll(6)


def test_an_edited_map_is_used_saved_and_shared_as_a_preset(mannequin, tmp_path):
    bpy.ops.motionwright.detect_bones()
    assert stored_map(mannequin)["right_wrist"] == "hand.R"
    mannequin.motionwright_map_neck, mannequin.motionwright_map_head = "", "neck"
    edited, preset = stored_map(mannequin), str(tmp_path / "map.json")
    retarget(TAKE, tmp_path)
    bpy.context.scene.frame_set(5)
    assert mannequin.pose.bones["neck"].matrix_basis.to_quaternion().angle > 0.05

    bpy.ops.motionwright.save_bones(filepath=preset)
    with pytest.raises(RuntimeError, match="already exists"):
        bpy.ops.motionwright.save_bones(filepath=preset)
    bpy.ops.motionwright.clear_bones()
    assert not stored_map(mannequin)
    bpy.ops.motionwright.load_bones(filepath=preset)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert stored_map(bpy.context.active_object) == edited


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1]", "not a bone map"),
        ('{"format": 9}', "another release"),
        ('{"format": 1, "bones": {"head": "x"}}', "another rig"),
    ],
)
def test_a_wrong_preset_leaves_the_map_alone(mannequin, tmp_path, text, message):
    mannequin.motionwright_map_head = "head"
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.motionwright.load_bones(filepath=str(tmp_path / "map.json"))
    assert stored_map(mannequin) == {"head": "head"}


def test_an_armature_that_is_no_humanoid_is_told_what_is_missing(tmp_path):
    bpy.ops.object.armature_add()
    with pytest.raises(RuntimeError, match="no bone was found for the hips, chest, head, left upper arm"):
        retarget(TAKE, tmp_path)


def test_a_linked_rig_needs_an_override_and_then_works(mannequin, tmp_path):
    name, library = mannequin.name, str(tmp_path / "library.blend")
    bpy.ops.wm.save_as_mainfile(filepath=library)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = [name]
    bpy.context.scene.collection.objects.link(linked := wanted.objects[0])
    bpy.context.view_layer.objects.active = linked
    with pytest.raises(RuntimeError, match="Library Override"):
        retarget(TAKE, tmp_path)

    override = linked.override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    bpy.context.view_layer.objects.active = override
    bpy.ops.motionwright.detect_bones()
    retarget(TAKE, tmp_path, plant=False)
    before = heads(override, MANNEQUIN_LIMBS, [4])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    override = bpy.context.active_object
    assert limb_error(override, MANNEQUIN_LIMBS, TAKE) < 0.05 and stored_map(override)["head"] == "head"
    assert heads(override, MANNEQUIN_LIMBS, [4]) == pytest.approx(before)
