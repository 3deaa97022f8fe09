"""The bundled encoder's features for many captions, encoded once."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from motionwright.catalogue.sentences import MOST_TOKENS
from motionwright.hands.network import with_plain_words
from motionwright.networks.device import CPU
from motionwright.networks.text_encoder import TextConfig, TextEncoder

_CAPTIONS_A_PASS = 128


class CaptionFeatures:
    def __init__(self, texts: Iterable[str]) -> None:
        encoder = TextEncoder(TextConfig(max_tokens=MOST_TOKENS), CPU)
        self._ids = {text: torch.tensor(encoder.tokens(text)) for text in set(texts)}
        self._rows: dict[str, Tensor] = {}
        by_length = sorted(self._ids, key=lambda text: (len(self._ids[text]), text))
        for start in range(0, len(by_length), _CAPTIONS_A_PASS):
            batch = by_length[start : start + _CAPTIONS_A_PASS]
            for text, features, mask in zip(batch, *encoder(batch), strict=True):
                self._rows[text] = features[mask].half()

    def __call__(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """What `PromptNet` takes: the tokens of all the texts in one row, and the text that each belongs to."""
        ids = [self._ids[text] for text in texts]
        features = torch.cat([self._rows[text] for text in texts]).float()
        owners = torch.repeat_interleave(torch.tensor([len(row) for row in ids]))
        return with_plain_words(features, torch.cat(ids)), owners
