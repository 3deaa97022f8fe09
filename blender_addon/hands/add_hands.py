"""The Add Hands button."""

import bpy

from ..actions.contents import bones_moved
from ..actions.hand_edits import edits_of
from ..actions.playback import play_instead
from ..actions.playing import playing_action
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.write import check_animatable, unfinished
from ..buttons import character_of
from ..directing.hand_shapes import shapes_over_action
from ..directing.pin_frames import ClipFrames
from ..directing.settings import ShotSettings
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, ask
from ..rigs.animation import read_animation
from ..stored_settings import Versioned, borrowed, chosen


class HandSettings(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Prompt",
        description="What the character does in this action. Left empty, the fingers go by the motion alone",
    )
    overwrite: bpy.props.BoolProperty(
        name="Replace Its Fingers", description="Also replace fingers that were posed, keyed or captured"
    )


class AddHands(JobOperator):
    """Animate the fingers to suit the character's action, in a copy of it. Every other key stays as it is"""

    bl_idname = "motionwright.add_hands"
    bl_label = "Add Hands"
    __annotations__ = HandSettings.__annotations__ | borrowed(ShotSettings, "left_hand", "right_hand")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return (
            None if playing_action(character_of(context)) else "The character has no action to add hands to."
        )

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        check_animatable(armature)
        settings = chosen(context.scene.motionwright_hands, self)
        playing = playing_action(armature)
        assert playing is not None
        frames = playing.frames_around(playing.frames, 0)
        clip = ClipFrames(playing.timing, frames[0], frames[-1], origin=frames[0])
        shapes = shapes_over_action(armature, clip, chosen(context.scene.motionwright_shot, self))

        animation = yield from read_animation(playing, frames)
        request = wire.hands.AddRequest(
            rig=animation.rig,
            pose=animation.pose,
            loop=animation.loop,
            prompt=settings["prompt"],
            shapes=shapes,
            edited_bones=sorted(bones_moved(set(edits_of(armature, playing.action)))),
            overwrite=settings["overwrite"],
        )
        reply = yield from ask(wire.hands.ADD, request)
        self.warn(reply["notes"])
        if not reply["curves"]["channels"]:
            return "The fingers stay as they are, so nothing was changed."

        splice = Splice(frames[0], reply["curves"])
        copy = yield from edited_copy(playing, f"{playing.action.name} with hands", [splice], frames)
        with unfinished(copy), restored_on_failure(armature, playing.strip_name):
            self.warn(play_instead(playing, copy))
        return f'Added hands in "{copy.name}".'
