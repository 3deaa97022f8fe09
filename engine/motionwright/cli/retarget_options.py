"""The options that `retarget` and `batch` share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast, get_args

import typer

from ..wire import game_export, rig, takes
from ..wire.export_formats import BY_SUFFIX

if TYPE_CHECKING:
    from ..body.motion import Motion
    from ..rigs.keyframes import KeyingOptions
    from ..rigs.reading import Reading

_MILLIMETRES_IN_A_METRE = 1000

FORMATS = ", ".join(["bvh", "npz", "vrma", *(suffix.removeprefix(".") for suffix in BY_SUFFIX)]) + " or blend"
RIG_HELP = "A character as FBX, glTF, VRM or .blend, or a BVH skeleton. The default is Motionwright's body."


class RootMotion(StrEnum):
    HIPS = "hips"
    ROOT = "root"
    OBJECT = "object"
    IN_PLACE = "in-place"


def _game_engine(name: str) -> str:
    if name.upper() not in game_export.BY_IDENTIFIER:
        raise typer.BadParameter(f"Choose from: {', '.join(game_export.BY_IDENTIFIER).lower()}.")
    return name.upper()


def _override(help: str, choices: object = None) -> Any:
    """The engine checks the choice, and its error lists the others."""
    metavar = f"[{'|'.join(get_args(choices))}]" if choices else None
    return typer.Option(help=help, metavar=metavar, rich_help_panel="If a take comes out wrong")


Fps = Annotated[float | None, typer.Option(help="Frames a second. The default is the source's.")]
Root = Annotated[RootMotion, typer.Option(help="What carries the travel.")]
GameEngine = Annotated[
    str | None,
    typer.Option(
        "--target",
        parser=_game_engine,
        metavar=f"[{'|'.join(game_export.BY_IDENTIFIER).lower()}]",
        help="Write FBX or glTF in this game engine's scale and axes, on a clean skeleton with root motion.",
    ),
]
BoneMap = Annotated[
    Path | None, typer.Option(help="A preset from the sidebar, if the rig's bones are not found.")
]
Plant = Annotated[bool, typer.Option(help="Keep planted feet still on the rig's proportions.")]
KeepPlace = Annotated[bool, typer.Option("--keep-place", help="Do not move the start to the origin.")]
RelaxHands = Annotated[
    bool, typer.Option("--relax-hands", help="Curl fingers that the source does not move.")
]
Tolerance = Annotated[
    float | None, typer.Option(help="Reduce a .blend's keys to within this many millimetres.")
]
Centimetres = Annotated[bool, typer.Option("--centimetres", help="Write a new BVH in centimetres.")]

Up = Annotated[str, _override("Up Axis: the source's axis that points up.", takes.Up)]
Floor = Annotated[str, _override("Floor: at the file's zero, or wherever the feet stand.", takes.Floor)]
Facing = Annotated[str, _override("Facing: what is turned to the front.", takes.Facing)]
RestPose = Annotated[str, _override("Rest Pose: the source's pose that counts as straight.", takes.RestPose)]
SourceFps = Annotated[float | None, _override("Source Rate: frames a second, for arrays that hold no rate.")]
BodyModel = Annotated[
    Path | None, _override("An SMPL-family model, which gives the shape in a file of parameters.")
]


def keying_options(root_motion: RootMotion, relax_hands: bool, millimetres: float | None) -> "KeyingOptions":
    from ..rigs.keyframes import KeyingOptions

    return KeyingOptions(
        root_motion=cast(rig.RootMotion, root_motion.replace("-", "_")),
        relax_hands=relax_hands,
        tolerance=None if millimetres is None else millimetres / _MILLIMETRES_IN_A_METRE,
    )


def reading_options(
    up: str,
    floor: str,
    facing: str,
    rest_pose: str,
    keep_place: bool,
    fps: float | None,
    body_model: Path | None,
) -> "Reading":
    from ..rigs.reading import Reading

    return Reading(
        up=cast(takes.Up, up.lower()),
        floor=cast(takes.Floor, floor),
        facing=cast(takes.Facing, facing),
        rest_pose=cast(takes.RestPose, rest_pose),
        keep_place=keep_place,
        fps=fps,
        body_model=body_model,
    )


def at_output_rate(take: "Motion", fps: float | None) -> "Motion":
    """The take at the rate asked for, or else at its own, with a note of the faults that planting would hide."""
    from ..rigs.retarget import at_rate, fault_notes, source_faults

    fps = take.fps if fps is None else fps
    return at_rate(take, fps).with_notes(*fault_notes(source_faults(take, fps)))
