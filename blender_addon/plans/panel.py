"""The Plan sub-panel: the actions that the prompt asks for, with their quantities and the words that were not used."""

import bpy

from ..directing.panels import GenerateSubPanel
from ..sidebar import paragraph
from .operators import AddStep, MoveStep, ReadPrompt, RemoveStep
from .reading import follow_soon, is_out_of_date
from .stored import Plan, PlanStep

_TEXT_WIDTH = 0.58
"""The share of a row that the action gets. Its quantities have the rest."""
_MOST_NOTES_SHOWN = 4
"""More would push the other panels off the screen. Generate lists them all."""
_LIST_ROWS = 4
"""As many as the buttons beside it."""


def _summary(step: PlanStep) -> str:
    """The step's quantities, as briefly as they can be said."""
    parts = [
        (step.metres, f"{step.metres:.3g} m"),
        (step.footsteps, f"{step.footsteps} steps"),
        (step.speed, f"{step.speed:.3g} m/s"),
        (step.degrees, f"{step.degrees:.0f}°"),
        (step.count, f"{step.count}x"),
        (step.seconds, f"{step.seconds:.3g} s"),
    ]
    return ", ".join(text for value, text in parts if value) or f"~{step.about_seconds:.1f} s"


class StepList(bpy.types.UIList):
    bl_idname = "MOTIONWRIGHT_UL_plan"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        step: PlanStep,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        split = layout.split(factor=_TEXT_WIDTH)
        split.label(text=f"{step.text} + {step.gesture}" if step.gesture else step.text, translate=False)
        split.label(text=_summary(step), translate=False)


def _draw_steps(layout: bpy.types.UILayout, plan: Plan) -> None:
    row = layout.row()
    row.template_list(StepList.bl_idname, "", plan, "steps", plan, "index", rows=_LIST_ROWS)
    buttons = row.column(align=True)
    buttons.operator(AddStep.bl_idname, text="", icon="ADD")
    buttons.operator(RemoveStep.bl_idname, text="", icon="REMOVE")
    buttons.operator(MoveStep.bl_idname, text="", icon="TRIA_UP").by = -1
    buttons.operator(MoveStep.bl_idname, text="", icon="TRIA_DOWN").by = 1


def _draw_step(layout: bpy.types.UILayout, step: PlanStep) -> None:
    layout.prop(step, "text", text="")
    layout.prop(step, "gesture", text="", placeholder="While it does what with the arms?")
    for pair in (("seconds", "count"), ("metres", "speed"), ("degrees", "footsteps")):
        row = layout.row(align=True)
        for name in pair:
            row.prop(step, name)


class PlanPanel(GenerateSubPanel, bpy.types.Panel):
    bl_idname = "MOTIONWRIGHT_PT_plan"
    bl_label = "Plan"
    bl_order = 0

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(context.scene.motionwright_shot.prompt.strip())

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        plan = context.scene.motionwright_plan
        if plan.is_corrected and plan.prompt == context.scene.motionwright_shot.prompt:
            self.layout.label(text="Corrected ")

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        scene = context.scene
        plan = scene.motionwright_plan
        if is_out_of_date(scene):
            follow_soon()
        if plan.prompt != scene.motionwright_shot.prompt:
            layout.operator(ReadPrompt.bl_idname, text="Read Prompt", icon="FILE_REFRESH")
            return
        if plan.steps:
            _draw_steps(layout, plan)
        if plan.chosen:
            _draw_step(layout.column(align=True), plan.chosen)
        if plan.error:
            paragraph(layout, context, plan.error, "ERROR")
        notes = list(dict.fromkeys(note for step in plan.steps for note in step.notes))
        for note in notes[:_MOST_NOTES_SHOWN]:
            paragraph(layout, context, note, "INFO")
        if len(notes) > _MOST_NOTES_SHOWN:
            layout.label(text=f"and {len(notes) - _MOST_NOTES_SHOWN} more", icon="BLANK1")
        if plan.is_corrected or plan.error:
            layout.operator(ReadPrompt.bl_idname, icon="FILE_REFRESH")


CLASSES = (StepList, PlanPanel)
