"""What the Generate panel holds, saved with the scene."""

from pathlib import Path

import bpy

from ..engine.bundle import wire
from ..errors import UserError
from ..stored_settings import MAX_SEED, Settings, Versioned
from .hand_choices import shape_property

MODELS = (
    ("direct", "Direct", "The default: the fastest, and the best at following pins"),
    ("manifold", "Manifold", "Riemannian flow matching: a second opinion on the same prompt"),
    ("custom", "Fine-tuned", "A model file that you trained"),
)
STARTS = (
    ("PLACE", "Where It Stands", "A new action from the current frame, in whatever pose suits the prompt"),
    ("POSE", "Current Pose", "A new action from the current frame that begins in the pose on screen"),
    ("ACTION", "End of Action", "A copy of the current action that carries on after its last frame"),
)
SAMPLERS = (
    ("told", "Fast", "The model is given the pins as input. This gives the most natural motion"),
    ("training-free", "Training-free", "MotionSpaceFlow's own method, for comparison. It takes 100 steps"),
)


class ShotSettings(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(
        name="Prompt",
        description="What the character does. 'then' starts a new action",
        options={"TEXTEDIT_UPDATE"},
    )
    seconds: bpy.props.FloatProperty(
        name="Length",
        description="The length in seconds. At 0 it is chosen to suit the prompt and the pins",
        soft_min=0,
        soft_max=60,
        step=50,
        precision=1,
    )
    seed: bpy.props.IntProperty(
        name="Seed",
        description="Each seed gives another take; the same seed, the same one",
        min=0,
        max=MAX_SEED,
    )
    model: bpy.props.EnumProperty(name="Model", description="The network that makes the motion", items=MODELS)
    model_file: bpy.props.StringProperty(
        name="File", description="A fine-tuned .safetensors model", subtype="FILE_PATH"
    )
    loop: bpy.props.BoolProperty(
        name="Loop", description="The last frame leads into the first, and the action cycles"
    )
    variations: bpy.props.IntProperty(
        name="Variations", description="How many takes to make, to choose from", default=1, min=1, max=32
    )
    start: bpy.props.EnumProperty(name="Start", description="How the motion begins", items=STARTS)
    flow_steps: bpy.props.IntProperty(
        name="Steps", description="More flow steps take longer. At 0 the model chooses", min=0, max=1000
    )
    guidance: bpy.props.FloatProperty(
        name="Guidance",
        description="How hard the prompt pulls. At 0 the model chooses",
        min=0,
        max=30,
        soft_max=8,
    )
    sampler: bpy.props.EnumProperty(
        name="Pin Method", description="How pins act on the model", items=SAMPLERS
    )
    left_hand: shape_property("Left Hand", of_a_whole_shot=True)
    right_hand: shape_property("Right Hand", of_a_whole_shot=True)
    warnings: bpy.props.StringProperty(description="What the last result should be read with, a line each")
    block_index: bpy.props.IntProperty(name="Block", description="The block whose settings are shown")
    pin_index: bpy.props.IntProperty(name="Pin", description="The pin whose settings are shown", default=-1)


def sampling_options(settings: Settings) -> wire.generate.Sampling:
    """The model and the sampler's settings, from the values of `ShotSettings`."""
    model = settings["model"]
    if model == "custom":
        if not settings["model_file"]:
            raise UserError("Choose the fine-tuned model's file, or set Model to Direct.")
        model = str(Path(bpy.path.abspath(settings["model_file"])).absolute())
    return wire.generate.Sampling(
        model=model,
        seed=settings["seed"],
        steps=settings["flow_steps"] or None,
        guidance=settings["guidance"] or None,
        sampler=settings["sampler"],
    )
