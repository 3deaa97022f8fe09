"""The bundled encoder's features for many captions, encoded once."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from motionwright.catalogue.sentences import MOST_TOKENS
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig, TextEncoder, TextFeatures

_CAPTIONS_A_PASS = 128


class CaptionFeatures:
    def __init__(self, texts: Iterable[str]) -> None:
        encoder = TextEncoder(TextConfig(max_tokens=MOST_TOKENS), CPU)
        by_length = sorted(set(texts), key=lambda text: (len(encoder.tokens(text)), text))
        self._rows: dict[str, Tensor] = {}
        for start in range(0, len(by_length), _CAPTIONS_A_PASS):
            batch = by_length[start : start + _CAPTIONS_A_PASS]
            for text, features, mask in zip(batch, *encoder(batch), strict=True):
                self._rows[text] = features[mask].half()

    def __call__(self, texts: Sequence[str]) -> TextFeatures:
        rows = [self._rows[text] for text in texts]
        lengths = torch.tensor([len(row) for row in rows])
        features = nn.utils.rnn.pad_sequence(rows, batch_first=True).float()
        return features, torch.arange(features.shape[1]) < lengths[:, None]
