"""Making a range of frames, or some body parts, of the character's motion again, into a copy of its action."""

from dataclasses import replace
from functools import partial

import bpy

from ..actions.playback import play_instead
from ..actions.playing import PlayingAction, playing_action
from ..actions.selection import selected_bones
from ..actions.snapshot import restored_on_failure
from ..actions.splice import Splice, edited_copy
from ..actions.timing import scene_rate
from ..actions.write import check_animatable, unfinished
from ..buttons import character_of
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps, Work, ask
from ..errors import UserError
from ..props.keys import key_props
from ..rigs.animation import read_animation
from ..sets.messages import surroundings
from ..sets.settings import OPERATOR_PROPERTIES, SetChoice
from ..stored_settings import Settings, Versioned, borrowed, chosen
from .aiming import Attempt, best_attempt
from .blocks import blocks_during
from .hand_shapes import shapes_over_action
from .kept_edits import KeptEdits, kept_edits
from .misses import misses_of
from .pin_errors import pin_errors
from .pin_frames import ClipFrames
from .pin_messages import pin_messages
from .prop_messages import record_holds
from .reports import report_of, show_report
from .settings import ShotSettings, sampling_options
from .variations import close_choice

PARTS = (
    ("ALL", "Whole Body", "Every joint, and the path over the floor"),
    ("upper_body", "Upper Body", "The spine, the head and the arms"),
    ("lower_body", "Lower Body", "The hips, the legs and the path over the floor"),
    ("arms", "Arms", "Both arms"),
    ("left_arm", "Left Arm", "From the clavicle to the hand"),
    ("right_arm", "Right Arm", "From the clavicle to the hand"),
    ("neck_and_head", "Head", "The neck and the head"),
    ("SELECTED", "Selected Bones", "The joints of the bones selected in Pose Mode"),
)


class RangeSettings(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Prompt",
        description="What happens in these frames. Left empty, it is what their blocks say, or else the prompt above",
    )
    frame_start: bpy.props.IntProperty(name="From", description="The first frame to make again", default=1)
    frame_end: bpy.props.IntProperty(name="To", description="The last frame to make again", default=48)
    part: bpy.props.EnumProperty(
        name="Part", description="What is made again; the rest keeps its keys", items=PARTS
    )


def usual_prompt(context: bpy.types.Context, first: int, last: int) -> str | list[wire.generate.Block]:
    """What the blocks say of these frames, or else the prompt field."""
    return blocks_during(character_of(context), first, last) or context.scene.motionwright_shot.prompt


class Regenerate(JobOperator):
    """Make these frames again with the prompt, seed and pins, in a copy of the action. Your own keys are kept"""

    bl_idname = "motionwright.regenerate"
    bl_label = "Regenerate"
    __annotations__ = (
        RangeSettings.__annotations__ | borrowed(ShotSettings, "seed", "model") | OPERATOR_PROPERTIES
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if playing_action(character_of(context)) else "Generate an action first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature = character_of(context)
        check_animatable(armature)
        settings = chosen(context.scene.motionwright_range, self)
        first = settings["frame_start"]
        last = settings["frame_end"]
        if last < first:
            raise UserError("The range ends before it starts. Set From and To the other way round.")
        parts, bones = _parts_and_bones(armature, settings["part"])
        prompt = self._prompt(context, settings)
        sampling = sampling_options(chosen(context.scene.motionwright_shot, self))

        playing = playing_action(armature, (first + last) // 2)
        assert playing is not None
        asked = playing.frames_played(first, last)
        margin = round(wire.generate.CONTEXT_SECONDS * scene_rate(context.scene))
        frames_read = playing.frames_around(asked, margin)
        remade = _without_closing_frame(playing, asked, frames_read)
        clip = ClipFrames(playing.timing, remade[0], remade[-1], origin=frames_read[0])

        animation = yield from read_animation(playing, frames_read)
        request = wire.generate.AgainRequest(
            rig=animation.rig,
            pose=animation.pose,
            loop=animation.loop,
            prompt=prompt,
            start=remade[0] - clip.origin,
            end=remade[-1] - clip.origin,
            parts=parts,
            bones=bones,
            sampling=sampling,
            pins=[],
            hands=shapes_over_action(armature, clip, chosen(context.scene.motionwright_shot)),
        )
        request["surroundings"] = yield from surroundings(armature, SetChoice.of(self), animation.still)
        pins = yield from pin_messages(armature, clip, animation.still)
        kept = yield from kept_edits(playing, clip, animation.rig, animation.still)
        if kept.body:
            request["edits"] = kept.body
        attempt_with = partial(_attempt, playing, frames_read, clip, request, kept)
        attempt = yield from best_attempt(armature, playing, pins, animation.still, attempt_with)

        (copy,) = attempt.actions
        (take,) = attempt.takes
        with unfinished(copy), restored_on_failure(armature, playing.strip_name):
            notes = take["notes"] + play_instead(playing, copy)
            all_asked = replace(clip, first=asked[0], last=asked[-1])
            measured = yield from pin_errors(armature, all_asked, attempt.check)
            record_holds(armature, copy, clip, attempt.check["props"])
            yield from key_props(armature)

        close_choice()
        report = report_of(misses_of(take["misses"], measured, clip, attempt.check), notes)
        show_report(armature, report)
        self.warn(report.warnings)
        return f'Made frames {first} to {last} again in "{copy.name}".'

    def _prompt(self, context: bpy.types.Context, settings: Settings) -> str | list[wire.generate.Block]:
        if settings["prompt"] or self.was_given("prompt"):
            return settings["prompt"]
        return usual_prompt(context, settings["frame_start"], settings["frame_end"])


def _attempt(
    playing: PlayingAction,
    frames_read: range,
    clip: ClipFrames,
    unpinned: wire.generate.AgainRequest,
    kept: KeptEdits,
    pins: list[wire.generate.Pin],
) -> Work[Attempt]:
    """An edited copy of the action, made with these pins."""
    request = unpinned.copy()
    request["pins"] = pins
    reply = yield from ask(wire.generate.AGAIN, request)
    splices = [Splice(clip.first, kept.sparing_others(reply["take"]["curves"]))]
    if "closing_frame" in reply:
        splices.append(Splice(frames_read[-1], kept.sparing_others(reply["closing_frame"])))
    copy = yield from edited_copy(playing, playing.action.name, splices, frames_read)
    return Attempt([copy], [reply["take"]], clip, reply["check"])


def _parts_and_bones(armature: bpy.types.Object, part: str) -> tuple[list[str], list[str]]:
    """The body parts and the bones that one of the `PARTS` stands for. There are none for the whole body."""
    if part == "ALL":
        return [], []
    if part != "SELECTED":
        return [part], []
    bones = selected_bones(armature)
    if not bones:
        raise UserError("Select the bones to make again in Pose Mode, or choose a body part.")
    return [], bones


def _without_closing_frame(playing: PlayingAction, asked: range, frames_read: range) -> range:
    """The frames to make again. A loop's closing frame is its first, and changes only with that."""
    if not playing.is_loop_over(frames_read) or asked[-1] != frames_read[-1]:
        return asked
    return asked[:-1] or frames_read[:1]
