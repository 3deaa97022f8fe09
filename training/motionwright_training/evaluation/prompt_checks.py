"""Prompts whose meaning geometry can check. The score is the share of clips that pass, over four seeds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from .geometry import LEFT, RIGHT, Body, X, Y, Z, onsets

SEEDS = (0, 1, 2, 3)


@dataclass(frozen=True)
class Check:
    prompt: str
    seconds: float
    condition: Callable[[Body], object]

    def passes(self, positions: Float[np.ndarray, "frames 22 3"]) -> bool:
        """`positions` are at the model's frame rate."""
        return bool(self.condition(Body(positions)))


BASIC = (
    Check("walk", 4, lambda b: b.travel[Z] > 2.5 and b.pace < 2),
    Check("run", 3, lambda b: b.travel[Z] > 5 and b.pace > 2.3),
    Check("walk backwards", 4, lambda b: b.travel[Z] < -1.2 and abs(b.turn) < 60),
    Check("walk very slowly", 5, lambda b: 0.15 < b.pace < 0.95),
    Check("sidestep to the left", 3, lambda b: b.travel[X] > 0.4 and abs(b.turn) < 50),
    Check("walk forward and turn right", 4, lambda b: b.path > 1.5 and -150 < b.turn < -35),
    Check("walk in a counterclockwise circle", 8, lambda b: b.path > 3 and b.turn > 220),
    Check("stand still", 4, lambda b: b.path < 0.4 and b.standing.all()),
    Check("idle", 4, lambda b: b.path < 0.5 and b.standing.all()),
    Check("jump", 3, lambda b: b.airborne.any()),
    Check("jump forward", 3, lambda b: b.airborne.any() and b.travel[Z] > 0.5),
    Check("crouch", 3, lambda b: b.pelvis[:, Y].min() < 0.65),
    Check("sit down on a chair", 4, lambda b: b.standing[0] and 0.35 < b.pelvis[-1, Y] < 0.75),
    Check("lie down on the floor", 6, lambda b: b.lying[-1] and not b.lying[0]),
    Check("get up from the ground", 5, lambda b: b.pelvis[0, Y] < 0.45 and b.standing[-1]),
    Check("crawl forward", 5, lambda b: np.median(b.head[:, Y]) < 0.85 and b.path > 0.8),
    Check("wave with the right hand", 3, lambda b: b.hand_up(RIGHT, -0.05) and not b.hand_up(LEFT, -0.05)),
    Check("raise the left arm above the head", 3, lambda b: b.hand_up(LEFT, 0.25) and not b.hand_up(RIGHT)),
    Check("kick with the right leg", 3, lambda b: b.kicks(RIGHT)),
    Check("pick something up from the floor", 4, lambda b: b.wrists[..., Y].min() < 0.4 and b.standing[-1]),
    Check("cartwheel", 4, lambda b: b.inverted.any()),
    Check("jumping jacks", 4, lambda b: onsets((b.hands[..., Y] > 0).all(1)) >= 2),
    Check("clap", 3, lambda b: onsets(b.hand_gap < 0.17) >= 2),
    Check(
        "wave while walking", 4, lambda b: b.path > 2 and (b.hand_up(LEFT, -0.05) or b.hand_up(RIGHT, -0.05))
    ),
    Check("walk forward, then sit down on the floor", 8, lambda b: b.path > 1.5 and b.pelvis[-1, Y] < 0.35),
)
