"""What the repair scores share: how far a result is from the truth, and the mean of each score."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from motionwright import Motion

Scores = Iterator[tuple[str, float]]
"""A label may come many times; its figure is the mean."""


def distances_mm(motion: Motion, truth: Motion) -> np.ndarray:
    """Of each joint on each frame."""
    return 1000 * np.linalg.norm(motion.positions - truth.positions, axis=-1)


def error_mm(motion: Motion, truth: Motion, where: np.ndarray | bool = True) -> float:
    """The mean distance of these joints from the truth."""
    return float(distances_mm(motion, truth).mean(where=where))


def means(scores: Scores) -> dict[str, float]:
    figures = defaultdict(list)
    for label, figure in scores:
        figures[label].append(figure)
    return {label: float(np.mean(values)) for label, values in figures.items()}
