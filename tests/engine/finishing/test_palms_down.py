from dataclasses import replace

import numpy as np
import pytest

from motionwright import Motion
from motionwright.body import quaternions
from motionwright.body.skeleton import ELBOWS, HIPS, LEFT, UP, WRISTS
from motionwright.finishing.palms_down import with_palms_down
from motionwright.solve.scene import LEVEL_GROUND

FRAMES = 20


def propped(roll, forearm_radians):
    """Both wrists are 4 cm above the ground, with level hands that are rolled by these radians on each frame."""
    vectors = np.zeros((FRAMES, 22, 3))
    vectors[:, ELBOWS, 2] = [-forearm_radians, forearm_radians]
    vectors[:, HIPS, 0] = np.pi / 2
    rotations = quaternions.exp(vectors)
    level = quaternions.inverse(rotations[:, ELBOWS])
    rotations[:, WRISTS] = quaternions.multiply(level, quaternions.exp(roll[:, None, None] * LEFT))
    motion = Motion(np.zeros((FRAMES, 3)), rotations, 30)
    return replace(motion, root=motion.root + UP * (0.04 - motion.positions[0, WRISTS[0], 1]))


@pytest.mark.parametrize("middle", [1.0, -2.0, np.pi])
def test_a_hand_under_a_steep_forearm_lands_on_its_palm_by_one_way_round(middle):
    motion = propped(middle + np.linspace(-0.2, 0.2, FRAMES), 1.3)
    laid = with_palms_down(motion, LEVEL_GROUND, np.ones((FRAMES, 2)))
    assert quaternions.rotate(laid.world_rotations[:, WRISTS], UP)[..., 1] == pytest.approx(1)
    assert laid.positions == pytest.approx(motion.positions)
    half = with_palms_down(motion, LEVEL_GROUND, np.full((FRAMES, 2), 0.5)).rotations[:, WRISTS]
    assert np.linalg.norm(quaternions.difference(half[1:], half[:-1]), axis=-1).max() < 0.05


def test_a_forearm_that_lies_on_the_ground_is_left_alone():
    motion = propped(np.full(FRAMES, 1.5), 0.1)
    assert with_palms_down(motion, LEVEL_GROUND, np.ones((FRAMES, 2))) is motion
