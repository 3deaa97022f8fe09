"""The bundled text encoder: MiniLM, on torch's own layers so that it needs no `transformers`."""

import torch
from jaxtyping import Bool, Float, Int
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..errors import WeightsError
from .checkpoint import WEIGHTS, read_checkpoint

_FOLDER = WEIGHTS / "text_encoder"

_NORM_EPSILON = 1e-12
"""The value that BERT was trained with."""


class Bert(nn.Module):
    def __init__(
        self, vocabulary: int, positions: int, width: int, hidden: int, heads: int, depth: int
    ) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.empty(vocabulary, width))
        self.positions = nn.Parameter(torch.empty(positions, width))
        self.norm = nn.LayerNorm(width, eps=_NORM_EPSILON)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                width,
                heads,
                hidden,
                dropout=0.0,
                activation="gelu",
                layer_norm_eps=_NORM_EPSILON,
                batch_first=True,
            )
            for _ in range(depth)
        )

    def forward(
        self, ids: Int[Tensor, "b words"], mask: Bool[Tensor, "b words"]
    ) -> Float[Tensor, "b words width"]:
        """A feature for each token. `mask` is false on padding."""
        features = self.norm(self.words[ids] + self.positions[: ids.shape[1]])
        for layer in self.layers:
            features = layer(features, src_key_padding_mask=~mask)
        return features


def load_bundled_encoder() -> tuple[nn.Module, Tokenizer]:
    """The network, in float32 on the processor, and its tokenizer."""
    checkpoint = read_checkpoint(_FOLDER / "encoder.safetensors")
    with torch.device("meta"):
        network = Bert(**checkpoint.sections["config"])
    checkpoint.fill(network)
    try:
        tokenizer = Tokenizer.from_file(str(_FOLDER / "tokenizer.json"))
    except Exception as error:  # tokenizers raises nothing narrower.
        raise WeightsError(
            f"The tokenizer in {_FOLDER} is damaged ({error}). Reinstall Motionwright."
        ) from error
    return network, tokenizer
