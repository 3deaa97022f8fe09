"""Reading and writing motion by a file's suffix. To add a format, add a row to `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from ..body.motion import Motion
from ..errors import InputError
from ..rigs.reading import AS_SAVED, Reading
from ..saving import whole_file
from .arrays import ARRAY_SUFFIXES, open_smpl, read_arrays
from .bvh_export import write_bvh
from .bvh_takes import BvhTake, read_bvh
from .npz import write_npz
from .scenes import SCENE_SUFFIXES, read_scene
from .vrma import write_vrma


class Editable(Protocol):
    """A file's motion, and the means to write an edit of it on the file's own skeleton and in its layout."""

    @property
    def motion(self) -> Motion: ...

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None: ...


@dataclass(frozen=True)
class Format:
    read: Callable[[Path, Reading], dict[str, Motion]]
    """Every animation in a file, by a name that suits an action."""
    write: Callable[[Motion, Path], None] | None = None
    open: Callable[[Path, Reading], Editable | None] | None = None


FORMATS = {
    ".bvh": Format(read_bvh, write_bvh, lambda path, reading: BvhTake.read(path, reading=reading)),
    **dict.fromkeys(ARRAY_SUFFIXES, Format(read_arrays)),
    ".npz": Format(read_arrays, write_npz, open_smpl),
    **dict.fromkeys(SCENE_SUFFIXES, Format(read_scene)),
    ".vrma": Format(read_scene, write_vrma),
}

READABLE = tuple(FORMATS)
WRITABLE = tuple(suffix for suffix, kind in FORMATS.items() if kind.write)


def _format_to_read(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path.name} is not a kind of file that can be read ({', '.join(READABLE)}).")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    return FORMATS[path.suffix.lower()]


def read_motions(path: Path | str, reading: Reading = AS_SAVED) -> dict[str, Motion]:
    """Every animation in the file, by a name that suits an action. What had to be guessed is in its notes."""
    return _format_to_read(Path(path)).read(Path(path), reading)


def read_motion(path: Path | str, reading: Reading = AS_SAVED) -> Motion:
    """The file's first animation."""
    return next(iter(read_motions(path, reading).values()))


def write_motion(
    motion: Motion, path: Path | str, overwrite: bool = False, centimetres: bool = False
) -> None:
    """Lengths are in metres, unless a BVH is asked for in `centimetres`."""
    path = Path(path)
    suffix = path.suffix.lower()
    write = FORMATS[suffix].write if suffix in FORMATS else None
    if not write:
        raise InputError(f"{path.name} is not a kind of file that can be written ({', '.join(WRITABLE)}).")
    if centimetres and write is not write_bvh:
        raise InputError("Only BVH can be written in centimetres.")
    with whole_file(path, overwrite) as scratch:
        if centimetres:
            write_bvh(motion, scratch, centimetres)
        else:
            write(motion, scratch)


@dataclass(frozen=True, eq=False)
class Take:
    """A file's first animation, opened to be edited."""

    path: Path
    motion: Motion
    editable: Editable | None = None

    def keeps_layout(self, output: Path) -> bool:
        """Whether an edit that is written there has the file's own skeleton and layout."""
        return self.editable is not None and output.suffix.lower() == self.path.suffix.lower()

    def write(self, motion: Motion, path: Path, overwrite: bool = False) -> None:
        if self.editable and self.keeps_layout(path):
            self.editable.write(motion, path, overwrite)
        else:
            write_motion(motion, path, overwrite)


def open_take(path: Path, reading: Reading = AS_SAVED) -> Take:
    """The take stays where the file has it, so that an edit can go back into the file."""
    in_place = replace(reading, keep_place=True, facing="auto")
    opener = _format_to_read(path).open
    if opener and (editable := opener(path, in_place)):
        return Take(path, editable.motion, editable)
    return Take(path, read_motion(path, in_place))


def motion_files(folder: Path) -> list[Path]:
    """The readable files in a folder. Hidden ones, such as those that macOS leaves on other disks, are not."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    visible = [path for path in folder.iterdir() if not path.name.startswith(".")]
    files = sorted(path for path in visible if path.suffix.lower() in READABLE)
    if not files:
        raise InputError(f"{folder} holds no motion files ({', '.join(READABLE)}).")
    return files
