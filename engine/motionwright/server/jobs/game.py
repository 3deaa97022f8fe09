"""Jobs behind the Game Set panel."""

from ...engine import Engine
from ...files.set_files import read_move_set, write_move_set
from ...game.moves import Move, on_scale, prop_for
from ...pins.prop import Prop
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_motion
from ...wire import game as wire
from ..cues import cue, held_props
from . import served


def make(engine: Engine, request: wire.MakeRequest, progress: Progress) -> wire.MakeReply:
    character = Character.from_message(request["rig"])
    keying = KeyingOptions.from_message(request["keying"])
    moves = on_scale([Move(**move) for move in request["moves"]], character.scale)
    motions = engine.move_set(
        moves,
        request["fps"],
        only=[moves[request["index"]].label],
        props=[prop for pin in request["props"] if isinstance(prop := cue(character, pin), Prop)],
        body=character,
        model=request["sampling"]["model"],
        progress=progress,
    )
    clips: list[wire.Clip] = []
    for name, motion in motions.items():
        progress(len(clips) / len(motions))
        curves = key_motion(character, motion, keying).to_message()
        clips.append(wire.Clip(name=name, curves=curves, notes=list(motion.notes)))
    pins = [pin for pin in request["props"] if pin["thing"] == prop_for(moves, request["index"])]
    grips = held_props(character, pins)
    return {"clips": clips, "held": {pin["thing"]: grips[pin["name"]] for pin in pins}}


def save(engine: Engine, request: wire.SaveRequest, progress: Progress) -> wire.Moves:
    write_move_set([Move(**move) for move in request["moves"]], request["path"], request["overwrite"])
    return {"moves": request["moves"]}


def open_file(engine: Engine, request: wire.OpenRequest, progress: Progress) -> wire.Moves:
    return {"moves": [_message(move) for move in read_move_set(request["path"])]}


def _message(move: Move) -> wire.Move:
    return wire.Move(
        prompt=move.prompt,
        kind=move.kind,
        name=move.name,
        speed=move.speed,
        seconds=move.seconds,
        seed=move.seed,
        mirror=move.mirror,
        joins=move.joins,
        prop=move.prop,
    )


JOBS = served(wire.MAKE, make) | served(wire.SAVE, save) | served(wire.OPEN, open_file)
