"""`Move`: one line of a game's set. A set is a list of them, and makes the same clips for any character."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from ..directing.blocks import check_seconds
from ..errors import InputError
from ..seeds import check_seed
from ..wire.game import MAX_MOVES, Kind

PLAIN_IDLE = "idle"
"""The prompt for a set that names no idle."""


@dataclass(frozen=True)
class Move:
    prompt: str
    kind: Kind = "one-off"
    name: str = ""
    """Of its clip, or the start of its clips' names. Left out, it is the prompt."""
    speed: float | None = None
    """Of a gait, in metres a second. Left out, it is the gait's own."""
    seconds: float | None = None
    """Of anything but a gait, before it is trimmed. Left out, it suits the prompt."""
    seed: int = 0
    mirror: bool = False
    """Whether left and right are exchanged. A gait and an idle have both sides already."""
    joins: bool = True
    """Whether a gait comes with its starts and stops, and an idle with its turns."""
    prop: str = ""
    """The name of what it holds throughout. Left out, a gait or a one-off holds what its idle does."""

    def __post_init__(self) -> None:
        if not isinstance(self.prompt, str) or not self.prompt.strip():
            raise InputError("Each move of a set needs a prompt.")
        if self.kind not in get_args(Kind):
            raise InputError(f"A move's kind must be one of {', '.join(get_args(Kind))}, not {self.kind!r}.")
        if self.speed is not None and self.kind != "gait":
            raise InputError(f"Only a gait has a speed, and {self.label!r} is of the kind {self.kind!r}.")
        if self.seconds is not None:
            check_seconds(self.seconds)
        check_seed(self.seed)

    @property
    def label(self) -> str:
        return self.name.strip() or self.prompt.strip()


def check_set(moves: Sequence[Move]) -> None:
    if not 1 <= len(moves) <= MAX_MOVES or not all(isinstance(move, Move) for move in moves):
        raise InputError(f"A set must be a list of 1 to {MAX_MOVES} moves.")
    seen = set()
    for move in moves:
        if move.label in seen:
            raise InputError(f"Two moves of the set are called {move.label!r}. Give one another name.")
        seen.add(move.label)


def on_scale(moves: Sequence[Move], units_per_metre: float) -> list[Move]:
    """Moves whose speeds are in a scene's units, with those in the metres of a character of this scale."""
    return [replace(move, speed=move.speed and move.speed / units_per_metre) for move in moves]


def prop_for(moves: Sequence[Move], index: int) -> str:
    """The name of what a move holds, which is empty if it holds nothing."""
    move = moves[index]
    return move.prop or (idle_for(moves, index).prop if move.kind in ("gait", "one-off") else "")


def idle_for(moves: Sequence[Move], index: int) -> Move:
    """The idle that a move starts from: the nearest one above it, or else the set's first, or else a plain one."""
    nearest_first = [*moves[index::-1], *moves[index + 1 :]]
    return next((move for move in nearest_first if move.kind == "idle"), Move(PLAIN_IDLE, "idle"))
