"""`motionwright regenerate`."""

from pathlib import Path
from typing import Annotated

import typer

from . import shot_options as shared
from .progress_bar import progress_bar


def regenerate(
    source: Annotated[Path, typer.Argument(help="The motion file to change.")],
    output: shared.Outputs,
    prompt: shared.PromptArgument = "",
    start: Annotated[int, typer.Option(help="The first frame to make again, counted from 0.")] = 0,
    end: Annotated[int | None, typer.Option(help="The last. The default is the end of the file.")] = None,
    part: Annotated[
        list[str] | None, typer.Option(help="A joint or body part, such as upper_body. May be repeated.")
    ] = None,
    seed: shared.Seed = 0,
    model: shared.Model = "direct",
    pins: shared.Pins = None,
    overwrite: shared.Overwrite = False,
    steps: shared.Steps = None,
    guidance: shared.Guidance = None,
    device: shared.Device = "auto",
) -> None:
    """Make some frames or body parts of a clip again, leaving the rest as it is."""
    from ..engine import Engine
    from ..files.formats import read_motion
    from ..files.request import read_request

    shared.check_outputs(output, overwrite)
    request = read_request(pins)
    motion = read_motion(source)
    with progress_bar("Generating") as progress:
        result = Engine(device).regenerate(
            motion,
            shared.prompt_of(prompt, request),
            start=start,
            end=end,
            joints=part or None,
            pins=request.pins,
            seed=seed,
            progress=progress,
            model=model,
            steps=steps,
            guidance=guidance,
        )
    shared.save(result, output, overwrite)
