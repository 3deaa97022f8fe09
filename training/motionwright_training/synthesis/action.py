"""A piece of motion with the words for it, and drawing such pieces evenly by kind."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from motionwright.body.motion import Motion

from ..corpus.clip import Clip

_KIND_SIZE_POWER = 0.25
"""A kind's odds grow with this power of its size: rare kinds are seen, but one take is not learnt by heart."""

Option = TypeVar("Option")


class Unsuitable(Exception):
    """The pieces that a recipe drew do not go together, or the library has none of a kind that it needs."""


@dataclass(frozen=True)
class Action:
    kind: str
    pattern: str
    """Its captions, in the syntax of `captions/patterns.py`."""
    motion: Motion
    steady: bool = False
    """It goes on as it is, so any crop fits the pattern."""
    name: str = ""
    """A short caption to put before the pattern's, where it has one."""


def weighted_choice(options: Sequence[Option], odds: Iterable[float], rng: Random) -> Option:
    return rng.choices(options, list(odds))[0]


def draw_key(odds: Mapping[str, float], rng: Random) -> str:
    """One of the keys, by the odds that they map to."""
    return weighted_choice(list(odds), odds.values(), rng)


class Library:
    """The actions of a corpus whose frame rate is `fps`, and its training clips by name."""

    def __init__(self, actions: Iterable[Action], fps: float, takes: Iterable[Clip] = ()) -> None:
        self.fps = fps
        self.takes = {clip.name: clip for clip in takes}
        self.kinds: dict[str, list[Action]] = defaultdict(list)
        for action in actions:
            self.kinds[action.kind].append(action)

    def frames_in(self, seconds: float) -> int:
        return round(seconds * self.fps)

    def draw(self, kinds: str, rng: Random) -> Action:
        """An action whose kind matches a regular expression."""
        matching = [actions for kind, actions in self.kinds.items() if re.fullmatch(kinds, kind)]
        if not matching:
            raise Unsuitable(kinds)
        odds = [len(actions) ** _KIND_SIZE_POWER for actions in matching]
        return rng.choice(weighted_choice(matching, odds, rng))
