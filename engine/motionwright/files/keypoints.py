"""2D keypoints in JSON, as OpenPose writes them (a file a frame) or in COCO's annotations and results."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from ..errors import InputError
from ..repair.camera import LAYOUTS

_MAX_BYTES = 2**29
_BEGIN_WITH_COCO = (23, 26, 133, 136)
"""Whole-body and Halpe layouts, whose first 17 points are COCO's."""


def _in_counting_order(name: object) -> list[str | int]:
    return [int(piece) if piece.isdecimal() else piece for piece in re.split(r"(\d+)", str(name))]


def _person(numbers: Any) -> Float[np.ndarray, "n 3"]:
    points = np.array(numbers, float).reshape(-1, 3)
    if len(points) not in (*LAYOUTS, *_BEGIN_WITH_COCO):
        raise ValueError(f"a person has {len(points)} keypoints, not 17, 18 or 25")
    points[~np.isfinite(points).all(1)] = 0
    return points if len(points) in LAYOUTS else points[:17]


def _frames(path: Path) -> list[list[np.ndarray]]:
    """The people in each frame of one file."""
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path.name} is larger than {_MAX_BYTES >> 20} MB. Split it.")
    try:
        content = json.loads(path.read_bytes())
        if "people" in content:
            return [[_person(p.get("pose_keypoints_2d") or p["pose_keypoints"]) for p in content["people"]]]
        listed = content.get("images", []) if isinstance(content, dict) else []
        images: dict[Any, list[np.ndarray]] = {image["id"]: [] for image in listed}
        for record in content.get("annotations", [content]) if isinstance(content, dict) else content:
            images.setdefault(record.get("image_id", 0), []).append(_person(record["keypoints"]))
        return [images[name] for name in sorted(images, key=_in_counting_order)]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path.name} is not a file of OpenPose or COCO keypoints ({cause}).") from error


def _middle(person: np.ndarray) -> Float[np.ndarray, " 2"]:
    return np.average(person[:, :2], 0, person[:, 2].clip(1e-9))


def read_keypoints(path: Path) -> Float[np.ndarray, "frames n 3"]:
    """x, y and confidence, from a file or a folder. The clearest person at first sight is followed throughout."""
    files = (
        [file for file in path.glob("[!.]*") if file.suffix.lower() == ".json"] if path.is_dir() else [path]
    )
    frames = [frame for file in sorted(files, key=_in_counting_order) for frame in _frames(file)]
    sizes = {len(person) for people in frames for person in people}
    if len(sizes) != 1:
        raise InputError(f"{path.name} {'mixes layouts of keypoints' if sizes else 'has no person in it'}.")
    keypoints, last = np.zeros((len(frames), sizes.pop(), 3)), None
    for row, people in zip(keypoints, frames, strict=True):
        if people := [person for person in people if person[:, 2].any()]:
            unlike = [-p[:, 2].sum() if last is None else np.linalg.norm(_middle(p) - last) for p in people]
            row[:] = people[int(np.argmin(unlike))]
            last = _middle(row)
    return keypoints
