"""Stretching and moving a block takes later blocks and pins along."""

import bpy
import pytest

from blender_addon.directing.schedule import Schedule

ops = bpy.ops.motionwright


@pytest.fixture
def three_blocks(mannequin):
    """Frames 1 to 24, 25 to 48 and 49 to 72, with a waypoint in the middle of each."""
    for frame in (13, 37, 61):
        ops.add_block(seconds=1)
        ops.add_waypoint(frame=frame, location=(0, -frame / 24, 0))
    return mannequin


def frames_of(armature):
    schedule = Schedule.of(armature)
    return schedule.blocks, [frame for frame, _ in schedule.pins.values()]


@pytest.mark.parametrize(
    ("index", "part", "frames", "blocks", "pins"),
    [
        (1, "END", 24, [[1, 24], [25, 72], [73, 96]], [13, 49, 85]),
        (1, "END", -99, [[1, 24], [25, 25], [26, 49]], [13, 26, 38]),
        (1, "WHOLE", -12, [[1, 12], [13, 36], [37, 60]], [7, 25, 49]),
        (0, "WHOLE", 10, [[11, 34], [35, 58], [59, 82]], [23, 47, 71]),
        (0, "START", 12, [[13, 24], [25, 48], [49, 72]], [19, 37, 61]),
    ],
)
def test_what_follows_a_dragged_block_moves_with_it(three_blocks, index, part, frames, blocks, pins):
    ops.drag_block(index=index, part=part, frames=frames)
    assert frames_of(three_blocks) == (blocks, pins)


def test_a_length_that_is_dragged_a_frame_at_a_time_ends_as_if_it_were_typed(three_blocks):
    for length in range(25, 49):
        three_blocks.motionwright_blocks[1].length = length
    assert frames_of(three_blocks) == ([[1, 24], [25, 72], [73, 96]], [13, 49, 85])
