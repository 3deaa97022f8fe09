"""`motionwright batch`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError, MotionwrightError
from ..files.prompt_lists import Line, read_prompt_list
from ..wire.source_files import SourceFiles
from . import retarget_options as options
from .progress_bar import progress_bar
from .shot_options import Device, Model, Overwrite, Seed

if TYPE_CHECKING:
    from ..body.motion import Motion
    from ..rigs.character import Character
    from ..rigs.reading import Reading
    from .batch_run import BatchRun

_PROMPT_FPS = 30
"""A prompt has no rate of its own, and games mostly use this one."""


def batch(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder. Several rigs get a folder each in it.")
    ],
    sources: Annotated[list[Path] | None, typer.Argument(help="Motion files, or folders of them.")] = None,
    prompts: Annotated[
        Path | None,
        typer.Option(help="A text file with one prompt on each line. (loop) at its end makes it cycle."),
    ] = None,
    rig: Annotated[list[Path] | None, typer.Option(help=f"{options.RIG_HELP} May be repeated.")] = None,
    file_format: Annotated[str, typer.Option("--format", help=f"{options.FORMATS}.")] = "bvh",
    game_engine: options.GameEngine = None,
    fps: options.Fps = None,
    root_motion: options.Root = options.RootMotion.HIPS,
    bone_map: options.BoneMap = None,
    plant: options.Plant = True,
    keep_place: options.KeepPlace = False,
    relax_hands: options.RelaxHands = False,
    tolerance: options.Tolerance = None,
    centimetres: options.Centimetres = False,
    up: options.Up = "auto",
    floor: options.Floor = "auto",
    facing: options.Facing = "auto",
    rest_pose: options.RestPose = "auto",
    source_fps: options.SourceFps = None,
    body_model: options.BodyModel = None,
    seconds: Annotated[float | None, typer.Option(help="For prompts. The default suits each.")] = None,
    seed: Seed = 0,
    model: Model = "direct",
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Put many takes or prompts on one or many rigs. One that fails is reported and the rest finish."""
    from ..engine import Engine
    from ..files.formats import motion_files
    from ..files.targets import Output, read_targets
    from .batch_run import BatchRun, folders_for

    paths = [file for path in sources or () for file in (motion_files(path) if path.is_dir() else [path])]
    lines = read_prompt_list(prompts) if prompts else []
    if not paths and not lines:
        raise InputError("Give motion files, a folder of them, or --prompts with a file that lists some.")
    reading = options.reading_options(up, floor, facing, rest_pose, keep_place, source_fps, body_model)
    keying = options.keying_options(root_motion, relax_hands, tolerance)
    written_as = Output("." + file_format.lstrip(".").lower(), keying, overwrite, centimetres, game_engine)
    rigs = rig or []
    folders = list(zip(read_targets(rigs, bone_map, written_as), folders_for(rigs, output), strict=True))
    run = BatchRun(folders, written_as, SourceFiles([*paths, *rigs]))
    engine = Engine(device)

    def generate(line: Line, character: "Character | None") -> "Motion":
        prompt_fps = _PROMPT_FPS if fps is None else fps
        return engine.generate(
            line.prompt,
            seconds,
            seed,
            fps=prompt_fps,
            loop=line.loop,
            body=character,
            plant=plant,
            model=model,
        )

    total = len(paths) + len(lines)
    with progress_bar("Retargeting" if paths else "Generating") as progress:
        for done, path in enumerate(paths):
            progress(done / total)
            with run.attempt(path.name):
                _retarget_file(run, path, reading, fps, plant)
        for done, line in enumerate(lines, len(paths)):
            progress(done / total)
            run.save(line.prompt, line.prompt, partial(generate, line))
    if run.failures:
        raise MotionwrightError(f"{run.failures} failed. The rest are in {output}.")


def _retarget_file(run: "BatchRun", path: Path, reading: "Reading", fps: float | None, plant: bool) -> None:
    from ..files.formats import read_motions
    from ..rigs.retarget import retarget

    takes = read_motions(path, reading)
    for name, take in takes.items():
        subject = path.name if len(takes) == 1 else name
        with run.attempt(subject):
            run.save(name, subject, partial(retarget, options.at_output_rate(take, fps), plant=plant))
