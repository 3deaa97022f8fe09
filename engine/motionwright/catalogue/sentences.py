"""A text's meaning as a unit vector: the mean of the bundled encoder's token features."""

import numpy as np
from jaxtyping import Float32

from ..networks.device import CPU
from ..networks.text_encoder import bundled_encoder, token_features

MOST_TOKENS = 128
"""The encoder was trained on no more. What an action is has been said long before."""
_MOST_CHARACTERS = 20 * MOST_TOKENS
"""Spares tokenising all of a very long text."""


def sentence_vector(text: str) -> Float32[np.ndarray, " width"]:
    network, tokenizer = bundled_encoder(CPU)
    ids = tokenizer.encode(text[:_MOST_CHARACTERS]).ids[:MOST_TOKENS]
    total = token_features(network, tuple(ids)).sum(0).numpy()
    return total / np.linalg.norm(total)
