"""Asking the engine for the plan. While the panel is open, that happens whenever the prompt or a step changes."""

import bpy

from ..directing.plan_steps import planned_steps
from ..engine.environment import engine_python
from ..engine.jobs import Job, Steps, running
from ..errors import UserError

_RETRY_SECONDS = 0.2
"""While another job runs. It also lets a dragged number come to rest."""


def read_prompt(scene: bpy.types.Scene, prompt: str) -> Steps:
    """Replaces the scene's plan with that of the prompt."""
    planned = yield from planned_steps(scene, prompt)
    scene.motionwright_plan.start_afresh(prompt, planned)
    return None


def _read_corrections(scene: bpy.types.Scene) -> Steps:
    """Shows what the corrected steps were read as. Rows are neither added nor removed, since one may be in use."""
    sent = scene.motionwright_plan.to_message()
    planned = yield from planned_steps(scene, sent)
    plan = scene.motionwright_plan
    if plan.to_message() != sent:
        return None
    if len(planned) == len(plan.steps):
        for row, step in zip(plan.steps, planned, strict=True):
            row.fill(step)
    plan.error = ""
    plan.is_read = True
    return None


def is_out_of_date(scene: bpy.types.Scene) -> bool:
    plan = scene.motionwright_plan
    return plan.prompt != scene.motionwright_shot.prompt or not plan.is_read


def catch_up(scene: bpy.types.Scene) -> Steps:
    """Brings the plan up to date. What cannot be read is shown in the panel, and not tried again."""
    prompt = scene.motionwright_shot.prompt
    is_new_prompt = scene.motionwright_plan.prompt != prompt
    try:
        yield from read_prompt(scene, prompt) if is_new_prompt else _read_corrections(scene)
    except UserError as error:
        plan = scene.motionwright_plan
        if is_new_prompt:
            plan.start_afresh(prompt, [])
        plan.error = str(error)
        plan.is_read = True
    return None


def _follow() -> float | None:
    scene = bpy.context.scene
    if running:
        return _RETRY_SECONDS
    if is_out_of_date(scene):
        Job(catch_up(scene), "Reading the prompt").in_background()
    return None


def follow_soon() -> None:
    """For a panel's `draw`, which may not change the scene itself."""
    if engine_python() and not bpy.app.timers.is_registered(_follow):
        bpy.app.timers.register(_follow, first_interval=_RETRY_SECONDS)


def stop_following() -> None:
    if bpy.app.timers.is_registered(_follow):
        bpy.app.timers.unregister(_follow)
