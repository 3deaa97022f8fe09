"""An edited loop still closes, and neither floats nor sinks."""

import bpy
import numpy as np
import pytest

from blender_addon.actions.slots import fcurves_of
from builders.watching import all_heads

pytestmark = pytest.mark.one_blender

ops = bpy.ops.motionwright
PERIOD = 24


@pytest.fixture
def runner(mannequin):
    ops.generate(prompt="run", seconds=1, loop=True)
    return mannequin


def assert_loops(armature, first, last):
    """Twenty cycles on, the body is posed the same and as high, and the seam is a frame like any other."""
    assert tuple(armature.animation_data.action.frame_range) == (first, last)
    period = last - first
    frames = np.arange(first - 2, last + 2)
    now = all_heads(armature, frames.tolist())[:, 1:]
    later = all_heads(armature, (frames + 20 * period).tolist())[:, 1:]
    travel = later - now
    assert np.ptp(travel, axis=(0, 1)).max() < 2e-3
    assert abs(travel[..., 2]).max() < 2e-3
    jolts = np.linalg.norm(np.diff(now, 2, axis=0), axis=-1).mean(1)
    assert jolts[:3].max() < 1.5 * jolts[3:-3].max()


@pytest.mark.parametrize(("start", "end", "prompt"), [(1, 12, "sneak"), (13, 25, "run"), (1, 25, "walk")])
def test_a_regenerated_loop_closes(runner, start, end, prompt):
    before = all_heads(runner, range(1, PERIOD + 1))
    ops.regenerate(prompt=prompt, seed=3, frame_start=start, frame_end=end)
    assert_loops(runner, 1, 1 + PERIOD)
    changed = abs(all_heads(runner, range(1, PERIOD + 1)) - before).max((1, 2)) > 1e-4
    assert changed.any() and not changed[: start - 1].any() and not changed[end:].any()


@pytest.mark.parametrize(("start", "end", "cycle"), [(60, 80, (1, 97)), (-10, 5, (-23, 25))])
def test_frames_beyond_the_first_cycle_are_changed_alone(runner, start, end, cycle):
    frames = np.arange(cycle[0], cycle[1] + 1)
    before = all_heads(runner, frames.tolist())
    ops.regenerate(prompt="jump", frame_start=start, frame_end=end)
    changed = abs(all_heads(runner, frames.tolist()) - before).max((1, 2)) > 1e-4
    assert start <= frames[changed][0] < start + 3 and end - 3 < frames[changed][-1] <= end
    assert_loops(runner, *cycle)


def test_a_denoised_loop_closes(runner):
    noise = np.random.default_rng(0)
    for curve in fcurves_of(runner):
        if curve.data_path.endswith(("quaternion", '"hips"].location')):
            for key in list(curve.keyframe_points)[1:-1]:
                key.co.y += noise.normal(0, 0.01)
    ops.denoise()
    assert runner.animation_data.action.name == "run denoised"
    assert_loops(runner, 1, 1 + PERIOD)


def test_a_channel_that_was_still_cycles_once_it_moves(runner):
    for curve in fcurves_of(runner):
        if "forearm.L" in curve.data_path:
            for key in list(curve.keyframe_points)[:0:-1]:
                curve.keyframe_points.remove(key)
    runner.animation_data.action.use_frame_range = False
    ops.regenerate(prompt="wave", frame_start=1, frame_end=16, part="left_arm")
    assert_loops(runner, 1, 1 + PERIOD)
