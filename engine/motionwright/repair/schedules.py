"""How long and how hard D-Flow works at each task: the paper's settings, and the defaults."""

from dataclasses import dataclass, replace

from ..errors import InputError

_MOST_STEPS = 1000
_MOST_ITERATIONS = 10_000


@dataclass(frozen=True)
class FlowSchedule:
    steps: int
    """Euler steps of the flow."""
    iterations: int
    rate: float
    """Riemannian Adam's, in radians."""
    deviation: float = 1.0
    """Of the sources drawn. More gives hypotheses that differ more, and are each less likely."""
    trajectory: float = 0.0
    """The weight of the paper's term against large rotations along the flow."""
    anchor: float = 0.0
    """The weight of a source's squared distance from where it was drawn."""
    momentum: float = 0.9
    settle: bool = False
    """Whether the rate falls to zero over the second half."""

    def __post_init__(self) -> None:
        if not (1 <= self.steps <= _MOST_STEPS and 1 <= self.iterations <= _MOST_ITERATIONS):
            raise InputError(
                f"A schedule has 1 to {_MOST_STEPS:,} steps and 1 to {_MOST_ITERATIONS:,} iterations."
            )

    def rate_at(self, iteration: int) -> float:
        share_left = 1 - iteration / self.iterations
        return self.rate * min(1, 2 * share_left) if self.settle else self.rate


COMPLETION = FlowSchedule(
    steps=8, iterations=22, rate=0.24, deviation=0.5, trajectory=1e-4, anchor=7e-4, momentum=0.8, settle=True
)
REACHING = replace(COMPLETION, steps=4, iterations=40, rate=0.3, deviation=0.3, anchor=4e-4)
KEYPOINTS = replace(REACHING, iterations=50, deviation=0.0, anchor=1.5e-4)
DENOISING = replace(REACHING, iterations=100, deviation=0.0, trajectory=1e-5, anchor=0.0)

PAPER_COMPLETION = FlowSchedule(steps=100, iterations=200, rate=0.1, trajectory=1e-3)
PAPER_DENOISING = FlowSchedule(steps=100, iterations=300, rate=0.25, trajectory=1e-5)
