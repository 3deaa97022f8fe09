from dataclasses import replace

import numpy as np
import pytest

from motionwright import Motion
from motionwright.body import quaternions
from motionwright.body.skeleton import HEAD, JOINT_COUNT, OFFSETS, PELVIS
from motionwright.directing.counting import repeats_in
from motionwright.directing.dead_air import active_frames, with_short_pauses
from motionwright.directing.facing import aim_of, facing_its_aim, with_turn_in_the_air
from motionwright.directing.head_gestures import head_gesture_in, with_head_gesture
from motionwright.directing.repeat_cuts import with_count

FLIGHT_FRAMES = 10


def jumps(heights_by_frame, frames=100):
    """A rigid body that leaves the floor for half a second at each of these frames."""
    root = np.tile(OFFSETS[PELVIS], (frames, 1))
    for start, height in heights_by_frame.items():
        root[start : start + FLIGHT_FRAMES, 1] += height * np.sin(np.linspace(0, np.pi, FLIGHT_FRAMES))
    return Motion(root, np.tile(quaternions.IDENTITY, (frames, JOINT_COUNT, 1)))


@pytest.mark.parametrize("count", [1, 2, 3, 7])
@pytest.mark.parametrize("made", [{20: 0.3}, {10: 0.3, 30: 0.1, 50: 0.3, 70: 0.28}])
def test_any_count_is_cut_from_the_clear_repeats_alone(made, count):
    clip = with_count(jumps(made), "jump", count)
    heights = clip.root[:, 1] - OFFSETS[PELVIS, 1]
    assert np.diff((heights > 0.02).astype(int)).clip(0).sum() == count
    assert heights[repeats_in(clip, "jump")].min() > 0.25


def test_a_clip_with_no_repeat_gives_none():
    assert with_count(jumps({}), "jump", 2) is None


@pytest.mark.parametrize("prompt", ["nod", "shake the head"])
def test_head_gestures_have_their_count_and_end_at_rest(prompt):
    clip = with_head_gesture(jumps({}), head_gesture_in(prompt), 4)
    assert len(repeats_in(clip, prompt)) == 4
    assert np.allclose(clip.rotations[[0, -1], HEAD], quaternions.IDENTITY)


def test_dead_air_is_found_and_a_held_pose_has_none():
    active = active_frames(jumps({40: 0.3}))
    assert 30 < active.start < 40
    assert 50 < active.stop < 62
    assert active_frames(jumps({})) == slice(0, 100)


def test_a_pause_is_shortened_and_the_jumps_keep_their_speed():
    clip = with_short_pauses(jumps({0: 0.3, 90: 0.3}), np.ones(100, bool))
    assert len(clip) < 45
    assert (clip.root[:, 1] > OFFSETS[PELVIS, 1] + 0.05).sum() == pytest.approx(16, abs=1)


def test_an_action_is_turned_to_where_it_looks():
    clip = jumps({40: 0.3})
    rotations = clip.rotations.copy()
    rotations[:, HEAD] = quaternions.yaw(np.float64(1.0))
    assert aim_of(facing_its_aim(replace(clip, rotations=rotations))) == pytest.approx(0, abs=1e-6)


def test_a_missing_whole_turn_is_made_in_the_air():
    headings = np.unwrap(with_turn_in_the_air(jumps({40: 0.3}), 360).headings)
    assert np.degrees(headings[[40, 50, -1]]) == pytest.approx((0, 360, 360))
