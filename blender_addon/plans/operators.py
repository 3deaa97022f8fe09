"""The buttons of the plan: reading the prompt afresh, and moving, copying and removing its steps."""

import bpy

from ..buttons import Button
from ..engine.bundle import wire
from ..engine.job_operator import JobOperator
from ..engine.jobs import Steps
from .reading import read_prompt


class ReadPrompt(JobOperator):
    """Make the plan from the prompt again, without your corrections"""

    bl_idname = "motionwright.read_prompt"
    bl_label = "Read Prompt Again"
    needs_character = False
    prompt: bpy.props.StringProperty(description="In place of the sidebar's", options={"SKIP_SAVE", "HIDDEN"})

    def steps(self, context: bpy.types.Context) -> Steps:
        scene = context.scene
        prompt = self.prompt if self.was_given("prompt") else scene.motionwright_shot.prompt
        yield from read_prompt(scene, prompt)
        scene.motionwright_shot.prompt = prompt
        return None


class StepButton(Button):
    needs_character = False

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        return None if context.scene.motionwright_plan.chosen else "Choose an action in the plan."


class MoveStep(StepButton):
    """Make the chosen action happen earlier or later"""

    bl_idname = "motionwright.move_plan_step"
    bl_label = "Move Action"
    by: bpy.props.IntProperty(
        description="Places towards the end of the plan", default=1, options={"SKIP_SAVE"}
    )

    def act(self, context: bpy.types.Context) -> None:
        plan = context.scene.motionwright_plan
        place = min(max(plan.index + self.by, 0), len(plan.steps) - 1)
        plan.steps.move(plan.index, place)
        plan.index = place
        plan.mark_corrected()


class AddStep(StepButton):
    """Add a copy of the chosen action after it, to type another over"""

    bl_idname = "motionwright.add_plan_step"
    bl_label = "Add Action"

    def act(self, context: bpy.types.Context) -> None:
        plan = context.scene.motionwright_plan
        copy = wire.plans.PlannedStep(
            step=plan.chosen.to_message(), sentence="", seconds=plan.chosen.about_seconds
        )
        plan.steps.add().fill(copy)
        plan.index += 1
        plan.steps.move(len(plan.steps) - 1, plan.index)
        plan.mark_corrected()


class RemoveStep(StepButton):
    """Leave the chosen action out"""

    bl_idname = "motionwright.remove_plan_step"
    bl_label = "Remove Action"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str | None:
        is_the_only_one = len(context.scene.motionwright_plan.steps) == 1
        return "A plan needs at least one action." if is_the_only_one else super().obstacle(context)

    def act(self, context: bpy.types.Context) -> None:
        plan = context.scene.motionwright_plan
        plan.steps.remove(plan.index)
        plan.index = max(0, plan.index - 1)
        plan.mark_corrected()


CLASSES = (ReadPrompt, MoveStep, AddStep, RemoveStep)
