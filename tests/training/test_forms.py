"""Each form learns two clips, and the engine turns what it saved into motion."""

import numpy as np
import pytest
import torch

from builders.corpora import tiny, two_actions, walking
from motionwright.sampling.conversion import to_clips
from motionwright.spaces.incremental import IncrementalSpace
from motionwright.spaces.xyz import XyzSpace
from motionwright_training.synthesis.strides import steered
from motionwright_training.trainer import train

QUICK = (
    "train={steps=70,learning_rate=1e-2,warmup=5,decay=0.5,ema=0.5,save_every=1000,muon=false}",
    "data={clips=8,batches=1,pinned=0.0,unprompted=0.0,shares={uncaptioned=0}}",
    "schedule={steps=4,guidance=1.0,solver='euler'}",
)


def errors(engine, model):
    """Of each prompt's poses from each clip's, in metres."""
    clips = two_actions()
    made = [engine.generate(clip.spans[0].texts[0], 0.8, model=model, plant=False) for clip in clips]
    made, real = (
        np.stack([m.positions - m.root[:, None] for m in ms]) for ms in (made, [c.motion() for c in clips])
    )
    return np.linalg.norm(made[:, None] - real, axis=-1).mean((2, 3))


@pytest.mark.parametrize(
    "form",
    [
        ("direct",),
        ("manifold",),
        ("xyz",),
        ("incremental",),
        ("xyz", "space={prediction='v',source_scale=1.0}", "network.width=96"),
        ("rmg", "text.pooling='mean'", "network.width=128", "train.steps=200"),
    ],
    ids=" ".join,
)
def test_a_form_learns_two_clips(form, engine, tmp_path):
    apart = errors(engine, train(tiny(form[0], *QUICK, *form[1:]), two_actions(), tmp_path, "cpu"))
    assert apart.diagonal().max() < 0.6 * min(apart[0, 1], apart[1, 0])


@pytest.mark.parametrize("space", [XyzSpace(), IncrementalSpace()], ids=lambda space: space.name)
def test_a_turning_walk_survives_the_features(space):
    motion = steered(walking(60), np.linspace(0, 4, 60))
    clips = to_clips([motion])
    space = space.measured_on(space.raw(clips)[0])
    assert torch.allclose(
        space.decode(space.encode(clips))[0].double(), torch.from_numpy(motion.positions), atol=1e-3
    )
