"""How much of a run is behind it, by its steps or by the clock."""

from time import monotonic

from .config import Optimisation
from .processes import Processes


class Budget:
    """The clock starts when this is made, from the seconds that a resumed run had spent."""

    def __init__(self, train: Optimisation, processes: Processes, spent_seconds: float = 0.0) -> None:
        self.train = train
        self.processes = processes
        self.began = monotonic() - spent_seconds

    @property
    def spent_seconds(self) -> float:
        return monotonic() - self.began

    def done(self, step: int) -> float:
        """From 0 to 1, after so many steps. All processes must ask together, and get the same answer."""
        if not self.train.minutes:
            return step / self.train.steps
        if not step:
            return 0.0
        seconds = self.processes.firsts_value(self.spent_seconds)
        return min(seconds / (60 * self.train.minutes), 1.0)
