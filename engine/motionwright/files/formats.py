"""Reading and writing motion by a file's suffix. To add a format, add it to a table here."""

from collections.abc import Callable
from pathlib import Path

from ..body.motion import Motion
from ..errors import InputError
from ..rigs.retarget import Clip
from ..saving import whole_file
from .bvh_export import write_bvh
from .bvh_takes import BvhTake
from .npz import read_npz, write_npz
from .scenes import SCENE_SUFFIXES, read_scene


def _read_parameters(path: Path) -> dict[str, Clip]:
    motion = read_npz(path)
    if motion is None:
        from .smpl import read_smpl

        motion = read_smpl(path)
    return {path.stem: Clip(motion)}


_READERS: dict[str, Callable[[Path], dict[str, Clip]]] = {
    ".bvh": lambda path: {path.stem: BvhTake.read(path).clip},
    ".npz": _read_parameters,
    **dict.fromkeys(SCENE_SUFFIXES, read_scene),
}
_WRITERS = {".bvh": write_bvh, ".npz": write_npz}

READABLE, SUFFIXES = tuple(_READERS), tuple(_WRITERS)
"""What can be read, and what can be written."""


def read_clips(path: Path | str) -> dict[str, Clip]:
    """Every animation in the file, with its fingers, by a name that suits an action."""
    path = Path(path)
    if path.suffix.lower() not in _READERS:
        raise InputError(f"{path.name} is not a kind of file that can be read ({', '.join(READABLE)}).")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    return _READERS[path.suffix.lower()](path)


def read_motions(path: Path | str) -> dict[str, Motion]:
    return {name: clip.motion for name, clip in read_clips(path).items()}


def read_motion(path: Path | str) -> Motion:
    """The file's first animation."""
    return next(iter(read_motions(path).values()))


def write_motion(motion: Motion, path: Path | str, overwrite: bool = False) -> None:
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise InputError(f"{path.name} is not a kind of file that can be written ({', '.join(SUFFIXES)}).")
    if suffix == ".bvh" and motion.has_gaps:
        raise InputError("BVH cannot hold a motion with gaps. Repair it first, or write an NPZ.")
    with whole_file(path, overwrite) as scratch:
        _WRITERS[suffix](motion, scratch)


def motion_files(folder: Path) -> list[Path]:
    """Hidden files, such as those that macOS leaves on other disks, are passed over."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    files = [p for p in folder.iterdir() if p.suffix.lower() in READABLE and not p.name.startswith(".")]
    if not files:
        raise InputError(f"{folder} holds no motion files ({', '.join(READABLE)}).")
    return sorted(files)
