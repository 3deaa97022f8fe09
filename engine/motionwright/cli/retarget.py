"""`motionwright retarget`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..saving import check_free
from . import retarget_options as options
from .shot_options import Overwrite


def retarget(
    source: Annotated[Path, typer.Argument(help="A take: BVH, FBX, glTF, VRMA, or arrays such as SMPL's.")],
    output: Annotated[Path, typer.Option("--output", "-o", help=f"A file that ends in {options.FORMATS}.")],
    rig: Annotated[Path | None, typer.Option(help=options.RIG_HELP)] = None,
    fps: options.Fps = None,
    root_motion: options.Root = options.RootMotion.HIPS,
    game_engine: options.GameEngine = None,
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
    overwrite: Overwrite = False,
) -> None:
    """Put one take on another rig."""
    from ..files.formats import read_motions
    from ..files.targets import Output, read_targets
    from ..rigs import retarget as retargeting

    check_free(output, overwrite)
    reading = options.reading_options(up, floor, facing, rest_pose, keep_place, source_fps, body_model)
    keying = options.keying_options(root_motion, relax_hands, tolerance)
    written_as = Output(output.suffix.lower(), keying, overwrite, centimetres, game_engine)
    (target,) = read_targets([rig] if rig else [], bone_map, written_as)

    take, *others = read_motions(source, reading).values()
    if others:
        raise InputError(
            f"{source.name} holds {len(others) + 1} animations. Use `motionwright batch` for it."
        )
    motion = retargeting.retarget(options.at_output_rate(take, fps), target.character, plant)
    rig_notes = target.save(motion, output, written_as)
    typer.echo(output)
    for note in (*motion.notes, *rig_notes):
        typer.echo(f"Warning: {source.name}: {note}", err=True)
