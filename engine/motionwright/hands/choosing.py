"""Asking the model which shapes the hands take in an action, or along a motion that has no prompt."""

import re
from dataclasses import dataclass

import numpy as np
import torch
from jaxtyping import Float, Float32, Int
from scipy import ndimage
from torch import Tensor

from ..catalogue.sentences import MOST_TOKENS
from ..networks.device import CPU
from ..networks.text_encoder import bundled_encoder, token_features
from .arm_features import looked_at
from .blending import GRASPING
from .hand_shape import RELAXED, SHAPES
from .network import HandNet, PairOdds, with_plain_words

_NAMED_HAND = re.compile(r"\b(left|right)[ -](?:hand|arm|fist|palm|thumb|index|finger)")

_NAMED_ODDS = 5.0
"""Log odds. Only an arm that plainly acts while the named one hangs outweighs them."""

_RIGHT_HANDED_ODDS = 2.5
"""Log odds. Both arms move in a sword's swing, and the sword is then expected in the right hand."""

_WINDOW_SECONDS = 2.0
"""With no prompt, the model looks at this much of the motion at a time: about one action."""

_HOP_SECONDS = 0.5

_STEADYING_HOPS = 5
"""Its answers are averaged over this many windows, so that a hand does not flicker between shapes."""

_SURE = 0.5
"""With no prompt, a hand stays relaxed unless one shape is this likely."""

_WINDOWS_A_PASS = 256
"""Keeps the memory for an hour's capture small."""


@dataclass(frozen=True)
class Choice:
    shapes: tuple[int, int]
    """Left and right."""
    takes: bool
    """Whether the action takes hold of something."""
    lets_go: bool


def likeliest_pairs(odds: PairOdds) -> Int[Tensor, "b 2"]:
    return torch.stack(torch.unravel_index(odds.flatten(1).argmax(1), odds.shape[1:]), -1)


def _by_prompt(network: HandNet, text: str) -> tuple[PairOdds, Float[Tensor, "1 2"]]:
    encoder, tokenizer = bundled_encoder(CPU)
    ids = tokenizer.encode(text).ids[:MOST_TOKENS]
    tokens = with_plain_words(token_features(encoder, tuple(ids)), torch.tensor(ids))
    return network.prompt(tokens, torch.zeros(len(ids), dtype=torch.long))


def _leaning(text: str) -> Float[Tensor, "shapes shapes"]:
    """Log odds, added to those of the motion, for the hand that acts alone being the one that the text names.

    If it names neither, a thing is likelier in the right hand.
    """
    named = set(_NAMED_HAND.findall(text.lower()))
    leaning = torch.zeros(len(SHAPES), len(SHAPES))
    if len(named) == 1:
        leaning[RELAXED] = _NAMED_ODDS if named == {"right"} else -_NAMED_ODDS
    else:
        leaning[RELAXED, GRASPING] = _RIGHT_HANDED_ODDS
    return (leaning - leaning.T) / 2


def choose(network: HandNet, text: str, features: Float32[np.ndarray, "frames 2 features"]) -> Choice:
    """The shapes for one action, from its words and all its frames."""
    by_prompt, events = _by_prompt(network, text)
    by_arms = network.arms(torch.from_numpy(features[looked_at(slice(0, len(features)))])[None])
    left, right = likeliest_pairs(network.together(by_prompt, by_arms))[0].tolist()
    odds = by_arms[0] + _leaning(text)
    takes, lets_go = (events[0] > 0).tolist()
    return Choice((left, right) if odds[left, right] >= odds[right, left] else (right, left), takes, lets_go)


def shape_for(network: HandNet, thing: str) -> int:
    """The shape of a hand that holds this thing."""
    odds, _events = _by_prompt(network, f"hold a {thing}")
    return GRASPING[odds[0].logsumexp(0)[list(GRASPING)].argmax()]


def _chances(
    network: HandNet, windows: Float32[np.ndarray, "b looks 2 features"]
) -> Float[np.ndarray, "b 2 shapes"]:
    pairs = torch.cat(
        [network.arms(batch) for batch in torch.from_numpy(windows).split(_WINDOWS_A_PASS)]
    ).exp()
    return torch.stack([pairs.sum(2), pairs.sum(1)], 1).numpy()


def choose_by_motion(
    network: HandNet, features: Float32[np.ndarray, "frames 2 features"], fps: float
) -> Int[np.ndarray, "frames 2"]:
    """Each hand's shape on each frame, from the motion around it."""
    frames = len(features)
    hop = max(1, round(_HOP_SECONDS * fps))
    width = min(frames, max(1, round(_WINDOW_SECONDS * fps)))
    starts = (np.arange(0, frames, hop) + (hop - width) // 2).clip(0, frames - width)
    chances = _chances(network, features[starts[:, None] + looked_at(slice(0, width))])
    steady = ndimage.uniform_filter1d(chances, _STEADYING_HOPS, axis=0, mode="nearest")
    shapes = np.where(steady.max(-1) > _SURE, steady.argmax(-1), RELAXED)
    return shapes.repeat(hop, axis=0)[:frames]
