"""Any other text encoder, by its name on Hugging Face or its folder, through `transformers`.

A checkpoint names its encoder, and may come from a stranger. So loading one never downloads, and never runs code
that the encoder's files hold or point to.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec

from jaxtyping import Bool, Float, Int
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..errors import WeightsError


class HubEncoder(nn.Module):
    """Called like the bundled encoder."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, ids: Int[Tensor, "b words"], mask: Bool[Tensor, "b words"]
    ) -> Float[Tensor, "b words width"]:
        return self.model(input_ids=ids, attention_mask=mask.long()).last_hidden_state


@contextmanager
def _hub_offline() -> Iterator[None]:
    """Hugging Face's libraries make requests of their own even when they are told to use only local files."""
    from huggingface_hub import constants

    was_offline = constants.HF_HUB_OFFLINE
    constants.HF_HUB_OFFLINE = True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = was_offline


def _load(name: str) -> tuple[nn.Module, Tokenizer]:
    from transformers import AutoConfig, AutoModel, AutoTokenizer

    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    # Quantised layers and other kinds of attention may be kernels that transformers fetches and runs.
    if getattr(config, "quantization_config", None):
        raise ValueError("Quantised encoders are not supported.")
    model = AutoModel.from_pretrained(
        name, attn_implementation="eager", weights_only=True, trust_remote_code=False
    )
    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    return HubEncoder(model.float()), tokenizer.backend_tokenizer


def load_hub_encoder(name: str, may_download: bool = False) -> tuple[nn.Module, Tokenizer]:
    """The network, in float32 on the processor, and its tokenizer."""
    if not find_spec("transformers"):
        raise WeightsError(
            f"This model reads prompts with {name!r}, which needs the package transformers. Install the engine "
            'with pip install ".[transformers]", and for Blender name that Python in MOTIONWRIGHT_PYTHON.'
        )
    try:
        with nullcontext() if may_download else _hub_offline():
            return _load(name)
    except OSError as error:
        if may_download:
            raise WeightsError(f"The text encoder {name!r} could not be downloaded: {error}") from error
        raise WeightsError(
            f"This model reads prompts with {name!r}, which is not on this computer, or not whole. "
            "If you trust it, fetch it with the command hf download."
        ) from error
    except Exception as error:  # Files of any content go through many parsers.
        raise WeightsError(f"The text encoder {name!r} could not be loaded: {error}") from error
