from itertools import pairwise
from types import SimpleNamespace

import bpy
import numpy as np
import pytest

from blender_addon.actions.playback import play_new
from blender_addon.actions.slots import fcurves_of
from blender_addon.game.operators import MakeSet
from builders.armatures import evaluated, heads

ops = bpy.ops.motionwright


def names():
    return sorted(action.name for action in bpy.data.actions)


def played(armature, name):
    """The action's frames, once it plays."""
    action = bpy.data.actions[name]
    play_new(armature, action)
    first, last = action.frame_range
    return range(round(first), round(last) + 1)


def as_seen_from_the_root(armature, frame):
    root, *others = evaluated(armature, ["root", "hips", "foot.L", "foot.R", "hand.R", "head"], [frame])[0]
    return np.linalg.inv(root) @ others


@pytest.mark.one_blender
def test_a_locomotion_set_is_exact_on_the_root_bone_and_its_clips_join(mannequin, scene):
    scene.render.fps = 30
    scene.motionwright_keys.root_motion = "root"
    mannequin.scale = (1.2, 1.2, 1.2)
    ops.locomotion(prompt="jog", speed=2.4)
    assert len(names()) == 1 + 4 + 3 * 8
    assert [(row.prompt, row.kind) for row in scene.motionwright_move_set.moves] == [
        ("idle", "idle"),
        ("jog", "gait"),
    ]

    frames = played(mannequin, "jog left")
    root = evaluated(mannequin, ["root"], range(frames[0], 2 * frames[-1]))[:, 0]
    assert np.diff(root[:, :3, 3], axis=0) == pytest.approx(
        np.tile((2.4 / 30, 0, 0), (len(root) - 1, 1)), abs=1e-4
    )
    assert np.ptp(root[:, :3, :3], axis=0).max() < 1e-5
    markers = bpy.data.actions["jog left"].pose_markers
    assert [marker.name for marker in markers] == ["footfall.L", "footfall.R"]
    assert markers[0].frame == frames[0]

    order = ["idle", "jog start left", "jog left", "jog stop left", "idle turn right 90", "idle"]
    ends = [
        [as_seen_from_the_root(mannequin, f) for f in (lambda r: (r[0], r[-1]))(played(mannequin, name))]
        for name in order
    ]
    for (_, leaving), (entering, _) in pairwise(ends):
        assert leaving == pytest.approx(entering, abs=2e-3)
    frames = played(mannequin, "idle turn right 90")
    first, last = evaluated(mannequin, ["root"], [frames[0], frames[-1]])[:, 0]
    assert (np.linalg.inv(first) @ last)[:3, :3].trace() == pytest.approx(1, abs=1e-3)


def test_making_a_move_again_replaces_its_action_unless_that_was_edited(mannequin, scene):
    ops.add_move(prompt="wave", kind="clip", seconds=1)
    ops.add_move(prompt="walk", kind="loop", clip_name="patrol", seconds=1)
    ops.make_move_set(nla=True)
    scene.motionwright_move_set.moves[0].seconds = 1.5
    ops.make_move_set(move="wave", nla=True)
    assert names() == ["patrol", "wave"]
    strips = [strip for track in mannequin.animation_data.nla_tracks for strip in track.strips]
    assert [strip.action.name for strip in strips] == ["wave", "patrol"]
    assert strips[0].action_frame_end == bpy.data.actions["wave"].frame_range[1] == 36
    assert bpy.data.actions["patrol"].pose_markers

    fcurves_of(mannequin, bpy.data.actions["wave"])[0].keyframe_points[0].co.y += 0.1
    ops.make_move_set(move="wave")
    assert names() == ["patrol", "wave", "wave (edited)"]


@pytest.mark.one_blender
def test_a_set_is_saved_and_made_for_another_character(mannequin, scene, tmp_path):
    ops.add_move(prompt="wave", kind="clip", seconds=1, seed=3, mirror=True)
    ops.make_move_set()
    ops.save_move_set(filepath=str(tmp_path / "moves.json"))
    with pytest.raises(RuntimeError, match="already exists"):
        ops.save_move_set(filepath=str(tmp_path / "moves.json"))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "set.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "set.blend"))
    ops.add_character()
    ops.make_move_set()
    assert names() == ["wave", f"wave ({bpy.context.object.name})"]

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    ops.open_move_set(filepath=str(tmp_path / "moves.json"))
    (row,) = bpy.context.scene.motionwright_move_set.moves
    assert (row.prompt, row.kind, row.seconds, row.seed, row.mirror) == ("wave", "clip", 1, 3, True)


@pytest.mark.one_blender
def test_one_tick_starts_and_ends_a_lists_moves_on_its_idle(mannequin):
    ops.generate_list(prompts="combat idle (loop)\npunch", from_idle=True)
    bones = ["hips", "hand.L", "foot.R", "head"]
    idle = heads(mannequin, bones, played(mannequin, "combat idle")[:1])[0]
    frames = played(mannequin, "punch")
    first, last = heads(mannequin, bones, [frames[0], frames[-1]])
    assert first == pytest.approx(idle, abs=1e-3)
    assert last - last[0] == pytest.approx(idle - idle[0], abs=1e-3)


@pytest.mark.one_blender
def test_an_empty_set_or_an_unknown_move_is_refused(mannequin):
    with pytest.raises(RuntimeError, match="no moves"):
        ops.make_move_set()
    ops.add_move(prompt="wave")
    with pytest.raises(RuntimeError, match="no move called 'bow'"):
        ops.make_move_set(move="bow")
    with pytest.raises(RuntimeError, match="Rename the move"):
        ops.locomotion(prompt="wave")
    assert len(bpy.context.scene.motionwright_move_set.moves) == 1


@pytest.mark.one_blender
def test_a_move_holds_the_prop_that_it_names(mannequin, scene):
    bpy.ops.mesh.primitive_cylinder_add(radius=0.015, depth=0.6, location=(2, 0, 0.3))
    stick = bpy.context.object
    bpy.context.view_layer.objects.active = mannequin
    ops.add_prop(prop=stick.name, bone="hand.R", frame=1)
    ops.add_move(prompt="walk", kind="loop", seconds=1, prop=stick.name)
    ops.make_move_set()
    for frame in (1, 12):
        scene.frame_set(frame)
        assert (
            np.linalg.norm(heads(mannequin, ["hand.R"], [frame])[0, 0] - stick.matrix_world.translation) < 0.4
        )


@pytest.mark.one_blender
def test_make_this_needs_no_dialog(mannequin):
    properties = bpy.context.window_manager.operator_properties_last(MakeSet.bl_idname)
    properties.move = "wave"
    button = SimpleNamespace(move="wave", properties=properties, execute=lambda _context: {"FINISHED"})
    assert MakeSet.invoke(button, bpy.context, None) == {"FINISHED"}
    properties.property_unset("move")
