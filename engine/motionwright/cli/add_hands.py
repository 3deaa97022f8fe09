"""`motionwright add-hands`."""

from pathlib import Path
from typing import Annotated

import typer

from ..wire.hands import SHAPES
from . import shot_options as shared

_SHAPE_HELP = f"hand's shape throughout: {', '.join(SHAPES)}. The default suits the action."


def add_hands(
    source: Annotated[Path, typer.Argument(help="A motion file, such as a capture without fingers.")],
    output: shared.Outputs,
    prompt: Annotated[
        str, typer.Argument(help="What it shows. Without this, the motion alone decides.")
    ] = "",
    left: Annotated[str | None, typer.Option(help=f"The left {_SHAPE_HELP}")] = None,
    right: Annotated[str | None, typer.Option(help=f"The right {_SHAPE_HELP}")] = None,
    pins: shared.Pins = None,
    replace_fingers: Annotated[
        bool, typer.Option("--replace-fingers", help="Also replace fingers that the file has.")
    ] = False,
    overwrite: shared.Overwrite = False,
) -> None:
    """Give a clip fingers that suit what it does, leaving its body as it is."""
    from ..engine import Engine
    from ..files.formats import read_motion
    from ..files.request import read_request
    from ..hands.hand_shape import HandShape

    shared.check_outputs(output, overwrite)
    request = read_request(pins)
    throughout = [HandShape(hand, shape) for hand, shape in (("left", left), ("right", right)) if shape]
    result = Engine().add_hands(
        read_motion(source),
        request.blocks or prompt,
        pins=[*throughout, *request.pins],
        overwrite=replace_fingers,
    )
    shared.save(result, output, overwrite)
