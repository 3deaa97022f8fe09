"""A .blend holds settings by these names and enum numbers, so a release that changes one needs a migration."""

from pathlib import Path

import bpy
import pytest

from builders.watching import bone_head

SAVED_BY_0_2_0 = Path(__file__).with_name("saved_by_0.2.0.blend")
"""From Blender 4.2: the mannequin's armature with blocks, a pin of each kind and two variations to choose from."""

RELEASED = {
    (
        "Scene",
        "motionwright_shot",
    ): "format prompt seconds seed model model_file loop variations start flow_steps "
    "guidance sampler warnings block_index pin_index",
    ("Scene", "motionwright_range"): "frame_start frame_end part",
    ("Scene", "motionwright_choice"): "armature takes shown earlier earlier_slot",
    ("Scene", "motionwright_keys"): "format root_motion relax_hands reduce_keys tolerance",
    ("Scene", "motionwright_repair"): "format frame_start frame_end prompt seed plant strength only_selected "
    "variety count armature action_name faults",
    ("Object", "motionwright_pin"): "format armature kind enabled bone frame use_range until position_axes "
    "rotation_axes placed use_heading",
    ("Object", "motionwright_blocks"): "format prompt frame_start frame_end seed",
}
CHOICES = {
    "model": "direct manifold custom",
    "start": "PLACE POSE ACTION",
    "sampler": "told training-free",
    "part": "ALL upper_body lower_body arms left_arm right_arm neck_and_head SELECTED",
    "root_motion": "hips root object in_place",
    "kind": "BONE POSE WAYPOINT PATH",
}


@pytest.mark.parametrize(("owner", "group"), RELEASED)
def test_what_a_release_stored_keeps_its_name(owner, group):
    properties = getattr(bpy.types, owner).bl_rna.properties[group].fixed_type.properties
    for name in RELEASED[owner, group].split():
        assert name in properties
        for number, choice in enumerate(CHOICES.get(name, "").split()):
            assert properties[name].enum_items[choice].value == number


def test_settings_from_a_newer_release_are_refused(mannequin, scene):
    scene.motionwright_shot.format = 99
    with pytest.raises(RuntimeError, match="newer Motionwright"):
        bpy.ops.motionwright.generate(prompt="walk")
    assert scene.motionwright_shot.format == 99


@pytest.fixture
def released():
    bpy.ops.wm.open_mainfile(filepath=str(SAVED_BY_0_2_0))
    return bpy.data.objects["Mannequin"]


def values(group, names):
    return [getattr(group, name) for name in names.split()]


def test_the_settings_of_0_2_0_open_whole(released):
    scene = bpy.context.scene
    shot = values(scene.motionwright_shot, "prompt seconds seed flow_steps guidance model_file")
    assert shot == ["walk, then wave", 2.5, 3, 4, 1.5, "//mine.safetensors"]
    assert values(scene.motionwright_range, "prompt frame_start frame_end part") == [
        "bow",
        5,
        20,
        "upper_body",
    ]
    assert values(scene.motionwright_keys, "root_motion relax_hands tolerance") == ["root", True, 2.0]
    assert values(scene.motionwright_repair, "frame_start frame_end seed plant prompt") == [
        3,
        9,
        4,
        False,
        "run",
    ]
    blocks = [values(block, "prompt frame_start frame_end seed") for block in released.motionwright_blocks]
    assert blocks == [["walk", 1, 36, 0], ["wave", 37, 60, 7]]
    assert released.motionwright_map_left_wrist == "hand.L"
    pins = {
        thing.name: values(thing.motionwright_pin, "kind frame use_range enabled")
        for thing in scene.objects
        if thing.motionwright_pin.armature == released
    }
    assert pins == {
        "Pin hand.R": ["BONE", 50, True, True],
        "Pin head": ["BONE", 10, False, False],
        "Key Pose": ["POSE", 1, False, True],
        "Waypoint": ["WAYPOINT", 36, False, True],
        "Path": ["PATH", 200, True, True],
    }


def test_the_blocks_and_pins_of_0_2_0_still_direct(released):
    posed = bone_head(released, "hand.L", 1)
    bpy.ops.motionwright.generate_blocks()
    assert (
        bpy.context.scene.motionwright_shot.warnings
        == "Outside the generated frames, wholly or in part: Path."
    )
    assert bone_head(released, "hand.L", 1) == pytest.approx(posed, abs=1e-3)
    assert bone_head(released, "hips", 36)[:2] == pytest.approx((0, -1.5), abs=1e-3)
    assert bone_head(released, "hand.R", 52) == pytest.approx((-0.3, -1.9, 1.3), abs=1e-3)


def test_variations_left_open_in_0_2_0_can_be_flipped_and_rejected(released):
    bpy.ops.motionwright.flip_variation()
    assert released.animation_data.action.name == "nod"
    bpy.ops.motionwright.reject_variations()
    assert bpy.data.actions.keys() == ["Mine"] == [released.animation_data.action.name]
