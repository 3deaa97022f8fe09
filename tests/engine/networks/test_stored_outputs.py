"""The networks compute what they did when users' checkpoints were trained. The numbers are those of release 0.2.0."""

import zlib

import numpy as np
import pytest
import torch

from motionwright.networks.transformer import MotionTransformer, TransformerConfig


def waves(name, *shape):
    """Values that depend on nothing but their name, whatever the release of torch or numpy."""
    steps = np.arange(np.prod(shape), dtype=np.float64).reshape(shape)
    return torch.tensor(np.sin(0.37 * steps**2 + zlib.crc32(name.encode())), dtype=torch.float32)


def small_transformer(causal=False):
    config = TransformerConfig(
        3, 2, width=16, hidden=24, heads=2, dual=1, single=2, text_width=6, causal=causal
    )
    network = MotionTransformer(config)
    network.load_state_dict({name: 0.3 * waves(name, *w.shape) for name, w in network.state_dict().items()})
    return network.eval()


def last_real_frames(network):
    """Of two clips, the second of which has padding in both its frames and its words."""
    text_mask = torch.tensor([[True, True, True, True], [True, True, False, False]])
    inputs = waves("x", 2, 7, 5), torch.tensor([0.2, 0.9]), waves("text", 2, 4, 6), text_mask
    with torch.no_grad():
        output = network(*inputs, torch.tensor([7, 5]))
    return torch.cat([output[0, 6], output[1, 4]]).tolist()


@pytest.mark.parametrize(
    ("causal", "stored"),
    [
        (False, [-2.24657, -1.31821, 1.25815, -1.61414, -0.38114, -0.02593]),
        (True, [-1.59069, 0.70544, 2.15097, -1.61315, -0.11596, -0.28676]),
    ],
)
def test_the_transformer(causal, stored):
    assert last_real_frames(small_transformer(causal)) == pytest.approx(stored, abs=1e-4)


def test_blocks_in_bfloat16_agree_with_float32():
    network = small_transformer()
    exact = last_real_frames(network)
    network.cast_blocks(torch.bfloat16)
    assert last_real_frames(network) != exact
    assert last_real_frames(network) == pytest.approx(exact, abs=0.05)


def test_the_bundled_text_encoder(engine):
    features, mask = engine.model().encoder(["", "Sneak to the door"])
    assert mask.sum(1).tolist() == [2, 6]
    assert features[1, 1, :4].tolist() == pytest.approx([-0.23591, 0.56112, 0.27491, 0.09683], abs=1e-3)
