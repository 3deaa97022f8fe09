"""`motionwright generate`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..seeds import seed_range
from . import shot_options as shared
from .progress_bar import progress_bar


def generate(
    output: shared.Outputs,
    prompt: shared.PromptArgument = "",
    seconds: Annotated[float | None, typer.Option(help="The default suits the prompt and the pins.")] = None,
    seed: shared.Seed = 0,
    fps: Annotated[float, typer.Option(help="Frames a second. Pins count frames at this rate, from 0.")] = 20,
    model: shared.Model = "direct",
    pins: shared.Pins = None,
    loop: Annotated[bool, typer.Option("--loop", help="The last frame leads into the first.")] = False,
    in_place: Annotated[bool, typer.Option("--in-place", help="Take out the travel over the floor.")] = False,
    after: Annotated[Path | None, typer.Option(help="A motion file to continue from.")] = None,
    variations: Annotated[int, typer.Option(help="How many seeds. Each file's name gets its seed.")] = 1,
    overwrite: shared.Overwrite = False,
    steps: shared.Steps = None,
    guidance: shared.Guidance = None,
    solver: shared.Solver = None,
    sampler: shared.Sampler = "told",
    device: shared.Device = "auto",
) -> None:
    """Make a clip from a prompt, from pins, or from both."""
    from ..engine import Engine
    from ..files.formats import read_motion
    from ..files.request import read_request

    names = [
        [path.with_stem(f"{path.stem}_{number}") if variations > 1 else path for path in output]
        for number in seed_range(seed, variations)
    ]
    shared.check_outputs([path for paths in names for path in paths], overwrite)
    request = read_request(pins)
    if not (prompt.strip() or pins or after):
        raise InputError('Say what the body should do, as in: motionwright generate "walk" -o walk.bvh')
    with progress_bar("Generating") as progress:
        motions = Engine(device).variations(
            shared.prompt_of(prompt, request),
            variations,
            seconds,
            seed,
            fps=fps,
            pins=request.pins,
            loop=loop,
            in_place=in_place,
            after=read_motion(after) if after else None,
            progress=progress,
            model=model,
            steps=steps,
            guidance=guidance,
            solver=solver,
            sampler=sampler,
        )
    for motion, paths in zip(motions, names, strict=True):
        shared.save(motion, paths, overwrite)
