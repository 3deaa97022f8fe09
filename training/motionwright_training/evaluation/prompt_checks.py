"""Prompts whose meaning geometry can check. The score is the share of clips that pass, over four seeds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from jaxtyping import Float

from ..geometry import LEFT, RIGHT, Body, Flags, X, Y, Z, onsets

SEEDS = (0, 1, 2, 3)


@dataclass(frozen=True)
class Check:
    prompt: str
    seconds: float
    condition: Callable[[Body], object]

    def passes(self, positions: Float[np.ndarray, "frames 22 3"]) -> bool:
        """`positions` are at the model's frame rate."""
        return bool(self.condition(Body(positions)))


def _often(flags: Flags) -> bool:
    return bool(flags.mean() > 0.15)


def _to_head(b: Body) -> np.ndarray:
    return np.linalg.norm(b.wrists - b.head[:, None], axis=-1)


def _lifts(b: Body, side: int, height: float) -> Flags:
    return (b.ankles[:, side, Y] > height) & (b.ankles[:, 1 - side, Y] < height - 0.05)


def _strikes(b: Body, side: int) -> bool:
    reach = b.hands[:, side]
    extended = (np.linalg.norm(reach[:, ::2], axis=-1) > 0.42) & (reach[:, Y] > -0.25)
    return bool(extended.any() and b.hand_speed[:, side].max() > 1.8)


def _ends_fallen(b: Body) -> bool:
    return bool(b.head[0, Y] > 1.2 and b.lying[-1])


def _dips(b: Body) -> int:
    return onsets(b.pelvis[:, Y] < 0.68)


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

_VARIED = (
    # Getting about
    Check("stroll along at an easy pace", 5, lambda b: 0.4 < b.pace < 1.5 and b.standing.all()),
    Check("sprint as fast as possible", 3, lambda b: b.pace > 3.2),
    Check("the hero jogs ahead", 4, lambda b: 1.7 < b.pace < 4 and b.travel[Z] > 5),
    Check("back away slowly", 4, lambda b: b.travel[Z] < -0.7 and b.pace < 1.1 and abs(b.turn) < 60),
    Check("run in reverse", 3, lambda b: b.travel[Z] < -3 and abs(b.turn) < 60),
    Check("strafe over to the right", 3, lambda b: b.travel[X] < -0.6 and abs(b.turn) < 50),
    Check("run around in a clockwise loop", 6, lambda b: b.turn < -220 and b.pace > 1.7),
    Check("walk ahead and take a left", 5, lambda b: b.path > 2 and 35 < b.turn < 150),
    Check("jog without going anywhere", 4, lambda b: b.stays and onsets(_lifts(b, LEFT, 0.17)) >= 3),
    Check("creep forward, keeping low", 5, lambda b: b.path > 1 and np.median(b.head[:, Y]) < 1.35),
    Check("run and come to a halt", 4, lambda b: b.path > 2 and b[-9:].pace < 0.5),
    Check("walk cycle", 4, lambda b: b.standing.all() and onsets(b.ankles[:, 0, Z] > b.ankles[:, 1, Z]) >= 2),
    Check("face the other way", 3, lambda b: 130 < abs(b.turn) < 230 and b.path < 2),
    Check("make a quarter turn to the right on the spot", 3, lambda b: -130 < b.turn < -50 and b.path < 1.2),
    Check("spin all the way round", 4, lambda b: abs(b.turn) > 270 and b.path < 3),
    Check("take one step back", 2, lambda b: -1.2 < b.travel[Z] < -0.2 and abs(b.turn) < 45),
    Check("march with high knees", 4, lambda b: onsets(b.knees[..., Y].max(1) > 0.68) >= 3),
    Check("move along on hands and knees", 5, lambda b: np.median(b.head[:, Y]) < 0.85 and b.path > 0.7),
    # Leaving the ground
    Check("leap straight up into the air", 3, lambda b: b.airborne.any() and b.stays),
    Check("jump up two times", 4, lambda b: onsets(b.airborne) == 2),
    Check("hop backward", 3, lambda b: b.travel[Z] < -0.25 and (b.clearance > 0.08).any()),
    Check(
        "bounce on the right foot only",
        4,
        lambda b: (b.ankles[:, 0, Y] > b.ankles[:, 1, Y] + 0.08).mean() > 0.5,
    ),
    Check("take a run-up and leap", 4, lambda b: b.path > 3 and (b.clearance > 0.2).any()),
    Check("somersault backwards through the air", 3, lambda b: (b.inverted & (b.pelvis[:, Y] > 0.9)).any()),
    # Games
    Check("breathing idle loop", 5, lambda b: b.path < 0.5 and b.standing.all()),
    Check("death animation", 4, _ends_fallen),
    Check("the enemy is shot and drops dead", 4, _ends_fallen),
    Check("trip and land flat on the face", 4, lambda b: _ends_fallen(b) and b.chest[-1, Y] < 0),
    Check("take damage and recoil", 2, lambda b: np.ptp(b.head, axis=0).max() > 0.1 and b.head[-1, Y] > 1.2),
    Check("melee attack with a blade", 3, lambda b: b.hand_speed.max() > 3 and not b.lying.any()),
    Check("strike out with the left fist", 2, lambda b: _strikes(b, LEFT)),
    Check("land a right-handed punch", 2, lambda b: _strikes(b, RIGHT)),
    Check("boot something with the left foot", 3, lambda b: b.kicks(LEFT)),
    Check("kick at head height", 3, lambda b: b.ankles[..., Y].max() > 1.1),
    Check("hurl a grenade", 3, lambda b: b.hands[..., Y].max() > 0 and b.hand_speed.max() > 3),
    Check(
        "duck to avoid a blow", 2, lambda b: b.head[0, Y] - b.head[:, Y].min() > 0.25 and not b.lying.any()
    ),
    Check("tuck and roll forwards", 3, lambda b: b.head[:, Y].min() < 0.4 and b.travel[Z] > 1),
    Check("keep the fists up, ready to fight", 3, lambda b: (b.hands[..., Y] > -0.25).all(1).mean() > 0.5),
    Check(
        "take aim with a handgun",
        3,
        lambda b: _often(((b.hands[..., Z] > 0.3) & (b.hands[..., Y] > -0.2)).any(1)),
    ),
    # Arms
    Check("put your right hand up high", 3, lambda b: b.hand_up(RIGHT, 0.25) and not b.hand_up(LEFT)),
    Check("throw both arms up to the sky", 3, lambda b: _often((b.hands[..., Y] > 0.25).all(1))),
    Check(
        "say goodbye by waving the left hand",
        3,
        lambda b: b.hand_up(LEFT, -0.05) and not b.hand_up(RIGHT, -0.05),
    ),
    Check("spread the arms wide like wings", 3, lambda b: _often(b.hand_gap > 1.2)),
    Check("give a round of applause", 4, lambda b: onsets(b.hand_gap < 0.17) >= 3),
    Check(
        "point at something ahead with the left arm",
        3,
        lambda b: _often((b.hands[:, LEFT, Z] > 0.4) & (b.hands[:, RIGHT, Z] < 0.25)),
    ),
    Check(
        "stand with both hands on the waist",
        3,
        lambda b: _often(
            (
                (abs(b.hands[..., Y] + 0.33) < 0.1) & (abs(b.hands[..., Z]) < 0.15) & (b.hands[..., X] < 0.12)
            ).all(1)
        ),
    ),
    Check(
        "fold the arms over the chest",
        3,
        lambda b: _often(((b.hands[..., X] < -0.15) & (b.hands[..., Y] > -0.33)).all(1)),
    ),
    Check("a soldier gives a salute", 3, lambda b: _often((_to_head(b) < 0.3).sum(1) == 1) and b.stays),
    Check("scratch the top of the head", 3, lambda b: _often((_to_head(b) < 0.3).any(1))),
    Check("bury the face in both hands", 3, lambda b: _often((_to_head(b) < 0.27).all(1))),
    Check("get something down from a high shelf", 4, lambda b: b.wrists[..., Y].max() > 1.75 and b.stays),
    Check("hold both arms straight out in front", 3, lambda b: _often((b.hands[..., Z] > 0.4).all(1))),
    Check("cheer after winning", 3, lambda b: b.hand_up(LEFT, 0.1) or b.hand_up(RIGHT, 0.1)),
    Check(
        "stick the right arm out sideways",
        3,
        lambda b: _often((b.hands[:, RIGHT, X] > 0.4) & (b.hands[:, LEFT, X] < 0.3)),
    ),
    # Trunk and legs
    Check("bend over to touch the toes", 4, lambda b: b.wrists[..., Y].max(1).min() < 0.35 and b.stays),
    Check("bow to the audience", 4, lambda b: b.tilt[:, Z].max() > 0.28 and b.standing[-1] and b.stays),
    Check("do three deep squats", 7, lambda b: _dips(b) == 3),
    Check(
        "lean the upper body over to the left",
        3,
        lambda b: b.tilt[:, X].max() > 0.13 and b.tilt[:, X].min() > -0.1,
    ),
    Check(
        "balance with the left foot off the ground",
        4,
        lambda b: _lifts(b, LEFT, 0.2).mean() > 0.3 and b.stays,
    ),
    Check(
        "grab a coin off the ground with the right hand",
        4,
        lambda b: b.wrists[:, RIGHT, Y].min() < min(0.4, b.wrists[:, LEFT, Y].min()),
    ),
    # Postures
    Check("go down on one knee", 4, lambda b: b.standing[0] and b.kneeling[-1]),
    Check("have a seat on the bench", 4, lambda b: b.standing[0] and b.seated[-1]),
    Check("rise from the chair", 3, lambda b: b.pelvis[0, Y] < 0.76 and b.standing[-1]),
    Check("settle down to sit on the grass", 5, lambda b: b.standing[0] and b.on_floor[-1]),
    Check("lie flat on your back without moving", 4, lambda b: b.lying[-20:].all() and b.chest[-1, Y] > 0.5),
    Check(
        "a knocked-out fighter gets back on his feet",
        6,
        lambda b: b.pelvis[0, Y] < 0.45 and b.head[-1, Y] > 1.25,
    ),
    Check("stay hunkered down", 4, lambda b: (b.pelvis[-40:, Y] < 0.7).all() and b.stays),
    Check(
        "exercise by doing press-ups",
        5,
        lambda b: np.median(b.head[:, Y]) < 0.7 and np.median(b.chest[:, Y]) < -0.6,
    ),
    Check("stretch out on the ground for a nap", 6, lambda b: b.lying[-1]),
    # Two things
    Check("applaud while seated", 4, lambda b: b.seated.mean() > 0.7 and onsets(b.hand_gap < 0.17) >= 2),
    Check(
        "walk along with both hands in the air",
        4,
        lambda b: b.path > 2 and _often((b.hands[..., Y] > 0.05).all(1)),
    ),
    Check(
        "wave at a friend from a chair",
        4,
        lambda b: b.seated.mean() > 0.7 and (b.hand_up(LEFT, -0.05) or b.hand_up(RIGHT, -0.05)),
    ),
    Check("walk over to a chair and sit on it", 7, lambda b: b.path > 1.2 and b.seated[-1]),
    Check(
        "stand up off the floor and walk off",
        8,
        lambda b: b.pelvis[0, Y] < 0.45 and b.standing[-1] and b.path > 2,
    ),
    Check(
        "walk, jump, then crouch",
        8,
        lambda b: b.path > 1.5 and b.airborne.any() and b.pelvis[-20:, Y].min() < 0.68,
    ),
)

HELD_OUT = _VARIED[2::3]
"""Their results are reported as one figure, and tune nothing."""
TUNING = tuple(check for check in _VARIED if check not in HELD_OUT)
