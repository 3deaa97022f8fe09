"""How often the model gives held-out captions the shapes that they are labelled with."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch

from motionwright.hands.choosing import choose, likeliest_pairs
from motionwright.hands.hand_shape import RELAXED, SHAPES
from motionwright.hands.network import HandNet

from .labels import Labelled, read_table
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


def _would_do(shapes: Sequence[int], right: set[str]) -> bool:
    return ({SHAPES[shape] for shape in shapes if shape != RELAXED} or {SHAPES[RELAXED]}) <= right


def second_scores(network: HandNet, spans: Sequence[Labelled]) -> dict[str, float]:
    """Shares of the captions that have a second label, which lists every shape that would do. Empty if none has."""
    table = read_table("second_labels.toml")
    right_for = {
        checksum: set(shapes.split()) for shapes, checksums in table.items() for checksum in checksums
    }
    rows = []
    for span in spans:
        assert span.arms is not None
        for text in span.texts:
            if right := right_for.pop(zlib.crc32(f"{span.take} {text}".encode()), None):
                chosen = choose(network, text, span.arms).shapes
                rows.append(
                    (_would_do(chosen, right), _would_do(span.shapes, right), SHAPES[RELAXED] in right)
                )
    if not rows:
        return {}
    by_model, by_first_label, may_relax = np.array(rows).T
    return {
        f"a shape that would do, of {len(rows)} with a second label": by_model.mean(),
        "the same, where relaxed would not do": by_model[~may_relax].mean(),
        "the first labels would score": by_first_label.mean(),
    }
