"""Requests in wording that training does not have, whose results are reported only as a total.

This list is frozen, so that the figures of different models compare. Nothing may be tuned to it. A check that is
found in training data is removed, and none is reworded.
"""

import numpy as np

from ...geometry import LEFT, RIGHT, X, Y, Z, onsets
from .check import Check, foot_lifted, often, squat_count

HELD_OUT = (
    Check("strafe over to the right", 3, lambda body: body.travel[X] < -0.6 and abs(body.turn) < 50),
    Check(
        "jog without going anywhere",
        4,
        lambda body: body.stays and onsets(foot_lifted(body, LEFT, 0.17)) >= 3,
    ),
    Check(
        "move along on hands and knees", 5, lambda body: np.median(body.head[:, Y]) < 0.85 and body.path > 0.7
    ),
    Check(
        "somersault backwards through the air",
        3,
        lambda body: (body.inverted & (body.pelvis[:, Y] > 0.9)).any(),
    ),
    Check("melee attack with a blade", 3, lambda body: body.hand_speed.max() > 3 and (not body.lying.any())),
    Check("boot something with the left foot", 3, lambda body: body.kicks(LEFT)),
    Check(
        "duck to avoid a blow",
        2,
        lambda body: body.head[0, Y] - body.head[:, Y].min() > 0.25 and (not body.lying.any()),
    ),
    Check(
        "take aim with a handgun",
        3,
        lambda body: often(((body.hands[..., Z] > 0.3) & (body.hands[..., Y] > -0.2)).any(1)),
    ),
    Check(
        "say goodbye by waving the left hand",
        3,
        lambda body: body.hand_up(LEFT, -0.05) and (not body.hand_up(RIGHT, -0.05)),
    ),
    Check(
        "point at something ahead with the left arm",
        3,
        lambda body: often((body.hands[:, LEFT, Z] > 0.4) & (body.hands[:, RIGHT, Z] < 0.25)),
    ),
    Check(
        "get something down from a high shelf",
        4,
        lambda body: body.wrists[..., Y].max() > 1.75 and body.stays,
    ),
    Check(
        "stick the right arm out sideways",
        3,
        lambda body: often((body.hands[:, RIGHT, X] > 0.4) & (body.hands[:, LEFT, X] < 0.3)),
    ),
    Check("do three deep squats", 7, lambda body: squat_count(body) == 3),
    Check(
        "grab a coin off the ground with the right hand",
        4,
        lambda body: body.wrists[:, RIGHT, Y].min() < min(0.4, body.wrists[:, LEFT, Y].min()),
    ),
    Check("stretch out on the ground for a nap", 6, lambda body: body.lying[-1]),
    Check(
        "wave at a friend from a chair",
        4,
        lambda body: body.seated.mean() > 0.7 and (body.hand_up(LEFT, -0.05) or body.hand_up(RIGHT, -0.05)),
    ),
    Check(
        "walk, jump, then crouch",
        8,
        lambda body: body.path > 1.5 and body.airborne.any() and (body.last(1).pelvis[:, Y].min() < 0.68),
    ),
)
