"""Making a range of frames, or some body parts, of the current action again, into a copy of it."""

import bpy

from ..actions.contents import frames_of
from ..actions.sample import scene_rate
from ..actions.selection import selected_bones
from ..actions.slots import action_of
from ..actions.splice import spliced_copy
from ..actions.write import check_animatable, play
from ..buttons import character_of
from ..engine.job_operator import JobOperator
from ..engine.jobs import Request, Steps
from ..errors import UserError
from ..messages import Message
from ..rigs.animation import described_animation
from ..stored_settings import Versioned, borrowed, chosen
from .blocks import blocks_during
from .pin_messages import pin_messages
from .results import measure_unsure_pins, show_warnings
from .settings import ShotSettings, sampling_options
from .variations import close_choice

_CONTEXT_SECONDS = 0.6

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


def usual_prompt(context: bpy.types.Context, first: int, last: int) -> str | list[Message]:
    """What the blocks say of these frames, or else the prompt field."""
    return blocks_during(character_of(context), first, last) or context.scene.motionwright_shot.prompt


class Regenerate(JobOperator):
    """Make these frames again with the prompt, seed and pins, in a copy of the action. The rest is untouched"""

    bl_idname, bl_label = "motionwright.regenerate", "Regenerate"
    __annotations__ = RangeSettings.__annotations__ | borrowed(ShotSettings, "seed", "model")

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if action_of(character_of(context)) else "Generate an action first."

    def steps(self, context: bpy.types.Context) -> Steps:
        armature, scene = character_of(context), context.scene
        settings, action = chosen(scene.motionwright_range, self), action_of(armature)
        first, last, part = settings["frame_start"], settings["frame_end"], settings["part"]
        if last < first:
            raise UserError("The range ends before it starts. Set From and To the other way round.")
        bones = selected_bones(armature) if part == "SELECTED" else []
        if part == "SELECTED" and not bones:
            raise UserError("Select the bones to make again in Pose Mode, or choose a body part.")
        check_animatable(armature)
        assert action is not None

        margin, keyed = round(_CONTEXT_SECONDS * scene_rate(scene)), frames_of(action)
        frames = range(
            min(first, max(first - margin, keyed[0])), max(last, min(last + margin, keyed[-1])) + 1
        )
        options = sampling_options(chosen(scene.motionwright_shot, self))
        message: Message = {
            "prompt": settings["prompt"]
            if settings["prompt"] or self.was_given("prompt")
            else usual_prompt(context, first, last),
            "parts": [] if part in ("ALL", "SELECTED") else [part],
            "bones": bones,
            "options": options | {"start": first - frames[0], "end": last - frames[0]},
        }
        message |= yield from described_animation(armature, frames)
        message["pins"], _ = yield from pin_messages(armature, first, last, frames[0])
        reply = yield Request("generate.again", message)
        (take,) = reply["takes"]

        if action_of(armature) != action:
            raise UserError("The character's action was changed meanwhile. Press Regenerate again.")
        copy = yield from spliced_copy(armature, action.name, take["curves"], first)
        close_choice()
        play(armature, copy)
        measure_unsure_pins(armature, reply, message["pins"], frames[0])
        self.warn(show_warnings(armature, [take], frames[0], []))
        return f'Made frames {first} to {last} again in "{copy.name}".'
