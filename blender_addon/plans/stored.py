"""The plan as it is saved with the scene. A quantity of 0 is one that the plan leaves open."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy

from ..engine.bundle import wire
from ..stored_settings import Versioned

QUANTITIES = ("seconds", "metres", "speed", "degrees", "count", "footsteps")

_LONGEST_SECONDS = 3600
_MOST_COUNTED = 1000
"""The engine's limit, like the one before it and the next."""
_MOST_DEGREES = 36_000
_DIGITS = 6
"""Blender keeps numbers in single precision, and 1.2 would come back as 1.2000000477."""

_is_being_filled = False


@contextmanager
def _filling() -> Iterator[None]:
    """What is set meanwhile comes from the engine, and is no correction."""
    global _is_being_filled
    _is_being_filled = True
    try:
        yield
    finally:
        _is_being_filled = False


def _corrected(step: "PlanStep", _context: bpy.types.Context) -> None:
    if not _is_being_filled:
        step.id_data.motionwright_plan.mark_corrected()


class PlanStep(bpy.types.PropertyGroup):
    text: bpy.props.StringProperty(
        name="Action", description="What the model is asked for. New words are read again", update=_corrected
    )
    gesture: bpy.props.StringProperty(
        name="While", description="What the arms or the head do meanwhile", update=_corrected
    )
    seconds: bpy.props.FloatProperty(
        name="Seconds",
        description="How long it lasts. At 0 it takes the time that it needs",
        min=0,
        max=_LONGEST_SECONDS,
        step=50,
        precision=1,
        update=_corrected,
    )
    metres: bpy.props.FloatProperty(
        name="Metres",
        description="How far it goes. At 0 that is left open",
        min=0,
        step=50,
        update=_corrected,
    )
    speed: bpy.props.FloatProperty(
        name="m/s",
        description="How fast it goes. At 0 it keeps its own pace",
        min=0,
        step=10,
        update=_corrected,
    )
    degrees: bpy.props.FloatProperty(
        name="Turn",
        description="Degrees to the left, or to the right if negative",
        min=-_MOST_DEGREES,
        max=_MOST_DEGREES,
        step=500,
        precision=0,
        update=_corrected,
    )
    count: bpy.props.IntProperty(
        name="Times",
        description="How often it is done. At 0 that is left open",
        min=0,
        max=_MOST_COUNTED,
        update=_corrected,
    )
    footsteps: bpy.props.IntProperty(
        name="Steps",
        description="How many steps it takes. At 0 that is left open",
        min=0,
        max=_MOST_COUNTED,
        update=_corrected,
    )
    about_seconds: bpy.props.FloatProperty(options={"HIDDEN"})
    as_read: bpy.props.StringProperty(options={"HIDDEN"})
    """The engine's whole step as JSON, for the fields that the panel does not show."""

    @property
    def notes(self) -> list[str]:
        return json.loads(self.as_read)["notes"]

    def fill(self, planned: wire.plans.PlannedStep) -> None:
        step = planned["step"]
        fields = dict(step)
        with _filling():
            self.text = step["prompt"]
            self.gesture = next((layer["prompt"] for layer in step["layers"] if not layer["parts"]), "")
            for name in QUANTITIES:
                setattr(self, name, fields[name] or 0)
        self.about_seconds = planned["seconds"]
        self.as_read = json.dumps(step)

    def to_message(self) -> wire.plans.Step:
        step = json.loads(self.as_read)
        step["prompt"] = self.text
        for name in QUANTITIES:
            shown = getattr(self, name)
            if not math.isclose(shown, step[name] or 0, rel_tol=10**-_DIGITS):
                step[name] = round(shown, _DIGITS) or None
                step["pace"] = None if name == "speed" else step["pace"]
        step["layers"] = self._layers(step["layers"])
        return step

    def _layers(self, as_read: list[wire.plans.Layer]) -> list[wire.plans.Layer]:
        """The layers, with the first gesture as the panel has it."""
        gestures = [layer for layer in as_read if not layer["parts"]]
        poses = [layer for layer in as_read if layer["parts"]]
        count = gestures[0]["count"] if gestures else None
        shown = [wire.plans.Layer(prompt=self.gesture, parts=[], count=count)] if self.gesture.strip() else []
        return shown + gestures[1:] + poses


class Plan(Versioned, bpy.types.PropertyGroup):
    prompt: bpy.props.StringProperty(description="The prompt that this is the plan of")
    steps: bpy.props.CollectionProperty(type=PlanStep)
    index: bpy.props.IntProperty(name="Action", description="The action whose settings are shown")
    error: bpy.props.StringProperty(description="Why the prompt or a correction could not be read")
    is_corrected: bpy.props.BoolProperty(description="Whether Generate uses this plan and not the prompt")
    is_read: bpy.props.BoolProperty(description="Whether the engine has seen the last correction")

    @property
    def chosen(self) -> PlanStep | None:
        return self.steps[self.index] if 0 <= self.index < len(self.steps) else None

    def mark_corrected(self) -> None:
        self.is_corrected = True
        self.is_read = False

    def start_afresh(self, prompt: str, planned: Sequence[wire.plans.PlannedStep]) -> None:
        self.stamp()
        self.steps.clear()
        for step in planned:
            self.steps.add().fill(step)
        self.prompt = prompt
        self.index = 0
        self.error = ""
        self.is_corrected = False
        self.is_read = True

    def to_message(self) -> list[wire.plans.Step]:
        self.check_format("The plan")
        return [step.to_message() for step in self.steps]
