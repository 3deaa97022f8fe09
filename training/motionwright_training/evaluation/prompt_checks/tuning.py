"""Requests in wording that training does not have. Failures are named, and settings may be chosen by them."""

import numpy as np

from ...geometry import LEFT, RIGHT, X, Y, Z, onsets
from .check import Check, ends_fallen, foot_lifted, often, wrists_to_head

TUNING = (
    # Getting about
    Check("stroll along at an easy pace", 5, lambda body: 0.4 < body.pace < 1.5 and body.standing.all()),
    Check("sprint as fast as possible", 3, lambda body: body.pace > 3.2),
    Check("run around in a clockwise loop", 6, lambda body: body.turn < -220 and body.pace > 1.7),
    Check("creep forward, keeping low", 5, lambda body: body.path > 1 and np.median(body.head[:, Y]) < 1.35),
    Check(
        "make a quarter turn to the right on the spot",
        3,
        lambda body: -130 < body.turn < -50 and body.path < 1.2,
    ),
    Check("march with high knees", 4, lambda body: onsets(body.knees[..., Y].max(1) > 0.68) >= 3),
    # Leaving the ground
    Check("leap straight up into the air", 3, lambda body: body.airborne.any() and body.stays),
    Check(
        "bounce on the right foot only",
        4,
        lambda body: (body.ankles[:, LEFT, Y] > body.ankles[:, RIGHT, Y] + 0.08).mean() > 0.5,
    ),
    Check("take a run-up and leap", 4, lambda body: body.path > 3 and (body.clearance > 0.2).any()),
    # Games
    Check("breathing idle loop", 5, lambda body: body.path < 0.5 and body.standing.all()),
    Check("death animation", 4, ends_fallen),
    Check("trip and land flat on the face", 4, lambda body: ends_fallen(body) and body.chest[-1, Y] < 0),
    Check(
        "take damage and recoil",
        2,
        lambda body: np.ptp(body.head, axis=0).max() > 0.1 and body.head[-1, Y] > 1.2,
    ),
    Check("kick at head height", 3, lambda body: body.ankles[..., Y].max() > 1.1),
    Check("tuck and roll forwards", 3, lambda body: body.head[:, Y].min() < 0.4 and body.travel[Z] > 1),
    Check(
        "keep the fists up, ready to fight", 3, lambda body: (body.hands[..., Y] > -0.25).all(1).mean() > 0.5
    ),
    # Arms
    Check(
        "put your right hand up high", 3, lambda body: body.hand_up(RIGHT, 0.25) and (not body.hand_up(LEFT))
    ),
    Check("throw both arms up to the sky", 3, lambda body: often((body.hands[..., Y] > 0.25).all(1))),
    Check("spread the arms wide like wings", 3, lambda body: often(body.hand_gap > 1.2)),
    Check(
        "stand with both hands on the waist",
        3,
        lambda body: often(
            (
                (abs(body.hands[..., Y] + 0.33) < 0.1)
                & (abs(body.hands[..., Z]) < 0.15)
                & (body.hands[..., X] < 0.12)
            ).all(1)
        ),
    ),
    Check(
        "fold the arms over the chest",
        3,
        lambda body: often(((body.hands[..., X] < -0.15) & (body.hands[..., Y] > -0.33)).all(1)),
    ),
    Check("scratch the top of the head", 3, lambda body: often((wrists_to_head(body) < 0.3).any(1))),
    Check("bury the face in both hands", 3, lambda body: often((wrists_to_head(body) < 0.27).all(1))),
    Check("hold both arms straight out in front", 3, lambda body: often((body.hands[..., Z] > 0.4).all(1))),
    Check("cheer after winning", 3, lambda body: body.hand_up(LEFT, 0.1) or body.hand_up(RIGHT, 0.1)),
    # Trunk and legs
    Check(
        "bend over to touch the toes", 4, lambda body: body.wrists[..., Y].max(1).min() < 0.35 and body.stays
    ),
    Check(
        "lean the upper body over to the left",
        3,
        lambda body: body.tilt[:, X].max() > 0.13 and body.tilt[:, X].min() > -0.1,
    ),
    Check(
        "balance with the left foot off the ground",
        4,
        lambda body: foot_lifted(body, LEFT, 0.2).mean() > 0.3 and body.stays,
    ),
    # Postures
    Check("have a seat on the bench", 4, lambda body: body.standing[0] and body.seated[-1]),
    Check("settle down to sit on the grass", 5, lambda body: body.standing[0] and body.sitting_on_floor[-1]),
    Check(
        "lie flat on your back without moving",
        4,
        lambda body: body.last(1).lying.all() and body.chest[-1, Y] > 0.5,
    ),
    Check("stay hunkered down", 4, lambda body: (body.last(2).pelvis[:, Y] < 0.7).all() and body.stays),
    Check(
        "exercise by doing press-ups",
        5,
        lambda body: np.median(body.head[:, Y]) < 0.7 and np.median(body.chest[:, Y]) < -0.6,
    ),
    # Two things
    Check(
        "walk along with both hands in the air",
        4,
        lambda body: body.path > 2 and often((body.hands[..., Y] > 0.05).all(1)),
    ),
    Check("walk over to a chair and sit on it", 7, lambda body: body.path > 1.2 and body.seated[-1]),
    Check(
        "stand up off the floor and walk off",
        8,
        lambda body: body.pelvis[0, Y] < 0.45 and body.standing[-1] and (body.path > 2),
    ),
)
