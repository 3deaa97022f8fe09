"""Frozen text encoders: the bundled MiniLM, or any Hugging Face encoder by name or folder."""

from dataclasses import dataclass
from functools import cache, lru_cache

import torch
from jaxtyping import Bool, Float, Int
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..errors import InputError
from .bert import load_bundled_encoder
from .hub_encoder import load_hub_encoder

BUNDLED = "sentence-transformers/all-MiniLM-L6-v2"

_PADDING = -1
"""Fills the rows of the shorter prompts. No token has this id."""

_QUOTED_CHARACTERS = 40
"""How much of a prompt an error repeats."""

_PROMPTS_KEPT = 256
"""How many prompts keep their features, which planning, every window and the hands all need."""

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


def _ready(network: nn.Module, tokenizer: Tokenizer, device: torch.device) -> tuple[nn.Module, Tokenizer]:
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return network.to(device).eval().requires_grad_(False), tokenizer


@cache
def bundled_encoder(device: torch.device) -> tuple[nn.Module, Tokenizer]:
    """The one copy on this device, which all models and the catalogue of actions share."""
    return _ready(*load_bundled_encoder(), device)


@lru_cache(_PROMPTS_KEPT)
@torch.inference_mode()
def token_features(network: nn.Module, ids: tuple[int, ...]) -> Float[Tensor, "words width"]:
    """The features of one prompt's tokens. They are kept, so do not change them."""
    row = torch.tensor([ids], device=next(network.parameters()).device)
    return network(row, torch.ones_like(row, dtype=torch.bool))[0]


class TextEncoder:
    """Prompts to token features. The empty string is the unconditional prompt."""

    def __init__(self, config: TextConfig, device: torch.device) -> None:
        self.config = config
        self.device = device
        if config.encoder == BUNDLED:
            self.network, self.tokenizer = bundled_encoder(device)
        else:
            self.network, self.tokenizer = _ready(*load_hub_encoder(config.encoder), device)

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

    def one_by_one(self, prompts: list[str]) -> TextFeatures:
        """The same as a call gives, for a few prompts that come up again: each is encoded only once."""
        rows = [token_features(self.network, tuple(self.tokens(prompt))) for prompt in prompts]
        masks = [torch.ones(len(row), dtype=torch.bool, device=self.device) for row in rows]
        pad = nn.utils.rnn.pad_sequence
        return self._pooled(pad(rows, batch_first=True), pad(masks, batch_first=True))

    def features(self, ids: Int[Tensor, "b words"]) -> TextFeatures:
        """The features of token ids that are padded with -1."""
        ids = ids.to(self.device)
        mask = ids != _PADDING
        return self._pooled(self.network(ids.clamp(min=0), mask) * mask[..., None], mask)

    def _pooled(
        self, features: Float[Tensor, "b words width"], mask: Bool[Tensor, "b words"]
    ) -> TextFeatures:
        if self.config.pooling == "none":
            return features, mask
        token_counts = mask.sum(1)
        if self.config.pooling == "last":
            pooled = features[torch.arange(len(mask)), token_counts - 1]
        else:
            pooled = features.sum(1) / token_counts[:, None]
        return pooled[:, None], mask[:, :1]
