"""Rows: a condition linearised about the present motions, which is all that a Newton step knows of it."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float, Int


@dataclass(frozen=True)
class Term:
    """One point's part in each row: its move along one vector plus its bone's turn about another."""

    actor: int
    """Which of the motions the point is on. The vectors are in that motion's own space."""
    chain: Bool[np.ndarray, "n joints"]
    """The joints that carry the point."""
    point: Float[np.ndarray, "n 3"]
    along: Float[np.ndarray, "n 3"]
    about: Float[np.ndarray, "n 3"] | float = 0.0


@dataclass(frozen=True)
class Rows:
    """Each row asks that its terms add up to its residual. Two terms relate two points, on one body or two."""

    frame: Int[np.ndarray, " n"]
    terms: tuple[Term, ...]
    residual: Float[np.ndarray, " n"]
    damping: Float[np.ndarray, " n"]
    """The larger it is, the less of its residual a row gets in one step, and the sooner it yields to others."""

    def __len__(self) -> int:
        return len(self.frame)


NO_ROWS = Rows(np.zeros(0, int), (), np.zeros(0), np.zeros(0))
