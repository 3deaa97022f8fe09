"""A piece of motion with the words for it, and drawing such pieces evenly by kind."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from motionwright.body.motion import Motion


class Unsuitable(Exception):
    """The pieces that a recipe drew do not go together, or the library has none of a kind that it needs."""


@dataclass(frozen=True)
class Action:
    kind: str
    pattern: str
    motion: Motion
    steady: bool = False
    """It goes on as it is, so any crop fits the pattern."""


class Library:
    def __init__(self, actions: Iterable[Action]) -> None:
        self.kinds: dict[str, list[Action]] = defaultdict(list)
        for action in actions:
            self.kinds[action.kind].append(action)

    def draw(self, kinds: str, rng: Random) -> Action:
        """An action whose kind matches a regular expression.

        A kind's odds grow with the fourth root of its size: rare kinds are seen, but one take is not learnt by heart.
        """
        matching = [actions for kind, actions in self.kinds.items() if re.fullmatch(kinds, kind)]
        if not matching:
            raise Unsuitable(kinds)
        return rng.choice(rng.choices(matching, [len(actions) ** 0.25 for actions in matching])[0])
