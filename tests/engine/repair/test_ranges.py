from dataclasses import replace

import numpy as np
import pytest

from builders.captures import error, mask_of, overwritten, twisted
from builders.measures import accelerations
from motionwright.body.motion import HAND_SHAPE
from motionwright.body.proportions import with_proportions
from motionwright.body.quaternions import IDENTITY
from motionwright.body.resampling import resample
from motionwright.errors import InputError
from motionwright.repair.interpolation import interpolated
from motionwright.repair.limbs import with_limbs_filled


def test_hidden_joints_may_differ_by_frame_and_nothing_else_changes(engine, walk):
    hidden = mask_of(walk, ["left_leg"], slice(20, 70)) | mask_of(walk, ["right_arm"], slice(50, 100))
    repaired = engine.repair(overwritten(walk, hidden, IDENTITY), hidden=hidden, seed=0)
    assert np.allclose(repaired.rotations[~hidden], walk.rotations[~hidden], atol=1e-12)
    assert np.array_equal(repaired.root, walk.root)
    assert error(repaired, walk, hidden) < 0.05
    assert accelerations(repaired).max() < 2 * accelerations(walk).max()


def test_what_is_hidden_has_no_say(engine, walk):
    hidden = mask_of(walk, ["legs"], slice(40, 70))
    one, other = (engine.repair(overwritten(walk, hidden, junk), hidden) for junk in (np.nan, (0, 1, 0, 0)))
    assert error(one, other) < 1e-9


@pytest.mark.parametrize("root", ["lost", "frozen", "straight"])
def test_a_gap_beats_interpolation_whatever_became_of_the_root(engine, walk, root):
    gap = mask_of(walk, None, slice(45, 75))
    line = interpolated(walk, gap, gap[:, 0])
    roots = {"lost": np.nan, "frozen": walk.root[44], "straight": line.root}
    broken = replace(overwritten(walk, gap, np.nan), root=np.where(gap[:, :1], roots[root], walk.root))
    assert error(engine.repair(broken, gap), walk, gap) < error(line, walk, gap) / 2


def test_a_sound_root_is_kept(engine, walk):
    assert np.array_equal(engine.repair(walk, mask_of(walk, None, slice(45, 75))).root, walk.root)


def test_place_heading_floor_and_body_do_not_matter(engine, walk):
    offsets = walk.offsets * np.linspace(0.9, 1.1, 22)[:, None]
    offsets[0], offsets[1:12] = walk.offsets[0], walk.offsets[1:12]
    elsewhere = with_proportions(walk, offsets).moved(2.0, np.array([30, 1.5, -8]))
    hidden = mask_of(walk, ["left_leg"], slice(30, 80))
    assert error(engine.repair(elsewhere, hidden), elsewhere, hidden) < 0.05


def test_a_prompt_steers_the_fill(engine, raw_stand):
    hidden = mask_of(raw_stand, ["arms"], slice(10, 80))
    plain, waving = (
        engine.repair(raw_stand, hidden, prompt=p).positions[:, 20:, 1].max() for p in ("", "wave hello")
    )
    assert waving > plain + 0.2


def test_without_a_mask_faults_are_repaired_and_clean_motion_is_untouched(engine, walk):
    broken = twisted(walk, mask_of(walk, ["right_shoulder"], slice(30, 50)), (0, 0, 3))
    broken = twisted(broken, mask_of(walk, ["left_hip"], slice(80, 81)), (1, 0, 0))
    assert np.linalg.norm(engine.repair(broken).positions - walk.positions, axis=-1).max() < 0.1
    assert error(engine.repair(walk), walk) < 1e-12


@pytest.mark.parametrize("frames", [1, 2, 5, 9])
def test_very_short_clips(engine, walk, frames):
    clip = walk[50 : 50 + frames]
    hidden = mask_of(clip, ["right_leg"])
    assert error(engine.repair(overwritten(clip, hidden, np.nan)), clip, hidden) < 0.2


def test_a_lost_root_and_lost_ends_are_filled(engine, walk):
    broken = overwritten(
        walk, mask_of(walk, None, slice(0, 10)) | mask_of(walk, None, slice(-3, None)), np.nan
    )
    broken = replace(broken, root=walk.root.copy())
    broken.root[60:80] = np.inf
    assert error(engine.repair(broken), walk) < 0.02


@pytest.mark.parametrize(
    ("hidden", "words"),
    [
        (np.ones((120, 22), bool), "nothing to go by"),
        (np.ones((7, 22), bool), "shape"),
        (np.full(22, 3), "true or"),
    ],
)
def test_bad_masks_are_named(engine, walk, hidden, words):
    with pytest.raises(InputError, match=words):
        engine.repair(walk, hidden)


@pytest.mark.parametrize("joints", [["left_leg"], ["lower_body"]])
def test_a_loop_repaired_across_its_seam_still_closes_and_keeps_its_hands(engine, cycle, joints):
    hands = np.broadcast_to(IDENTITY, (len(cycle), *HAND_SHAPE))
    hidden = mask_of(cycle, joints, np.r_[-6:8])
    repaired = engine.repair(replace(overwritten(cycle, hidden, np.nan), hands=hands))
    assert np.array_equal(repaired.stride, cycle.stride)
    assert np.array_equal(repaired.hands, hands)
    assert error(repaired, cycle, hidden) < 0.05
    twice = 2 * len(cycle)
    assert accelerations(repaired.cycled(twice)).max() < 2 * accelerations(cycle.cycled(twice)).max()


@pytest.mark.parametrize("fps", [12, 30, 60])
def test_the_limb_network_fills_legs_at_any_rate_and_reads_nothing_that_is_hidden(walk, fps):
    truth = resample(walk, fps)
    hidden = mask_of(truth, ["legs"])
    filled = with_limbs_filled(overwritten(truth, hidden, IDENTITY), hidden)
    assert error(filled, truth, hidden) < 0.05
    assert error(filled, with_limbs_filled(truth, hidden)) < 1e-6
