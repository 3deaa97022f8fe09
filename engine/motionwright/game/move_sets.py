"""Making the clips of a set, each under its own name."""

from collections.abc import Collection, Sequence
from functools import cache

from ..body.mirroring import mirrored
from ..body.motion import Motion
from ..errors import InputError
from ..finishing.finish import GENERATED, finish
from ..progress import Progress, silent
from .idles import idle_loop
from .locomotion import DIRECTIONS, locomotion
from .moves import Move, check_set, idle_for
from .one_offs import one_off
from .starts import start_of, stop_of
from .studio import Studio
from .turns import TURNS, turn_of


def make_set(
    studio: Studio, moves: Sequence[Move], only: Collection[str] | None = None, progress: Progress = silent
) -> dict[str, Motion]:
    """The clips of all the moves, or of those with the labels in `only`. A move's are the same either way."""
    check_set(moves)
    labels = [move.label for move in moves]
    wanted = labels if only is None else [only] if isinstance(only, str) else list(only)
    if unknown := [label for label in wanted if label not in labels]:
        raise InputError(f"The set has no move called {unknown[0]!r}.")

    maker = _Maker(studio)
    clips: dict[str, Motion] = {}
    for done, index in enumerate(map(labels.index, dict.fromkeys(wanted))):
        progress(done / len(wanted))
        made = maker.clips(moves[index], idle_for(moves, index))
        if twice := made.keys() & clips.keys():
            raise InputError(f"Two clips of the set are called {min(twice)!r}. Give a move another name.")
        clips |= made
    return clips


class _Maker:
    """Makes each idle only once, however many moves start from it."""

    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._idle = cache(lambda move: idle_loop(studio, move.prompt, move.seed, move.seconds))

    def clips(self, move: Move, idle: Move) -> dict[str, Motion]:
        studio = self._studio
        if move.kind == "gait":
            return self._gait(move, idle)
        if move.kind == "idle":
            return self._idle_and_turns(move)
        if move.kind == "one-off":
            clip = one_off(studio, move.prompt, self._idle(idle), move.seed, move.seconds, move.mirror)
            return {move.label: clip}
        (clip,) = studio.takes(move.prompt, move.seed, seconds=move.seconds, loop=move.kind == "loop")
        return {
            move.label: finish(mirrored(clip), GENERATED, studio.body, plant=False) if move.mirror else clip
        }

    def _gait(self, move: Move, idle: Move) -> dict[str, Motion]:
        loops = locomotion(self._studio, move.prompt, move.speed, move.seed)
        clips = {f"{move.label} {DIRECTIONS[degrees]}": loop for degrees, loop in loops.items()}
        for word, join in (("start", start_of), ("stop", stop_of)) if move.joins else ():
            for degrees, loop in loops.items():
                clips[f"{move.label} {word} {DIRECTIONS[degrees]}"] = join(
                    loop, self._idle(idle), self._studio.body
                )
        return clips

    def _idle_and_turns(self, move: Move) -> dict[str, Motion]:
        idle = self._idle(move)
        clips = {move.label: idle}
        for degrees, name in TURNS.items() if move.joins else ():
            clips[f"{move.label} {name}"] = turn_of(idle, degrees, self._studio.body)
        return clips
