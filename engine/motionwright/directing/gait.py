"""How a prompt travels when the model is left to itself. Every timing that the user left open comes from this."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from jaxtyping import Float

from ..body.skeleton import XZ
from ..sampling.model import TextModel
from ..sampling.sampler import sample
from .pose_distance import period_seconds

_TRIAL_SECONDS = 4
_GAITS_KEPT = 32
_SLOWEST_TRAVEL = 0.25
"""Metres a second, from start to end. A slower body is staying about where it is."""
_SLOWEST_WANDERING = 0.4
"""Metres a second along the way. A faster body is travelling, even if it ends where it began."""
_FALLING_ACCELERATION = 6.5
"""Metres a second squared. Hips that drop faster are in the air: the model's feet are too unsure a sign."""
_LEAST_FLIGHT_SHARE = 0.08
"""Of the time, with both feet off the ground. A jog has three times this, and a walk next to none."""


@dataclass(frozen=True, eq=False)
class Gait:
    velocity: Float[np.ndarray, " 2"]
    """Along x and z, in metres a second, from start to end. Zero if it stays about where it is."""
    pace: float
    """How fast it covers ground, round corners too. Zero if it does not."""
    period_seconds: float | None
    """The time after which it repeats itself, if it does."""
    has_flight: bool = False
    """Whether both feet leave the ground, as in a run. Gravity then sets the cadence."""

    @property
    def speed(self) -> float:
        return float(np.linalg.norm(self.velocity))


@lru_cache(_GAITS_KEPT)
def gait_of(model: TextModel, prompt: str) -> Gait:
    """The gait of one trial clip, which is the same whatever the shot's seed."""
    (trial,) = sample(model, [prompt], model.frames(_TRIAL_SECONDS) + 1, [0])
    velocity = trial.root[-1, XZ] / _TRIAL_SECONDS
    gets_somewhere = np.linalg.norm(velocity) > _SLOWEST_TRAVEL
    each_second = trial.root[:: model.frames(1), XZ]
    pace = float(np.linalg.norm(np.diff(each_second, axis=0), axis=1).mean())
    is_falling = np.diff(trial.root[:, 1], 2) * trial.fps**2 < -_FALLING_ACCELERATION
    return Gait(
        velocity=velocity if gets_somewhere else np.zeros(2),
        pace=pace if gets_somewhere or pace > _SLOWEST_WANDERING else 0.0,
        period_seconds=period_seconds(trial),
        has_flight=bool(is_falling.mean() > _LEAST_FLIGHT_SHARE),
    )
