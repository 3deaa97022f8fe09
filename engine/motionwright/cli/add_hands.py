"""`motionwright add-hands`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..wire.hands import SHAPES
from . import shot_options as shared

if TYPE_CHECKING:
    from ..files.formats import Take

_SHAPE_HELP = f"hand's shape throughout: {', '.join(SHAPES)}. The default suits the action."


def _has_room_for_fingers(take: "Take") -> bool:
    """Whether the file's own skeleton or layout can hold them."""
    from ..files.bvh_takes import BvhTake

    return not isinstance(take.editable, BvhTake) or take.editable.character.resting_hands is not None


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
    """Give a clip fingers that suit what it does, leaving its body as it is.

    A BVH that has finger joints, and a file of SMPL parameters, keep their own skeleton and layout.
    """
    from ..engine import Engine
    from ..files.formats import open_take
    from ..files.request import read_request
    from ..hands.hand_shape import HandShape

    shared.check_outputs(output, overwrite)
    request = read_request(pins)
    throughout = [HandShape(hand, shape) for hand, shape in (("left", left), ("right", right)) if shape]
    take = open_take(source)
    result = Engine().add_hands(
        take.motion,
        shared.prompt_of(prompt, request),
        pins=[*throughout, *request.pins],
        overwrite=replace_fingers,
    )
    in_own_layout = [path for path in output if take.keeps_layout(path) and _has_room_for_fingers(take)]
    for path in in_own_layout:
        take.write(result, path, overwrite)
        typer.echo(path)
    shared.save(result, [path for path in output if path not in in_own_layout], overwrite)
