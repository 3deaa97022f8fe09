"""Every panel and dialog is drawn in the add-on's main states, and all that it draws exists."""

from types import SimpleNamespace

import bpy
import pytest

from blender_addon.actions.selection import select_bones
from blender_addon.actions.slots import fcurves_of
from builders.panels import CheckedLayout, Forwarding, instance_of, window_context
from builders.scene_states import add_layer, tweak

ops = bpy.ops.motionwright


def registered(base):
    """The add-on's own classes of this kind."""
    found = []
    for cls in base.__subclasses__():
        if cls.__module__.startswith("blender_addon.") and cls.is_registered:
            found.append(cls)
        found += registered(cls)
    return list(dict.fromkeys(found))


def sidebar():
    """What the panels show now, open or not."""
    context = window_context()
    layout = CheckedLayout(context)
    panels = registered(bpy.types.Panel)
    assert len(panels) > 10
    for panel in panels:
        if not hasattr(panel, "poll") or panel.poll(context):
            layout.draw(panel)
    return layout.drawn


def text_of(drawn):
    return " ".join(drawn)


def test_with_no_character_the_sidebar_offers_one():
    assert {"motionwright.add_character", "motionwright.generate", "motionwright.use_example"} <= set(
        sidebar()
    )


def test_with_no_engine_the_sidebar_and_the_preferences_offer_to_set_it_up(monkeypatch):
    monkeypatch.delenv("MOTIONWRIGHT_PYTHON")
    preferences = bpy.context.preferences.addons["blender_addon"].preferences
    layout = CheckedLayout(window_context())
    layout.draw(type(preferences), preferences)
    assert "Set up engine" in set(layout.drawn) & set(sidebar())


def test_each_kind_of_pin_shows_its_own_settings(mannequin):
    for add, setting in (
        (lambda: ops.add_pin(bone="head"), "rotation_axes"),
        (ops.pin_pose, "placed"),
        (ops.add_waypoint, "use_heading"),
        (ops.add_path, "until"),
    ):
        assert setting == "until" or setting not in sidebar()
        add()
        assert setting in sidebar()
    assert sidebar().count("motionwright.remove_pin") == 4


def test_blocks_options_and_live_update(mannequin, scene):
    ops.add_block(prompt="walk")
    ops.add_block(prompt="wave")
    scene.motionwright_shot.model = "custom"
    scene.motionwright_keys.reduce_keys = True
    bpy.context.window_manager.motionwright_live = True
    drawn = sidebar()
    assert {"1–72", "73–144", "This Block", "model_file", "tolerance"} <= set(drawn)
    assert "Press Generate once" in text_of(drawn)


def test_variations_misses_and_the_action(mannequin):
    ops.add_pin(bone="head", frame=6, location=(0, 0, 9))
    ops.generate(prompt="wave", seconds=0.5, variations=2)
    drawn = sidebar()
    assert "motionwright.reject_variations" in drawn
    assert "Pin head is missed by" in text_of(drawn) and "Pin head was missed by" in text_of(drawn)
    ops.accept_variation()
    assert {"action", "motionwright.fit_frame_range"} <= set(sidebar())


@pytest.mark.parametrize("arrange", [tweak, add_layer])
def test_a_motion_in_a_strip_is_named(mannequin, arrange):
    ops.generate(prompt="nod", seconds=0.5)
    arrange(mannequin)
    assert "nod" in sidebar()


def test_faults_poses_and_the_bone_map(mannequin):
    ops.generate(prompt="walk", seconds=1.5)
    for curve in fcurves_of(mannequin):
        if curve.data_path == 'pose.bones["upper_arm.L"].rotation_quaternion':
            curve.keyframe_points[15].co.y = (0, 1, 0, 0)[curve.array_index]
    ops.detect()
    select_bones(mannequin, ["forearm.L"])
    ops.complete_pose(count=1)
    ops.detect_bones()
    expected = {"motionwright.show_fault", "motionwright.flip_pose", "motionwright_map_pelvis"}
    assert expected <= set(sidebar())


def test_every_dialog_opens_and_is_drawn(mannequin):
    mannequin.pose.bones["head"].keyframe_insert("location")
    opened = []

    def open_window(operator, *_, **__):
        opened.append(operator.bl_idname)
        return {"RUNNING_MODAL"}

    windows = dict.fromkeys(("fileselect_add", "invoke_props_dialog", "invoke_confirm"), open_window)
    manager = bpy.context.window_manager
    context = window_context(window_manager=Forwarding(manager, **windows))
    invoked = [cls for cls in registered(bpy.types.Operator) if hasattr(cls, "invoke")]
    with_dialogs = [cls for cls in invoked if cls.bl_idname != "motionwright.drag_block"]
    for cls in with_dialogs:
        properties = manager.operator_properties_last(cls.bl_idname)
        assert instance_of(cls, properties).invoke(context, SimpleNamespace()) == {"RUNNING_MODAL"}
        if hasattr(cls, "draw"):
            layout = CheckedLayout(context)
            layout.draw(cls, properties)
            assert layout.drawn, cls.bl_idname
    assert opened == [cls.bl_idname for cls in with_dialogs] and len(opened) > 5


@pytest.mark.parametrize(
    "draw",
    [
        lambda layout: layout.prop(bpy.context.scene.motionwright_shot, "promt"),
        lambda layout: layout.operator("motionwright.generat"),
        lambda layout: layout.row().label(text="Hips", icon="HIPS"),
        lambda layout: setattr(layout.operator("motionwright.flip_variation"), "steps", 1),
    ],
)
def test_a_slip_in_a_panel_would_be_caught(draw):
    with pytest.raises((AssertionError, KeyError)):
        draw(CheckedLayout(window_context()))
