import bpy
import numpy as np
import pytest
from mathutils import Matrix

from benchmarks import prop_meshes
from blender_addon.actions.contents import checksum
from blender_addon.directing import live
from blender_addon.directing.pin_panel import PinsPanel
from builders.panels import CheckedLayout, window_context
from builders.watching import bone_matrix

ops = bpy.ops.motionwright
one_blender = pytest.mark.one_blender

_ON_THE_SHELF = (-0.25, -0.55, 1.0)


def _add(name, location=_ON_THE_SHELF):
    return prop_meshes.add_object(name.title(), getattr(prop_meshes, name)(), location)


def _at(thing, frame):
    bpy.context.scene.frame_set(frame)
    return np.array(thing.matrix_world)


def _in_hand(armature, prop, frame):
    return np.array(bone_matrix(armature, "hand.R", frame).inverted()) @ _at(prop, frame)


def _assert_carried(armature, prop, frames):
    grips = [_in_hand(armature, prop, frame) for frame in frames]
    np.testing.assert_allclose(grips, [grips[0]] * len(grips), atol=1e-4)
    assert np.linalg.norm(grips[0][:3, 3]) < 0.3
    bpy.context.scene.frame_set(1)


def test_a_mug_is_keyed_from_where_it_lies_to_where_it_is_put_and_undo_removes_the_keys(mannequin, scene):
    mug = _add("mug")
    mug.rotation_euler.z, mug.scale, mug.delta_location.x = 2.5, (1.1, -1.1, 1), 0.05
    lying = _at(mug, 1)
    ops.add_prop(prop="Mug", bone="hand.R", frame=20, until=50, put_down=(0.1, -0.5, 1.1))
    bpy.ops.ed.undo_push()
    ops.generate(prompt="idle", seconds=3)
    bpy.ops.ed.undo_push()
    assert not scene.motionwright_shot.warnings
    np.testing.assert_allclose([_at(mug, 1), _at(mug, 20)], [lying, lying], atol=1e-5)
    np.testing.assert_allclose(_at(mug, 70)[:3, 3], (0.1, -0.5, 1.1), atol=0.015)
    _assert_carried(mannequin, mug, (20, 35, 50))
    bpy.ops.ed.undo()
    assert bpy.data.objects["Mug"].animation_data is None and not bpy.data.actions


@one_blender
def test_the_users_action_is_kept_plays_until_the_pick_up_and_comes_back(mannequin):
    mug = _add("mug")
    mug.rotation_mode = "QUATERNION"
    for frame, x in ((1, 0.5), (40, -0.4)):
        mug.location.x = x
        mug.keyframe_insert("location", frame=frame)
    own = mug.animation_data.action
    keys = checksum(mug, own)
    sliding = [_at(mug, frame) for frame in (1, 12, 24, 25)]
    bpy.context.scene.frame_set(1)
    ops.add_prop(prop="Mug", bone="hand.R", frame=25)
    ops.generate(prompt="idle", seconds=2)
    np.testing.assert_allclose([_at(mug, frame) for frame in (1, 12, 24, 25)], sliding, atol=1e-4)
    _assert_carried(mannequin, mug, (25, 40, 48))
    assert checksum(mug, own) == keys and own.use_fake_user

    ops.remove_pin(pin="Hold Mug")
    ops.generate(prompt="idle", seconds=1)
    assert mug.animation_data.action == own and "Mug, held" not in bpy.data.actions


@one_blender
def test_a_sword_in_hand_follows_variations_regeneration_and_rejection(mannequin):
    sword = _add("sword", (3, 3, 0))
    ops.add_prop(prop="Sword", hand="RIGHT", frame=1)
    ops.generate(prompt="walk", seconds=2, variations=2)
    ops.flip_variation()
    _assert_carried(mannequin, sword, (1, 24, 48))
    ops.reject_variations()
    assert sword.animation_data is None and tuple(sword.location) == (3, 3, 0)

    ops.generate(prompt="walk", seconds=2)
    ops.regenerate(prompt="wave", frame_start=15, frame_end=35)
    ops.generate(prompt="idle", seconds=1, start="ACTION")
    _assert_carried(mannequin, sword, (1, 14, 24, 36, 48, 72))
    assert [action.name for action in bpy.data.actions if "held" in action.name] == ["Sword, held"]


@one_blender
def test_live_update_follows_a_prop_that_is_moved(mannequin):
    mug = _add("mug")
    ops.add_prop(prop="Mug", bone="hand.R", frame=24)
    ops.generate(prompt="idle", seconds=2)
    for frame in (30, 1):
        bpy.context.scene.frame_set(frame)
        assert live.follow() is None
    mug.location.x = 0.2
    live.follow().wait()
    assert _at(mug, 1)[0, 3] == pytest.approx(0.2) and live.follow() is None
    _assert_carried(mannequin, mug, (24, 48))


@one_blender
def test_a_rifle_that_is_parented_to_the_hand_gets_the_other_hand_and_no_keys(mannequin, scene):
    rifle = _add("rifle")
    rifle.parent, rifle.parent_type, rifle.parent_bone = mannequin, "BONE", "hand.R"
    wrist = bone_matrix(mannequin, "hand.R", 1).translation
    fingers = (bone_matrix(mannequin, "hand.R", 1).to_3x3() @ Matrix.Identity(3).col[1]).normalized()
    thumb = Matrix.Identity(3).col[1] * -1
    turn = Matrix([thumb.cross(fingers), -fingers, thumb]).transposed()
    rifle.matrix_world = (
        Matrix.Translation(wrist + 0.085 * fingers) @ turn.to_4x4() @ Matrix.Translation((0, -0.07, -0.09))
    )
    ops.add_prop(prop="Rifle")
    ops.generate(prompt="walk", seconds=1.5)
    supports = [
        np.linalg.inv(_at(rifle, frame)) @ bone_matrix(mannequin, "hand.L", frame).col[3]
        for frame in (1, 18, 36)
    ]
    assert rifle.animation_data is None and not scene.motionwright_shot.warnings
    assert np.ptp(supports, axis=0).max() < 3e-3 and supports[0][1] < -0.1


@one_blender
def test_what_cannot_be_held_is_refused_before_anything_changes(mannequin, scene):
    _add("mug")
    scene.collection.objects.link(bpy.data.objects.new("Nothing", None))
    for options, complaint in (
        ({"prop": "Cup"}, "no object called"),
        ({"prop": "Nothing"}, "no mesh"),
        ({"prop": "Mug", "bone": "paw"}, "no bone called"),
        ({"prop": "Mug", "put_down": (0, 0, 0)}, "until"),
    ):
        with pytest.raises(RuntimeError, match=complaint):
            ops.add_prop(**options)
    ops.add_prop(prop="Mug", bone="foot.L", frame=10)
    with pytest.raises(RuntimeError, match="no hand"):
        ops.generate(prompt="idle", seconds=1)
    assert not bpy.data.actions


@one_blender
def test_a_handle_is_marked_from_the_panel_and_then_gripped(mannequin):
    staff = _add("staff", (2, 0, 0))
    ops.add_prop(prop="Staff")
    layout = CheckedLayout(window_context())
    layout.draw(PinsPanel)
    assert {"upright", "motionwright.mark_handle", "motionwright.key_props"} <= set(layout.drawn)

    ops.mark_handle(pin="Hold Staff")
    bpy.data.objects["Staff Handle"].location.z = 0.2
    ops.generate(prompt="idle", seconds=1)
    assert np.linalg.inv(_in_hand(mannequin, staff, 12))[2, 3] == pytest.approx(0.2, abs=0.01)
