"""What the Generate panel holds, saved with the scene."""

import bpy

from ..engine.bundle import Message
from ..errors import UserError

FORMAT = 1
MAX_SEED = 2**31 - 1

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
    ("told", "Told", "The model is told of the pins and projected onto them: fast and natural"),
    ("training-free", "Training-free", "MotionSpaceFlow's own projection sampler: 100 steps by default"),
)


def check_format(stored: bpy.types.PropertyGroup, what: str) -> None:
    if stored.format > FORMAT:
        raise UserError(f"{what} was saved by a newer Motionwright. Upgrade the add-on to use it.")


def shot_properties() -> dict[str, object]:
    """The panel and the operator have these in common: what a script leaves out is taken from the panel."""
    props = bpy.props
    return {
        "prompt": props.StringProperty(
            name="Prompt", description="What the character does, in English. 'then' starts a new action"
        ),
        "seconds": props.FloatProperty(
            name="Length",
            description="The length in seconds. At 0 it is chosen to suit the prompt and the pins",
            soft_min=0,
            soft_max=60,
            step=50,
            precision=1,
        ),
        "seed": props.IntProperty(
            name="Seed",
            description="Each seed gives another take; the same seed, the same one",
            min=0,
            max=MAX_SEED,
        ),
        "model": props.EnumProperty(
            name="Model", description="The network that makes the motion", items=MODELS
        ),
        "model_file": props.StringProperty(
            name="File", description="A fine-tuned .safetensors model", subtype="FILE_PATH"
        ),
        "loop": props.BoolProperty(
            name="Loop", description="The last frame leads into the first, and the action cycles"
        ),
        "variations": props.IntProperty(
            name="Variations", description="How many takes to make, to choose from", default=1, min=1, max=32
        ),
        "start": props.EnumProperty(name="Start", description="How the motion begins", items=STARTS),
        "flow_steps": props.IntProperty(
            name="Steps", description="More flow steps take longer. At 0 the model chooses", min=0, max=1000
        ),
        "guidance": props.FloatProperty(
            name="Guidance",
            description="How hard the prompt pulls. At 0 the model chooses",
            min=0,
            max=30,
            soft_max=8,
        ),
        "sampler": props.EnumProperty(
            name="Pins Steer By", description="How pins act on the model", items=SAMPLERS
        ),
    }


class ShotSettings(bpy.types.PropertyGroup):
    __annotations__ = shot_properties() | {
        "format": bpy.props.IntProperty(default=FORMAT, options={"HIDDEN"}),
        "warnings": bpy.props.StringProperty(
            description="What the last result should be read with, a line each"
        ),
        "block_index": bpy.props.IntProperty(name="Block", description="The block whose settings are shown"),
        "pin_index": bpy.props.IntProperty(
            name="Pin", description="The pin whose settings are shown", default=-1
        ),
    }


def chosen_settings(scene: bpy.types.Scene, operator: bpy.types.Operator | None = None) -> Message:
    """The panel's settings, less any that the operator was given."""
    panel = scene.motionwright_shot
    check_format(panel, "This scene's prompt")
    panel.format = FORMAT  # Blender saves only what has been set
    return overridden(panel, operator)


def overridden(panel: bpy.types.PropertyGroup, operator: bpy.types.Operator | None) -> Message:
    def source(name: str) -> object:
        return operator if hasattr(operator, name) and operator.properties.is_property_set(name) else panel  # type: ignore[union-attr]

    return {name: getattr(source(name), name) for name in type(panel).__annotations__}


def sampling_options(settings: Message) -> Message:
    """As the engine's arguments."""
    model = settings["model"]
    if model == "custom":
        if not settings["model_file"]:
            raise UserError("Choose the fine-tuned model's file, or set Model to Direct.")
        model = bpy.path.abspath(settings["model_file"])
    return {
        "model": model,
        "seed": settings["seed"],
        "steps": settings["flow_steps"] or None,
        "guidance": settings["guidance"] or None,
        "sampler": settings["sampler"],
    }
