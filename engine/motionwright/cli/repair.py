"""`motionwright repair`."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from . import retarget_options as overrides
from . import shot_options as shared
from .progress_bar import progress_bar

if TYPE_CHECKING:
    import numpy as np

    from ..body.motion import Motion
    from ..engine import Engine
    from ..files.formats import Take
    from ..repair.camera import Camera
    from ..rigs.reading import Reading

_RANGE = re.compile(r"(?P<name>\w+)(?::(?P<start>\d{1,9})(?:-(?P<end>\d{1,9}))?)?")


def _fitting(help: str) -> typer.models.OptionInfo:
    return typer.Option(help=help, rich_help_panel="Keypoints")


def _hidden(ranges: list[str], motion: "Motion") -> "np.ndarray":
    """The mask that the values of --hide stand for."""
    import numpy as np

    mask = np.zeros(motion.rotations.shape[:2], bool)
    for text in ranges:
        found = _RANGE.fullmatch(text.strip())
        if not found:
            raise InputError(
                f"--hide takes a joint or body part and frames, as in left_leg:10-40, not {text!r}."
            )
        start = int(found["start"] or 0)
        end = int(found["end"] or found["start"] or len(motion) - 1)
        if not start <= end < len(motion):
            raise InputError(
                f"{text} is not a range within the motion's {len(motion)} frames, counted from 0."
            )
        mask[start : end + 1] |= motion.skeleton.mask(None if found["name"] == "all" else [found["name"]])
    return mask


def _open(engine: "Engine", source: Path, reading: "Reading", camera: "Camera") -> "Take":
    """The file's motion, or the one that is fitted to its keypoints."""
    from ..files.formats import Take, open_take
    from ..files.keypoints import is_keypoints, read_keypoints
    from ..repair.camera import VIDEO_FPS

    with progress_bar("Reading") as progress:
        if not is_keypoints(source):
            return open_take(source, replace(reading, fit=partial(engine.fit, progress=progress)))
        keypoints, notes = read_keypoints(source, camera)
        fps = VIDEO_FPS if reading.fps is None else reading.fps
        fitted = engine.fit_keypoints(keypoints, camera, fps, progress=progress)
        return Take(source, fitted.with_notes(*notes))


def _save(take: "Take", motion: "Motion", output: Path, smpl: bool, overwrite: bool) -> None:
    from ..files.smpl import write_smpl

    if take.keeps_layout(output):
        take.write(motion, output, overwrite)
    elif smpl:
        write_smpl(motion, output, overwrite)
    else:
        shared.save(motion, [output], overwrite)
        return
    typer.echo(output)
    _warn(motion)


def _warn(motion: "Motion") -> None:
    for note in motion.notes:
        typer.echo(f"Warning: {note}", err=True)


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
    pose_model: Annotated[Path | None, typer.Option(help="A pose prior that you trained.")] = None,
    up: overrides.Up = "auto",
    floor: overrides.Floor = "auto",
    rest_pose: overrides.RestPose = "auto",
    fps: overrides.SourceFps = None,
    body_model: overrides.BodyModel = None,
    image_size: Annotated[tuple[int, int], _fitting("The picture's width and height.")] = (1920, 1080),
    focal: Annotated[
        float | None, _fitting("The focal length in pixels. The default is the diagonal.")
    ] = None,
    overwrite: shared.Overwrite = False,
    device: shared.Device = "auto",
) -> None:
    """Find and repair what is broken in a capture. A BVH or SMPL file comes back on its own skeleton."""
    from ..engine import Engine
    from ..files.keypoints import is_keypoints
    from ..repair.camera import Camera

    shared.check_outputs([output] if output else [], overwrite)
    if not source.exists():
        raise InputError(f"There is no file {source}.")
    if not output and (hide or denoise or is_keypoints(source)):
        raise InputError("Name the file to write with -o.")
    if smpl and not (output and output.suffix.lower() == ".npz"):
        raise InputError("SMPL parameters are written to an .npz file. Name one with -o.")

    engine = Engine(device, pose_model)
    reading = overrides.reading_options(up, floor, "auto", rest_pose, True, fps, body_model)
    take = _open(engine, source, reading, Camera(*image_size, focal))
    if not hide:
        faults = "\n".join(map(str, engine.detect(take.motion)))
        typer.echo(faults or "No faults found.", err=bool(output))
    if not output:
        _warn(take.motion)
        return
    hidden = _hidden(hide, take.motion) if hide else None
    with progress_bar("Repairing") as progress:
        motion = engine.repair(take.motion, hidden, seed, prompt=prompt, progress=progress)
        if denoise:
            motion = engine.denoise(motion, strength=strength, progress=progress)
    _save(take, motion, output, smpl, overwrite)
