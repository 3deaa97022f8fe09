"""Making motion for two rigs in Blender together."""

from ...body.motion import Motion
from ...directing.directions import Direction
from ...engine import Engine
from ...errors import InputError
from ...partners.reading import read_prompt
from ...progress import Progress
from ...rigs.character import Character
from ...rigs.keyframes import KeyingOptions, key_motion
from ...wire import partners as wire
from ...wire.generate import ShotReply, ShotRequest, Take
from ..directions import directions
from ..hand_shapes import hand_shapes
from ..takes import miss_messages, pin_check
from . import served
from .sets import surroundings


def recognise(engine: Engine, request: wire.RecogniseRequest, progress: Progress) -> wire.RecogniseReply:
    return {"is_together": bool(read_prompt(request["prompt"]).actions)}


def _directions(character: Character, shot: ShotRequest) -> list[Direction]:
    return [
        *directions(character, shot["pins"], None),
        *hand_shapes(character, shot.get("hands", [])),
        *surroundings(character, shot.get("surroundings", [])),
    ]


def _reply(character: Character, shot: ShotRequest, motion: Motion) -> ShotReply:
    keying = KeyingOptions.from_message(shot["keying"])
    keyframes = key_motion(character, motion, keying)
    notes = [*motion.notes, *keyframes.notes]
    take = Take(curves=keyframes.to_message(), misses=miss_messages(character, motion), notes=notes)
    return {"takes": [take], "check": pin_check(character, shot["pins"], keying.tolerance)}


def duet(engine: Engine, request: wire.DuetRequest, progress: Progress) -> wire.DuetReply:
    """A take for each of the two."""
    shots = request["shots"]
    if not shots or not isinstance(prompt := shots[0]["prompt"], str):
        raise InputError("Partners need a typed prompt.")
    characters = [Character.from_message(shot["rig"]) for shot in shots]
    sampling = shots[0]["sampling"]
    motions = engine.partners(
        prompt,
        shots[0]["seconds"],
        sampling["seed"],
        bodies=characters,
        fps=shots[0]["fps"],
        pins=list(map(_directions, characters, shots)),
        progress=progress,
        model=sampling["model"],
        steps=sampling["steps"],
        guidance=sampling["guidance"],
        sampler=sampling["sampler"],
    )
    return {"shots": list(map(_reply, characters, shots, motions))}


JOBS = served(wire.RECOGNISE, recognise) | served(wire.DUET, duet)
