"""`motionwright batch`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError, MotionwrightError
from ..files.prompt_lists import Line, prompt_lines
from ..saving import check_free
from . import retarget as shared
from .progress_bar import progress_bar
from .shot_options import Device, Model, Overwrite, Seed

if TYPE_CHECKING:
    from ..rigs.retarget import Clip

Source = Callable[[], dict[str, "Clip"]]
_PROMPT_FPS = 30


def _unused(name: str, taken: set[str]) -> str:
    """A file name that is safe on every system and that this run has not given out yet."""
    name = stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).strip(". ")[:80] or "take"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem} {number}"
    taken.add(name.casefold())
    return name


def _prompt_sources(path: Path, device: str, **options: Any) -> list[tuple[str, Source]]:
    from ..engine import Engine
    from ..rigs.retarget import Clip

    engine = Engine(device)

    def generate(line: Line) -> dict[str, Clip]:
        return {line.prompt: Clip(engine.generate(line.prompt, plant=False, loop=line.loop, **options))}

    lines = prompt_lines(path.read_text("utf-8-sig", "replace"))
    return [(line.prompt, partial(generate, line)) for line in lines]


def batch(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder. Several rigs get a folder each in it.")
    ],
    sources: Annotated[list[Path] | None, typer.Argument(help="Motion files, or folders of them.")] = None,
    prompts: Annotated[
        Path | None,
        typer.Option(help="A text file with one prompt on each line. (loop) at its end makes it cycle."),
    ] = None,
    rig: Annotated[list[Path] | None, typer.Option(help=f"{shared.RIG_HELP} May be repeated.")] = None,
    file_format: Annotated[str, typer.Option("--format", help="bvh, npz, fbx, glb or blend.")] = "bvh",
    fps: shared.Fps = None,
    root_motion: shared.Root = shared.RootMotion.HIPS,
    bone_map: shared.BoneMap = None,
    plant: shared.Plant = True,
    keep_place: shared.KeepPlace = False,
    relax_hands: shared.RelaxHands = False,
    tolerance: shared.Tolerance = None,
    seconds: Annotated[float | None, typer.Option(help="For prompts. The default suits each.")] = None,
    seed: Seed = 0,
    model: Model = "direct",
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Put many takes or prompts on one or many rigs. One that fails is reported and the rest finish."""
    from ..files.formats import motion_files, read_clips
    from ..files.targets import read_targets
    from ..rigs.retarget import at_rate, retarget

    paths = [file for path in sources or () for file in (motion_files(path) if path.is_dir() else [path])]
    work: list[tuple[str, Source]] = [(path.name, partial(read_clips, path)) for path in paths]
    if prompts:
        work += _prompt_sources(
            prompts, device, seconds=seconds, seed=seed, model=model, fps=fps or _PROMPT_FPS
        )
    if not work:
        raise InputError("Give motion files, a folder of them, or --prompts with a file that lists some.")
    suffix, options = f".{file_format.lstrip('.')}", shared.curve_options(root_motion, relax_hands, tolerance)
    targets, rig_names, names = read_targets(rig or [], bone_map, suffix), set[str](), set[str]()
    folders = [output / _unused(path.stem, rig_names) for path in rig] if rig and len(rig) > 1 else [output]
    failures = 0

    def attempt(label: str, step: Callable[[], object]) -> None:
        nonlocal failures
        try:
            step()
        except (MotionwrightError, OSError) as error:
            failures += 1
            typer.echo(f"Failed: {error}" if label in str(error) else f"Failed: {label}: {error}", err=True)

    def save(clip: "Clip", number: int, name: str) -> None:
        check_free(path := folders[number] / (name + suffix), overwrite)
        motion = retarget(clip.motion, targets[number].character, plant, keep_place)
        targets[number].save(motion, clip.hands, path, overwrite, **options)
        typer.echo(path)

    def convert(source: Source) -> None:
        for name, clip in source().items():
            name, clip = _unused(name, names), at_rate(clip, clip.motion.fps if fps is None else fps)
            for number in range(len(targets)):
                attempt(name, partial(save, clip, number, name))

    with progress_bar("Retargeting") as progress:
        for done, (label, source) in enumerate(work):
            progress(done / len(work))
            attempt(label, partial(convert, source))
    if failures:
        raise MotionwrightError(f"{failures} failed. The rest are in {output}.")
