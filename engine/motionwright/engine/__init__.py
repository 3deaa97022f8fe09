"""The engine's public face. Models load on first use, and torch is imported only then.

Each module holds the methods for one kind of work.
"""

from .game_sets import GameSets
from .repairing import Repairing


class Engine(GameSets, Repairing):
    """Holds the loaded models. Make one and keep it; use it from one thread at a time."""
