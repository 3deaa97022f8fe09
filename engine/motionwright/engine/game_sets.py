"""`Engine`'s methods that make a game's clips."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..body.motion import DEFAULT_FPS, Motion, check_fps
from ..game.moves import PLAIN_IDLE, Move
from ..progress import Progress, silent
from .generating import Generating

if TYPE_CHECKING:
    from ..directing.directions import Direction
    from ..finishing.fitting import Body
    from ..game.joined_loops import JoinedLoops
    from ..game.studio import Studio
    from ..pins.prop import Prop


class GameSets(Generating):
    def _studio(
        self, fps: float, body: Body | np.ndarray | None, model: str | Path, pins: Sequence[Direction] = ()
    ) -> Studio:
        from ..finishing.fitting import as_body
        from ..game.studio import Studio

        check_fps(fps)
        return Studio(partial(self.variations, model=model), fps, as_body(body), pins)

    def locomotion(
        self,
        prompt: str,
        speed: float | None = None,
        fps: float = DEFAULT_FPS,
        seed: int = 0,
        *,
        idle: str = PLAIN_IDLE,
        pins: Sequence[Direction] = (),
        body: Body | np.ndarray | None = None,
        model: str | Path = "direct",
    ) -> JoinedLoops:
        """A gait's loops in eight directions, by degrees to the left, and the clips that join them.

        `pins` are what holds throughout: a `Prop` in the hand, or a `HandShape`.
        """
        from ..game.idles import idle_loop
        from ..game.joined_loops import JoinedLoops
        from ..game.locomotion import locomotion

        studio = self._studio(fps, body, model, pins)
        loops = locomotion(studio, prompt, speed, seed)
        return JoinedLoops(loops, partial(idle_loop, studio, idle, seed), studio.body)

    def one_off(
        self,
        prompt: str,
        idle: Motion,
        seconds: float | None = None,
        seed: int = 0,
        *,
        pins: Sequence[Direction] = (),
        body: Body | None = None,
        model: str | Path = "direct",
    ) -> Motion:
        """A trimmed move that starts and ends on the idle's first frame, at the idle's rate and on its body."""
        from ..game.one_offs import one_off

        studio = self._studio(idle.fps, body or idle.offsets, model, pins)
        return one_off(studio, prompt, idle, seed, seconds)

    def move_set(
        self,
        moves: Sequence[Move],
        fps: float = DEFAULT_FPS,
        *,
        only: Collection[str] | None = None,
        props: Sequence[Prop] = (),
        body: Body | np.ndarray | None = None,
        model: str | Path = "direct",
        progress: Progress = silent,
    ) -> dict[str, Motion]:
        """The clips of a game's set by name: of all its moves, or of those that `only` names.

        A move holds the one of the `props` whose `thing` it names.
        """
        from ..game.move_sets import make_set

        return make_set(self._studio(fps, body, model), moves, only, props, progress)
