import bpy
import numpy as np
import pytest

from blender_addon.actions.playback import play_instead
from blender_addon.actions.playing import playing_action
from blender_addon.actions.slots import assign, fcurves_of
from blender_addon.actions.splice import Splice, edited_copy
from blender_addon.actions.stepwise import at_once
from blender_addon.errors import UserError

FRAMES = range(1, 51)
NINES = {"bone": "hips", "path": "location", "values": np.tile([9.0, 0, 0], (5, 1))}
SPLICE = Splice(18, {"channels": [NINES], "frames": 5})


def key_hips(armature, inner=()):
    """The curve of the hips' X."""
    bone = armature.pose.bones["hips"]
    for frame, x in ((1, 0), (10, 1), *((frame, 2) for frame in inner), (30, 3), (40, 2), (50, 5)):
        bone.location.x = x
        bone.keyframe_insert("location", frame=frame)
    return fcurves_of(armature)[0]


def played(armature):
    values = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        values.append(armature.pose.bones["hips"].location.x)
    return np.array(values)


def assert_only_the_splice_changes(armature):
    playing = playing_action(armature)
    before = played(armature)
    play_instead(playing, at_once(edited_copy(playing, "copy", [SPLICE], SPLICE.frames)))
    expected = np.where(np.isin(FRAMES, SPLICE.frames), 9, before)
    assert played(armature) == pytest.approx(expected, abs=1e-4)
    return playing.action, before


@pytest.mark.parametrize("inner", [[], [19, 21], np.arange(18, 22.1, 0.5)])
def test_splicing_leaves_the_original_and_the_other_frames_as_they_were(mannequin, inner):
    key_hips(mannequin, inner)
    original, before = assert_only_the_splice_changes(mannequin)
    assign(mannequin, original)
    assert (played(mannequin) == before).all()


@pytest.mark.parametrize("kind", ["NOISE", "STEPPED", "CYCLES", "muted", "sampled"])
def test_new_keys_play_as_they_are_on_a_curve_that_did_not_play_its_own(mannequin, kind):
    curve = key_hips(mannequin)
    if kind == "muted":
        curve.mute = True
    elif kind == "sampled":
        curve.convert_to_samples(FRAMES.start, FRAMES.stop)
    else:
        curve.modifiers.new(kind)
    assert_only_the_splice_changes(mannequin)


def test_an_edit_is_refused_if_another_action_has_been_chosen_meanwhile(mannequin):
    key_hips(mannequin)
    playing = playing_action(mannequin)
    assign(mannequin, playing.action.copy())
    with pytest.raises(UserError, match="changed meanwhile"):
        at_once(edited_copy(playing, "copy", [SPLICE], SPLICE.frames))
    assert len(bpy.data.actions) == 2
