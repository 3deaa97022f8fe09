"""Motion in files of arrays: Motionwright's own, SMPL-family parameters, or joint positions."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ..body.motion import Motion
from ..body.skeleton import JOINT_COUNT
from ..errors import InputError
from ..rigs.reading import Reading
from ..rigs.take_floor import NO_FLOOR
from ..rigs.takes import in_its_place, on_its_floor
from .joint_layouts import JOINT_COUNTS
from .npz import is_own_motion, own_motion
from .plain_data import numbers, read_plain_data
from .position_arrays import JointPositions, positions_in
from .positions import read_posed_joints, read_positions
from .rates import rate_of
from .smpl import SmplTake, each_clip, layout_of, named_arrays
from .smpl_layouts import WORLD_SPACE_PARTS, SmplLayout

ARRAY_SUFFIXES = (".npz", ".npy", ".pkl", ".pt")

MAX_CLIPS = 1000
"""In one file. A whole data set in one file is refused before it is read."""

_DEEPEST_NESTING = 2
"""Of dicts in dicts, such as a file's people and each one's parameters."""

_WORLD_ROTATIONS = "global_rot_mats"
"""Kimodo saves these beside its positions."""

_SHOWN_ARRAYS = 6
"""In the error for a file that holds no motion."""

Named = Iterator[tuple[str, Motion]]
"""Motions, each with what tells it from the others in its file."""


def _own(arrays: dict[str, Any], path: Path, reading: Reading) -> Motion:
    """Motionwright's own files are Y up with the floor at zero, so only the user's choices change them."""
    motion = own_motion(arrays, path.name)
    if reading.floor == "feet":
        motion, _floor = on_its_floor(motion, NO_FLOOR, reading)
    return in_its_place(motion, reading)


def _world_rotations(clip: JointPositions, arrays: dict[str, Any]) -> np.ndarray | None:
    """The rotation matrices of the clip's joints, if the file has them for the whole body on every frame."""
    turns = numbers(arrays.get(_WORLD_ROTATIONS))
    if turns is None or turns.size != 3 * clip.points.size or len(clip.layout.columns) < JOINT_COUNT:
        return None
    is_whole = np.isfinite(turns).all() and np.isfinite(clip.points).all()
    return turns.reshape(*clip.points.shape, 3) if is_whole else None


def _from_positions(clip: JointPositions, arrays: dict[str, Any], path: Path, reading: Reading) -> Motion:
    fps, notes = rate_of(arrays, clip.fps, reading)
    turns = _world_rotations(clip, arrays)
    if turns is None:
        return read_positions(clip, fps, reading).with_notes(*notes)
    return read_posed_joints(clip, turns, fps, reading, path.name).with_notes(*notes)


def _check_count(count: int, path: Path) -> None:
    if count > MAX_CLIPS:
        raise InputError(f"{path.name} holds more than the limit of {MAX_CLIPS:,} clips. Split it.")


def _captions(arrays: dict[str, Any], count: int) -> list[str]:
    """What tells a batch's clips apart: their numbers, and a generator's prompts."""
    if count == 1:
        return [""]
    texts = arrays.get("text")
    if not (isinstance(texts, list) and len(texts) >= count and all(isinstance(text, str) for text in texts)):
        texts = [""] * count
    return [f"{number} {text}".strip() for number, text in enumerate(texts[:count], 1)]


def _from_parameters(arrays: dict[str, Any], layout: SmplLayout, path: Path, reading: Reading) -> Named:
    clips = each_clip(arrays, layout)
    _check_count(len(clips), path)
    for caption, clip in zip(_captions(arrays, len(clips)), clips, strict=True):
        yield caption, in_its_place(SmplTake.of(path, clip, layout, reading).motion, reading)


def _parameters_layout(arrays: dict[str, Any], path: Path) -> SmplLayout | None:
    """The layout of the file's SMPL parameters. Some tools call joint positions `poses` too."""
    layout = layout_of(arrays)
    if layout is None or any(name in arrays for name in layout.translation):
        return layout
    poses = {name: arrays[name] for name in layout.whole if name in arrays}
    return None if positions_in(poses, path.name) else layout


def _motions_in(data: Any, path: Path, reading: Reading, depth: int = 0) -> Named:
    arrays = named_arrays(data)
    world_space = [name for name in WORLD_SPACE_PARTS if isinstance(arrays.get(name), dict)]
    if is_own_motion(arrays):
        yield "", _own(arrays, path, reading)
    elif world_space:
        name = world_space[0]
        yield from _from_parameters(arrays | arrays[name], WORLD_SPACE_PARTS[name], path, reading)
    elif layout := _parameters_layout(arrays, path):
        yield from _from_parameters(arrays, layout, path, reading)
    elif clips := positions_in(arrays, path.name):
        _check_count(len(clips), path)
        for caption, clip in zip(_captions(arrays, len(clips)), clips, strict=True):
            yield caption, _from_positions(clip, arrays, path, reading)
    elif depth < _DEEPEST_NESTING and isinstance(data, dict):
        parts = {key: part for key, part in data.items() if isinstance(part, dict)}
        _check_count(len(parts), path)
        for key, part in parts.items():
            for caption, motion in _motions_in(part, path, reading, depth + 1):
                yield f"{key} {caption}".strip(), motion


def _no_motion(data: Any, path: Path) -> InputError:
    arrays = data if isinstance(data, dict) else {"an array": data}
    found = [f"{key} of {value.shape}" for key, value in arrays.items() if isinstance(value, np.ndarray)]
    return InputError(
        f"{path.name} holds no motion that can be read ({', '.join(found[:_SHOWN_ARRAYS]) or 'no arrays'}). "
        "Save SMPL parameters as `poses` and `trans` in an .npz file, or a person's joint positions as "
        f"(frames, joints, 3) in an .npy file, with {', '.join(map(str, JOINT_COUNTS))} joints in a usual order."
    )


def read_arrays(path: Path, reading: Reading) -> dict[str, Motion]:
    """A lone motion is named after the file, and several after the file and themselves."""
    data = read_plain_data(path)
    motions = dict(islice(_motions_in(data, path, reading), MAX_CLIPS + 1))
    _check_count(len(motions), path)
    if not motions:
        raise _no_motion(data, path)
    if len(motions) == 1:
        return {path.stem: motions.popitem()[1]}
    return {f"{path.stem} {label}": motion for label, motion in motions.items()}


def open_smpl(path: Path, reading: Reading) -> SmplTake | None:
    """The take of an .npz file of SMPL parameters into which an edit can be written, frame for frame."""
    arrays = named_arrays(read_plain_data(path))
    layout = _parameters_layout(arrays, path)
    if not layout or is_own_motion(arrays) or len(each_clip(arrays, layout)) > 1:
        return None
    take = SmplTake.of(path, arrays, layout, reading)
    return take if take.saved_frames == len(take.motion) else None
