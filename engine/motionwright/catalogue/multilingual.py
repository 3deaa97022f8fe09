"""The optional sentence encoder for fifty languages, and the known actions' names as it reads them."""

import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float, Float32

from ..errors import WeightsError
from ..networks.device import CPU
from ..networks.text_encoder import TextConfig, TextEncoder
from ..progress import Progress, part, silent
from ..saving import whole_file
from ..wire.catalogue import has_languages, languages_folder
from .index import bundled_index
from .stems import stems_of

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
"""The repository also has the same weights in five other formats."""
_MOST_TOKENS = 512
_NAMES_A_BATCH = 128
_DOWNLOAD_SHARE = 0.7
_FEWEST_CAPTIONS = 20
_RARE_WORD_DOUBT = 0.25
"""For a name with a word that is in fewer captions than that."""
_RANK_WEIGHT = 0.15
"""Of two names that mean about the same, the better learned is chosen."""


def is_installed() -> bool:
    return has_languages() and bool(find_spec("transformers"))


def download(progress: Progress = silent) -> Path:
    """The encoder's folder, once it is fetched and ready. Call it only because the user asked."""
    if not find_spec("transformers"):
        raise WeightsError('Other languages need the package transformers: pip install ".[transformers]".')
    from huggingface_hub import hf_hub_download

    folder = languages_folder()
    for number, name in enumerate(_FILES):
        progress(_DOWNLOAD_SHARE * number / len(_FILES))
        try:
            hf_hub_download(ENCODER, name, local_dir=folder)
        except Exception as error:  # The hub's client raises those of several libraries.
            raise WeightsError(f"{ENCODER} could not be downloaded: {error}") from error
    _name_vectors(folder, part(progress, _DOWNLOAD_SHARE, 1))
    return folder


@cache
def _encoder(folder: Path) -> TextEncoder:
    return TextEncoder(TextConfig(str(folder), _MOST_TOKENS, "mean"), CPU)


def _vectors(folder: Path, texts: list[str]) -> Float32[np.ndarray, "texts width"]:
    means, _mask = _encoder(folder)(texts)
    return torch.nn.functional.normalize(means[:, 0]).numpy()


def _name_vectors(folder: Path, progress: Progress = silent) -> Float32[np.ndarray, "names width"]:
    """They take some seconds, so they are kept beside the encoder, for each release's list of names."""
    names = bundled_index().listing["names"]
    file = folder / f"names-{zlib.crc32(' '.join(names).encode()):08x}.npy"
    if not file.exists():
        batches = []
        for start in range(0, len(names), _NAMES_A_BATCH):
            progress(start / len(names))
            batches.append(_vectors(folder, names[start : start + _NAMES_A_BATCH]))
        with whole_file(file, overwrite=True) as scratch, scratch.open("wb") as opened:
            np.save(opened, np.concatenate(batches))
    return np.load(file)


@cache
def _doubts() -> Float[np.ndarray, " names"]:
    """What each name's likeness is lowered by. A rare word, such as "hopak", is near to everything for the encoder."""
    index = bundled_index()
    names = index.listing["names"]
    rarest = [min((index.stem_counts[stem] for stem in stems_of(name)), default=0) for name in names]
    rank = np.log1p(np.arange(len(names))) / np.log(len(names))
    return _RANK_WEIGHT * rank + np.where(np.array(rarest) < _FEWEST_CAPTIONS, _RARE_WORD_DOUBT, 0)


def nearest_action(text: str) -> tuple[str, float]:
    """The name of the known action that is nearest in meaning, and its likeness.

    That is a cosine about the mean of all the names, since they are all alike in being actions.
    """
    folder = languages_folder()
    names = _name_vectors(folder)
    centred = np.concatenate([_vectors(folder, [text]), names]) - names.mean(0)
    directions = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    cosines = np.einsum("nw,w->n", directions[1:], directions[0])
    best = int(np.argmax(cosines - _doubts()))
    return bundled_index().listing["names"][best], float(cosines[best])
