"""Model files: float16 safetensors whose metadata holds a format version, a checksum and JSON sections."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from ..errors import WeightsError
from ..saving import whole_file

FORMAT = 1
WEIGHTS = Path(__file__).parent.parent / "weights"


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    total = 0
    for name in sorted(tensors):
        total = zlib.crc32(tensors[name].numpy().data, total)
    return total


@dataclass(frozen=True)
class Checkpoint:
    tensors: dict[str, Tensor]
    sections: dict[str, Any]
    """`config` holds the network's constructor arguments; text models add `space`, `text` and `schedule`."""

    def fill(self, network: nn.Module) -> None:
        """Give a network, which may be on the meta device, these weights in float32."""
        network.load_state_dict({name: tensor.float() for name, tensor in self.tensors.items()}, assign=True)


def write_checkpoint(path: Path, weights: Mapping[str, Tensor], **sections: Any) -> None:
    """The file appears whole or not at all."""
    tensors = {name: tensor.detach().half().cpu().contiguous() for name, tensor in weights.items()}
    metadata = {"format": FORMAT, "checksum": _checksum(tensors), **sections}
    with whole_file(path, overwrite=True) as scratch:
        save_file(tensors, scratch, {name: json.dumps(value) for name, value in metadata.items()})


def read_checkpoint(path: Path) -> Checkpoint:
    advice = "Reinstall Motionwright." if path.is_relative_to(WEIGHTS) else "Copy or train the model again."
    if not path.is_file():
        raise WeightsError(f"The weights file {path} is missing. {advice}")
    try:
        with safe_open(path, "pt") as file:
            sections = {name: json.loads(value) for name, value in (file.metadata() or {}).items()}
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError, ValueError) as error:
        raise WeightsError(f"The weights file {path} is damaged ({error}). {advice}") from error
    if not isinstance(sections.get("format"), int):
        raise WeightsError(f"{path} is not a Motionwright model.")
    if sections["format"] > FORMAT:
        raise WeightsError(f"{path} was made by a newer Motionwright. Upgrade to use it.")
    if sections.get("checksum") != _checksum(tensors):
        raise WeightsError(f"The weights file {path} is damaged (its checksum is wrong). {advice}")
    return Checkpoint(tensors, sections)
