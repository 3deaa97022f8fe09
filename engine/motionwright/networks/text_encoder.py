"""Frozen text encoders: the bundled MiniLM, or any Hugging Face encoder by name or folder."""

from dataclasses import dataclass
from pathlib import Path

import torch
from jaxtyping import Bool, Float, Int
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..errors import InputError, WeightsError
from .checkpoint import WEIGHTS, read_checkpoint

BUNDLED = "sentence-transformers/all-MiniLM-L6-v2"
BUNDLED_FOLDER = WEIGHTS / "text_encoder"


@dataclass(frozen=True)
class TextConfig:
    encoder: str = BUNDLED
    max_tokens: int = 32
    pooling: str = "none"
    """`none` keeps a feature for each token; `mean` and `last` reduce the sentence to one."""


class Bert(nn.Module):
    """BERT on torch's own layers, because importing `transformers` would double the engine's start-up."""

    def __init__(
        self, vocabulary: int, positions: int, width: int, hidden: int, heads: int, depth: int
    ) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.empty(vocabulary, width))
        self.positions = nn.Parameter(torch.empty(positions, width))
        self.norm = nn.LayerNorm(width, eps=1e-12)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(width, heads, hidden, 0.0, "gelu", 1e-12, batch_first=True)
            for _ in range(depth)
        )

    def forward(
        self, ids: Int[Tensor, "b words"], mask: Bool[Tensor, "b words"]
    ) -> Float[Tensor, "b words width"]:
        x = self.norm(self.words[ids] + self.positions[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, src_key_padding_mask=~mask)
        return x


class _HubModel(nn.Module):
    def __init__(self, name: str) -> None:
        from transformers import AutoModel, AutoTokenizer

        super().__init__()
        try:
            self.model = AutoModel.from_pretrained(name).float()
            self.tokenizer: Tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
        except (OSError, ValueError) as error:
            raise WeightsError(f"The text encoder {name!r} could not be loaded: {error}") from error

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state


def _load_bundled(folder: Path) -> tuple[nn.Module, Tokenizer]:
    checkpoint = read_checkpoint(folder / "encoder.safetensors")
    with torch.device("meta"):
        network = Bert(**checkpoint.sections["config"])
    checkpoint.fill(network)
    try:
        return network, Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower
        raise WeightsError(
            f"The tokenizer in {folder} is damaged ({error}). Reinstall Motionwright."
        ) from error


class TextEncoder:
    """Prompts to token features. The empty string is the unconditional prompt."""

    def __init__(self, config: TextConfig, device: torch.device, bundled: Path = BUNDLED_FOLDER) -> None:
        self.config, self.device = config, device
        if config.encoder == BUNDLED:
            network, self.tokenizer = _load_bundled(bundled)
        else:
            hub_model = _HubModel(config.encoder)
            network, self.tokenizer = hub_model, hub_model.tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.network = network.to(device).eval().requires_grad_(False)

    def tokens(self, prompt: str) -> list[int]:
        """Raises rather than cut a prompt that is too long."""
        ids = self.tokenizer.encode(prompt).ids
        if len(ids) > self.config.max_tokens:
            raise InputError(
                f"The prompt {prompt[:40]!r}... is too long: {len(ids)} tokens, and the model reads "
                f"{self.config.max_tokens}. Shorten it, or split it into actions with 'then'."
            )
        return ids

    def __call__(self, prompts: list[str]) -> tuple[Float[Tensor, "b words width"], Bool[Tensor, "b words"]]:
        rows = [torch.tensor(self.tokens(prompt)) for prompt in prompts]
        return self.features(nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1))

    def features(self, ids: Int[Tensor, "b words"]) -> tuple[Tensor, Tensor]:
        """For token ids padded with -1."""
        ids = ids.to(self.device)
        mask = ids >= 0
        features = self.network(ids.clamp(min=0), mask) * mask[..., None]
        if self.config.pooling == "none":
            return features, mask
        count = mask.sum(1)
        last = features[torch.arange(len(ids)), count - 1]
        pooled = last if self.config.pooling == "last" else features.sum(1) / count[:, None]
        return pooled[:, None], mask[:, :1]
