"""Frozen text encoders: the bundled MiniLM, or any Hugging Face encoder by name or folder."""

from dataclasses import dataclass

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from ..errors import InputError
from .bert import load_bundled_encoder
from .hub_encoder import load_hub_encoder

BUNDLED = "sentence-transformers/all-MiniLM-L6-v2"

_PADDING = -1
"""Fills the rows of the shorter prompts. No token has this id."""

_QUOTED_CHARACTERS = 40
"""How much of a prompt an error repeats."""

TextFeatures = tuple[Float[Tensor, "b words width"], Bool[Tensor, "b words"]]
"""The features, which are zero on padding, and a mask that is false there."""


@dataclass(frozen=True)
class TextConfig:
    encoder: str = BUNDLED
    max_tokens: int = 32
    pooling: str = "none"
    """`none` keeps a feature for each token; `mean` and `last` reduce the sentence to one."""


def download_encoder(config: TextConfig) -> None:
    """Fetch the encoder unless it is on this computer. Only for a name that the user gave, never a checkpoint's."""
    if config.encoder != BUNDLED:
        load_hub_encoder(config.encoder, may_download=True)


class TextEncoder:
    """Prompts to token features. The empty string is the unconditional prompt."""

    def __init__(self, config: TextConfig, device: torch.device) -> None:
        self.config = config
        self.device = device
        if config.encoder == BUNDLED:
            network, self.tokenizer = load_bundled_encoder()
        else:
            network, self.tokenizer = load_hub_encoder(config.encoder)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.network = network.to(device).eval().requires_grad_(False)

    def tokens(self, prompt: str) -> list[int]:
        """The prompt's token ids. Raises rather than cut a prompt that is too long."""
        ids = self.tokenizer.encode(prompt).ids
        if len(ids) > self.config.max_tokens:
            raise InputError(
                f"The prompt {prompt[:_QUOTED_CHARACTERS]!r}... is too long: {len(ids)} tokens, and the model "
                f"reads {self.config.max_tokens}. Shorten it, or split it into actions with 'then'."
            )
        return ids

    def __call__(self, prompts: list[str]) -> TextFeatures:
        rows = [torch.tensor(self.tokens(prompt)) for prompt in prompts]
        return self.features(nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=_PADDING))

    def features(self, ids: Int[Tensor, "b words"]) -> TextFeatures:
        """The features of token ids that are padded with -1."""
        ids = ids.to(self.device)
        mask = ids != _PADDING
        features = self.network(ids.clamp(min=0), mask) * mask[..., None]
        if self.config.pooling == "none":
            return features, mask
        token_counts = mask.sum(1)
        if self.config.pooling == "last":
            pooled = features[torch.arange(len(ids)), token_counts - 1]
        else:
            pooled = features.sum(1) / token_counts[:, None]
        return pooled[:, None], mask[:, :1]
