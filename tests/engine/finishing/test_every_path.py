"""The same checks of quality over every way in which a motion is made or changed."""

from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from builders import fixed_clips
from builders.measures import accelerations, planted_speed
from motionwright import Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import ANKLES, ELBOWS, KNEES, OFFSETS, TOES, WRISTS, joint_mask
from motionwright.cli.main import app
from motionwright.files.formats import read_motion
from motionwright.finishing.finish import CAPTURED, GENERATED, finish
from motionwright.finishing.fitting import Proportions
from motionwright.pins.goals import Goals

LIMBS = KNEES + ELBOWS + WRISTS


def generated(engine, prompt, folder):
    return engine.generate(prompt, 4, fps=30)


def looped(engine, prompt, folder):
    return engine.generate(prompt, 4, fps=30, loop=True)


def continued(engine, prompt, folder):
    return engine.generate(prompt, 4, fps=30, after=finish(fixed_clips.standing(), CAPTURED))


def regenerated(engine, prompt, folder):
    return engine.regenerate(generated(engine, prompt, folder), prompt, start=20, seed=1)


def batched(engine, prompt, folder):
    (folder / "list.txt").write_text(prompt)
    options = ["--prompts", str(folder / "list.txt"), "--seconds", "4", "--format", "npz", "--device", "cpu"]
    result = CliRunner().invoke(app, ["batch", *options, "-o", str(folder)], catch_exceptions=False)
    return read_motion(folder / f"{prompt}.npz") if result.exit_code == 0 else pytest.fail(result.output)


def repaired(engine, prompt, folder):
    motion = generated(engine, prompt, folder)
    hidden = np.zeros(motion.rotations.shape[:2], bool)
    hidden[70:110] = joint_mask(["arms", "left_leg"])
    return replace(engine.repair(motion, hidden, prompt=prompt), contacts=motion.contacts)


PATHS = pytest.mark.parametrize("path", [generated, looped, continued, regenerated, batched, repaired])


@PATHS
@pytest.mark.parametrize("prompt", ["lie down on the floor", "crawl"])
def test_limbs_stay_out_of_the_floor(engine, path, prompt, tmp_path):
    heights = path(engine, prompt, tmp_path).positions[..., 1]
    assert heights[:, LIMBS].min() > 0
    assert heights[:, TOES].min() > 0


@PATHS
def test_a_walk_is_planted_and_smooth(engine, path, tmp_path):
    walk = path(engine, "walk", tmp_path)
    assert planted_speed(walk) < 0.02
    assert accelerations(walk).max() < 20


def test_sunken_arms_are_lifted_without_a_jolt():
    sunken = fixed_clips.lying_down()
    finished = finish(sunken, GENERATED)
    assert sunken.positions[:, LIMBS, 1].min() < -0.1 < 0.015 < finished.positions[:, LIMBS, 1].min()
    assert accelerations(finished).max() < 2 * accelerations(sunken).max()


def test_a_capture_may_stay_as_low_as_it_was_but_longer_arms_go_no_lower():
    source = fixed_clips.lying_down()
    long_arms = OFFSETS.copy()
    long_arms[ELBOWS + WRISTS] *= 1.5
    depths = [
        finish(source, CAPTURED, body).positions[:, WRISTS, 1].min()
        for body in (None, Proportions(long_arms))
    ]
    assert depths == pytest.approx([source.positions[:, WRISTS, 1].min()] * 2, abs=0.02)


def test_a_pin_may_put_a_hand_under_the_floor():
    source = fixed_clips.lying_down()
    place = source.positions[110, WRISTS[0]] * (1, 0, 1) - (0, 0.05, 0)
    assert not finish(source, GENERATED, goals=Goals.of([Pin("left_wrist", 110, place)])).misses


def test_a_foot_that_lies_on_the_floor_is_not_snapped_level():
    source = fixed_clips.lying_down()
    feet = finish(source, GENERATED).world_rotations[:, ANKLES]
    assert np.degrees(np.linalg.norm(quaternions.difference(feet[:-1], feet[1:]), axis=-1)).max() < 25
