"""The messages of game sets."""

from typing import Literal, TypedDict

from .cues import HeldProp, PropPin
from .generate import Sampling
from .job import Job
from .rig import Curves, Keying, RigDescription

MAX_MOVES = 1000
"""In a set. A large game's character has a few hundred."""

Kind = Literal["idle", "gait", "one-off", "loop", "clip"]
"""An idle with its turns, a gait in eight directions, a move from and to the idle, or what Generate would make."""


class Move(TypedDict):
    prompt: str
    kind: Kind
    name: str
    speed: float | None
    """In Blender's units a second."""
    seconds: float | None
    seed: int
    mirror: bool
    joins: bool
    prop: str


class MakeRequest(TypedDict):
    rig: RigDescription
    moves: list[Move]
    """The whole set, of which the move at `index` is made."""
    index: int
    props: list[PropPin]
    """Those that any move names."""
    fps: float
    sampling: Sampling
    """Its seed is not used, since each move has its own."""
    keying: Keying


class Clip(TypedDict):
    name: str
    curves: Curves
    notes: list[str]


class MakeReply(TypedDict):
    clips: list[Clip]
    held: dict[str, HeldProp]
    """The prop that these clips hold, if any, by its object's name."""


class SaveRequest(TypedDict):
    path: str
    moves: list[Move]
    overwrite: bool


class OpenRequest(TypedDict):
    path: str


class Moves(TypedDict):
    moves: list[Move]


MAKE = Job("game.make", MakeRequest, MakeReply)
"""The clips of one move of a set."""
SAVE = Job("game.save", SaveRequest, Moves)
OPEN = Job("game.open", OpenRequest, Moves)
