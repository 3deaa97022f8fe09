import numpy as np
import pytest

from builders.sets import bridge, depth_in, floor, top_of
from motionwright import Set
from motionwright.body import quaternions
from motionwright.body.easing import runs
from motionwright.finishing.fitting import as_body
from motionwright.sets.footfalls import Shoe
from motionwright.sets.stepping import StepPlanner
from motionwright.sets.tracks import Track

BODY = as_body(None)
SOLE = np.array([(0, -0.08, z) for z in (-0.05, 0.13)])
"""From the ankle to the floor under the heel and under the ball."""


def planned(boxes, metres, fps=30):
    scene = Set([floor(), *boxes]).scene_for(BODY, np.zeros(3))
    track = Track.through(np.array([(0, 0), (0, metres[-1])]), scene, 0.0)
    steps = StepPlanner(track, metres, np.zeros(len(metres)), fps, scene, Shoe.of(BODY)).planned(
        len(metres), 0, 0
    )
    soles = steps.ankles[:, :, None] + quaternions.rotate(steps.rotations[:, :, None], SOLE)
    stances = sorted((run.start, side) for side in range(2) for run in runs(steps.contacts[:, side].all(-1)))
    return steps, soles, stances


@pytest.mark.parametrize(("rise", "tread", "fps"), [(0.17, 0.28, 30), (0.21, 0.24, 24), (0.1, 0.4, 60)])
def test_each_tread_gets_one_whole_foot_and_no_sole_meets_a_step(rise, tread, fps):
    boxes = bridge(rise=rise, tread=tread, landing=0.4)
    steps, soles, stances = planned(boxes, np.linspace(0, 6, 12 * fps), fps)
    standing = np.array([soles[stance] for stance in stances])
    assert np.round(standing[:, 0, 1] / rise).tolist() == [0, 0, 1, 2, 3, 4, 3, 2, 1, 0, 0]
    assert top_of(boxes, standing.mean(1)) == pytest.approx(standing[:, 0, 1], abs=1e-4)
    assert np.diff([side for _, side in stances]).all()
    assert depth_in(boxes, soles[steps.is_planned]).max() < 0.01
    assert not steps.notes


def test_a_body_that_stops_on_the_stairs_brings_its_feet_together():
    steps, soles, _stances = planned(bridge(), np.linspace(0, 4, 200).clip(max=1.92))
    assert steps.contacts[-1].all() and soles[-1, ..., 1] == pytest.approx(0.34)


def test_steps_too_high_to_stride_are_hopped():
    shoe = Shoe.of(BODY)
    small = Set([floor(), *bridge(steps=2)]).placed(np.diag([0.4, 0.4, 0.4, 1])).scene_for(BODY, np.zeros(3))
    track = Track.through(np.array([(0, 0), (0, 6)]), small, 0.0)
    steps = StepPlanner(track, np.linspace(0, 6, 300), np.zeros(300), 30, small, shoe).planned(300, 0, 0)
    both = steps.is_planned.all(1)
    assert steps.floors[both].max() > 0.8 and np.ptp(steps.floors[both], axis=1).max() < 0.2


def test_stairs_with_no_time_for_them_are_named():
    steps, _soles, _stances = planned(bridge(), np.linspace(0, 6, 45))
    assert "too little time" in steps.notes[0]
