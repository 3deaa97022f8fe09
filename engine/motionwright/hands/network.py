"""The model of the hands: from a prompt and the arms' motion to the odds of every pair of shapes.

The prompt says which two shapes suit the action, but seldom which hand has which. The motion says that, and has
a smaller say in the shapes.
"""

from functools import cache
from pathlib import Path

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from ..networks.checkpoint import WEIGHTS, read_checkpoint
from ..networks.device import CPU
from ..networks.text_encoder import bundled_encoder
from .arm_features import ARM_FEATURES
from .hand_shape import SHAPES

BUNDLED = WEIGHTS / "hands.safetensors"

PairOdds = Float[Tensor, "b shapes shapes"]
"""The log probability of each left hand's shape with each right hand's."""

_TEXT_WIDTH = 384
"""That of the bundled encoder."""

_PLAIN_GAIN = 0.3
"""Brings a word's own embedding to about the size of its features."""

_EVENTS = 2
"""Whether the action takes hold of something, and whether it lets something go."""

_MOTION_SAY = 0.3
"""How much the motion counts in the choice of shapes, against the prompt."""


def _normalised(scores: Float[Tensor, "b shapes shapes"]) -> PairOdds:
    return scores.flatten(1).log_softmax(1).view_as(scores)


def either_way_round(odds: PairOdds) -> PairOdds:
    """The same odds of each two shapes, shared equally between their two orders."""
    return _normalised(odds.logaddexp(odds.mT))


def with_plain_words(
    features: Float[Tensor, "tokens width"], ids: Int[Tensor, " tokens"]
) -> Float[Tensor, "tokens 2*width"]:
    """Each token's features in its sentence, and beside them its embedding, which no other word blurs."""
    encoder, _tokenizer = bundled_encoder(CPU)
    plain = encoder.get_parameter("words")[ids]
    return torch.cat([features, _PLAIN_GAIN * F.layer_norm(plain, plain.shape[-1:])], -1)


def _pooled(values: Float[Tensor, "tokens width"], owners: Int[Tensor, " tokens"], how: str) -> Tensor:
    pooled = values.new_zeros(int(owners[-1]) + 1, values.shape[1])
    return pooled.scatter_reduce(0, owners[:, None].expand_as(values), values, how, include_self=False)


class PromptNet(nn.Module):
    """One word, such as "mug", often settles it, so the strongest token counts beside the sentence's mean."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.tokens = nn.Sequential(nn.Linear(2 * _TEXT_WIDTH, width), nn.ReLU(), nn.Dropout(dropout))
        self.sentence = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(width + _TEXT_WIDTH, width), nn.GELU(), nn.Dropout(dropout)
        )
        self.shapes = nn.Linear(width, len(SHAPES))
        self.pairs = nn.Linear(width, len(SHAPES) ** 2)
        self.events = nn.Linear(width, _EVENTS)

    def forward(
        self, tokens: Float[Tensor, "tokens 2*width"], owners: Int[Tensor, " tokens"]
    ) -> tuple[PairOdds, Float[Tensor, "b 2"]]:
        """Odds that are the same either way round, and the logits of taking hold and of letting go.

        The tokens of all the prompts come in one row, each with its prompt's number in `owners`.
        """
        strongest = _pooled(self.tokens(tokens), owners, "amax")
        mean = _pooled(tokens[:, :_TEXT_WIDTH], owners, "mean")
        hidden = self.sentence(torch.cat([strongest, mean], -1))
        scores = self.pairs(hidden).unflatten(-1, (len(SHAPES), -1)) + self.shapes(hidden)[..., None]
        return _normalised(scores + scores.mT), self.events(hidden)


class ArmsNet(nn.Module):
    """Both hands go through the same layers, each with the other beside it."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.frames = nn.Sequential(
            nn.Linear(2 * ARM_FEATURES, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.shapes = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, len(SHAPES))
        )
        self.usual_pairs = nn.Parameter(torch.zeros(len(SHAPES), len(SHAPES)))
        """Where the motion does not tell, this makes a body right-handed."""

    def forward(self, arms: Float[Tensor, "b looks 2 features"]) -> PairOdds:
        frames = self.frames(torch.cat([arms, arms.flip(2)], -1))
        mean = frames.mean(1)
        pooled = torch.cat([mean, frames.amax(1), mean.flip(1)], -1)
        left, right = self.shapes(pooled).unbind(1)
        return _normalised(left[:, :, None] + right[:, None] + self.usual_pairs)


class HandNet(nn.Module):
    def __init__(self, prompt_width: int, arms_width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.prompt = PromptNet(prompt_width, dropout)
        self.arms = ArmsNet(arms_width, dropout)
        self.base_odds = nn.Parameter(torch.zeros(len(SHAPES), len(SHAPES)), requires_grad=False)
        """Of each pair in the training data, either way round. Both halves have learnt them, and they count once."""

    def together(self, by_prompt: PairOdds, by_arms: PairOdds) -> PairOdds:
        unordered = either_way_round(by_arms)
        which_hand = by_arms - unordered
        return _normalised(by_prompt + _MOTION_SAY * (unordered - self.base_odds) + which_hand)


@cache
def load_network(path: Path = BUNDLED) -> HandNet:
    checkpoint = read_checkpoint(path)
    with torch.device("meta"):
        network = HandNet(**checkpoint.sections["config"])
    checkpoint.fill(network)
    return network.eval().requires_grad_(False)
