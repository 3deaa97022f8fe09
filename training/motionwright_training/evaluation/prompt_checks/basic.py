"""Plain commands. Any corpus has their wording, so these show only that a model learnt what it was shown."""

import numpy as np

from ...geometry import LEFT, RIGHT, X, Y, Z, onsets
from .check import Check

BASIC = (
    Check("walk", 4, lambda body: body.travel[Z] > 2.5 and body.pace < 2),
    Check("run", 3, lambda body: body.travel[Z] > 5 and body.pace > 2.3),
    Check("walk backwards", 4, lambda body: body.travel[Z] < -1.2 and abs(body.turn) < 60),
    Check("walk very slowly", 5, lambda body: 0.15 < body.pace < 0.95),
    Check("sidestep to the left", 3, lambda body: body.travel[X] > 0.4 and abs(body.turn) < 50),
    Check("walk forward and turn right", 4, lambda body: body.path > 1.5 and -150 < body.turn < -35),
    Check("walk in a counterclockwise circle", 8, lambda body: body.path > 3 and body.turn > 220),
    Check("stand still", 4, lambda body: body.path < 0.4 and body.standing.all()),
    Check("idle", 4, lambda body: body.path < 0.5 and body.standing.all()),
    Check("jump", 3, lambda body: body.airborne.any()),
    Check("jump forward", 3, lambda body: body.airborne.any() and body.travel[Z] > 0.5),
    Check("crouch", 3, lambda body: body.pelvis[:, Y].min() < 0.65),
    Check("sit down on a chair", 4, lambda body: body.standing[0] and 0.35 < body.pelvis[-1, Y] < 0.75),
    Check("lie down on the floor", 6, lambda body: body.lying[-1] and (not body.lying[0])),
    Check("get up from the ground", 5, lambda body: body.pelvis[0, Y] < 0.45 and body.standing[-1]),
    Check("crawl forward", 5, lambda body: np.median(body.head[:, Y]) < 0.85 and body.path > 0.8),
    Check(
        "wave with the right hand",
        3,
        lambda body: body.hand_up(RIGHT, -0.05) and (not body.hand_up(LEFT, -0.05)),
    ),
    Check(
        "raise the left arm above the head",
        3,
        lambda body: body.hand_up(LEFT, 0.25) and (not body.hand_up(RIGHT)),
    ),
    Check("kick with the right leg", 3, lambda body: body.kicks(RIGHT)),
    Check(
        "pick something up from the floor",
        4,
        lambda body: body.wrists[..., Y].min() < 0.4 and body.standing[-1],
    ),
    Check("cartwheel", 4, lambda body: body.inverted.any()),
    Check("jumping jacks", 4, lambda body: onsets((body.hands[..., Y] > 0).all(1)) >= 2),
    Check("clap", 3, lambda body: onsets(body.hand_gap < 0.17) >= 2),
    Check(
        "wave while walking",
        4,
        lambda body: body.path > 2 and (body.hand_up(LEFT, -0.05) or body.hand_up(RIGHT, -0.05)),
    ),
    Check(
        "walk forward, then sit down on the floor",
        8,
        lambda body: body.path > 1.5 and body.pelvis[-1, Y] < 0.35,
    ),
)
