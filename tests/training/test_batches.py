from itertools import islice

import numpy as np
import pytest
import torch

from builders.corpora import clip, posed, walking
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig
from motionwright.sampling.model import shared_encoder
from motionwright.spaces.direct import DirectSpace
from motionwright_training.batches.grouping import batches_in_pieces
from motionwright_training.batches.odds import placed_spans, span_odds
from motionwright_training.batches.source import BatchSource
from motionwright_training.config import Data
from motionwright_training.seeding import RandomTensors


def source_of(corpus, longest_seconds=10, **data):
    data = Data(**{"clips": 12, "batches": 2} | data)
    return BatchSource(corpus, data, shared_encoder(TextConfig(), CPU), longest_seconds, (0, 0))


def test_a_mirrored_clip_gets_the_mirrored_caption():
    source = source_of([clip("a", posed(20, j16=(0, 0, 1.2)), "left")], unprompted=0)
    plan = source.plans[0]
    clips, _ = source.frames.clips(plan, 16, with_pins=False, rng=RandomTensors(CPU, 0))
    words = [source.encoder.tokenizer.id_to_token(token) for token in plan.tokens[:, 1]]
    assert words == ["left" if up else "right" for up in clips.rotations[:, 0, 16, 3] > 0]
    assert len(set(words)) == 2


def test_pins_lie_on_the_clean_motion_and_never_on_padding():
    clips = [clip("a", walking(60), "walk", steady=True), clip("b", posed(30), "word " * 60)]
    source, encode = source_of(clips, pinned=1), DirectSpace().encode
    for batch in (*islice(source.batches(encode), 2), *(piece() for piece in next(source.pieces(encode)))):
        pins = batch.targets
        assert pins.rotation_mask.any() and not pins.floor_mask[~batch.valid].any()
        assert torch.allclose(DirectSpace().decode(batch.clean).root, pins.position[:, :, 0], atol=1e-4)


def test_pieces_hold_every_clip_once_with_little_padding():
    clips = [clip(str(words), walking(300), "word " * words, steady=True) for words in (1, 5, 12, 25)]
    source = source_of(clips, clips=100, batches=6)
    plan = source.plans[0]
    batches = batches_in_pieces(plan, source.data, np.random.default_rng(0))
    pieces = [rows for batch in batches for rows in batch]
    assert len(batches) == 6 and sorted(np.concatenate(pieces)) == list(range(600))
    sizes = [
        len(part.lengths) * (part.lengths.max() + part.tokens.shape[1]) for part in map(plan.rows, pieces)
    ]
    assert np.mean(sizes) == pytest.approx(1100, rel=0.15)
    assert sum(sizes) < 1.1 * (plan.lengths.sum() + plan.word_counts.sum())


@pytest.mark.parametrize(
    ("fps", "longest_seconds", "short_crops", "expected"),
    [(20, 10, 0, 10.4), (30, 5, 0, 5.2), (30, 10, 1, 6.5)],
)
def test_crops_are_measured_in_seconds(fps, longest_seconds, short_crops, expected):
    clips = [clip("a", walking(20 * fps, fps=fps), "walk", steady=True)]
    lengths = source_of(clips, longest_seconds, short_crops=short_crops, clips=100).plans[0].lengths
    assert lengths.max() / fps == pytest.approx(expected, abs=0.1)
    assert lengths.min() / fps == pytest.approx(1.2, abs=0.2)


def test_an_origin_that_is_not_listed_takes_part_in_the_share_of_its_first_word():
    origins = ("model-labelled", "model-labelled segment", "model-labelled match", "rule")
    spans = list(placed_spans([clip("a", posed(20), "x", origin=origin) for origin in origins], Data()))
    odds = span_odds(spans, {"model-labelled": 2, "model-labelled match": 2})
    assert odds == pytest.approx([0.25, 0.25, 0.5, 0])
