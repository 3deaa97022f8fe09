import bpy
import numpy as np
import pytest

from blender_addon.engine.jobs import Job
from blender_addon.plans.panel import PlanPanel
from blender_addon.plans.reading import catch_up, is_out_of_date
from builders.panels import CheckedLayout, window_context

ops = bpy.ops.motionwright


def travel(armature):
    """The hips' move along the floor over the action."""
    places = []
    for frame in armature.animation_data.action.frame_range:
        bpy.context.scene.frame_set(int(frame))
        places.append(np.array(armature.matrix_world @ armature.pose.bones["hips"].head)[:2])
    return places[1] - places[0]


def drawn_in_the_panel():
    layout = CheckedLayout(window_context())
    layout.draw(PlanPanel)
    return layout.drawn


def test_a_corrected_plan_is_saved_and_generated(scene, mannequin, tmp_path):
    ops.read_prompt(prompt="turn left, then wlak 3 m")
    plan = scene.motionwright_plan
    assert [(step.text, step.metres, step.degrees) for step in plan.steps] == [
        ("turn left", 0, 90),
        ("walk", 3, 0),
    ]
    assert not plan.is_corrected
    assert {"3 m", "90°", 'Read "wlak" as "walk".'} <= set(drawn_in_the_panel())

    plan.steps[1].metres = 1.2
    plan.steps[0].degrees = -90
    path = str(tmp_path / "plan.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    ops.generate()
    assert travel(bpy.context.active_object) == pytest.approx((-1.2, 0), abs=0.01)


@pytest.mark.one_blender
def test_steps_are_moved_added_removed_and_read_again(scene):
    ops.read_prompt(prompt="wave, bow")
    plan = scene.motionwright_plan
    ops.move_plan_step(by=1)
    ops.add_plan_step()
    plan.chosen.text = "run 5 m while clapping"
    assert is_out_of_date(scene)
    Job(catch_up(scene), "Reading").wait()
    assert [(step.text, step.gesture, step.metres) for step in plan.steps] == [
        ("bow", "", 0),
        ("wave", "", 0),
        ("run", "clapping", 5),
    ]
    assert plan.is_corrected
    assert not is_out_of_date(scene)
    ops.remove_plan_step()
    assert len(plan.steps) == 2
    ops.read_prompt()
    assert [step.text for step in plan.steps] == ["wave", "bow"]
    assert not plan.is_corrected


@pytest.mark.one_blender
def test_a_prompt_that_cannot_be_read_shows_why_and_is_not_tried_again(scene):
    scene.motionwright_shot.prompt = "jump 5000 times"
    Job(catch_up(scene), "Reading").wait()
    assert "1 to 1000" in scene.motionwright_plan.error
    assert not is_out_of_date(scene)


@pytest.mark.one_blender
def test_corrections_of_another_prompt_are_not_used(scene, mannequin):
    ops.read_prompt(prompt="walk 1 m")
    scene.motionwright_plan.steps[0].metres = 2
    ops.generate(prompt="walk 1 m backwards")
    assert travel(mannequin) == pytest.approx((0, 1), abs=0.01)


@pytest.mark.one_blender
@pytest.mark.parametrize(("size", "unit_scale", "units"), [(0.6, 1, 1.5), (130, 0.01, 150)])
def test_metres_are_the_scenes_on_a_character_of_any_size(scene, mannequin, size, unit_scale, units):
    scene.unit_settings.scale_length = unit_scale
    mannequin.scale = (size,) * 3
    ops.generate(prompt="walk 1.5 m")
    assert np.linalg.norm(travel(mannequin)) == pytest.approx(units, rel=0.01)


@pytest.mark.one_blender
def test_blocks_from_a_prompt_keep_its_quantities(scene, mannequin):
    scene.motionwright_shot.prompt = "walk 1.5 m while waving, turn right 45 degrees"
    ops.split_prompt()
    prompts = [block.prompt for block in mannequin.motionwright_blocks]
    assert prompts == ["walk 1.5 m while waving", "turn right 45 degrees"]
    ops.generate_blocks()
    assert travel(mannequin) == pytest.approx((0, -1.5), abs=0.01)
