"""Each correction does its job when a checkpoint lists it, and nothing when it does not."""

from dataclasses import replace

import numpy as np
import pytest

from builders.measures import accelerations
from motionwright import Pin
from motionwright.body import quaternions
from motionwright.body.resampling import resample
from motionwright.body.skeleton import ELBOWS, TOES, WRISTS
from motionwright.body.splicing import chained
from motionwright.directing.cleanup import blurred_joins, cleaned_window, finishing_policy, steady_step
from motionwright.finishing.finish import finish
from motionwright.pins.goals import Goals
from motionwright.sampling.corrections import Correction
from motionwright.sampling.lone_pins import LonePins


@pytest.fixture
def listing(engine, monkeypatch):
    """The bundled model, as if its file listed just these corrections."""

    def model_with(*corrections):
        model = engine.model()
        monkeypatch.setattr(model, "spec", replace(model.spec, corrections=corrections))
        return model

    return model_with


def peak_speed(motion):
    return np.linalg.norm(np.diff(motion.positions[:, WRISTS], axis=0), axis=-1).max() * motion.fps


def test_buzz_goes_and_the_snap_of_a_punch_stays(listing, raw_stand):
    still = resample(raw_stand[[0] * 60], 20)
    noise = np.random.default_rng(0).normal(0, 0.002, (*still.rotations.shape[:2], 3))
    buzzing = replace(still, rotations=quaternions.turned(still.rotations, noise))
    rotations = buzzing.rotations.copy()
    rotations[:, ELBOWS[1]] = quaternions.yaw(
        np.interp(range(len(still)), [19, 20, 21, 23], [2, 1.8, 0.2, 2])
    )
    punch = replace(buzzing, rotations=rotations)
    assert np.array_equal(cleaned_window(buzzing, Goals.none(), listing()).root, buzzing.root)
    model = listing(Correction.BUZZ)
    assert (
        accelerations(cleaned_window(buzzing, Goals.none(), model)).mean()
        < 0.6 * accelerations(buzzing).mean()
    )
    assert peak_speed(cleaned_window(punch, Goals.none(), model)) > 0.99 * peak_speed(punch) > 5


def test_a_twitch_at_every_other_frames_pin_goes_whatever_its_size(listing, raw_stand):
    still = resample(raw_stand[[0] * 60], 20)
    twitching = still.moved(shift=np.outer(np.arange(len(still)) % 2, (0, 0.03, 0)))
    goals = Goals.of([Pin("head", frame, (0, 1.6, 0)) for frame in range(1, len(still), 2)])
    assert accelerations(cleaned_window(twitching, goals, listing(Correction.BUZZ)))[3:-3].max() < 0.01


def test_swinging_toes_are_lifted(listing, raw_walk):
    shuffle = raw_walk.moved(shift=np.array([0, -0.04, 0]))

    def dragging_frames(model):
        toes = finish(shuffle, finishing_policy(model)).positions[:, TOES]
        is_fast = np.linalg.norm(np.diff(toes, axis=0), axis=-1) * raw_walk.fps > 1
        return (is_fast & (toes[1:, :, 1] < 0.04)).sum()

    assert dragging_frames(listing(Correction.TOE_LIFT)) < dragging_frames(listing()) / 3


def test_a_pop_at_a_join_is_blurred(listing, raw_walk):
    walk = resample(raw_walk, 20)
    popping = chained([walk[:40], walk[40:].moved(shift=np.array([0.05, 0, 0]))])
    assert blurred_joins(popping, [40], listing()) is popping
    blurred = blurred_joins(popping, [40], listing(Correction.JOIN_BLUR))
    assert accelerations(blurred)[35:45].max() < accelerations(popping)[35:45].max() / 2


def test_only_steady_travel_sets_a_pace(listing, raw_walk, raw_stand):
    walk = resample(raw_walk, 20)
    assert steady_step(walk, listing()) is None
    model = listing(Correction.STEADY_PACE)
    assert steady_step(walk, model) == pytest.approx((walk.root[66] - walk.root[26]) * (1, 0, 1) / 40)
    assert steady_step(resample(raw_stand, 20), model) is None


def test_a_drop_onto_a_lone_pin_is_spread_and_its_height_held(raw_walk):
    walk = resample(raw_walk, 20)
    dropping = walk.moved(shift=np.outer(np.arange(len(walk)) == 40, (0, -0.3, 0)))
    goals = Goals.of([Pin("head", 40, dropping.positions[40, 15])])
    lone = LonePins(goals, len(walk), 20)
    assert accelerations(lone.softened(dropping)).max() < accelerations(dropping).max() / 5
    assert set(lone.widened(goals).frame) == set(range(36, 45))
