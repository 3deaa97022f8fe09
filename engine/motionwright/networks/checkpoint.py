"""Model files: float16 safetensors whose metadata holds a format version, a checksum and JSON sections."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from ..errors import WeightsError
from ..saving import whole_file

FORMAT = 1
"""The newest format that this release reads, and the one that it writes."""

WEIGHTS = Path(__file__).parent.parent / "weights"
"""The folder of the bundled models."""


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    """The CRC-32 of all the tensors' bytes, in the order of their names."""
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().data, total)
    return total


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    tensors: dict[str, Tensor]
    sections: dict[str, Any]
    """`config` holds the network's constructor arguments; text models add `space`, `text` and `schedule`."""

    def fill(self, network: nn.Module) -> None:
        """Give a network, which may be on the meta device, these weights in float32.

        Raises `WeightsError` if they are another network's. A `RuntimeError` is PyTorch's own failure, and
        says nothing against the file.
        """
        wanted = {name: tensor.shape for name, tensor in network.state_dict().items()}
        stored = {name: tensor.shape for name, tensor in self.tensors.items()}
        if differing := sorted(name for name in wanted | stored if wanted.get(name) != stored.get(name)):
            raise WeightsError(f"{self.path} holds another kind of model: {differing[0]} does not fit.")
        network.load_state_dict({name: tensor.float() for name, tensor in self.tensors.items()}, assign=True)


def write_checkpoint(path: Path, weights: Mapping[str, Tensor], **sections: Any) -> None:
    """Save the weights with a JSON section for each keyword. The file appears whole or not at all."""
    tensors = {name: tensor.detach().half().cpu().contiguous() for name, tensor in weights.items()}
    sections = {"format": FORMAT, "checksum": _checksum(tensors), **sections}
    metadata = {name: json.dumps(value) for name, value in sections.items()}
    with whole_file(path, overwrite=True) as scratch:
        scratch.write_bytes(
            save(tensors, metadata)
        )  # `save_file` makes files that only their owner can read.


def read_checkpoint(path: Path) -> Checkpoint:
    """The file's tensors and sections. Raises `WeightsError` unless it is whole and of a known format."""
    advice = "Reinstall Motionwright." if path.is_relative_to(WEIGHTS) else "Copy or train the model again."
    if not path.is_file():
        raise WeightsError(f"The weights file {path} is missing. {advice}")
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            sections = {name: json.loads(value) for name, value in metadata.items()}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError, ValueError, RecursionError) as error:
        raise WeightsError(f"The weights file {path} is damaged ({error}). {advice}") from error
    if not isinstance(sections.get("format"), int):
        raise WeightsError(f"{path} is not a Motionwright model.")
    if sections["format"] > FORMAT:
        raise WeightsError(f"{path} was made by a newer Motionwright. Upgrade to use it.")
    is_float16 = all(tensor.dtype == torch.float16 for tensor in tensors.values())
    if not is_float16 or sections.get("checksum") != _checksum(tensors):
        raise WeightsError(f"The weights file {path} is damaged (its checksum is wrong). {advice}")
    return Checkpoint(path, tensors, sections)
