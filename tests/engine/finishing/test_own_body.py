"""Arms against the volumes of their own body."""

from dataclasses import replace

import numpy as np
import pytest

from builders import fixed_clips
from builders.builds import build, depths_of_arms
from motionwright import Pin
from motionwright.body import quaternions
from motionwright.body.arm_spacing import arm_angles
from motionwright.body.resampling import resample
from motionwright.body.skeleton import ANKLES, BODY_PARTS, ELBOWS, KNEES, WRISTS
from motionwright.finishing.finish import CAPTURED, GENERATED, finish
from motionwright.finishing.fitting import as_it_is
from motionwright.pins.goals import Goals
from motionwright.rigs.retarget import retarget

LEFT_WRIST, RIGHT_WRIST = WRISTS
STOUT = build(trunk=1.9)


def jerk(motion):
    return np.linalg.norm(np.diff(motion.positions[:, ELBOWS + WRISTS], 3, axis=0), axis=-1).mean()


@pytest.mark.parametrize("fps", [12, 30, 120])
@pytest.mark.parametrize("body", [build(trunk=1.3), STOUT], ids=["broad", "stout"])
def test_only_the_arms_move_out_of_the_trunk_and_they_do_not_shake(raw_walk, body, fps):
    walk = resample(raw_walk, fps)
    plain = finish(walk, GENERATED)
    cleared = finish(walk, GENERATED, body)
    assert depths_of_arms(plain, body).max() > 0.03
    assert depths_of_arms(cleared, body).max() < 0.01
    assert jerk(cleared) < 1.12 * jerk(
        plain
    )  # Arms that are held wider go further with each sway of the chest.
    others = [joint for joint in range(22) if joint not in BODY_PARTS["arms"] + BODY_PARTS["legs"]]
    assert cleared.positions[:, others] == pytest.approx(plain.positions[:, others], abs=0.003)


def test_arms_that_are_clear_stay_exactly_as_they_are(raw_stand):
    thin = build(trunk=0.5, limbs=0.4)
    assert np.array_equal(
        finish(raw_stand, GENERATED, thin).rotations, finish(raw_stand, GENERATED).rotations
    )


def test_a_pin_inside_the_body_wins(raw_stand):
    goals = Goals.of([Pin("right_wrist", 45, (-0.05, 1.1, 0.1))])
    solved = finish(raw_stand, GENERATED, STOUT, goals)
    assert not solved.misses
    assert depths_of_arms(solved, STOUT)[:15].max() < 0.01


def test_frozen_frames_and_the_work_that_repair_is_given_are_left_alone(raw_stand):
    frozen = np.zeros((len(raw_stand), 22), bool)
    frozen[:30] = True
    partly = finish(raw_stand, GENERATED, as_it_is(raw_stand, STOUT, keeps_clear=True), frozen=frozen)
    assert partly.positions[:30] == pytest.approx(raw_stand.positions[:30])
    assert depths_of_arms(partly, STOUT)[50:].max() < 0.01
    repaired = finish(raw_stand, CAPTURED, as_it_is(raw_stand, STOUT))
    assert depths_of_arms(repaired, STOUT).min() > 0.05


def test_a_cleared_loop_has_no_step_at_its_seam(raw_stand):
    there_and_back = replace(raw_stand[[*range(20), *range(20, 0, -1)]], stride=np.zeros(3))
    cycles = finish(there_and_back, GENERATED, STOUT).cycled(80)
    assert depths_of_arms(cycles, STOUT).max() < 0.01
    assert abs(np.diff(cycles.positions[38:42, WRISTS], 2, axis=0)).max() < 0.002


def test_arm_spacing_adds_to_what_the_body_needs(raw_stand):
    needed = arm_angles(finish(raw_stand, GENERATED, STOUT))
    spaced = arm_angles(finish(raw_stand, GENERATED, replace(STOUT, arm_spacing=np.radians(15))))
    assert np.degrees(spaced - needed).mean() == pytest.approx(15, abs=3)
    drawn_in = finish(raw_stand, GENERATED, replace(STOUT, arm_spacing=np.radians(-10)))
    assert depths_of_arms(drawn_in, STOUT).max() < 0.01


@pytest.mark.parametrize("trunk", [0.3, 1.5])
def test_a_hand_on_the_hip_lies_on_this_bodys_hip(raw_stand, trunk):
    pins = [
        Pin("left_wrist", 0, (0.2, 1.1, 0), until=89),
        Pin("left_elbow", 0, (0.37, 1.25, -0.1), until=89, axes="x"),
    ]
    akimbo = finish(raw_stand, GENERATED, goals=Goals.of(pins))
    body = build(trunk=trunk, limbs=0.7)
    balls = body.volumes.balls

    def gap(motion):
        distances = body.volumes.distances(motion, balls.centres(motion), "hips", "belly", "left_thigh")
        return (distances - balls.radii)[:, balls.joints == LEFT_WRIST].min(1).mean()

    assert abs(gap(akimbo)) > 0.03
    assert abs(gap(finish(akimbo, GENERATED, body))) < 0.02


def test_thick_limbs_lie_on_the_floor_by_their_skin():
    lying = finish(fixed_clips.lying_down(), GENERATED, build(limbs=2.0))
    assert 0.055 < lying.positions[:, ELBOWS, 1].min() < 0.09


def test_a_retarget_does_not_call_cleared_arms_unlike_the_source(raw_walk):
    giant = build(trunk=3.0)
    longer = replace(giant, offsets=giant.offsets * 1.001)
    result = retarget(finish(raw_walk, CAPTURED), longer)
    assert depths_of_arms(result, longer).max() < 0.1 < depths_of_arms(raw_walk, longer).max()
    assert not result.notes


@pytest.mark.parametrize(("part", "body"), [("belly", build(trunk=2.5)), ("head", build(head=5.5))])
def test_a_thick_trunk_or_a_large_head_lies_on_the_floor(part, body):
    hull = body.volumes.hulls[part]

    def lowest(motion):
        skin = quaternions.rotate(motion.world_rotations[-1, hull.joint], hull.surface_towards(hull.normals))
        return motion.positions[-1, hull.joint, 1] + skin[:, 1].min()

    assert lowest(finish(fixed_clips.lying_down(), GENERATED)) < -0.08
    assert lowest(finish(fixed_clips.lying_down(), GENERATED, body)) > -0.04


def test_thick_shins_swing_round_each_other_and_the_footprints_stay(raw_walk):
    plain = finish(raw_walk, GENERATED)
    thick = finish(raw_walk, GENERATED, build(limbs=1.8))

    def nearest(motion):
        middles = (motion.positions[:, KNEES] + motion.positions[:, ANKLES]) / 2
        return np.linalg.norm(middles[:, 0] - middles[:, 1], axis=-1).min()

    assert nearest(thick) > nearest(plain) + 0.02
    is_down = thick.contacts[:, ::2] & plain.contacts[:, ::2]
    assert abs(thick.positions - plain.positions)[:, ANKLES][is_down].max() < 0.002


def test_a_models_back_is_lifted_out_of_the_floor_and_a_captures_is_believed():
    sunk = fixed_clips.lying_down()[-30:].moved(shift=np.array([0, -0.15, 0]))
    heights = {policy: finish(sunk, policy, build()).root[-1, 1] for policy in (GENERATED, CAPTURED)}
    assert heights[CAPTURED] < 0.05 < 0.08 < heights[GENERATED]
