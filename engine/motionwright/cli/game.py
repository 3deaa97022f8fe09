"""`motionwright locomotion` and `motionwright set`."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError, MotionwrightError
from ..game.moves import PLAIN_IDLE, Move, on_scale
from ..wire.source_files import SourceFiles
from . import retarget_options as options
from .progress_bar import progress_bar
from .shot_options import Device, Model, Overwrite, Seed

if TYPE_CHECKING:
    from ..body.motion import Motion
    from ..engine import Engine
    from ..files.targets import Output
    from ..rigs.character import Character
    from .batch_run import BatchRun

Folder = Annotated[
    Path, typer.Option("--output", "-o", help="A folder. Several rigs get a folder each in it.")
]
Rigs = Annotated[list[Path] | None, typer.Option(help=f"{options.RIG_HELP} May be repeated.")]
Format = Annotated[str, typer.Option("--format", help=f"{options.FORMATS}.")]
Fps = Annotated[float, typer.Option(help="Frames a second.")]


def locomotion(
    prompt: Annotated[str, typer.Argument(help='A gait, such as "jog" or "walk with a rifle".')],
    output: Folder,
    speed: Annotated[
        float | None, typer.Option(help="Metres a second. The default is the gait's own.")
    ] = None,
    idle: Annotated[str, typer.Option(help="How the character stands.")] = PLAIN_IDLE,
    joins: Annotated[bool, typer.Option(help="Also write the idle, starts, stops and turns.")] = True,
    rig: Rigs = None,
    file_format: Format = "bvh",
    game_engine: options.GameEngine = None,
    fps: Fps = 30,
    root_motion: options.Root = options.RootMotion.HIPS,
    bone_map: options.BoneMap = None,
    seed: Seed = 0,
    model: Model = "direct",
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Make a gait's loops in eight directions, with the idle, starts, stops and turns that join them."""
    moves = [Move(idle, "idle", seed=seed)] if joins else []
    moves.append(Move(prompt, "gait", speed=speed, seed=seed, joins=joins))
    run = _run(output, rig or [], bone_map, _written_as(file_format, game_engine, root_motion, overwrite), [])
    _make(run, moves, [move.label for move in moves], fps, model, device)


def game_set(
    file: Annotated[Path, typer.Argument(help="A set, as the Game Set panel saves it.")],
    output: Folder,
    only: Annotated[
        list[str] | None, typer.Option(help="The name of a move to make. May be repeated.")
    ] = None,
    rig: Rigs = None,
    file_format: Format = "bvh",
    game_engine: options.GameEngine = None,
    fps: Fps = 30,
    root_motion: options.Root = options.RootMotion.HIPS,
    bone_map: options.BoneMap = None,
    model: Model = "direct",
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Make the clips of a saved game set, on one rig or several. A move that fails is reported and the rest finish."""
    from ..files.set_files import read_move_set

    moves = read_move_set(file)
    labels = [move.label for move in moves]
    if unknown := [label for label in only or () if label not in labels]:
        raise InputError(f"{file.name} has no move called {unknown[0]!r}.")
    run = _run(
        output, rig or [], bone_map, _written_as(file_format, game_engine, root_motion, overwrite), [file]
    )
    _make(run, moves, only or labels, fps, model, device)


def _written_as(
    file_format: str, game_engine: str | None, root_motion: options.RootMotion, overwrite: bool
) -> "Output":
    from ..files.targets import Output

    keying = options.keying_options(root_motion, relax_hands=False, millimetres=None)
    return Output("." + file_format.lstrip(".").lower(), keying, overwrite, game_engine=game_engine)


def _run(
    folder: Path, rigs: list[Path], bone_map: Path | None, written_as: "Output", read: list[Path]
) -> "BatchRun":
    from ..files.targets import read_targets
    from .batch_run import BatchRun, folders_for

    folders = list(zip(read_targets(rigs, bone_map, written_as), folders_for(rigs, folder), strict=True))
    return BatchRun(folders, written_as, SourceFiles([*read, *rigs]))


def _make(
    run: "BatchRun", moves: Sequence[Move], labels: list[str], fps: float, model: str, device: str
) -> None:
    from ..engine import Engine

    engine = Engine(device)
    with progress_bar("Generating") as progress:
        for done, label in enumerate(labels):
            progress(done / len(labels))
            with run.attempt(label):
                _save_move(run, engine, moves, label, fps, model)
    if run.failures:
        raise MotionwrightError(f"{run.failures} failed. The rest are written.")


def _save_move(
    run: "BatchRun", engine: "Engine", moves: Sequence[Move], label: str, fps: float, model: str
) -> None:
    characters = {id(target.character): target.character for target, _folder in run.folders}

    @cache
    def clips_for(key: int) -> "dict[str, Motion]":
        character = characters[key]
        scaled = on_scale(moves, _metres_per_human_metre(character))
        return engine.move_set(scaled, fps, only=[label], body=character, model=model)

    def clip(name: str, character: "Character | None") -> "Motion":
        return clips_for(id(character))[name]

    for name in clips_for(next(iter(characters))):
        run.save(name, name, partial(clip, name))


_LARGEST_SCALE = 10
"""A character that is larger than this, against a human, is measured in some other unit than metres."""


def _metres_per_human_metre(character: "Character | None") -> float:
    """The character's size against a human's. One in centimetres or inches is taken to be of human size."""
    return character.scale if character and character.scale < _LARGEST_SCALE else 1.0
