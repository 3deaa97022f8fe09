"""The speed of adjusting a take and of making others like it, against making a new one."""

from collections.abc import Iterator
from functools import partial

from motionwright import Engine

from .timing import Case

_NEW_TAKE = "Generate 4 s at 30 fps"


def cases() -> Iterator[Case]:
    engine = Engine("cpu")
    walk = engine.generate("walk", 4, fps=30)
    minute = engine.generate("walk", 60, fps=30)
    six_notes = partial(engine.adjust, speed=1.2, size=1.3, energy=1.3, lean=10, crouch=0.1, stride=0.9)
    yield Case(_NEW_TAKE, "Python", lambda: engine.generate("walk", 4, fps=30))
    yield Case("Mirror 4 s", "Python", lambda: engine.adjust(walk, mirror=True), _NEW_TAKE)
    yield Case("Six notes on 4 s", "Python", lambda: six_notes(walk), _NEW_TAKE)
    yield Case("Six notes on 60 s", "Python", lambda: six_notes(minute))
    yield Case("More like 4 s", "Python", lambda: engine.more_like(walk), _NEW_TAKE)
    yield Case("More like 4 s, in a style", "Python", lambda: engine.more_like(walk, "tired"), _NEW_TAKE)
