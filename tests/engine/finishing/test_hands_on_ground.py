import numpy as np
import pytest

from motionwright import Motion, Pin
from motionwright.body import quaternions
from motionwright.body.skeleton import JOINT_COUNT, SHOULDERS, UP, WRISTS
from motionwright.finishing.hands_on_ground import with_hands_on_ground
from motionwright.pins.goals import Goals
from motionwright.solve.scene import LEVEL_GROUND

FRAMES = 40
NOTHING_FROZEN = np.zeros((FRAMES, JOINT_COUNT), bool)


def sinking():
    """The arms hang straight down, and the body comes down until its wrists are 3 cm over the ground."""
    rotations = np.tile(quaternions.IDENTITY, (FRAMES, JOINT_COUNT, 1))
    rotations[:, SHOULDERS] = quaternions.exp(np.array([[0, 0, -np.pi / 2], [0, 0, np.pi / 2]]))
    motion = Motion(np.zeros((FRAMES, 3)), rotations, 30)
    heights = np.linspace(0.4, 0.03, FRAMES) - motion.positions[:, WRISTS[0], 1]
    return motion.moved(shift=heights[:, None] * UP)


def test_hands_fold_onto_their_palms_and_no_joint_moves():
    motion = sinking()
    result = with_hands_on_ground(motion, LEVEL_GROUND, Goals.none(), NOTHING_FROZEN)
    hands = result.world_rotations[:, WRISTS]
    tips = result.positions[:, WRISTS] + quaternions.rotate(hands, np.array([[0.18, 0, 0], [-0.18, 0, 0]]))
    assert tips[..., 1].min() > 0.01 and quaternions.rotate(hands[-1], UP)[:, 1].min() > 0.99
    assert result.positions == pytest.approx(motion.positions)
    assert result.rotations[:20] == pytest.approx(motion.rotations[:20])
    assert np.degrees(abs(quaternions.difference(hands[1:], hands[:-1]))).max() < 20


def test_a_wrist_with_a_pinned_rotation_is_left_on_its_pin():
    motion = sinking()
    goals = Goals.of([Pin("left_wrist", FRAMES - 1, rotation=motion.world_rotations[-1, WRISTS[0]])])
    result = with_hands_on_ground(motion, LEVEL_GROUND, goals, NOTHING_FROZEN)
    assert not goals.misses(result)
