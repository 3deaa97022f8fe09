"""More Like This: variations of the action that plays, in copies of it, to choose from."""

from contextlib import ExitStack

import bpy

from ..actions.playback import play_instead
from ..actions.playing import playing_action
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.write import check_animatable, unfinished
from ..buttons import character_of
from ..directing.action_names import action_name
from ..directing.kept_edits import kept_edits
from ..directing.misses import misses_of
from ..directing.pin_frames import ClipFrames
from ..directing.pin_messages import pin_messages
from ..directing.reports import report_of, show_report
from ..directing.settings import ShotSettings, sampling_options
from ..directing.variations import close_choice, open_choice
from ..engine.bundle import wire
from ..engine.jobs import Steps, ask
from ..props.keys import key_props
from ..rigs.animation import read_animation
from ..stored_settings import Versioned, borrowed, chosen
from .operators import OnMotion


class LikeSettings(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Style", description='A manner to give it, such as "tired". May be empty'
    )
    strength: bpy.props.FloatProperty(
        name="Strength",
        description="How far the variations depart: barely at 0.1, freely at 1",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
        precision=2,
    )
    variations: bpy.props.IntProperty(
        name="Variations", description="How many takes to make, to choose from", default=3, min=1, max=32
    )


class MoreLikeThis(OnMotion):
    """Make variations with the timing and the footwork of this action. Pins stay met, and your own keys are kept"""

    bl_idname = "motionwright.more_like_this"
    bl_label = "More Like This"
    __annotations__ = LikeSettings.__annotations__ | borrowed(ShotSettings, "seed", "model")

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        check_animatable(armature)
        settings = chosen(context.scene.motionwright_like, self)
        sampling = sampling_options(chosen(context.scene.motionwright_shot, self))
        playing = playing_action(armature)
        assert playing is not None

        frames = playing.frames_around(playing.frames, 0)
        animation = yield from read_animation(playing, frames)
        clip = ClipFrames(playing.timing, frames[0], frames[-2 if animation.loop else -1], origin=frames[0])
        request = wire.adjust.LikeRequest(
            rig=animation.rig,
            pose=animation.pose,
            loop=animation.loop,
            prompt=settings["prompt"],
            strength=settings["strength"],
            count=settings["variations"],
            seed=sampling["seed"],
            model=sampling["model"],
            pins=(yield from pin_messages(armature, clip, animation.still)),
        )
        kept = yield from kept_edits(playing, clip, animation.rig, animation.still)
        if kept.body:
            request["edits"] = kept.body
        reply = yield from ask(wire.adjust.LIKE, request)

        name = action_name(*filter(None, [playing.action.name, settings["prompt"].strip()]))
        copies = []
        with ExitStack() as unfinished_copies:
            for take in reply["takes"]:
                splice = Splice(frames[0], kept.sparing_others(take["curves"]))
                copy = yield from edited_copy(playing, name, [splice], frames)
                copies.append(unfinished_copies.enter_context(unfinished(copy)))
            with restored_on_failure(armature, playing.strip_name) as before:
                notes = play_instead(playing, copies[0])
                yield from key_props(armature)

        reports = [
            report_of(misses_of(take["misses"], [], clip, reply["check"]), take["notes"] + notes)
            for take in reply["takes"]
        ]
        close_choice()
        if len(copies) > 1:
            open_choice(armature, before, copies, reports, sampling["seed"], of_blocks=False, continues=True)
        show_report(armature, reports[0])
        self.warn(reports[0].warnings)
        return None
