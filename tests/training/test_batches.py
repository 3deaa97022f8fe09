from itertools import islice

import torch

from builders.corpora import clip, posed, walking
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig
from motionwright.sampling.conversion import to_clips
from motionwright.sampling.model import shared_encoder
from motionwright.spaces.direct import DirectSpace
from motionwright_training.batches.stream import Stream
from motionwright_training.config import Data
from motionwright_training.tasks.losses import foot_error


def stream(clips, **data):
    return Stream(clips, Data(clips=12, batches=2, **data), shared_encoder(TextConfig(), CPU), (0, 0))


def test_a_mirrored_clip_gets_the_mirrored_caption():
    source = stream([clip("a", posed(20, j16=(0, 0, 1.2)), "left")], unprompted=0)
    plan = source.plans[0]
    clips, _ = source.frames.clips(plan, 16, with_pins=False)
    words = [source.encoder.tokenizer.id_to_token(token) for token in plan.tokens[:, 1]]
    assert words == ["left" if up else "right" for up in clips.rotations[:, 0, 16, 3] > 0]
    assert len(set(words)) == 2


def test_pins_lie_on_the_clean_motion_and_never_on_padding():
    clips = [clip("a", walking(60), "walk", steady=True), clip("b", posed(30), "word " * 60)]
    for batch in islice(stream(clips, pinned=1).batches(DirectSpace().encode), 2):
        pins = batch.targets
        assert pins.rotation_mask.any() and not pins.floor_mask[~batch.valid].any()
        assert torch.allclose(DirectSpace().decode(batch.clean).root, pins.position[:, :, 0], atol=1e-4)


def test_the_foot_error_sees_sliding():
    x = DirectSpace().encode(to_clips([posed(10), posed(10, pace=1.0)]))
    still, sliding = foot_error(x, torch.ones(2, 10, 4))[:, 1:].mean(1)
    assert still < 0.001 and sliding > 0.05
