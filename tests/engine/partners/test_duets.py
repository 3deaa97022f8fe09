"""What any good weights give when two are made together."""

import numpy as np
import pytest

from builders.builds import build
from builders.measures import planted_speed
from motionwright import MotionwrightError, Pin
from motionwright.body import quaternions
from motionwright.body.placement import Placement
from motionwright.body.skeleton import FORWARD, HEAD, NECK, PELVIS, WRISTS, XZ
from motionwright.body.volumes import TRUNK
from motionwright.finishing.finish import CAPTURED, Draft, finish_together
from motionwright.partners.mutual_clearance import keeping_out_of

RIGHT_WRIST = WRISTS[1]


def in_scene(motions, placements):
    return [place.to_scene(motion.positions) for motion, place in zip(motions, placements, strict=True)]


def test_two_of_different_sizes_walk_up_shake_hands_and_look_at_each_other(engine):
    placements = [Placement(1.0, (2, 0, 1)), Placement(-2.0, (5, 0, 3), 0.7)]
    motions = engine.partners("shake hands", bodies=[build(trunk=1.4), None], placements=placements)
    first, second = in_scene(motions, placements)
    gaps = np.linalg.norm(first[:, RIGHT_WRIST] - second[:, RIGHT_WRIST], axis=1)
    assert (gaps < 0.16).sum() >= motions[0].fps
    grip = gaps.argmin()
    for motion, place, own, other in zip(motions, placements, (first, second), (second, first), strict=True):
        assert not motion.misses
        assert planted_speed(motion) < 0.01
        assert own[0, PELVIS, XZ] == pytest.approx(np.array(place.origin)[XZ], abs=0.01)
        to_other = place.directions_from_scene(other[grip, HEAD] - own[grip, HEAD])
        face = quaternions.rotate(motion.world_rotations[grip, HEAD], FORWARD)
        assert face @ to_other > 0.9 * np.linalg.norm(to_other)


def test_a_punch_lands_fast_and_the_head_leaves_on_that_frame(engine):
    striker, struck = engine.partners("punch", fps=30)
    fists = striker.positions[:, RIGHT_WRIST]
    heads = struck.positions[:, HEAD]
    hit = 33
    head_speeds = 30 * np.linalg.norm(np.diff(heads, axis=0), axis=1)
    assert not striker.misses
    assert np.linalg.norm(fists[hit] - heads[hit]) < 0.25
    assert 30 * np.linalg.norm(fists[hit] - fists[hit - 1]) > 3.5
    assert head_speeds[hit - 4 : hit].max() < 0.7 < 2 < head_speeds[hit]


def test_a_length_and_a_users_pin_are_kept(engine):
    pin = Pin("left_wrist", 20, (0.3, 1.2, 0))
    first, second = engine.partners("high five", 3, pins=([pin], []))
    assert len(first) == len(second) == 60
    assert first.positions[20, WRISTS[0]] == pytest.approx(pin.position, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"prompt": "walk"}, "nothing that two do together"),
        ({"prompt": "hug", "seconds": 0.5}, "too short"),
        ({"prompt": "talk", "seconds": -1}, "length"),
        ({"prompt": "hug", "bodies": [None]}, "exactly two"),
        ({"prompt": "hug", "placements": [Placement(), Placement(scale=0)]}, "scale above 0"),
        ({"prompt": "hug", "placements": [Placement(), Placement(origin=(1e7, 0, 0))]}, "far apart"),
    ],
)
def test_what_cannot_be_done_is_refused(engine, arguments, message):
    with pytest.raises(MotionwrightError, match=message):
        engine.partners(**arguments)


def test_two_who_stand_too_close_lean_out_of_each_other(raw_stand):
    body = build(head=2.0)
    places = [Placement(), Placement(np.pi, (0, 0, 0.4))]
    legs = np.tile(raw_stand.skeleton.mask(["lower_body"]), (len(raw_stand), 1))
    drafts = [
        Draft(raw_stand, CAPTURED, body, frozen=legs, plant=False, conditions=[apart], placement=own)
        for own, other in (places, places[::-1])
        for apart in [keeping_out_of(body.volumes, own, body.volumes, other)]
    ]

    def nose_outside(first, second):
        head = body.volumes.hulls["head"]
        tip = head.surface_towards(FORWARD)
        nose = first.positions[:, HEAD] + quaternions.rotate(first.world_rotations[:, HEAD], tip)
        return body.volumes.distances(second, places[1].from_scene(nose)[:, None], "head", *TRUNK).min()

    first, second = finish_together(drafts)
    assert nose_outside(raw_stand, raw_stand) < -0.03 < -0.01 < nose_outside(first, second)
    assert first.positions[:, NECK, 2].mean() < raw_stand.positions[:, NECK, 2].mean()
