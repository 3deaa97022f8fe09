import bpy
import pytest

from builders.watching import all_heads

ops = bpy.ops.motionwright
FRAMES = [10, 30, 45]


@pytest.fixture(autouse=True)
def blocks(mannequin):
    ops.add_block(prompt="walk", seconds=1)
    ops.add_block(prompt="wave", seconds=1)


def test_an_accepted_variation_is_what_the_blocks_give_from_then_on(mannequin, scene):
    scene.motionwright_shot.variations = 3
    ops.generate_blocks()
    ops.flip_variation(step=2)
    ops.accept_variation()
    accepted, scene.motionwright_shot.variations = all_heads(mannequin, FRAMES), 1
    ops.generate_blocks()
    assert abs(all_heads(mannequin, FRAMES) - accepted).max() < 0.01


def test_a_range_is_made_again_with_the_prompt_of_its_block(mannequin, scene):
    scene.motionwright_shot.prompt = "walk, then wave"
    ops.generate_blocks()
    original, results = mannequin.animation_data.action, []
    for given in ({}, {"prompt": "wave"}, {"prompt": "jump"}):
        mannequin.animation_data.action = original
        ops.regenerate(frame_start=27, frame_end=46, **given)
        results.append(all_heads(mannequin, FRAMES))
    assert abs(results[0] - results[1]).max() < 0.01 < 0.05 < abs(results[0] - results[2]).max()
