"""The steps of a prompt: as the engine reads them, and as the user has corrected them in the scene's plan."""

import bpy

from ..engine.bundle import wire
from ..engine.jobs import Work, ask
from ..stored_settings import chosen
from .settings import sampling_options


def corrected_steps(prompt: str) -> list[wire.plans.Step]:
    """Empty unless the user has corrected the plan of just this prompt."""
    plan = bpy.context.scene.motionwright_plan
    return plan.to_message() if plan.is_corrected and plan.prompt == prompt else []


def planned_steps(
    scene: bpy.types.Scene, prompt: str | list[wire.plans.Step], seconds: float | None = None
) -> Work[list[wire.plans.PlannedStep]]:
    """As the model that is chosen in the sidebar would make them."""
    model = sampling_options(chosen(scene.motionwright_shot))["model"]
    reply = yield from ask(
        wire.plans.READ, wire.plans.PlanRequest(prompt=prompt, seconds=seconds, model=model)
    )
    return reply["steps"]
