"""Stepping the scene through some frames, to read something on each."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

import bpy

from .posing import kept_on_screen
from .stepwise import Stepwise

State = Callable[[], AbstractContextManager[None]]
"""Makes a context that sets the scene up for reading, and puts it back afterwards."""

_SPELL_SECONDS = 0.03
"""How long frames are read before the interface gets a turn. A few pins are then measured with no flicker."""

_SPELL_TO_SET_UP = 8
"""A spell also lasts this many times as long as its first frame, which pays for setting the scene up."""


def scrub(
    armature: bpy.types.Object, frames: Sequence[float], read: Callable[[int], None], state: State
) -> Stepwise[None]:
    """Calls `read` with the index of each of the scene's frames in turn. The frame and the pose are restored.

    The state is left before every yield, so that a file or an undo step saved meanwhile does not hold it.
    """
    if not len(frames):
        return
    scene = bpy.context.scene

    def visit(row: int) -> None:
        whole = math.floor(frames[row])
        scene.frame_set(whole, subframe=frames[row] - whole)
        read(row)

    done = 0
    with kept_on_screen(armature):
        while done < len(frames):
            started = time.monotonic()
            with state():
                visit(done)
                done += 1
                spell = max(_SPELL_SECONDS, _SPELL_TO_SET_UP * (time.monotonic() - started))
                while done < len(frames) and time.monotonic() < started + spell:
                    visit(done)
                    done += 1
            if done < len(frames):
                yield done / len(frames)
