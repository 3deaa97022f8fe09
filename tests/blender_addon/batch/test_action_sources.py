"""Retarget Actions takes the floor, place and front from the source's rig, wherever that stands in the scene."""

import bpy
import numpy as np
import pytest

from blender_addon.batch.report import notes
from builders.armatures import heads
from builders.humanoids import turn
from builders.takes import STANDING_HEIGHT, X, Y, acted, walk

pytestmark = pytest.mark.one_blender

STANDS = (0, STANDING_HEIGHT, 0)


@pytest.fixture
def imported(scene, tmp_path):
    """An armature that plays the take, in metres."""
    scene.render.fps = 30

    def run(take, rest=STANDS):
        (tmp_path / "source.bvh").write_text(take.bvh(rest=rest), "utf-8")
        bpy.ops.import_anim.bvh(filepath=str(tmp_path / "source.bvh"), global_scale=0.01)
        return bpy.context.object

    return run


def hips_and_head(source, **options):
    """Of a new character that plays the source's action, on its first and last frame."""
    bpy.context.view_layer.update()
    bpy.ops.motionwright.add_character()
    bpy.ops.motionwright.retarget_actions(source=source.name, **options)
    character = bpy.context.active_object
    first_and_last = map(int, character.animation_data.action.frame_range)
    return heads(character, ["hips", "head"], first_and_last).swapaxes(0, 1)


def test_a_strafe_keeps_its_axis_on_a_rig_that_stands_turned_on_a_platform(imported):
    strafe = acted(lambda time: {"Hips": turn(Y, 50)}, lambda time: (150 * time, STANDING_HEIGHT + 30, 0), 21)
    source = imported(strafe)
    source.location = (4, -2, 3)
    source.rotation_euler.z = 2
    hips, _ = hips_and_head(source)
    assert hips == pytest.approx(np.array([[0, 0, 1.27], [1, 0, 1.27]]), abs=0.03) and not notes


def test_keep_place_keeps_the_place_in_the_world(imported):
    source = imported(walk().moved(shift=(150, 0, 200)), rest=(0, 0, 0))
    source.location.x = 1
    hips, _ = hips_and_head(source, keep_place=True)
    assert hips[0, :2] == pytest.approx((2.5, -2), abs=0.03) and hips[1, 0] == pytest.approx(2.5, abs=0.03)


def test_travel_on_the_object_counts_from_its_first_frame(imported, scene):
    source = imported(acted(lambda time: {}, lambda time: STANDS, 21))
    for frame, location in ((1, (5, 0, 0)), (21, (5, -2, 0.5))):
        source.location = location
        source.keyframe_insert("location", frame=frame)
    scene.frame_set(15)
    hips, _ = hips_and_head(source)
    assert hips == pytest.approx(np.array([[0, 0, 0.97], [0, -2, 1.47]]), abs=0.03) and not notes


def test_a_rig_imported_on_its_back_is_stood_up_with_a_note_and_a_swimmer_is_not(imported):
    hips, head = hips_and_head(imported(walk(45).moved(-90, axis=X)))
    assert (head - hips)[:, 2].min() > 0.5 and "Y was taken as up" in str(notes)
    swimmer = imported(acted(lambda time: {"Hips": turn(X, 85)}, lambda time: (0, 120, 100 * time), 45))
    hips, head = hips_and_head(swimmer)
    assert (head - hips)[:, 2].max() < 0.1 and not notes
