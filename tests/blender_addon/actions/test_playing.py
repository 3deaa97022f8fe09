import bpy
import pytest

from blender_addon.actions import scrubbing
from blender_addon.actions.audition import sample_frames, scrub_action
from blender_addon.actions.playing import playing_action
from blender_addon.actions.slots import assign, curves_in, fcurves_of
from blender_addon.errors import UserError
from builders.scene_states import add_layer, new_empty, push_down, share_the_action, tweak
from builders.watching import all_heads

ops = bpy.ops.motionwright


def key_body(armature, name, bones=None):
    """An action in which the hips' X is the number of its frame, from 1 to 21."""
    assign(armature, None)
    for frame in (1, 21):
        armature.pose.bones["hips"].location.x = frame
        for bone in bones or armature.pose.bones.keys():
            armature.pose.bones[bone].keyframe_insert("location", frame=frame)
    for curve in fcurves_of(armature):
        curve.keyframe_points[0].interpolation = "LINEAR"
    armature.animation_data.action.name = name
    return armature.animation_data.action


def test_the_motion_is_the_strip_at_the_frame_and_never_a_layer(mannequin):
    first = key_body(mannequin, "first")
    push_down(mannequin).extrapolation = "NOTHING"
    second = key_body(mannequin, "second")
    push_down(mannequin, 50).extrapolation = "NOTHING"
    key_body(mannequin, "arm", ["upper_arm.L", "forearm.L"])
    assert [playing_action(mannequin, frame).action for frame in (10, 30, 60)] == [first, first, second]
    mannequin.animation_data.use_nla = False
    assert playing_action(mannequin).action.name == "arm"


def test_a_whole_body_action_is_the_motion_over_a_track_of_a_few_bones(mannequin):
    key_body(mannequin, "head", ["head"])
    push_down(mannequin)
    body = key_body(mannequin, "body", [bone.name for bone in mannequin.pose.bones if bone.name != "head"])
    assert playing_action(mannequin).action == body


@pytest.mark.parametrize(
    "settings",
    [{"scale": 2.0}, {"use_reverse": True}, {"repeat": 3.0}, {"action_frame_start": 5.0, "scale": 0.5}],
)
def test_a_strips_timing_is_the_one_that_blender_plays(mannequin, scene, settings):
    key_body(mannequin, "body")
    strip = push_down(mannequin, 101)
    for name, value in settings.items():
        setattr(strip, name, value)
    scene.render.frame_map_new = 150
    frame = round(1.5 * strip.frame_end) - 4
    scene.frame_set(frame)
    playing = playing_action(mannequin)
    assert playing.timing.action_time(frame) == pytest.approx(
        mannequin.pose.bones["hips"].location.x, abs=2e-3
    )
    with pytest.raises(UserError, match="outside the NLA strip"):
        playing.frames_played(1, 50)


def test_another_characters_keys_do_not_move_the_end_of_the_action(mannequin):
    ops.generate(prompt="walk", seconds=1)
    share_the_action(mannequin)
    ops.generate(prompt="walk", seconds=1, start="ACTION")
    assert playing_action(mannequin).frames == range(1, 49)
    steps = abs(
        all_heads(mannequin, range(21, 49, 3), ["hips"]) - all_heads(mannequin, range(18, 46, 3), ["hips"])
    )
    assert steps.max(-1).min() > 0.03


def test_a_continued_strip_grows_up_to_the_next_one(mannequin, scene):
    ops.generate(prompt="walk", seconds=1)
    strip = push_down(mannequin)
    track = mannequin.animation_data.nla_tracks[0]
    following = track.strips.new("following", 60, strip.action)
    ops.generate(prompt="walk", seconds=1, start="ACTION")
    assert strip.frame_end == 48 and not scene.motionwright_shot.warnings
    ops.generate(prompt="walk", seconds=1, start="ACTION")
    assert (strip.frame_end, following.frame_start) == (60, 60)
    assert "Lengthen it" in scene.motionwright_shot.warnings


@pytest.mark.parametrize("arrange", [tweak, add_layer])
def test_the_scene_is_its_usual_self_whenever_a_job_pauses(mannequin, scene, arrange, monkeypatch):
    monkeypatch.setattr(scrubbing, "_SPELL_SECONDS", 0)
    monkeypatch.setattr(scrubbing, "_SPELL_TO_SET_UP", 0)
    key_body(mannequin, "body")
    arrange(mannequin)
    mannequin.data.pose_position = "REST"
    data = mannequin.animation_data
    usual = (data.action, data.use_tweak_mode, True, "REST")
    seen = []
    for _ in scrub_action(
        playing_action(mannequin), [3, 7], lambda _: seen.append(mannequin.pose.bones["hips"].head.x)
    ):
        assert (data.action, data.use_tweak_mode, data.use_nla, mannequin.data.pose_position) == usual
    assert seen == pytest.approx([3, 7])


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="Actions have no slots yet.")
def test_an_action_that_was_given_no_slot_is_still_read(mannequin):
    key_body(mannequin, "body")
    mannequin.animation_data.action_slot = None
    pose = sample_frames(playing_action(mannequin), [3, 7])
    assert pose["matrices"][:, mannequin.pose.bones.find("hips"), 0, 3] == pytest.approx([3, 7])


@pytest.mark.one_blender
def test_a_parent_that_carries_the_walks_own_travel_is_not_taken_for_a_platform(mannequin, scene):
    scene.motionwright_keys.root_motion = "object"
    ops.generate(prompt="walk", seconds=1.5)
    scene.frame_set(1)
    walk = mannequin.animation_data.action
    remade = []
    for travel_is_on_the_parent in (False, True):
        assign(mannequin, walk)
        if travel_is_on_the_parent:
            mannequin.parent = new_empty("Root motion")
            assign(mannequin.parent, walk.copy())
            curves = curves_in(walk, mannequin).fcurves
            for curve in [curve for curve in curves if not curve.data_path.startswith("pose.")]:
                curves.remove(curve)
            mannequin.matrix_basis.identity()
        ops.regenerate(prompt="walk", seed=2, frame_start=10, frame_end=28)
        remade.append(all_heads(mannequin, range(1, 37), ["foot.L", "foot.R"]))
        scene.frame_set(1)
    assert abs(remade[0] - remade[1]).max() < 2e-3
