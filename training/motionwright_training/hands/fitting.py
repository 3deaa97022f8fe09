"""Fitting the two halves of the model of the hands, each on its own."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from motionwright.hands.hand_shape import RELAXED, SHAPES
from motionwright.hands.network import ArmsNet, HandNet, PairOdds, PromptNet, either_way_round
from motionwright.progress import Progress, part

from ..seeding import reseed
from .labels import Labelled, events_in
from .text_features import CaptionFeatures

CONFIG = {"prompt_width": 256, "arms_width": 96}

_DROPOUT = 0.3
_BATCH = 96
_LEARNING_RATE = 2e-3
_WEIGHT_DECAY = 0.1

_WRITTEN_WEIGHT = 3.0
"""How often a written caption is drawn, against a span of the corpus with all its captions.

They are worded as prompts are, and labelled more consistently.
"""

_SMOOTHING = 0.02
"""The share of each label that is spread over all pairs, since labels are judged from the action's meaning."""

_MIRRORED_SHARE = 0.3
"""Of spans. Under a half, so that the right hand stays the likelier where the motion does not tell."""

_ONE_ARMED_SHARE = 0.15
"""Of spans whose hands have one shape, those in which one arm is exchanged for an idle one."""

_FEATURE_NOISE = 0.12
"""Generated arms, and those of other bodies, are not quite like the corpus's."""


def _optimise(network: nn.Module, loss: Callable[[], Tensor], steps: int, progress: Progress) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    network.train()
    for step in range(steps):
        progress(step / steps)
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
    network.eval()


def _pair_loss(odds: PairOdds, shapes: Int[Tensor, "b 2"]) -> Tensor:
    pair_numbers = shapes[:, 0] * len(SHAPES) + shapes[:, 1]
    return F.cross_entropy(odds.flatten(1), pair_numbers, label_smoothing=_SMOOTHING)


def _fit_prompt(
    network: PromptNet,
    labelled: Sequence[Labelled],
    features: CaptionFeatures,
    steps: int,
    progress: Progress,
) -> None:
    texts = [text for each in labelled for text in each.texts]
    shapes = torch.tensor([each.shapes for each in labelled for _ in each.texts])
    events = torch.tensor([events_in(text) for text in texts]).float()
    weights = torch.tensor(
        [(1 if each.take else _WRITTEN_WEIGHT) / len(each.texts) for each in labelled for _ in each.texts]
    )

    def loss() -> Tensor:
        rows = torch.multinomial(weights, _BATCH, replacement=True)
        odds, event_logits = network(*features([texts[row] for row in rows.tolist()]))
        return _pair_loss(odds, shapes[rows]) + F.binary_cross_entropy_with_logits(event_logits, events[rows])

    _optimise(network, loss, steps, progress)


def _varied(
    arms: Float[Tensor, "b looks 2 features"],
    shapes: Int[Tensor, "b 2"],
    idle: Float[Tensor, "n looks 2 features"],
) -> tuple[Float[Tensor, "b looks 2 features"], Int[Tensor, "b 2"]]:
    """The spans, some with an idle left arm and some mirrored, which shows more often which hand acts."""
    if len(idle):
        one_armed = (shapes[:, 0] == shapes[:, 1]) & (torch.rand(len(arms)) < _ONE_ARMED_SHARE)
        arms[one_armed, :, 0] = idle[torch.randint(len(idle), (int(one_armed.sum()),)), :, 0]
        shapes[one_armed, 0] = RELAXED
    mirrored = torch.rand(len(arms)) < _MIRRORED_SHARE
    arms[mirrored] = arms[mirrored].flip(2)
    shapes[mirrored] = shapes[mirrored].flip(1)
    return arms + _FEATURE_NOISE * torch.randn_like(arms[:, :1]), shapes


def _fit_arms(network: ArmsNet, spans: Sequence[Labelled], steps: int, progress: Progress) -> PairOdds:
    """The mean odds that the fitted network gives the spans, either way round."""
    arms = torch.from_numpy(np.array([span.arms for span in spans]))
    shapes = torch.tensor([span.shapes for span in spans])
    idle = arms[(shapes == RELAXED).all(1)]

    def loss() -> Tensor:
        rows = torch.randint(len(arms), (_BATCH,))
        varied_arms, varied_shapes = _varied(arms[rows], shapes[rows], idle)
        return _pair_loss(network(varied_arms), varied_shapes)

    _optimise(network, loss, steps, progress)
    with torch.no_grad():
        return either_way_round(network(arms).logsumexp(0, keepdim=True))


def fit(labelled: Sequence[Labelled], features: CaptionFeatures, steps: int, progress: Progress) -> HandNet:
    reseed(0)
    network = HandNet(**CONFIG, dropout=_DROPOUT)
    _fit_prompt(network.prompt, labelled, features, steps, part(progress, 0, 0.5))
    spans = [each for each in labelled if each.arms is not None]
    network.base_odds.copy_(_fit_arms(network.arms, spans, steps, part(progress, 0.5, 1))[0])
    return network.eval().requires_grad_(False)
