"""How long and how hard D-Flow works at each task: the paper's settings, and the defaults."""

from dataclasses import dataclass, replace

from ..errors import InputError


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
    anchor: float = 0.0
    momentum: float = 0.9
    settle: bool = False
    """Whether the rate falls to zero over the second half."""

    def __post_init__(self) -> None:
        if not (1 <= self.steps <= 1000 and 1 <= self.iterations <= 10_000):
            raise InputError("A schedule has 1 to 1,000 steps and 1 to 10,000 iterations.")

    def rate_at(self, iteration: int) -> float:
        return self.rate * (min(1, 2 - 2 * iteration / self.iterations) if self.settle else 1)


COMPLETION = FlowSchedule(8, 22, 0.24, deviation=0.5, trajectory=1e-4, anchor=7e-4, momentum=0.8, settle=True)
REACHING = replace(COMPLETION, steps=4, iterations=40, rate=0.3, deviation=0.4)
KEYPOINTS = replace(REACHING, iterations=50, deviation=0.0, anchor=1.5e-4)
DENOISING = replace(REACHING, iterations=100, deviation=0.0, trajectory=1e-5, anchor=0.0)

PAPER_COMPLETION = FlowSchedule(100, 200, 0.1, trajectory=1e-3)
PAPER_DENOISING = FlowSchedule(100, 300, 0.25, trajectory=1e-5)
