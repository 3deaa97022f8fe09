import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from builders.corpora import clip, posed, walking
from motionwright.body.skeleton import ANKLES, WRISTS
from motionwright_training.captions.patterns import expand
from motionwright_training.captions.sides import with_side_named
from motionwright_training.corpus.storage import read_corpus
from motionwright_training.geometry import LEFT, RIGHT, Geometry, X, Y, Z
from motionwright_training.synthesis.action import Library, Unsuitable
from motionwright_training.synthesis.enrich import enriched
from motionwright_training.synthesis.gestures import Timeline
from motionwright_training.synthesis.keyframing import perform
from motionwright_training.synthesis.repertoire.entries import entries
from motionwright_training.synthesis.repertoire.material import draw_steady, materials
from motionwright_training.synthesis.repertoire.staging import staged

ENTRIES = {entry.name: entry for entry in entries()}


def take(name, motion):
    return replace(clip("", motion, "idle"), name=name)


IDLE = take("rocketbox/f_idle_breathe_01", posed(300, height=0.96))
WALK = take("rocketbox/f_walk_neutral", walking(300))


def made(name, seed=0, takes=(IDLE, WALK)):
    return staged(ENTRIES[name], Library([], 20, takes), Random(seed)).motion


def test_there_are_over_a_hundred_actions_each_with_several_captions_and_known_material():
    rng = Random(0)
    assert len(ENTRIES) > 100
    for entry in entries():
        assert len({expand(entry.gesture.say, rng) for _ in range(40)} | {entry.name}) >= 3, entry.name
        assert {entry.over, entry.legs, *entry.play} - {""} <= set(materials()), entry.name


def test_every_action_can_be_made_from_the_bundled_models_corpus_above_the_floor_and_without_jumps(shared):
    library = Library([], 20, read_corpus(shared / "corpus", "train"))
    for sources in materials().values():
        for source in sources:
            assert any(re.fullmatch(source.takes, name) for name in library.takes), source
    for entry in entries():
        motion = staged(entry, library, Random(1)).motion
        assert motion.positions[..., Y].min() > -0.08, entry.name
        longest_step = 0.6 if entry.play else 0.3  # a recorded lunge covers half a metre in a frame
        assert np.abs(np.diff(motion.root, axis=0)).max() < longest_step, entry.name


def test_a_later_key_keeps_what_it_does_not_name_and_a_new_arm_pose_lets_go_of_the_pin():
    _ready, raised, *_, lowered = ENTRIES["shoot a bow"].gesture.keys
    assert (raised["turn"], raised["left"]) == (-60, "grip")
    assert raised["right_pin"] and lowered["right_pin"] is None


@pytest.mark.parametrize(("side", "name"), [(LEFT, "left"), (RIGHT, "right")])
def test_a_pinned_wrist_stays_put_while_the_trunk_moves(side, name):
    place = [0.1 if side == LEFT else -0.1, 1.2, 0.3]
    keys = [{name: "grip", f"{name}_pin": place, "spine": [lean, lean, 0]} for lean in (-5, 20)]
    motion = perform(Timeline("", [0, 1], keys), posed(20), Random(0))
    assert np.abs(motion.positions[:, WRISTS[side]] - place).max() < 1e-6


def test_a_foot_that_goes_to_another_place_steps_and_the_other_stays():
    keys = [{"hips": [0, -0.06, 0]}, {"hips": [0, -0.08, 0.15], "left_foot": [0, 0, 0.4]}]
    ankles = perform(
        Timeline("", [0, 0.2, 0.7, 1], [keys[0], *keys, keys[1]]), posed(20), Random(0)
    ).positions[:, ANKLES]
    assert ankles[-1, LEFT] - ankles[0, LEFT] == pytest.approx([0, 0, 0.4], abs=0.02)
    assert np.ptp(ankles[:, LEFT, Y]) > 0.04
    assert np.ptp(ankles[:, RIGHT], axis=0).max() < 0.002


def test_a_ladder_is_climbed_all_the_way_up_or_down():
    for name, sign in (("climb up a ladder", 1), ("climb down a ladder", -1)):
        heights = made(name).root[:, Y]
        assert (sign * np.diff(heights[::4]) > 0).all() and np.ptp(heights) > 0.6


def test_hits_throw_the_body_away_from_where_they_come_from():
    assert Geometry.of(made("get hit from the right")).travel[X] > 0.3
    assert Geometry.of(made("get hit from behind")).travel[Z] > 0.3


def test_a_stance_is_carried_through_a_recorded_gait():
    body = Geometry.of(made("walk aiming a rifle"))
    assert body.pace == pytest.approx(1.2, abs=0.1)
    assert (body.wrists[:, LEFT, Z] > body.wrists[:, RIGHT, Z] + 0.25).all()


def test_a_gait_that_drifts_is_made_to_go_straight_and_is_never_played_backwards_to_last():
    crabwise = walking(100).moved(shift=np.arange(100)[:, None] * (0.01, 0, 0))
    library = Library([], 20, [take(WALK.name, crabwise)])
    assert Geometry.of(draw_steady("walk", 60, library, Random(0))).travel[X] == pytest.approx(0, abs=1e-4)
    with pytest.raises(Unsuitable):
        draw_steady("walk", 120, library, Random(0))


def test_enriching_names_each_clip_first_and_passes_over_actions_whose_takes_are_missing():
    spans = [each.spans[0] for each in enriched([replace(IDLE, spans=())], size=0.01)[1:]]
    names = {span.texts[0] for span in spans if span.origin == "staged"}
    assert "climb up a ladder" in names and "swim" not in names
    assert names <= set(ENTRIES)


def test_the_mirror_image_of_a_strafe_with_a_rifle_is_called_left_handed():
    rng = Random(0)
    texts = [with_side_named("strafe left aiming a rifle", "right stance", True, rng) for _ in range(50)]
    assert sum("left-handed" in text for text in texts) > 40
