"""Making the clips of a set, each under its own name."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

from ..body.mirroring import mirrored
from ..body.motion import Motion
from ..directing.climbing import is_climbing
from ..errors import InputError
from ..finishing.finish import GENERATED, finish
from ..finishing.fitting import Body
from ..pins.prop import Prop
from ..progress import Progress, silent
from .idles import idle_loop
from .locomotion import DIRECTIONS, locomotion
from .moves import Move, check_set, idle_for, prop_for
from .one_offs import one_off
from .starts import start_of, stop_of
from .studio import Studio
from .turns import TURNS, turn_of


def make_set(
    studio: Studio,
    moves: Sequence[Move],
    only: Collection[str] | None = None,
    props: Sequence[Prop] = (),
    progress: Progress = silent,
) -> dict[str, Motion]:
    """The clips of all the moves, or of those with the labels in `only`. A move's are the same either way."""
    check_set(moves)
    labels = [move.label for move in moves]
    wanted = labels if only is None else [only] if isinstance(only, str) else list(only)
    if unknown := [label for label in wanted if label not in labels]:
        raise InputError(f"The set has no move called {unknown[0]!r}.")

    maker = _Maker(studio, props)
    clips: dict[str, Motion] = {}
    for done, index in enumerate(map(labels.index, dict.fromkeys(wanted))):
        progress(done / len(wanted))
        made = maker.clips(moves[index], idle_for(moves, index), prop_for(moves, index))
        if twice := made.keys() & clips.keys():
            raise InputError(f"Two clips of the set are called {min(twice)!r}. Give a move another name.")
        clips |= made
    return clips


class _Maker:
    """Makes each idle only once, however many moves start from it."""

    def __init__(self, studio: Studio, props: Sequence[Prop]) -> None:
        self._studio = studio
        self._props = {prop.thing: prop for prop in props}
        self._idle = cache(self._make_idle)

    def clips(self, move: Move, idle: Move, prop: str) -> dict[str, Motion]:
        clips = self._clips(self._holding(prop), move, idle)
        notes = []
        if prop and prop not in self._props:
            notes.append(f"The character has no prop called {prop!r}, so its hands are empty.")
        elif prop and move.mirror and move.kind not in ("gait", "idle"):
            notes.append(f"The move is mirrored, but {prop!r} stays in the hand that it was given to.")
        return {name: clip.with_notes(*notes) for name, clip in clips.items()}

    def _holding(self, prop: str) -> Studio:
        return replace(self._studio, held=[self._props[prop]]) if prop in self._props else self._studio

    def _make_idle(self, move: Move) -> Motion:
        return idle_loop(self._holding(move.prop), move.prompt, move.seed, move.seconds)

    def _clips(self, studio: Studio, move: Move, idle: Move) -> dict[str, Motion]:
        if move.kind == "gait":
            return self._gait(studio, move, idle)
        if move.kind == "idle":
            return self._idle_and_turns(move)
        if move.kind == "one-off":
            return {
                move.label: one_off(
                    studio, move.prompt, self._idle(idle), move.seed, move.seconds, move.mirror
                )
            }
        (clip,) = studio.takes(move.prompt, move.seed, seconds=move.seconds, loop=move.kind == "loop")
        return {move.label: _mirrored_on(clip, studio.body) if move.mirror else clip}

    def _gait(self, studio: Studio, move: Move, idle: Move) -> dict[str, Motion]:
        loops = locomotion(studio, move.prompt, move.speed, move.seed)
        clips = {f"{move.label} {DIRECTIONS[degrees]}": loop for degrees, loop in loops.items()}
        if not move.joins:
            return clips
        for word, join in (("start", start_of), ("stop", stop_of)):
            for degrees, loop in loops.items():
                clips[f"{move.label} {word} {DIRECTIONS[degrees]}"] = join(
                    loop, self._idle(idle), studio.body
                )
        return clips

    def _idle_and_turns(self, move: Move) -> dict[str, Motion]:
        idle = self._idle(move)
        turns = TURNS if move.joins else {}
        body = self._studio.body
        return {move.label: idle} | {
            f"{move.label} {name}": turn_of(idle, degrees, body) for degrees, name in turns.items()
        }


def _mirrored_on(clip: Motion, body: Body) -> Motion:
    """The clip's mirror image on the body, whose two sides may differ. A climb has no floor to be planted on."""
    return finish(mirrored(clip), GENERATED, body, plant=not is_climbing(clip))
