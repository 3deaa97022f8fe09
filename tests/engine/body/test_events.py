from dataclasses import replace

import numpy as np

from motionwright import events_of
from motionwright.body import quaternions
from motionwright.body.easing import smoothstep
from motionwright.body.skeleton import FORWARD, UP, joint_index
from motionwright.server.loops import as_loop


def names(motion):
    return [event.name for event in events_of(motion)]


def test_a_walk_has_footfalls_by_turns_and_a_stand_has_nothing(raw_walk, raw_stand):
    walked = names(raw_walk)
    assert len(walked) >= 6
    assert set(walked[::2]) | set(walked[1::2]) == {"footfall.L", "footfall.R"}
    assert len(set(walked[::2])) == 1
    assert names(raw_stand) == names(raw_stand[:1]) == []


def test_a_loop_finds_a_footfall_on_its_seam(raw_walk):
    first, _other, again = (event.frame for event in events_of(raw_walk)[2:5])
    assert events_of(as_loop(raw_walk[first : again + 1]))[0].frame == 0


def test_a_quick_thrust_of_an_arm_strikes_at_its_furthest_and_a_slow_one_does_not(raw_stand):
    def thrust(frames_out):
        pose = raw_stand[np.zeros(90, int)]
        bend = 1 - smoothstep(1 - abs(np.arange(90) - 45) / frames_out)
        rotations = pose.rotations.copy()
        rotations[:, joint_index("right_shoulder")] = quaternions.exp((1.5 - 1.1 * bend[:, None]) * UP)
        rotations[:, joint_index("right_elbow")] = quaternions.exp(2.4 * bend[:, None] * UP)
        return replace(pose, rotations=rotations)

    assert events_of(thrust(4)) == [("strike.R", 45)]
    assert events_of(thrust(30)) == []


def test_a_fall_ends_in_an_impact(raw_stand):
    fallen = (np.arange(40) / 15).clip(0, 1) ** 2
    pose = raw_stand[np.zeros(40, int)]
    rotations = pose.rotations.copy()
    rotations[:, 0] = quaternions.exp(np.pi / 2 * fallen[:, None] * FORWARD)
    fall = replace(pose, rotations=rotations, root=pose.root - 0.8 * fallen[:, None] * UP)
    assert ("impact", 16) in events_of(fall)
