"""When the network is asked, and how hard the prompt pulls."""

import math
from dataclasses import dataclass

from ..errors import InputError

SOLVERS = ("euler", "heun")
MAX_STEPS = 1000
MAX_GUIDANCE = 30
MAX_TEMPERATURE = 2


@dataclass(frozen=True)
class Schedule:
    steps: int = 10
    guidance: float = 2.5
    """x_1 = plain + guidance * (prompted - plain). At 1 the plain pass is not needed."""
    solver: str = "euler"
    guided_until: float = 1.0
    """The flow time from which guidance is dropped, halving the cost of a step."""
    bias: float = 1.0
    """Step k starts at (k / steps) ** bias: above 1, steps crowd towards the source."""
    temperature: float = 1.0
    """Scales the source along flat axes. Near 0 the result is the likeliest motion, whatever the seed."""
    start: float = 0.0
    """The flow time at which sampling begins. Past 0 it begins from a given motion, with noise added."""

    def __post_init__(self) -> None:
        if not isinstance(self.steps, int) or not 1 <= self.steps <= MAX_STEPS:
            raise InputError(f"Steps must be a whole number from 1 to {MAX_STEPS}, not {self.steps}.")
        if not (math.isfinite(self.guidance) and 0 <= self.guidance <= MAX_GUIDANCE):
            raise InputError(f"Guidance must be between 0 and {MAX_GUIDANCE}, not {self.guidance}.")
        if not 0 < self.temperature <= MAX_TEMPERATURE:
            raise InputError(
                f"The temperature must be above 0 and at most {MAX_TEMPERATURE}, not {self.temperature}."
            )
        if self.solver not in SOLVERS:
            raise InputError(f"The solver must be {' or '.join(SOLVERS)}, not {self.solver!r}.")

    @property
    def times(self) -> list[float]:
        """From `start` on they are those of a whole flow, on which a distilled model was trained."""
        whole_flow = [(step / self.steps) ** self.bias for step in range(self.steps + 1)]
        return [self.start, *(t for t in whole_flow if t > self.start)]

    def guidance_at(self, t: float) -> float:
        return self.guidance if t < self.guided_until else 1.0
