"""The model of the hands: from a prompt and the arms' motion to the odds of every pair of shapes.

The prompt says which two shapes suit the action, but seldom which hand has which. The motion says that, and has
a smaller say in the shapes.
"""

from functools import cache
from pathlib import Path

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from ..networks.checkpoint import WEIGHTS, read_checkpoint
from .arm_features import ARM_FEATURES
from .hand_shape import SHAPES

BUNDLED = WEIGHTS / "hands.safetensors"

PairOdds = Float[Tensor, "b shapes shapes"]
"""The log probability of each left hand's shape with each right hand's."""

_TEXT_WIDTH = 384
"""That of the bundled encoder."""

_EVENTS = 2
"""Whether the action takes hold of something, and whether it lets something go."""

_MOTION_SAY = 0.5
"""How much the motion counts in the choice of shapes, against the prompt."""


def _normalised(scores: Float[Tensor, "b shapes shapes"]) -> PairOdds:
    return scores.flatten(1).log_softmax(1).view_as(scores)


def either_way_round(odds: PairOdds) -> PairOdds:
    """The same odds of each two shapes, shared equally between their two orders."""
    return _normalised(odds.logaddexp(odds.mT))


class PromptNet(nn.Module):
    """One word, such as "mug", often settles it, so the strongest token counts beside the sentence's mean."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.tokens = nn.Sequential(nn.Dropout(dropout), nn.Linear(_TEXT_WIDTH, width), nn.ReLU())
        self.sentence = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(width + _TEXT_WIDTH, width), nn.GELU(), nn.Dropout(dropout)
        )
        self.shapes = nn.Linear(width, len(SHAPES))
        self.pairs = nn.Linear(width, len(SHAPES) ** 2)
        self.events = nn.Linear(width, _EVENTS)

    def forward(
        self, features: Float[Tensor, "b words width"], mask: Bool[Tensor, "b words"]
    ) -> tuple[PairOdds, Float[Tensor, "b 2"]]:
        """Odds that are the same either way round, and the logits of taking hold and of letting go."""
        strongest = (self.tokens(features) * mask[..., None]).amax(1)
        mean = features.sum(1) / mask.sum(1, keepdim=True)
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
