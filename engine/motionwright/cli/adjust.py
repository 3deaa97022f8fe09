"""`motionwright adjust`."""

from pathlib import Path
from typing import Annotated

import typer

from . import shot_options as shared


def adjust(
    source: Annotated[Path, typer.Argument(help="The motion file to change.")],
    output: shared.Outputs,
    speed: Annotated[float, typer.Option(help="Times as fast.")] = 1.0,
    size: Annotated[float, typer.Option(help="Times as large a movement.")] = 1.0,
    energy: Annotated[float, typer.Option(help="Above 1, moves snap and holds last. From 0 to 2.")] = 1.0,
    lean: Annotated[float, typer.Option(help="Degrees forward.")] = 0.0,
    crouch: Annotated[float, typer.Option(help="Metres lower.")] = 0.0,
    stride: Annotated[float, typer.Option(help="Times as long a step.")] = 1.0,
    arm_spacing: Annotated[float, typer.Option(help="Degrees away from the sides.")] = 0.0,
    head_height: Annotated[float, typer.Option(help="Degrees by which the head is lifted.")] = 0.0,
    travel_speed: Annotated[float, typer.Option(help="Metres a second. 0 leaves it free.")] = 0.0,
    mirror: Annotated[bool, typer.Option("--mirror", help="Exchange left and right.")] = False,
    trim: Annotated[
        tuple[int, int] | None, typer.Option(help="The first and the last frame to keep.")
    ] = None,
    start: Annotated[int, typer.Option(help="The first frame to change, counted from 0.")] = 0,
    end: Annotated[int | None, typer.Option(help="The last. The default is the end of the file.")] = None,
    pins: shared.Pins = None,
    overwrite: shared.Overwrite = False,
) -> None:
    """Change a clip's speed, size, posture or sides, with its feet planted and its pins met."""
    from ..engine import Engine
    from ..files.formats import read_motion
    from ..files.request import read_request

    shared.check_outputs(output, overwrite)
    result = Engine().adjust(
        read_motion(source),
        speed=speed,
        size=size,
        energy=energy,
        lean=lean,
        crouch=crouch,
        stride=stride,
        arm_spacing=arm_spacing,
        head_height=head_height,
        travel_speed=travel_speed,
        mirror=mirror,
        trim=trim,
        start=start,
        end=end,
        pins=read_request(pins).pins,
    )
    shared.save(result, output, overwrite)
