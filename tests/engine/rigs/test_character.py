from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders.humanoids import MODES, humanoid
from motionwright import Motion
from motionwright.body import quaternions
from motionwright.body.proportions import leg_length
from motionwright.body.skeleton import OFFSETS, joint_index
from motionwright.errors import InputError
from motionwright.finishing.fitting import fit_to_body
from motionwright.rigs.bone_pins import bone_pin
from motionwright.rigs.channels import rotation_channels, turns_of
from motionwright.rigs.character import Character
from motionwright.rigs.hands import relaxed
from motionwright.rigs.keyframes import KeyingOptions, key_changes, key_motion
from motionwright.rigs.matrices import Y_UP_TO_Z_UP, quaternion_of
from motionwright.rigs.root_motion import in_place
from motionwright.rigs.samples import Samples

seeds = st.integers(0, 10**6)


def wander(seed=0, frames=40):
    rng, times = np.random.default_rng(seed), np.linspace(0, 2, frames)[:, None, None]
    rotations = quaternions.exp(0.4 * rng.normal(size=(22, 3)) * np.sin(times * rng.uniform(1, 4, (22, 3))))
    return Motion(
        times[:, 0] * (0.3, 0, 1) + (0, 0.9, 0) + np.sin(9 * times[:, 0]) * (0, 0.03, 0), rotations, 20
    )


def resting(body):
    return Samples(body.world[None], body.rest[None], 20)


@given(seeds)
def test_any_rig_is_a_human_sized_body_standing_on_its_floor(seed):
    body = humanoid(seed)
    character = Character.from_message(body.message())
    rest = character.read(resting(body))
    assert leg_length(character.offsets) == pytest.approx(leg_length(OFFSETS))
    assert character.to_world((0, 0, 0))[2] == pytest.approx(0, abs=1e-6)
    assert rest.root[0, ::2] == pytest.approx(0, abs=1e-6)
    assert rest.positions[0, 1, 0] > 0 and rest.offsets.ndim == 2
    for limb in (4, 7, 18, 20):
        assert np.cross(character.offsets[limb], OFFSETS[limb]) == pytest.approx(0, abs=1e-6)


@given(seeds)
def test_a_pin_on_any_bone_where_it_is_is_already_met(seed):
    body = humanoid(seed)
    character = Character.from_message(body.message())
    rest = character.read(resting(body))
    for name, matrix in list(zip(body.names, body.world @ body.rest, strict=True))[1::3]:
        pin = bone_pin(character, name, 0, matrix[:3, 3], quaternion_of(matrix))
        turn = rest.world_rotations[0, joint_index(pin.joint)]
        point = rest.positions[0, joint_index(pin.joint)] + quaternions.rotate(turn, pin.offset)
        assert point == pytest.approx(pin.position, abs=1e-6)
        assert quaternions.difference(turn, pin.rotation) == pytest.approx(0, abs=1e-6)


def test_a_pins_axes_are_blenders_on_a_character_that_is_turned():
    character = Character.from_message(humanoid(5).message())
    pin = bone_pin(character, character.bones["left_wrist"], 0, (0, 0, 1), axes="xz")
    along = quaternions.rotate(quaternions.yaw(np.float64(pin.axes_heading)), np.array([1.0, 0, 0]))
    assert (pin.joint, pin.axes) == ("left_wrist", "xy")
    assert character.to_world(along) - character.to_world((0, 0, 0)) == pytest.approx((character.scale, 0, 0))


def test_only_bones_of_the_body_can_be_pinned():
    character = Character.from_message(humanoid(5, "unreal", plain=True).message())
    for bone, message in (("Base", "not part of the body"), ("tail", "no bone called 'tail'")):
        with pytest.raises(InputError, match=message):
            bone_pin(character, bone, 0, (0, 0, 1))


@pytest.mark.parametrize("mode", MODES)
def test_channels_hold_several_turns_without_a_jump(mode):
    turns = quaternions.exp(np.linspace(0.1, 14, 400)[:, None] * (0.1, 0.95, 0.3))
    values = rotation_channels([0], turns[:, None], [mode])[0].values
    assert quaternions.difference(turns_of(values, mode), turns) == pytest.approx(0, abs=1e-6)
    assert abs(np.diff(values, axis=0)).max() < 0.5
    halfway = turns_of((values[1:] + values[:-1]) / 2, mode)
    assert abs(quaternions.difference(halfway, turns[1:])).max() < 0.05


def test_in_place_keeps_the_bounce_and_closes_a_loop():
    motion = wander()
    still = in_place(motion)
    assert still.root[:, 1] == pytest.approx(motion.root[:, 1]) and abs(still.root[:, ::2]).max() < 1e-6
    loop = in_place(replace(motion, stride=(motion.root[1] - motion.root[0]) * (40, 0, 40)))
    assert not loop.stride.any() and abs(loop.root[:, ::2]).max() < 1e-6


def test_hands_that_bear_the_weight_stay_on_the_floor_on_other_proportions():
    rotations = np.tile(quaternions.IDENTITY, (5, 22, 1))
    rotations[:, [0, 16, 17]] = quaternions.exp(
        np.array([[0, 0, np.pi], [0, 0, np.pi / 2], [0, 0, -np.pi / 2]])
    )
    handstand = Motion(np.zeros((5, 3)), rotations)
    handstand = handstand.moved(shift=np.array([0, 0.03 - handstand.positions[0, 20, 1], 0]))
    fitted = fit_to_body(handstand, Character.from_message(humanoid(7).message()).offsets)
    assert fitted.positions[:, 20, 1] == pytest.approx(0.03)


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"root_motion": "feet"}, "one of hips, root"),
        ({}, {"tolerance": 0}, "above zero"),
        ({"world": np.diag([1.0, 0, 1, 1])}, {}, "scaled to nothing"),
    ],
)
def test_unusable_requests_are_explained(changes, options, message):
    with pytest.raises(InputError, match=message):
        key_motion(
            Character.from_message(humanoid(0).message() | changes), wander(), KeyingOptions(**options)
        )


@given(seeds)
def test_the_placement_puts_the_characters_space_in_blenders_world_turned_y_up(seed):
    character = Character.from_message(humanoid(seed).message())
    points = np.random.default_rng(seed).normal(size=(3, 3))
    in_scene = character.to_world(points) @ Y_UP_TO_Z_UP[:3, :3]
    assert character.placement.to_scene(points) == pytest.approx(in_scene, abs=1e-4)


@pytest.mark.parametrize("tolerance", [None, 0.005])
def test_a_held_pose_is_keyed_to_its_last_frame(tolerance):
    character = Character.from_message(humanoid(3).message())
    held = character.standing[np.zeros(30, int)]
    channels = key_motion(character, held, KeyingOptions(tolerance=tolerance)).channels
    assert max(len(c.values) - 1 if c.times is None else c.times[-1] for c in channels) == 29


def test_keys_over_an_animation_touch_the_fingers_only_if_the_hands_changed():
    body = humanoid(3, plain=True)
    character = Character.from_message(body.message())
    over = replace(resting(body), bases=np.broadcast_to(np.eye(4), (1, *body.rest.shape)))
    pose = character.read(over)
    curled = replace(pose, hands=relaxed(None))

    def finger_turns(keyframes):
        fingers = character.calibration.fingers
        return {c.bone: c.values for c in keyframes.channels if c.bone in fingers and "rotation" in c.path}

    assert not finger_turns(key_changes(character, pose, over))
    changes = finger_turns(key_changes(character, curled, over, joints=[]))
    whole = finger_turns(key_motion(character, curled))
    assert len(changes) == 30 and all(changes[bone] == pytest.approx(whole[bone]) for bone in whole)
