import numpy as np
import pytest

from builders.measures import accelerations, planted_speed
from motionwright import Block, KeyPose, MotionwrightError, Pin, Route
from motionwright.body import quaternions
from motionwright.body.skeleton import ANKLES, OFFSETS, TOES
from motionwright.body.splicing import chained


def pace(motion):
    return np.linalg.norm(np.diff(motion.root[:, ::2], axis=0), axis=1).mean() * motion.fps


@pytest.mark.parametrize(
    "settings", [{}, {"model": "manifold", "steps": 5}, {"sampler": "training-free", "steps": 5}]
)
def test_a_pin_is_exact_with_every_model_and_sampler(engine, settings):
    motion = engine.generate("walk", 3, fps=24, pins=[Pin("right_wrist", 48, (-0.3, 1.2, 2.5))], **settings)
    assert np.linalg.norm(motion.positions[48, 21] - (-0.3, 1.2, 2.5)) < 1e-3
    assert planted_speed(motion) < 0.01


def test_a_pin_is_exact_on_other_proportions(engine):
    offsets = OFFSETS.copy()
    offsets[[3, 6, 9, 12]] *= 1.8
    offsets[18:] *= 0.7
    motion = engine.generate("walk", 3, body=offsets, pins=[Pin("left_wrist", 40, (0.3, 1.5, 2.2))])
    assert np.array_equal(motion.offsets, offsets)
    assert np.linalg.norm(motion.positions[40, 20] - (0.3, 1.5, 2.2)) < 1e-3


def test_a_pin_too_far_for_the_time_is_named_with_its_miss(engine):
    motion = engine.generate("run", 2, pins=[Pin("head", 20, (0, 1.5, 40), name="Finish")])
    (miss,) = motion.misses
    assert miss.pin == "Finish"
    assert miss.metres == pytest.approx(np.linalg.norm(motion.positions[20, 15] - (0, 1.5, 40)))
    assert pace(motion) < 9


def test_in_betweens_need_no_prompt(engine, raw_walk, raw_stand):
    first, last = (
        raw_stand[:1].moved(1.0, np.array([5, 0, 5])),
        raw_walk[10:11].moved(1.0, np.array([6.5, 0, 6])),
    )
    motion = engine.generate("", 3, fps=30, pins=[KeyPose(0, first), KeyPose(80, last)])
    assert abs(motion.positions[[0, 80]] - [first.positions[0], last.positions[0]]).max() < 1e-3
    assert accelerations(motion).max() < 20


def test_a_curve_is_followed_at_the_prompts_own_pace(engine):
    angles = np.linspace(0, np.pi / 2, 9)
    motion = engine.generate("walk", pins=[Route(4 * np.column_stack([np.cos(angles), np.sin(angles)]))])
    assert abs(np.linalg.norm(motion.root[:, ::2], axis=1) - 4).max() < 0.1
    assert motion.root[[0, -1], ::2] == pytest.approx(4 * np.eye(2), abs=1e-3)
    assert 0.8 < pace(motion) < 1.9


def test_waypoints_give_place_and_heading(engine):
    motion = engine.generate(
        "walk", 4, pins=[Route([(0, 2), (1.5, 3)], frames=[40, 79], headings=[None, 90])]
    )
    assert motion.root[79, ::2] == pytest.approx((1.5, 3), abs=1e-3)
    assert np.degrees(quaternions.heading(motion.rotations[79, 0])) == pytest.approx(90, abs=3)


def test_feet_stand_on_a_step(engine):
    motion = engine.generate("walk", 4, pins=[Route([(0, 0, 0), (0, 0, 2), (0, 0.2, 2), (0, 0.2, 4)])])
    toes = motion.positions[:, TOES][motion.contacts[:, 1::2]]
    assert toes[toes[:, 2] < 1.8, 1] == pytest.approx(0.02, abs=0.01)
    assert toes[toes[:, 2] > 2.3, 1] == pytest.approx(0.22, abs=0.01)


def test_blocks_join_without_a_pop_and_a_later_one_leaves_the_earlier_alone(engine):
    one, other = (engine.generate([Block("walk", 3), Block("sit down", 3, seed)]) for seed in (1, 2))
    join = accelerations(one)[50:62].max()
    assert join <= 1.1 * np.delete(accelerations(one), range(50, 62)).max()
    assert one.root[-1, 1] < 0.75
    assert (
        abs(one.positions - other.positions)[:25].max()
        < 0.01
        < abs(one.positions - other.positions)[-1].max()
    )


def test_a_long_walk_keeps_its_pace(engine):
    motion = engine.generate("walk", 30)
    paces = [pace(motion[start : start + 100]) for start in range(0, 600, 100)]
    assert min(paces) > 0.85 * max(paces) > 0.6


def test_continuing_from_a_motion(engine):
    walk = engine.generate("walk", 2, fps=30).moved(2.0, np.array([3, 0, -1]))
    joined = chained([walk, engine.generate("walk", 2, seed=1, fps=30, after=walk)])
    assert len(joined) == 120
    assert accelerations(joined)[56:62].max() < 1.5 * accelerations(walk).max()


@pytest.mark.parametrize(
    ("prompt", "seconds", "pins"),
    [
        ("walk", 1.2, []),
        ("jump", 2, []),
        ("walk, then jump", 4, []),
        ("stand still", 2, [Pin("left_wrist", 30, (0.3, 1.3, 0.3))]),
    ],
)
def test_a_loops_seam_is_like_any_other_frame(engine, prompt, seconds, pins):
    loop = engine.generate(prompt, seconds, fps=30, loop=True, pins=pins)
    frames = round(seconds * 30)
    twice = loop.cycled(np.arange(2 * frames))
    assert len(loop) == frames
    assert not loop.misses
    assert accelerations(twice)[frames - 2 : frames].max() <= 1.05 * accelerations(loop).max()
    assert planted_speed(twice) < 0.002


def test_a_loop_in_place_keeps_its_bounce(engine):
    loop = engine.generate("walk", 1.2, loop=True, in_place=True)
    assert not loop.stride.any()
    assert np.ptp(loop.root[:, ::2], axis=0).max() < 0.15
    assert np.ptp(loop.root[:, 1]) > 0.01
    assert np.ptp(loop.positions[:, ANKLES[0], 2]) > 0.4


def test_a_low_pin_in_mid_stride_is_met_without_a_jolt(engine):
    motion = engine.generate("walk", 5, fps=30, pins=[Pin("head", 75, (0, 1.15, 2.8))])
    assert not motion.misses
    assert accelerations(motion).max() < 16


def test_with_no_prompt_the_body_starts_and_ends_upright(engine):
    motion = engine.generate("", 4, pins=[Pin("right_wrist", 40, (-0.2, 0.1, 0.8))])
    assert not motion.misses
    assert motion.positions[[0, -1], 15, 1].min() > 1.35


@pytest.mark.parametrize(("metres", "seconds"), [(6, 4), (1.5, 1)])
def test_a_loop_on_a_path_keeps_an_even_pace_over_its_seam(engine, metres, seconds):
    for loop in engine.variations("walk", 2, seconds, fps=30, loop=True, pins=[Route([(0, 0), (0, metres)])]):
        speeds = np.diff(loop.cycled(2 * len(loop)).root[:, 2]) * 30
        assert loop.stride == pytest.approx((0, 0, metres))
        assert speeds == pytest.approx(1.5, abs=0.4)


def test_a_route_too_long_for_any_shot_is_named(engine):
    with pytest.raises(MotionwrightError, match="29,900 m long"):
        engine.generate("walk", pins=[Route([(0, 0), (0, 29_900)])])


def test_a_curve_is_followed_only_by_the_blocks_that_travel(engine):
    blocks = [Block("wave", 2), Block("walk", 3), Block("sit down", 3)]
    motion = engine.generate(blocks, pins=[Route([(1, 1), (1, 4.5)])])
    assert motion.root[[0, 40, 99], ::2] == pytest.approx(np.array([(1, 1), (1, 1), (1, 4.5)]), abs=1e-3)
    assert motion.root[-1, 1] < 0.75


@pytest.mark.parametrize(
    ("prompt", "shortest", "longest"), [("walk", 0.8, 1.5), ("run", 0.5, 0.95), ("stand still", 3, 5)]
)
def test_a_gaits_loop_is_one_stride_unless_a_length_is_given(engine, prompt, shortest, longest):
    assert shortest <= len(engine.generate(prompt, fps=30, loop=True)) / 30 <= longest


def test_the_shot_is_lengthened_to_its_last_pin(engine):
    assert len(engine.generate("walk", pins=[Pin("pelvis", 140, (0, 0, 8), axes="xz")])) == 160


def test_a_jump_in_place_keeps_its_feet_still_while_it_stands(engine):
    jump = engine.generate("jump forward", fps=30, in_place=True)
    standing = (jump.contacts[1:] & jump.contacts[:-1]).all(1)
    slides = np.linalg.norm(np.diff(jump.positions[:, TOES], axis=0), axis=-1)[standing]
    assert standing.sum() > 15 and slides.sum(0).max() < 0.03
    assert np.linalg.norm(jump.root[-1, ::2]) < 0.3


def test_the_body_turns_round_for_a_heading_just_after_a_block(engine):
    blocks = [Block("walk", 3), Block("sit down on a chair", 3)]
    motion = engine.generate(blocks, fps=24, pins=[Route([(0, 2.8)], [83], [170])])
    chest, hips = quaternions.heading(motion.world_rotations[83, [9, 0]])
    assert not motion.misses and np.cos(chest - hips) > np.cos(np.radians(30))


def test_the_way_to_a_pin_is_covered_by_the_blocks_that_travel(engine):
    blocks = [
        Block("walk", 2),
        Block("bow", 3),
        Block("walk", 2),
        Block("pick something up from the floor", 3),
    ]
    motion = engine.generate(blocks, pins=[Pin("right_wrist", 170, (0, 0.15, 5.5))])
    first, bow, second, pick = np.diff(motion.root[[0, 39, 99, 139, 199], 2])
    assert not motion.misses and min(first, second) > 2 and max(abs(bow), abs(pick)) < 0.6


def test_a_way_too_long_for_the_blocks_that_travel_is_shared_by_all(engine):
    motion = engine.generate([Block("walk", 1.5), Block("wave", 6)], pins=[Route([(0, 8)], [149])])
    assert not motion.misses and motion.root[29, 2] < 4.5
