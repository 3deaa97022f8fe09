from dataclasses import replace

import numpy as np
import pytest

from builders import fixed_clips
from builders.measures import planted_speed
from motionwright import events_of
from motionwright.body import quaternions
from motionwright.body.easing import smoothstep
from motionwright.body.skeleton import HEAD, LEFT, UP, joint_index
from motionwright.finishing.finish import GENERATED, finish
from motionwright.finishing.fitting import as_body
from motionwright.game.blending import held
from motionwright.game.landings import with_landings
from motionwright.game.one_offs import one_off
from motionwright.game.recoil import blow_in
from motionwright.game.turns import turn_of

BODY = as_body(None)


def punch(idle):
    """Four seconds, of which the middle half second is a thrust of the right arm."""
    take = held(idle, 120)
    out = smoothstep(1 - abs(np.arange(120) - 60) / 7)
    shoulder = joint_index("right_shoulder")
    rotations = take.rotations.copy()
    rotations[:, shoulder] = quaternions.turned(rotations[:, shoulder], -1.6 * out[:, None] * LEFT)
    return replace(take, rotations=rotations)


def wide_stance(idle):
    rotations = idle.rotations[:1].copy()
    rotations[:, [1, 2]] = quaternions.turned(
        rotations[:, [1, 2]], np.array([(-0.2, 0, 0.15), (0.2, 0, -0.15)])
    )
    return finish(held(replace(idle[:1], rotations=rotations), 30), GENERATED)


@pytest.mark.parametrize("stance", [lambda idle: idle, wide_stance])
def test_a_move_is_trimmed_and_goes_from_the_idle_back_to_it(studio_with, idle, stance):
    take = punch(idle)
    own_idle = stance(idle).centred()
    move = one_off(studio_with(take), "punch", own_idle, 0)
    assert len(move) < 45
    for frame in (0, -1):
        assert move.positions[frame] == pytest.approx(own_idle.positions[0], abs=1e-6)
    assert planted_speed(move) < 0.01
    wrist = joint_index("right_wrist")
    assert move.positions[:, wrist, 2].max() == pytest.approx(take.positions[:, wrist, 2].max(), abs=0.12)


def test_the_liveliest_take_is_chosen(studio_with, idle):
    move = one_off(studio_with(idle, punch(idle), idle), "punch", idle, 0)
    assert np.ptp(move.positions[:, joint_index("right_wrist"), 1]) > 0.3


def test_a_mirrored_move_uses_the_other_hand_and_the_same_idle(studio_with, idle):
    move = one_off(studio_with(punch(idle)), "punch", idle, 0, mirror=True)
    assert np.ptp(move.positions[:, joint_index("left_wrist"), 1]) > 0.3
    assert move.positions[-1] == pytest.approx(idle.positions[0], abs=1e-6)


def test_a_move_that_ends_down_stays_there_and_its_reverse_starts_there(studio_with, idle):
    lying = finish(fixed_clips.lying_down(), GENERATED)
    down = one_off(studio_with(lying), "lie down", idle, 0)
    assert down.positions[0] == pytest.approx(idle.positions[0], abs=1e-6)
    assert down.root[-1, 1] < 0.3
    up = one_off(studio_with(lying[::-1]), "get up", idle, 0)
    assert up.root[0, 1] < 0.3
    assert up.rotations[-1, 1:] == pytest.approx(down.rotations[0, 1:], abs=1e-6)


def test_a_loose_turn_becomes_a_round_one(studio_with, idle):
    move = one_off(studio_with(turn_of(idle, 100, BODY)), "turn left and look", idle, 0)
    assert np.degrees(move.headings[-1] - move.headings[0]) == pytest.approx(90)


@pytest.mark.parametrize(
    ("prompt", "push"),
    [
        ("get hit in the chest", (0, 0, -1)),
        ("head hit from the left", (-1, 0, 0)),
        ("get shot in the back", (0, 0, 1)),
    ],
)
def test_a_blow_throws_the_head_away_from_it_at_once(studio_with, idle, prompt, push):
    move = one_off(studio_with(), prompt, idle, 0)
    along = (move.positions[:, HEAD] - move.positions[0, HEAD]) @ push
    assert along[2] > 0.08
    assert move.positions[-1] == pytest.approx(idle.positions[0], abs=1e-6)
    assert planted_speed(move) < 0.01


def test_only_a_blow_that_is_taken_is_one_and_what_follows_it_is_generated():
    assert [blow_in(text) for text in ("hit a home run", "three hit combo", "walk, then get hit")] == [
        None
    ] * 3
    assert blow_in("get shot and fall backward").sequel == "fall backward"


def test_a_stiff_landing_gives_at_the_knees(idle):
    seconds = np.arange(60) / 30 - 0.5
    height = (2.5 * seconds - 4.9 * seconds**2).clip(0)
    jump = held(idle, 60).moved(shift=height[:, None] * UP)
    jump = replace(jump, contacts=np.tile(height[:, None] == 0, 4))
    landed = with_landings(jump, BODY)
    assert landed.root[:, 1].min() < jump.root[0, 1] - 0.12
    assert planted_speed(landed) < 0.01
    assert [event.name for event in events_of(landed)] == ["footfall.L", "footfall.R"]
