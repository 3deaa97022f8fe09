"""A .blend holds settings by these names and enum numbers, so a release that changes one needs a migration."""

import bpy
import pytest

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
