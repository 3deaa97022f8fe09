"""`motionwright repair`."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import shot_options as shared
from .progress_bar import progress_bar

if TYPE_CHECKING:
    import numpy as np

    from ..body.motion import Motion

_RANGE = re.compile(r"(\w+)(?::(\d{1,9})(?:-(\d{1,9}))?)?")
_Writer = Callable[["Motion", Path, bool], None]


def _fitting(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Positions and keypoints")


def _hidden(ranges: list[str], frames: int) -> "np.ndarray":
    import numpy as np

    from ..body.skeleton import joint_mask

    mask = np.zeros((frames, 22), bool)
    for text in ranges:
        if not (found := _RANGE.fullmatch(text.strip())):
            raise InputError(
                f"--hide takes a joint or body part and frames, as in left_leg:10-40, not {text!r}."
            )
        name, start, end = found[1], int(found[2] or 0), int(found[3] or found[2] or frames - 1)
        if not start <= end < frames:
            raise InputError(f"{text} is not a range within the motion's {frames} frames, counted from 0.")
        mask[start : end + 1] |= joint_mask(None if name == "all" else [name])
    return mask


def _read(source: Path, body_model: Path | None) -> tuple["Motion", _Writer | None]:
    """The motion, and what writes an edit of it in the file's own skeleton and layout."""
    from ..files.bvh_takes import BvhTake
    from ..files.formats import read_motion
    from ..files.smpl import SmplTake, is_smpl

    if source.suffix.lower() == ".bvh":
        take: BvhTake | SmplTake = BvhTake.read(source)
    elif is_smpl(source):
        take = SmplTake.read(source, body_model)
    else:
        return read_motion(source), None
    return take.motion, take.write


def repair(
    source: Annotated[
        Path,
        typer.Argument(
            help="A motion file, SMPL parameters (.npz), positions (.npy) or keypoints (JSON, a folder)."
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .bvh, .npz, .png or .gif. Without it, faults are listed."),
    ] = None,
    hide: Annotated[
        list[str] | None,
        typer.Option(
            help="What to replace in place of the faults found: arms, left_leg:10-40, all:60-80. Repeatable."
        ),
    ] = None,
    prompt: Annotated[str, typer.Option(help="What the replaced joints should do.")] = "",
    denoise: Annotated[bool, typer.Option("--denoise", help="Take out jitter as well.")] = False,
    strength: Annotated[float, typer.Option(help="How many times the measured jitter to take out.")] = 1.0,
    seed: shared.Seed = 0,
    smpl: Annotated[bool, typer.Option("--smpl", help="Write the .npz as SMPL parameters.")] = False,
    body_model: Annotated[
        Path | None, typer.Option(help="Your SMPL-family model file, for the shape.")
    ] = None,
    pose_model: Annotated[Path | None, typer.Option(help="A pose prior that you trained.")] = None,
    fps: Annotated[float, _fitting("The rate at which they were recorded.")] = 30,
    image_size: Annotated[tuple[int, int], _fitting("The picture's width and height.")] = (1920, 1080),
    focal: Annotated[
        float | None, _fitting("The focal length in pixels. The default is the diagonal.")
    ] = None,
    overwrite: shared.Overwrite = False,
    device: shared.Device = "auto",
) -> None:
    """Find and repair what is broken in a capture. A BVH or SMPL file comes back on its own skeleton."""
    from ..engine import Engine
    from ..files.observations import fit_file, is_observations
    from ..files.smpl import write_smpl
    from ..repair.camera import Camera

    shared.check_outputs([output] if output else [], overwrite)
    if not source.exists():
        raise InputError(f"There is no file {source}.")
    if not output and (hide or denoise or is_observations(source)):
        raise InputError("Name the file to write with -o.")
    if smpl and not (output and output.suffix.lower() == ".npz"):
        raise InputError("SMPL parameters are written to an .npz file. Name one with -o.")
    engine, write = Engine(device, pose_model), None
    if is_observations(source):
        with progress_bar("Fitting") as progress:
            motion = fit_file(engine, source, fps, Camera(*image_size, focal), progress=progress)
    else:
        motion, write = _read(source, body_model)
    if not hide:
        lines = [
            f"Frames {f.start}-{f.end}: {f.kind} in {', '.join(f.joints)}" for f in engine.detect(motion)
        ]
        typer.echo("\n".join(lines) or "No faults found.", err=bool(output))
    if not output:
        return
    with progress_bar("Repairing") as progress:
        hidden = _hidden(hide, len(motion)) if hide else None
        motion = engine.repair(motion, hidden, seed, prompt=prompt, progress=progress)
        motion = engine.denoise(motion, strength=strength, progress=progress) if denoise else motion
    write = write if output.suffix.lower() == source.suffix.lower() else None
    if write or smpl:
        (write or write_smpl)(motion, output, overwrite)
        typer.echo(output)
    else:
        shared.save(motion, [output], overwrite)
