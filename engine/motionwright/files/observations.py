"""Files that say where joints were seen, and have yet to be fitted with a body: 3D positions or 2D keypoints."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..body.motion import Motion
from ..errors import InputError
from ..repair.camera import Camera
from .keypoints import read_keypoints

if TYPE_CHECKING:
    from ..engine import Engine


def is_observations(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() in (".npy", ".json")


def fit_file(engine: Engine, path: Path, fps: float, camera: Camera, **options: Any) -> Motion:
    """Joint positions in an .npy file, or keypoints in a JSON file or a folder of them."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    if path.suffix.lower() != ".npy":
        return engine.fit_keypoints(read_keypoints(path), camera, fps, **options)
    try:
        positions = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{path.name} is not an .npy file of numbers ({error}).") from error
    return engine.fit(positions, fps, **options)
