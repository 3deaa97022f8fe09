"""How often the model gives held-out captions the shapes that they are labelled with."""

from collections.abc import Sequence

import numpy as np
import torch

from motionwright.hands.choosing import likeliest_pairs
from motionwright.hands.hand_shape import RELAXED
from motionwright.hands.network import HandNet

from .labels import Labelled
from .text_features import CaptionFeatures


def scores(network: HandNet, spans: Sequence[Labelled], features: CaptionFeatures) -> dict[str, float]:
    """Shares of hands, over every caption of the spans. Only the very shape of the label counts as right."""
    by_arms = network.arms(torch.from_numpy(np.array([span.arms for span in spans])))
    chosen = torch.cat(
        [
            likeliest_pairs(network.together(network.prompt(*features(span.texts))[0], arms[None]))
            for span, arms in zip(spans, by_arms, strict=True)
        ]
    )
    labels = torch.tensor([span.shapes for span in spans for _ in span.texts])
    is_right = chosen == labels
    has_the_pair = (chosen.sort().values == labels.sort().values).all(1)
    is_one_sided = labels[:, 0] != labels[:, 1]
    without_prompt = likeliest_pairs(by_arms) == torch.tensor([span.shapes for span in spans])
    return {
        "shape": is_right.float().mean().item(),
        "shape, where the label is not relaxed": is_right[labels != RELAXED].float().mean().item(),
        "which hand, where two different shapes are right": is_right[has_the_pair & is_one_sided]
        .float()
        .mean()
        .item(),
        "shape, with no prompt": without_prompt.float().mean().item(),
        "always relaxed would score": (labels == RELAXED).float().mean().item(),
    }
