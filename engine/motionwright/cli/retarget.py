"""`motionwright retarget`, and the options that `batch` shares with it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from ..saving import check_free
from .shot_options import Overwrite


class RootMotion(StrEnum):
    HIPS = "hips"
    ROOT = "root"
    OBJECT = "object"
    IN_PLACE = "in-place"


RIG_HELP = "A character as FBX, glTF, VRM or .blend, or a BVH skeleton. The default is Motionwright's body."

Fps = Annotated[float | None, typer.Option(help="Frames a second. The default is the source's.")]
Root = Annotated[RootMotion, typer.Option(help="What carries the travel.")]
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


def curve_options(root_motion: RootMotion, relax_hands: bool, tolerance: float | None) -> dict[str, Any]:
    return {
        "root_motion": root_motion.replace("-", "_"),
        "relax_hands": relax_hands,
        "tolerance": tolerance and tolerance / 1000,
    }


def retarget(
    source: Annotated[Path, typer.Argument(help="A BVH, FBX, glTF, NPZ or SMPL-family file.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .bvh, .npz, .fbx, .glb or .blend file.")],
    rig: Annotated[Path | None, typer.Option(help=RIG_HELP)] = None,
    fps: Fps = None,
    root_motion: Root = RootMotion.HIPS,
    bone_map: BoneMap = None,
    plant: Plant = True,
    keep_place: KeepPlace = False,
    relax_hands: RelaxHands = False,
    tolerance: Tolerance = None,
    overwrite: Overwrite = False,
) -> None:
    """Put one take on another rig."""
    from ..files.formats import read_clips
    from ..files.targets import read_targets
    from ..rigs import retarget as retargeting

    check_free(output, overwrite)
    (target,) = read_targets([rig] if rig else [], bone_map, output.suffix)
    clip, *others = read_clips(source).values()
    if others:
        raise InputError(
            f"{source.name} holds {len(others) + 1} animations. Use `motionwright batch` for it."
        )
    clip = retargeting.at_rate(clip, clip.motion.fps if fps is None else fps)
    motion = retargeting.retarget(clip.motion, target.character, plant, keep_place)
    target.save(motion, clip.hands, output, overwrite, **curve_options(root_motion, relax_hands, tolerance))
    typer.echo(output)
